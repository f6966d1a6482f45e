package feed

import (
	"errors"
	"fmt"
	"math/bits"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
)

// scheduleWords matches days, a time of day and a zone, of which only the time is needed.
var scheduleWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?:(.*?),? )??(?:(?:by|at|before) )?` +
		`(\d{1,2}[:.]\d\d(?::00)?(?: ?[ap]m)?|\d{1,2} ?[ap]m|noon)(?:,? \(?([a-z][^():]*)\)?)?$`)
})

var clockWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\d+)(?:[:.](\d\d))?(?::00)? ?([ap]m)?$`)
})

var monthDayWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:monthly on )?(?:the )?(\d{1,2})(?:st|nd|rd|th)(?: of (?:each|every|the) month)?$`)
})

func wordsToCron(text string) (expression, zone string, err error) {
	if strings.EqualFold(text, "hourly") || strings.EqualFold(text, "every hour") {
		return cronNicknames["@hourly"], "", nil
	}
	match := scheduleWords().FindStringSubmatch(text)
	if match == nil {
		return "", "", errors.New(`give days and a time, such as "weekdays by 06:00", or five cron fields, such as "0 6 * * 1-5"`)
	}
	hour, minute, err := parseClock(strings.ToLower(match[2]))
	if err != nil {
		return "", "", err
	}
	days, err := daysToCron(strings.ToLower(match[1]))
	return fmt.Sprintf("%d %d %s", minute, hour, days), match[3], err
}

func parseClock(text string) (hour, minute int, err error) {
	if text == "noon" {
		return 12, 0, nil
	}
	match := clockWords().FindStringSubmatch(text)
	hour, _ = strconv.Atoi(match[1])
	minute, _ = strconv.Atoi(match[2])
	half := match[3]
	if hour > 23 || minute > 59 || half != "" && (hour < 1 || hour > 12) {
		return 0, 0, fmt.Errorf("%q is not a time of day; give one from 00:00 to 23:59", text)
	}
	if half != "" {
		hour %= 12
	}
	if half == "pm" {
		hour += 12
	}
	return hour, minute, nil
}

// weekdaySet has a bit for each [time.Weekday].
type weekdaySet uint64

const (
	everyDay weekdaySet = 0b1111111
	weekdays weekdaySet = 0b0111110
	weekends            = everyDay &^ weekdays
)

func (s weekdaySet) has(d time.Weekday) bool { return s&(1<<d) != 0 }

var namedDays = map[string]weekdaySet{
	"day": everyDay, "daily": everyDay, "everyday": everyDay, "weekday": weekdays, "weekdays": weekdays,
	"weekend": weekends, "weekends": weekends,
}

// daysToCron returns the last three cron fields.
func daysToCron(text string) (string, error) {
	if match := monthDayWords().FindStringSubmatch(text); match != nil {
		if n, _ := strconv.Atoi(match[1]); n > 28 {
			return "", fmt.Errorf("some months have no day %d; give a day up to the 28th, or cron fields to pass over those months", n)
		}
		return match[1] + " * *", nil
	}
	for _, dash := range []string{"–", " to ", " through ", " - "} {
		text = strings.ReplaceAll(text, dash, "-")
	}
	var set weekdaySet
	for word := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
		if slices.Contains([]string{"every", "each", "on", "and", "&"}, word) {
			continue
		}
		days := parseDays(word)
		if days == 0 {
			return "", fmt.Errorf(`%q is not a day; give "every day", "weekdays", "Mon-Sat", "Tue, Fri" or "the 5th of each month"`, word)
		}
		set |= days
	}
	if set == 0 || set == everyDay {
		return "* * *", nil
	}
	return "* * " + set.join(func(d time.Weekday) string { return strconv.Itoa(int(d)) }, time.Sunday, "-", ","), nil
}

// parseDays reads a day, a range of days or a name for some. It returns 0 for anything else.
func parseDays(word string) weekdaySet {
	if set, ok := namedDays[word]; ok {
		return set
	}
	from, to, isRange := strings.Cut(word, "-")
	if !isRange {
		to = from
	}
	first, last := weekdayNamed(from), weekdayNamed(to)
	if first < 0 || last < 0 {
		return 0
	}
	set := weekdaySet(1) << last
	for d := first; d != last; d = (d + 1) % 7 {
		set |= 1 << d
	}
	return set
}

// weekdayNamed is the number of "tue", "tues" or "tuesdays", and -1 for no weekday.
func weekdayNamed(word string) int {
	for d := range 7 {
		if len(word) >= 3 && strings.HasPrefix(strings.ToLower(time.Weekday(d).String())+"s", word) {
			return d
		}
	}
	return -1
}

// join lists the days of a week that starts on first, with three or more in a row as a range.
func (s weekdaySet) join(name func(time.Weekday) string, first time.Weekday, dash, comma string) string {
	var items []string
	for d := first; d < first+7; d++ {
		if !s.has(d % 7) {
			continue
		}
		end := d
		for end+1 < first+7 && s.has((end+1)%7) {
			end++
		}
		item := name(d % 7)
		if end-d >= 2 {
			item += dash + name(end%7)
			d = end
		}
		items = append(items, item)
	}
	return strings.Join(items, comma)
}

// Words returns the days and the time of day, as "weekdays" and "06:00", of a schedule that can be put so.
// [ParseSchedule] reads them back, with "by" or "at" between them.
func (s Schedule) Words() (days, clock string, ok bool) {
	fields := strings.Fields(s.expression)
	if bits.OnesCount64(s.spec.Minute) != 1 || bits.OnesCount64(s.spec.Hour) != 1 || fields[3] != "*" {
		return "", "", false
	}
	clock = fmt.Sprintf("%02d:%02d", bits.TrailingZeros64(s.spec.Hour), bits.TrailingZeros64(s.spec.Minute))
	if fields[2] != "*" {
		n, err := strconv.Atoi(fields[2])
		if err != nil || n > 28 || fields[4] != "*" {
			return "", "", false
		}
		return "the " + humanize.Ordinal(n) + " of each month", clock, true
	}
	switch set := weekdaySet(s.spec.Dow) & everyDay; set {
	case everyDay:
		return "every day", clock, true
	case weekdays:
		return "weekdays", clock, true
	case weekends:
		return "weekends", clock, true
	default:
		return set.join(time.Weekday.String, time.Monday, " to ", ", "), clock, true
	}
}

// Text is the schedule without its zone: in words, joined by "by" or "at", if it can be put so, and otherwise in cron.
func (s Schedule) Text(preposition string) string {
	if days, clock, ok := s.Words(); ok {
		return days + " " + preposition + " " + clock
	}
	return s.expression
}

package feed

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/robfig/cron/v3"
)

const maxScheduleLength = 500

// Schedule is a cron expression in a zone. Each of its times comes once, whatever daylight saving does: one
// that the clocks skip comes when they jump, and one that they repeat comes the second time.
type Schedule struct {
	expression string
	zone       *time.Location
	// spec is given wall times, since in a zone it would drop the skipped hour and run twice in the repeated one.
	spec *cron.SpecSchedule
}

var cronNicknames = map[string]string{
	"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@midnight": "0 0 * * *", "@weekly": "0 0 * * 0",
	"@monthly": "0 0 1 * *", "@yearly": "0 0 1 1 *", "@annually": "0 0 1 1 *",
}

// ParseSchedule reads five cron fields, or words such as "weekdays by 06:00" or "Mon, Thu at 5pm, Europe/London".
// The zone is UTC unless the text or zone names one. An error is a [*FieldError] for "due" or "zone".
func ParseSchedule(text, zone string) (Schedule, error) {
	expression, ownZone, err := toCron(text)
	if err != nil {
		return Schedule{}, &FieldError{"due", err}
	}
	s := Schedule{expression: expression}
	s.spec, err = parseCron(expression)
	if err != nil {
		return Schedule{}, &FieldError{"due", err}
	}
	s.zone, err = ParseZone(cmp.Or(strings.TrimSpace(zone), ownZone))
	if err != nil {
		return Schedule{}, &FieldError{"zone", err}
	}
	if ownZone != "" {
		own, err := ParseZone(ownZone)
		if err != nil {
			return Schedule{}, &FieldError{"due", err}
		}
		if own.String() != s.zone.String() {
			return Schedule{}, &FieldError{"due", fmt.Errorf("it names the zone %s, but the zone is set to %s; give only one", own, s.zone)}
		}
	}
	return s, nil
}

// toCron returns the cron fields that a text stands for, and the zone that it names, if any.
func toCron(text string) (expression, zone string, err error) {
	fields := strings.Fields(text)
	if len(fields) > 0 {
		key, value, found := strings.Cut(fields[0], "=")
		if found && (strings.EqualFold(key, "TZ") || strings.EqualFold(key, "CRON_TZ")) {
			zone, fields = value, fields[1:]
		}
	}
	text = strings.Join(fields, " ")
	lower := strings.ToLower(text)
	switch {
	case len(text) > maxScheduleLength:
		return "", "", fmt.Errorf("it is longer than %d characters", maxScheduleLength)
	case cronNicknames[lower] != "":
		return cronNicknames[lower], zone, nil
	case strings.HasPrefix(lower, "@every"):
		return "", "", errors.New(`@every has no fixed times; give cron fields, such as "0 */6 * * *" for every 6 hours`)
	case len(fields) >= 3 && strings.Trim(fields[0]+fields[1], "0123456789*?,-/") == "":
		return lower, zone, nil
	}
	expression, namedZone, err := wordsToCron(text)
	return expression, cmp.Or(namedZone, zone), err
}

var cronFieldNames = []string{"minute (0-59)", "hour (0-23)", "day of the month (1-31)", "month (1-12)", "day of the week (0-7)"}

// cronRange is stricter than the library, which takes "*-5" for "*" and drops an empty item of a list.
var cronRange = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[*?]|(\w+)(?:-(\w+))?)(?:/(\d{1,2}))?$`)
})

func parseCron(expression string) (*cron.SpecSchedule, error) {
	fields := strings.Fields(expression)
	if len(fields) != len(cronFieldNames) {
		return nil, fmt.Errorf(`cron has 5 fields (minute, hour, day, month, weekday), as in "0 6 * * 1-5", and this has %d`, len(fields))
	}
	given := slices.Clone(fields)
	fields[4] = sundayAsZero(fields[4])
	// Each field is tried alone, so that the error can name it.
	for i, field := range fields {
		alone := []string{"0", "0", "1", "1", "0"}
		alone[i] = field
		isMalformed := slices.ContainsFunc(strings.Split(field, ","), func(item string) bool { return !cronRange().MatchString(item) })
		if _, err := cron.ParseStandard(strings.Join(alone, " ")); err != nil || isMalformed {
			return nil, fmt.Errorf("%q is not a cron %s", given[i], cronFieldNames[i])
		}
	}
	parsed, err := cron.ParseStandard(strings.Join(fields, " "))
	if err != nil {
		return nil, err
	}
	// The library looks five years ahead, which from here takes in a 29 February.
	if parsed.Next(time.Unix(0, 0).UTC()).IsZero() {
		return nil, fmt.Errorf("%q never comes, since that month has no such day", expression)
	}
	return parsed.(*cron.SpecSchedule), nil
}

// sundayAsZero rewrites the 7 that cron allows for Sunday, and the library does not.
func sundayAsZero(field string) string {
	items := strings.Split(field, ",")
	for i, item := range items {
		match := cronRange().FindStringSubmatch(item)
		if match == nil {
			continue
		}
		from, to := match[1], match[2]
		switch {
		case from == "7" && (to == "" || to == "7"):
			items[i] = "0"
		case to == "7" || to == "sun" && from != "sun" && from != "0":
			step, _ := strconv.Atoi(cmp.Or(match[3], "1"))
			first, err := strconv.Atoi(from)
			if err != nil {
				first = weekdayNamed(from)
			}
			items[i] = fmt.Sprintf("%s-6/%d", from, step)
			if step > 0 && (7-first)%step == 0 {
				items[i] += ",0"
			}
		}
	}
	return strings.Join(items, ",")
}

// Cron is the schedule's five fields.
func (s Schedule) Cron() string { return s.expression }

// Zone is the schedule's zone.
func (s Schedule) Zone() *time.Location { return s.zone }

// Next is the schedule's first time after a moment, in the schedule's zone. It is zero if there is none in five years.
func (s Schedule) Next(after time.Time) time.Time {
	return s.momentAfter(after, s.spec.Next)
}

// momentAfter is the first moment after another at which the clocks show one of the wall times that next steps through.
func (s Schedule) momentAfter(after time.Time, next func(wall time.Time) time.Time) time.Time {
	// Just before the clocks go back, a wall time that has passed is still to come.
	wall := after.UTC().Add(min(zoneOffset(after, s.zone), zoneOffset(after.Add(3*time.Hour), s.zone)))
	for {
		wall = next(wall)
		if wall.IsZero() {
			return wall
		}
		if moment := momentOf(wall, s.zone); moment.After(after) {
			return moment
		}
	}
}

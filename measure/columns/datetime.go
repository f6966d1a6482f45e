package columns

import (
	"strings"
	"time"

	"github.com/weighbridge/weighbridge/measure/ddl"
)

// DateOrder is the order of the parts of a date that is all numbers and does not start with a year of four digits.
type DateOrder string

// The orders, which have the names that PostgreSQL's DateStyle gives them.
const (
	MonthFirst DateOrder = "MDY"
	DayFirst   DateOrder = "DMY"
	YearFirst  DateOrder = "YMD"
)

var dateOrders = [...]DateOrder{MonthFirst, DayFirst, YearFirst}

// dateTime is a date, a time of day, or both.
type dateTime struct {
	year, month, day     int
	hour, minute, second int
	fraction             string
	zoneMinutes          int

	hasDate, hasTime, hasZone bool
	// open has the parts of a date that needs a [DateOrder], and separator is what stood between them.
	open      [3]string
	separator byte
	// These are the ways in which the spelling is not ISO 8601's.
	monthName, shortYear, twelveHour, unusual bool
}

func (d *dateTime) needsOrder() bool { return d.open[0] != "" }

// read leaves a date that needs an order for [dateTime.settle].
func (d *dateTime) read(text string) bool {
	*d = dateTime{}
	const shortest, longest = len("1 AM"), 64
	if len(text) < shortest || len(text) > longest {
		return false
	}
	rest, ok := d.readDate(text)
	if !ok {
		*d = dateTime{}
		return d.readTime(text)
	}
	d.hasDate = true
	if rest == "" {
		return true
	}
	switch rest[0] {
	case ' ', 'T':
	case ',', ':', 't':
		d.unusual = true
	default:
		return false
	}
	return d.readTime(skipSpaces(rest[1:]))
}

func (d *dateTime) readDate(text string) (rest string, ok bool) {
	first, rest := cutDigits(text)
	if len(rest) < 2 || first == "" || !isDigit(rest[1]) {
		return d.readNamedDate(text)
	}
	d.separator = rest[0]
	second, rest := cutDigits(rest[1:])
	if d.separator != '-' && d.separator != '/' && d.separator != '.' || rest == "" || rest[0] != d.separator || len(second) > 2 {
		return "", false
	}
	third, rest := cutDigits(rest[1:])
	if len(first) == 4 {
		d.unusual = d.separator != '-'
		return rest, len(third) <= 2 && d.setDate(first, atoi(second), third)
	}
	d.open = [3]string{first, second, third}
	// 1.2.10 is a version.
	isVersion := d.separator == '.' && len(first)+len(second)+len(third) < 6
	return rest, len(first) <= 2 && (len(third) == 2 || len(third) == 4) && !isVersion
}

// settle reports whether the date exists when its parts are in that order.
func (d *dateTime) settle(order DateOrder) bool {
	first, second, third := d.open[0], d.open[1], d.open[2]
	switch order {
	case DayFirst:
		return d.setDate(third, atoi(second), first)
	case YearFirst:
		return d.setDate(first, atoi(second), third)
	default:
		return d.setDate(third, atoi(first), second)
	}
}

// readNamedDate reads the likes of "Wed, 4 March 2026", "04-MAR-26", "04mar2026", "Mar 4th, 2026" and "2026-Mar-04".
func (d *dateTime) readNamedDate(text string) (rest string, ok bool) {
	const marks = " -/.,"
	start := text
	word, rest := cutLetters(text)
	if findName(word, 7, func(i int) string { return time.Weekday(i).String() }) >= 0 {
		text = strings.TrimLeft(rest, marks)
	}
	var numbers [2]string
	found, month := 0, -1
	for part := range 3 {
		if part > 0 {
			text = strings.TrimLeft(text, marks)
		}
		digits, rest := cutDigits(text)
		switch {
		case digits != "" && found < 2:
			numbers[found], text = digits, skipOrdinal(rest)
			d.unusual = d.unusual || len(text) < len(rest)
			found++
		case digits == "" && month < 0 && part < 2:
			word, text = cutLetters(text)
			month = findName(word, 12, func(i int) string { return time.Month(i + 1).String() })
			if month < 0 {
				return "", false
			}
		default:
			return "", false
		}
	}
	d.monthName = true
	d.unusual = d.unusual || strings.Contains(start[:len(start)-len(text)], ".")
	if len(numbers[0]) == 4 {
		return text, d.setDate(numbers[0], month+1, numbers[1])
	}
	return text, d.setDate(numbers[1], month+1, numbers[0])
}

// findName gives the place of the name that a word spells or abbreviates, or -1.
func findName(word string, names int, name func(int) string) int {
	if len(word) < 3 {
		return -1
	}
	for i := range names {
		full := name(i)
		if len(word) > len(full) || !strings.EqualFold(word, full[:len(word)]) {
			continue
		}
		if len(word) == 3 || len(word) == len(full) || isAnyOf(word, "sept", "tues", "thur", "thurs") {
			return i
		}
	}
	return -1
}

func skipOrdinal(text string) string {
	word, rest := cutLetters(text)
	if len(word) == 2 && isAnyOf(word, "st", "nd", "rd", "th") {
		return rest
	}
	return text
}

// firstShortYear is the earliest year that two digits stand for, as in PostgreSQL and MySQL.
const firstShortYear = 1970

func (d *dateTime) setDate(year string, month int, day string) bool {
	if len(year) != 2 && len(year) != 4 || len(day) > 2 {
		return false
	}
	d.year, d.month, d.day = atoi(year), month, atoi(day)
	d.shortYear = len(year) == 2
	if d.shortYear {
		d.year = firstShortYear + (d.year+100-firstShortYear%100)%100
	}
	if d.year == 0 || month < 1 || month > 12 || d.day < 1 {
		return false
	}
	return d.day <= 28 || d.day <= time.Date(d.year, time.Month(month+1), 0, 0, 0, 0, 0, time.UTC).Day()
}

// readCompact reads 20260304, which only a column's name or a schema can tell from a number.
func (d *dateTime) readCompact(text string) bool {
	*d = dateTime{hasDate: true}
	digits, rest := cutDigits(text)
	return len(digits) == 8 && rest == "" && d.setDate(text[:4], atoi(text[4:6]), text[6:])
}

func (d *dateTime) readTime(text string) bool {
	hour, text := cutDigits(text)
	if hour == "" || len(hour) > 2 || len(text) < 3 {
		return false
	}
	// Oracle and Db2 write 10.15.30, which with no date is one itself.
	mark := text[0]
	if mark != ':' && (mark != '.' || !d.hasDate) {
		return false
	}
	minute, text := cutDigits(text[1:])
	// 10:00-12:00 is more likely a span of time than a time in a zone.
	if !d.hasDate && strings.HasPrefix(skipSpaces(text), "-") {
		return false
	}
	second := "00"
	if text != "" && text[0] == mark {
		second, text = cutDigits(text[1:])
		if len(text) > 1 && (text[0] == '.' || text[0] == ',') && isDigit(text[1]) {
			d.unusual = d.unusual || text[0] == ','
			d.fraction, text = cutDigits(text[1:])
		}
	}
	d.hasTime = true
	d.unusual = d.unusual || mark != ':'
	d.hour, d.minute, d.second = atoi(hour), atoi(minute), atoi(second)
	if len(minute) != 2 || len(second) != 2 || d.hour > 23 || d.minute > 59 || d.second > 59 {
		return false
	}
	if text == "" {
		return true
	}
	// Newer locale data puts a narrow no-break space before AM and PM.
	text, isNarrow := strings.CutPrefix(text, "\u202f")
	d.unusual = d.unusual || isNarrow
	return d.readSuffix(skipSpaces(text))
}

// readSuffix reads AM or PM, and then a zone.
func (d *dateTime) readSuffix(text string) bool {
	word, rest := cutLetters(text)
	if len(word) == 2 && isAnyOf(word, "am", "pm") {
		if d.hour > 12 {
			return false
		}
		d.hour %= 12
		if word[0]|0x20 == 'p' {
			d.hour += 12
		}
		d.twelveHour = true
		if rest == "" {
			return true
		}
		word, rest = cutLetters(skipSpaces(rest))
	}
	d.hasZone = true
	if word == "" {
		return d.readOffset(rest)
	}
	// After a name, PostgreSQL reads an offset with the opposite sign.
	d.unusual = d.unusual || rest != ""
	return isAnyOf(word, "z", "utc", "gmt") && (rest == "" || d.readOffset(rest))
}

func (d *dateTime) readOffset(text string) bool {
	if text == "" || text[0] != '+' && text[0] != '-' {
		return false
	}
	hours, rest := cutDigits(text[1:])
	minutes := "00"
	if len(hours) == 4 {
		hours, minutes = hours[:2], hours[2:]
	} else if rest != "" && rest[0] == ':' {
		minutes, rest = cutDigits(rest[1:])
	}
	d.zoneMinutes = 60*atoi(hours) + atoi(minutes)
	if text[0] == '-' {
		d.zoneMinutes = -d.zoneMinutes
	}
	return rest == "" && len(hours) == 2 && len(minutes) == 2 && atoi(hours) <= 15 && atoi(minutes) <= 59
}

// maxSecondDigits is as fine as PostgreSQL and MySQL keep time.
const maxSecondDigits = 6

// appendAs writes the parts that a column of that kind keeps.
func (d *dateTime) appendAs(out []byte, kind ddl.Kind) []byte {
	if kind != ddl.Time && kind != ddl.TimeTZ {
		out = appendPair(appendPair(out, d.year/100), d.year%100)
		out = appendPair(append(out, '-'), d.month)
		out = appendPair(append(out, '-'), d.day)
		if kind == ddl.Date {
			return out
		}
		out = append(out, ' ')
	}
	out = appendPair(out, d.hour)
	out = appendPair(append(out, ':'), d.minute)
	out = appendPair(append(out, ':'), d.second)
	if d.fraction != "" {
		out = append(append(out, '.'), d.fraction[:min(len(d.fraction), maxSecondDigits)]...)
	}
	if kind != ddl.TimestampTZ && kind != ddl.TimeTZ {
		return out
	}
	sign, minutes := byte('+'), d.zoneMinutes
	if minutes < 0 {
		sign, minutes = '-', -minutes
	}
	out = appendPair(append(out, sign), minutes/60)
	return appendPair(append(out, ':'), minutes%60)
}

func appendPair(out []byte, n int) []byte { return append(out, byte('0'+n/10), byte('0'+n%10)) }

// atoi takes a few digits and nothing else.
func atoi(digits string) (n int) {
	for i := range len(digits) {
		n = n*10 + int(digits[i]-'0')
	}
	return n
}

func cutLetters(text string) (word, rest string) {
	i := 0
	for i < len(text) && (text[i]|0x20)-'a' < 26 {
		i++
	}
	return text[:i], text[i:]
}

func skipSpaces(text string) string { return strings.TrimLeft(text, " ") }

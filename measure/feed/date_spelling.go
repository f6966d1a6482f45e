package feed

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// field is one of the numbers that make a date, from the coarsest to the finest.
type field uint8

const (
	yearField field = iota
	monthField
	dayField
	hourField
	minuteField
	secondField
	yearDayField
	// literal marks a token that is no field.
	literal
)

// token is one step of a spelling: fixed text, a number, or the name of a month.
type token struct {
	field field
	text  string
	// digits is 0 for the name of a month.
	digits int
	// mayBeShort allows 4 for 04.
	mayBeShort bool
}

// spelling is one way to write a date, or a part of one.
type spelling struct {
	text   string
	tokens []token
}

const spellingHelp = "write it with YYYY, MM, DD, HH and mm, as in {date:DD.MM.YYYY}, or as for strftime"

// codes has the longer of two codes first. Letter case means nothing, since people write yyyy-mm-dd and HHMM too.
var codes = []struct {
	text  string
	token token
}{
	{"yyyy", token{field: yearField, digits: 4}}, {"yy", token{field: yearField, digits: 2}},
	{"month", token{field: monthField}}, {"mmmm", token{field: monthField}}, {"mmm", token{field: monthField}}, {"mon", token{field: monthField}},
	{"mi", token{field: minuteField, digits: 2}}, {"mm", token{field: monthField, digits: 2}}, {"m", token{field: monthField, digits: 2}},
	{"ddd", token{field: yearDayField, digits: 3}}, {"dd", token{field: dayField, digits: 2}}, {"d", token{field: dayField, digits: 2}},
	{"hh24", token{field: hourField, digits: 2}}, {"hh", token{field: hourField, digits: 2}},
	{"h", token{field: hourField, digits: 2, mayBeShort: true}}, {"ss", token{field: secondField, digits: 2}},
	{"t", token{field: literal, text: "T"}}, {"z", token{field: literal, text: "Z"}},
}

// parseSpelling reads what follows the colon of {date:...}.
func parseSpelling(text string) (spelling, error) {
	parse := parseCodes
	if strings.Contains(text, "%") {
		parse = parseStrftime
	}
	tokens, err := parse(text)
	if err != nil {
		return spelling{}, err
	}
	if !slices.ContainsFunc(tokens, func(t token) bool { return t.field != literal }) {
		return spelling{}, errors.New("names no part of a date")
	}
	for i := range tokens {
		t := &tokens[i]
		// Where text stands on both sides of a day or a month, its length can vary.
		touchesNumber := i > 0 && tokens[i-1].digits > 0 || i+1 < len(tokens) && tokens[i+1].digits > 0
		isLabelled := i > 0 && strings.HasSuffix(tokens[i-1].text, "=")
		t.mayBeShort = t.digits == 2 && t.field != yearField && !touchesNumber && (t.mayBeShort || isLabelled || t.field <= dayField)
	}
	return spelling{text, tokens}, nil
}

func parseCodes(text string) (tokens []token, err error) {
	for rest := text; rest != ""; {
		word := rest[:len(rest)-len(strings.TrimLeftFunc(rest, isLetter))]
		quoted, _, isClosed := strings.Cut(rest[1:], "'")
		switch {
		case rest[0] == '\'' && isClosed:
			tokens, rest = append(tokens, token{field: literal, text: quoted}), rest[len(quoted)+2:]
		case word == "":
			tokens, rest = append(tokens, token{field: literal, text: rest[:1]}), rest[1:]
		case strings.HasPrefix(rest[len(word):], "="):
			tokens, rest = append(tokens, token{field: literal, text: word + "="}), rest[len(word)+1:]
		default:
			for rest != "" && isLetter(rune(rest[0])) {
				t, length := firstCode(rest)
				if length == 0 {
					return nil, fmt.Errorf("has %q, which is no part of a date", word)
				}
				tokens, rest = append(tokens, t), rest[length:]
			}
		}
	}
	markMinutes(tokens)
	return tokens, nil
}

func firstCode(text string) (t token, length int) {
	for _, code := range codes {
		if hasPrefixFold(text, code.text) {
			return code.token, len(code.text)
		}
	}
	return token{}, 0
}

// markMinutes takes an MM that follows the hour for minutes, unless the day needs it as its month.
func markMinutes(tokens []token) {
	var count [literal + 1]int
	for _, t := range tokens {
		count[t.field]++
	}
	previous := literal
	for i, t := range tokens {
		if t.field == monthField && t.digits > 0 && previous == hourField && (count[monthField] > 1 || count[dayField] == 0) {
			tokens[i].field = minuteField
		}
		if t.field != literal {
			previous = t.field
		}
	}
}

func parseStrftime(text string) (tokens []token, err error) {
	const letters = "YymbBhdeHkMSj"
	asCodes := [len(letters)]string{"yyyy", "yy", "mm", "mmm", "mmm", "mmm", "dd", "dd", "hh", "h", "mi", "ss", "ddd"}
	rest := strings.NewReplacer("%F", "%Y-%m-%d", "%T", "%H:%M:%S", "%R", "%H:%M", "%-H", "%k", "%-", "%").Replace(text)
	for rest != "" {
		if rest[0] != '%' {
			tokens, rest = append(tokens, token{field: literal, text: rest[:1]}), rest[1:]
			continue
		}
		if len(rest) < 2 || !strings.Contains(letters, rest[1:2]) {
			return nil, fmt.Errorf("has %q, which is not one of %%Y %%y %%m %%b %%B %%d %%j %%H %%M %%S", rest[:min(2, len(rest))])
		}
		t, _ := firstCode(asCodes[strings.IndexByte(letters, rest[1])])
		tokens, rest = append(tokens, t), rest[2:]
	}
	return tokens, nil
}

func (s spelling) has(f field) bool {
	return slices.ContainsFunc(s.tokens, func(t token) bool { return t.field == f })
}

func (s spelling) hasShortYear() bool {
	return slices.ContainsFunc(s.tokens, func(t token) bool { return t.field == yearField && t.digits == 2 })
}

// scan reads the start of text by its shape alone, so that 2027-02-30 is read too. It returns 0 for another shape.
func (s spelling) scan(text string, into *numbers) (length int) {
	for i := range s.tokens {
		t, rest := &s.tokens[i], text[length:]
		var value, n int
		switch {
		case t.field == literal:
			if !hasPrefixFold(rest, t.text) {
				return 0
			}
			length += len(t.text)
			continue
		case t.digits == 0:
			value, n = scanMonthName(rest)
		default:
			for ; n < t.digits && isDigitAt(rest, n); n++ {
				value = value*10 + int(rest[n]-'0')
			}
		}
		if n == 0 || n < t.digits && !t.mayBeShort {
			return 0
		}
		if t.field == yearField && t.digits == 2 {
			value = 1969 + (value+31)%100 // As in POSIX: 69 is 1969, and 68 is 2068.
		}
		into.set(t.field, value)
		length += n
	}
	return length
}

func scanMonthName(text string) (value, length int) {
	if text == "" || !isLetter(rune(text[0])) {
		return 0, 0
	}
	for m := time.January; m <= time.December; m++ {
		switch name := m.String(); {
		case !hasPrefixFold(text, name[:3]):
		case hasPrefixFold(text, name):
			return int(m), len(name)
		case hasPrefixFold(text, "Sept"):
			return int(m), len("Sept")
		default:
			return int(m), 3
		}
	}
	return 0, 0
}

// numbers is the fields that were read from one name.
type numbers struct {
	values [literal]int
	has    [literal]bool
	// disagree says that the name gives two values for one field.
	disagree bool
}

func (n *numbers) set(f field, value int) {
	n.disagree = n.disagree || n.has[f] && n.values[f] != value
	n.values[f], n.has[f] = value, true
}

// Outside these years, digits are more likely a serial number.
const firstYear, lastYear = 1900, 2099

// date is "" unless the numbers are those of a real date. It drops the seconds.
func (n numbers) date() Date {
	v := &n.values
	if n.has[yearDayField] {
		t := time.Date(v[yearField], time.January, v[yearDayField], 0, 0, 0, 0, time.UTC)
		n.set(yearField, t.Year())
		n.set(monthField, int(t.Month()))
		n.set(dayField, t.Day())
	}
	if !n.has[dayField] {
		v[dayField] = 1
	}
	t := time.Date(v[yearField], time.Month(v[monthField]), v[dayField], v[hourField], v[minuteField], 0, 0, time.UTC)
	y, m, d := t.Date()
	isReal := y == v[yearField] && int(m) == v[monthField] && d == v[dayField] && v[hourField] < 24 && v[minuteField] < 60 && v[secondField] <= 60
	if !isReal || n.disagree || y < firstYear || y > lastYear {
		return ""
	}
	finest := monthField
	for finest < minuteField && n.has[finest+1] {
		finest++
	}
	return Date(t.Format(dateLayouts[finest-monthField]))
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && (text[:len(prefix)] == prefix || isLetter(rune(text[0])) && strings.EqualFold(text[:len(prefix)], prefix))
}

func isLetter(r rune) bool { return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' }

func isDigitAt(text string, i int) bool {
	return i >= 0 && i < len(text) && text[i] >= '0' && text[i] <= '9'
}

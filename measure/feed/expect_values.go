package feed

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Limits on what one source may expect.
const (
	MaxSkipped    = 2000
	MaxColumns    = 2000
	MaxDaysBehind = 366
	maxColumnName = 500
	maxTolerance  = 1000
)

// parseTolerance returns a percentage. It needs the sign, since 0.2 could be a fraction, and 20 a number of records.
func parseTolerance(text string) (float64, error) {
	number, hasSign := strings.CutSuffix(strings.Join(strings.Fields(text), ""), "%")
	for _, prefix := range []string{"±", "+/-", "+-"} {
		number = strings.TrimPrefix(number, prefix)
	}
	if whole, decimals, found := strings.Cut(number, ","); found && len(decimals) < 3 {
		number = whole + "." + decimals
	}
	percent, err := strconv.ParseFloat(number, 64)
	if err != nil || !hasSign {
		return 0, fmt.Errorf("give a percentage with its sign, such as 20%%, and not %.40q", text)
	}
	if inRange := percent > 0 && percent <= maxTolerance; !inRange {
		return 0, fmt.Errorf("give more than 0%% and at most %d%%; for an exact number, set the least and the most records", maxTolerance)
	}
	return percent, nil
}

// ToleranceFraction is 0.2 for a Tolerance of "20%", and 0 if there is none.
func (e Expect) ToleranceFraction() float64 {
	percent, _ := parseTolerance(e.Tolerance)
	return percent / 100
}

var wholeNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^-?(?:\d+|\d{1,3}(?:,\d\d)*(?:[,_ '\x{a0}\x{202f}]\d{3})+)$`)
})

// ParseNumber reads a whole number, whose thousands may be grouped as in 10,000 or 10 000.
func ParseNumber(text string) (int64, error) {
	text = strings.TrimSpace(text)
	digits := strings.Map(func(r rune) rune {
		if r == '-' || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, text)
	n, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || !wholeNumber().MatchString(text) {
		return 0, fmt.Errorf("give a whole number, such as 10,000, and not %.40q", text)
	}
	return n, nil
}

// normalizeSkip returns the days sorted, each once.
func normalizeSkip(days []string) (clean []string, err error) {
	if len(days) > MaxSkipped {
		return nil, fmt.Errorf("there are %d days, and the most is %d", len(days), MaxSkipped)
	}
	for _, text := range days {
		text = strings.TrimSpace(text)
		if text == "" {
			continue
		}
		date, err := ParseDate(text)
		if err != nil {
			return nil, err
		}
		if precisionOf(date) != day {
			return nil, fmt.Errorf("%.40q is not a day; give one such as 2027-12-25", text)
		}
		clean = append(clean, string(date))
	}
	slices.Sort(clean)
	return slices.Compact(clean), nil
}

// normalizeColumns returns the names in their order, each once.
func normalizeColumns(names []string) (clean []string, err error) {
	if len(names) > MaxColumns {
		return nil, fmt.Errorf("there are %d names, and the most is %d", len(names), MaxColumns)
	}
	seen := map[string]bool{"": true}
	for _, name := range names {
		name = strings.TrimSpace(name)
		if !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
			return nil, errors.New("a name must be one line of UTF-8 text")
		}
		if utf8.RuneCountInString(name) > maxColumnName {
			return nil, fmt.Errorf("a name is longer than %d characters", maxColumnName)
		}
		if key := strings.ToLower(name); !seen[key] {
			seen[key] = true
			clean = append(clean, name)
		}
	}
	return clean, nil
}

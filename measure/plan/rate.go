package plan

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"
)

// Rate is records or bytes a second. Low equals High unless a range was given.
type Rate struct {
	Unit Unit    `json:"unit"`
	Low  float64 `json:"low_per_second"`
	High float64 `json:"high_per_second"`
}

var ratePattern = sync.OnceValue(func() *regexp.Regexp {
	const amount = `(\d[\d.,_' ]*|\.\d+)\s*(thousand|million|[kmgt]i?)?\s*(records?|recs?|rows?|lines?|r|bytes?|bits?|b)?`
	return regexp.MustCompile(`(?i)^(?:` + amount + `\s*(?:-|–|to)\s*)?` + amount +
		`\s*(?:(?:/|per|an?|p)\s*(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?))?$`)
})

// ParseRate reads a rate such as "50k records/s", "3 million rows per minute", "80-120 MB/s" or "1 Gbit/s".
func ParseRate(text string) (Rate, error) {
	// Unlike mb/s, mbps is always bits.
	m := ratePattern().FindStringSubmatch(strings.Replace(strings.TrimSpace(text), "bps", "bit/s", 1))
	if m == nil {
		return Rate{}, fmt.Errorf("%q is not a rate; write it like 50k records/s, 120 MB/s or 1 Gbit/s", text)
	}
	lowDigits := m[1]
	lowPrefix := m[2]
	lowNoun := m[3]
	digits := m[4]
	prefix := m[5]
	noun := m[6]
	period := m[7]
	high, unit, err := parseAmount(digits, prefix, noun)
	if err != nil {
		return Rate{}, err
	}
	low := high
	if lowDigits != "" {
		var lowUnit Unit
		// In "40-60k" the k holds for both, and in "500-2k" it does not.
		low, lowUnit, err = parseAmount(lowDigits, cmp.Or(lowPrefix, prefix), cmp.Or(lowNoun, noun))
		if err == nil && low > high && lowPrefix == "" && unit == Records {
			low, lowUnit, err = parseAmount(lowDigits, "", lowNoun)
		}
		if err != nil {
			return Rate{}, err
		} else if lowUnit != unit || low > high {
			return Rate{}, fmt.Errorf("%q is not a range; put the lower rate first, in the same unit", text)
		}
	}
	seconds := map[byte]float64{'s': 1, 'm': 60, 'h': 3600}[strings.ToLower(cmp.Or(period, "s"))[0]]
	if low/seconds < 1e-6 || high/seconds > 1e15 {
		return Rate{}, fmt.Errorf("%q is too far from any real rate", text)
	}
	return Rate{Unit: unit, Low: low / seconds, High: high / seconds}, nil
}

func parseAmount(digits, prefix, noun string) (float64, Unit, error) {
	digits = strings.TrimSpace(digits)
	value, err := parseDecimal(digits)
	if err != nil {
		return 0, "", err
	}
	unit := Records
	lower := strings.ToLower(noun)
	switch {
	case noun == "b" && prefix == strings.ToLower(prefix):
		return 0, "", fmt.Errorf("%q could be bytes or bits; write it like MB/s or Mbit/s", prefix+noun)
	case noun == "b", strings.HasPrefix(lower, "bit"):
		unit, value = Bytes, value/8
	case strings.HasPrefix(lower, "b"):
		unit = Bytes
	case prefix == "" && strings.Count(digits, ".") == 1 && len(digits)-strings.Index(digits, ".") == 4 && !strings.Contains(digits, ","):
		return 0, "", fmt.Errorf("the point in %s could mark thousands or decimals; leave it out", digits)
	}
	prefix = strings.ToLower(prefix)
	switch {
	case prefix == "thousand":
		value *= 1000
	case len(prefix) == 2:
		value *= math.Pow(1024, float64(1+strings.IndexByte("kmgt", prefix[0])))
	case prefix != "":
		value *= math.Pow(1000, float64(1+strings.IndexByte("kmgt", prefix[0])))
	}
	return value, unit, nil
}

// parseCount reads a whole number, with any one kind of thousands separator.
func parseCount(text string) (int64, bool) {
	for _, mark := range []string{",", ".", " ", "'", "_", "’", "\u00a0", "\u202f"} {
		groups := strings.Split(text, mark)
		// India groups all but the last three digits in twos.
		grouped := len(groups) > 1 && isDigits(groups[0]) && len(groups[0]) <= 3 &&
			groups[0][0] != '0' && len(groups[len(groups)-1]) == 3
		for _, g := range groups[1:] {
			grouped = grouped && (len(g) == 3 || len(g) == 2 && mark == ",")
		}
		if grouped {
			text = strings.Join(groups, "")
			break
		}
	}
	n, err := strconv.ParseInt(text, 10, 64)
	return n, err == nil && isDigits(text)
}

// parseDecimal reads 1.5, 1,5, 1,500 and 1,500.5.
func parseDecimal(text string) (float64, error) {
	if n, ok := parseCount(text); ok && strings.Count(text, ".") != 1 {
		return float64(n), nil
	}
	mark := strings.LastIndexAny(text, ".,")
	if mark >= 0 && isDigits(text[mark+1:]) {
		if whole, ok := parseCount(cmp.Or(text[:mark], "0")); ok {
			return strconv.ParseFloat(strconv.FormatInt(whole, 10)+"."+text[mark+1:], 64)
		}
	}
	return 0, errors.New(strconv.Quote(text) + " is not a number")
}

func (r Rate) String() string {
	if r.Low == r.High {
		return r.Unit.Format(r.Low) + "/s"
	}
	return r.Unit.Format(r.Low) + "/s to " + r.Unit.Format(r.High) + "/s"
}

// Format writes an amount with its unit.
func (u Unit) Format(amount float64) string {
	switch {
	case u == Bytes:
		scaled, prefix := humanize.ComputeSI(amount)
		if scaled >= 999.95 { // It would round to 1000, so it takes the next prefix.
			scaled, prefix = humanize.ComputeSI(amount * 1.001)
		}
		return strings.TrimSuffix(fmt.Sprintf("%.1f", scaled), ".0") + " " + prefix + "B"
	case 0.995 <= amount && amount < 1.05: // These round to 1.
		return "1 record"
	case amount < 10:
		return strconv.FormatFloat(amount, 'g', 2, 64) + " records"
	default:
		return number(int64(math.Round(amount))) + " records"
	}
}

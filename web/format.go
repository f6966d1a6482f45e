package web

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// The pages' short names for the wording that they share with reports.
const (
	absent       = wording.Absent
	momentLayout = wording.MomentLayout
)

var (
	size          = wording.Size
	percent       = wording.Percent
	signedPercent = wording.SignedPercent
	share         = wording.Share
	approximately = wording.Approximately
	halfWidth     = wording.HalfWidth
	margin        = wording.Margin
	sentence      = wording.Sentence
	expanded      = wording.Unpacked
	lineList      = wording.LineList
)

func number[N int | int64](n N) string { return wording.Number(n) }

func plural[N int | int64](n N, noun string) string { return wording.Plural(n, noun) }

// unbroken keeps a phrase on one line.
func unbroken(phrase string) string { return strings.ReplaceAll(phrase, " ", "\u00a0") }

func speed(bytesPerSecond float64) string { return size(int64(bytesPerSecond)) + "/s" }

func duration(d time.Duration) string {
	switch {
	case d < 10*time.Millisecond:
		return fmt.Sprintf("%.1f ms", max(0.1, d.Seconds()*1000))
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < 10*time.Second:
		return fmt.Sprintf("%.1f s", d.Seconds())
	case d < time.Minute:
		return fmt.Sprintf("%d s", d/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%d min %d s", d/time.Minute, d%time.Minute/time.Second)
	default:
		return fmt.Sprintf("%d h %d min", d/time.Hour, d%time.Hour/time.Minute)
	}
}

func bounds(a weight.Approximation) string {
	switch {
	case a.Exact:
		return "Small enough to count whole"
	case a.Interval == nil:
		return "No interval can be given"
	default:
		rounded := a.Rounded()
		return "95% interval " + unbroken(number(rounded.Low)+" to "+number(rounded.High))
	}
}

func describeFormat(f dialect.Format) string {
	var parts []string
	switch f.Kind {
	case dialect.Delimited:
		parts = append(parts, "Delimited")
		if f.Delimiter != "" {
			parts[0] += " by " + strconv.Quote(f.Delimiter)
		}
	case dialect.CopyText:
		parts = append(parts, "PostgreSQL COPY text")
	case dialect.JSONLines:
		parts = append(parts, "JSON Lines")
	case dialect.JSON:
		parts = append(parts, "JSON")
		if f.JSONKey != "" {
			parts[0] += ", the array under " + strconv.Quote(f.JSONKey)
		}
	case dialect.Workbook:
		parts = append(parts, "XLSX")
	case dialect.FixedWidth:
		parts = append(parts, "Fixed-width lines")
	case dialect.FixedLength:
		parts = append(parts, "Records of "+plural(f.RecordLength, "byte"))
	default:
		parts = append(parts, sentence(string(f.Kind)))
	}
	if f.RowEnd != "" {
		parts = append(parts, "rows end in "+strconv.Quote(f.RowEnd))
	}
	if f.Columns > 0 {
		parts = append(parts, plural(f.Columns, "column"))
	}
	if f.Header {
		parts = append(parts, "header")
	}
	parts = append(parts, strings.ToUpper(f.Encoding), f.Packing)
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}

// describeSettings is "" when everything is detected.
func describeSettings(settings dialect.Settings) string {
	var parts []string
	for _, setting := range dialect.AllSettings {
		if value := *setting.Value(&settings); value != "" {
			parts = append(parts, setting.Label+": "+value)
		}
	}
	return strings.Join(parts, " · ")
}

func timeLeft(d time.Duration) string {
	if d < time.Minute {
		return fmt.Sprintf("%d s left", d/time.Second+1)
	}
	return duration(d) + " left"
}

// choicesWith adds a value that the API accepted in another spelling, so that saving the form keeps it.
func choicesWith(setting dialect.Setting, value string) []string {
	if value == "" || slices.Contains(setting.Choices, value) {
		return setting.Choices
	}
	return append(slices.Clone(setting.Choices), value)
}

func signed(n int64) string {
	if n < 0 {
		return "−" + number(-n)
	}
	return "+" + number(n)
}

func arrows(names []string) string { return strings.Join(names, " → ") }

type tally struct {
	n    int
	word string
}

// tallied leaves out the kinds of which there are none.
func tallied(kinds ...tally) string {
	var parts []string
	for _, kind := range kinds {
		if kind.n > 0 {
			parts = append(parts, unbroken(number(kind.n)+" "+kind.word))
		}
	}
	return strings.Join(parts, " · ")
}

// compact keeps an axis's labels short.
func compact(n int64) string {
	for _, unit := range []struct {
		size   float64
		letter string
	}{{1e9, "bn"}, {1e6, "M"}, {1e3, "k"}} {
		if float64(n) >= unit.size {
			return fmt.Sprintf("%.4g%s", float64(n)/unit.size, unit.letter)
		}
	}
	return number(n)
}

func words(code string) string { return sentence(strings.ReplaceAll(code, "_", " ")) }

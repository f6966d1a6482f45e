// Package wording formats numbers, sizes and estimates for people, alike in pages, reports and the terminal.
package wording

import (
	"fmt"
	"math"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/weighbridge/weighbridge/measure/weight"
)

// Absent is shown in place of a figure that is unknown, which must never read as 0.
const Absent = "–"

// TimeLayout is the [time.Time.Format] layout for showing a time that is already in UTC.
const TimeLayout = "2 Jan 2006, 15:04 UTC"

// Number groups thousands with commas.
func Number[N int | int64](n N) string { return humanize.Comma(int64(n)) }

// Plural writes a count with its noun: "1 file" or "1,200 files".
func Plural[N int | int64](n N, noun string) string {
	if n != 1 {
		noun = english.PluralWord(2, noun, "")
	}
	return Number(n) + " " + noun
}

// Size writes a number of bytes with three digits and a decimal unit: "1.50 GB".
func Size(bytes int64) string {
	if bytes < 1000 { // humanize would give tenths of a byte.
		return Number(max(0, bytes)) + " B"
	}
	// Rounding first makes 999,999 read "1.00 MB", and not "1000 kB".
	return humanize.BytesN(uint64(roundToThreeDigits(bytes)), 3)
}

// Percent writes a fraction's magnitude as a percentage. Only zero reads "0%"; a tiny fraction reads "<0.001%".
func Percent(fraction float64) string {
	p := math.Abs(fraction) * 100
	switch {
	case p == 0:
		return "0%"
	case p < 0.001:
		return "<0.001%"
	case p < 0.01:
		return fmt.Sprintf("%.3f%%", p)
	case p < 1:
		return fmt.Sprintf("%.2f%%", p)
	case p < 10:
		return fmt.Sprintf("%.1f%%", p)
	default:
		return fmt.Sprintf("%.0f%%", p)
	}
}

// SignedPercent is [Percent] with a plus or a minus sign.
func SignedPercent(fraction float64) string {
	text := Percent(fraction)
	switch {
	case fraction == 0 || text[0] == '<':
		return text
	case fraction < 0:
		return "−" + text
	default:
		return "+" + text
	}
}

// Ratio divides part by whole. A whole of 0 is taken as 1, so the result is always finite.
func Ratio(part, whole int64) float64 { return float64(part) / float64(max(whole, 1)) }

// Approximately writes the records. An estimate gets "≈" and only the digits that its interval supports.
// One with no interval gets "≥" and the records that were seen, and [Margin] gives its rough figure.
func Approximately(f *weight.Figures) string {
	switch {
	case f.Exact:
		return Number(f.Records)
	case IsRough(f):
		return "≥ " + Number(f.Rounded().AtLeast)
	default:
		return "≈ " + Number(f.Rounded().Records)
	}
}

// IsRough reports whether figures, which may be nil, are an estimate with no interval that says how many records it saw.
func IsRough(f *weight.Figures) bool { return f != nil && !f.Exact && f.Bounds == nil && f.AtLeast > 0 }

// AtLeast writes the records that an estimate with no interval saw: "at least 83,000".
func AtLeast(f *weight.Figures) string { return "at least " + Number(f.Rounded().AtLeast) }

// RoughFigure writes the records of an estimate with no interval: "roughly 1,200,000". It is "" for other figures.
func RoughFigure(f *weight.Figures) string {
	if !IsRough(f) {
		return ""
	}
	return Roughly(f.Rounded().Records)
}

// Roughly writes a figure whose error is not known, with two digits.
func Roughly(n int64) string { return "roughly " + Number(weight.Roughly(float64(n))) }

// HalfWidth is half the width of an estimate's interval, as a fraction of its records.
func HalfWidth(f *weight.Figures) float64 {
	if f.Bounds == nil {
		return 0
	}
	return Ratio(f.Bounds.High-f.Bounds.Low, 2*f.Records)
}

// Margin writes an estimate's margin of error, such as "± 2.0%". With none, it gives the rough figure or says why.
func Margin(f *weight.Figures) string {
	switch {
	case f.Exact:
		return "counted whole"
	case IsRough(f):
		return RoughFigure(f)
	case f.Bounds == nil:
		return "no interval"
	default:
		return "± " + Percent(HalfWidth(f))
	}
}

// ThreeDigits is a [Number] rounded to three significant digits.
func ThreeDigits(n int64) string { return Number(roundToThreeDigits(n)) }

func roundToThreeDigits(n int64) int64 {
	step := int64(1)
	for n/step >= 1000 {
		step *= 10
	}
	return (n + step/2) / step * step
}

// Unpacked writes the size of a compressed file's content. It is "" for 0, which means not compressed.
func Unpacked(bytes int64, exact bool) string {
	switch {
	case bytes == 0:
		return ""
	case exact:
		return Size(bytes) + " unpacked"
	default:
		return "≈ " + Size(bytes) + " unpacked"
	}
}

// Sentence capitalises a message, unless its first word looks like a path or an identifier.
func Sentence(message string) string {
	word, _, _ := strings.Cut(message, " ")
	if word == "" || strings.ContainsAny(word, `./\_:`) {
		return message
	}
	initial, width := utf8.DecodeRuneInString(message)
	return string(unicode.ToUpper(initial)) + message[width:]
}

// LineList names the lines on which a finding was seen: "Lines 7 · 1,024 and 3 more".
func LineList(finding weight.Finding) string { return Sentence(FindingLines(finding, Number, " · ")) }

// FindingLines is [LineList] in lower case, with the caller's format and separator for the line numbers.
func FindingLines(finding weight.Finding, write func(line int64) string, separator string) string {
	lines := make([]string, len(finding.Lines))
	for i, line := range finding.Lines {
		lines[i] = write(line)
	}
	text := strings.Join(lines, separator)
	more := finding.Total - int64(len(lines))
	switch {
	case more <= 0:
	case finding.Code == "stray_quotes" || finding.Code == "text_after_quote": // a line may have several
		text += "; " + Number(finding.Total) + " quotes in all"
	default:
		return "lines " + text + " and " + Number(more) + " more"
	}
	if len(lines) > 1 {
		return "lines " + text
	}
	return "line " + text
}

// EscapeFormula keeps a spreadsheet from running a CSV field as a formula.
func EscapeFormula(text string) string {
	if strings.IndexAny(strings.TrimSpace(text), "=+-@") == 0 {
		return "'" + text
	}
	return text
}

// NonBreaking replaces a phrase's spaces with no-break spaces, so that it stays on one line.
func NonBreaking(phrase string) string { return strings.ReplaceAll(phrase, " ", "\u00a0") }

// Speed writes bytes a second: "1.50 GB/s".
func Speed(bytesPerSecond float64) string { return Size(int64(math.Round(bytesPerSecond))) + "/s" }

// Duration writes an elapsed time, from "0.1 ms" to "2 h 5 min".
func Duration(d time.Duration) string {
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

// Interval describes an estimate's 95% interval in a phrase, or says why it has none.
func Interval(f *weight.Figures) string {
	switch {
	case f.Exact:
		return "Quick enough to count whole"
	case IsRough(f):
		return Sentence(AtLeast(f)) + ", and " + RoughFigure(f) + " with no interval"
	case f.Bounds == nil:
		return "No interval can be given"
	default:
		return "95% interval " + NonBreaking(Bounds(f))
	}
}

// Bounds writes the rounded ends of an estimate's interval, or "" if the estimate has none.
func Bounds(f *weight.Figures) string {
	rounded := f.Rounded().Bounds
	if rounded == nil {
		return ""
	}
	return Number(rounded.Low) + " to " + Number(rounded.High)
}

// Kind is "exact" for counted figures and "estimated" for sampled ones.
func Kind(f *weight.Figures) string {
	if f.Exact {
		return "exact"
	}
	return "estimated"
}

// SignedNumber is [Number] with a plus or a minus sign.
func SignedNumber(n int64) string {
	if n < 0 {
		return "−" + Number(-n)
	}
	return "+" + Number(n)
}

// Compact abbreviates a number for a chart's axis: "1.5M".
func Compact(n int64) string {
	for _, unit := range []struct {
		size   float64
		letter string
	}{{1e9, "bn"}, {1e6, "M"}, {1e3, "k"}} {
		if float64(n) >= unit.size {
			return fmt.Sprintf("%.4g%s", float64(n)/unit.size, unit.letter)
		}
	}
	return Number(n)
}

// CodeLabel turns a code such as "ragged_rows" into a label: "Ragged rows".
func CodeLabel(code string) string { return Sentence(strings.ReplaceAll(code, "_", " ")) }

// Category is one labelled count in a [Breakdown].
type Category struct {
	N     int
	Label string
}

// Breakdown joins labelled counts, such as "3 counted · 1 failed", and omits those that are 0.
func Breakdown(categories ...Category) string {
	var parts []string
	for _, category := range categories {
		if category.N > 0 {
			parts = append(parts, NonBreaking(Number(category.N)+" "+category.Label))
		}
	}
	return strings.Join(parts, " · ")
}

// ResultNoun is what to call n results: "table" if each is another table of a dump, and otherwise "file".
func ResultNoun(n int, outcome func(i int) weight.Outcome) string {
	tables := map[string]bool{}
	for i := range n {
		o := outcome(i)
		if o.Format.Table == "" || tables[o.Member] {
			return "file"
		}
		tables[o.Member] = true
	}
	if n == 0 {
		return "file"
	}
	return "table"
}

// SizeRange writes two sizes, or one if they read the same.
func SizeRange(low, high int64) string {
	if Size(low) == Size(high) {
		return "about " + Size(low)
	}
	return Size(low) + " to " + Size(high)
}

// Times writes a ratio, as in "2.4 times".
func Times(part, whole int64) string {
	ratio := Ratio(part, whole)
	if ratio >= 99.5 || part == 0 {
		return ThreeDigits(int64(math.Round(ratio))) + " times"
	}
	return fmt.Sprintf("%.2g times", max(ratio, 0.001))
}

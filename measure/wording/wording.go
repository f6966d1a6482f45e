// Package wording writes figures for people, in the same way in pages and in reports.
package wording

import (
	"fmt"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/weighbridge/weighbridge/measure/weight"
)

// Absent stands where there is no figure. It is never written as 0.
const Absent = "–"

// MomentLayout is for a time in UTC.
const MomentLayout = "2 Jan 2006, 15:04 UTC"

// Number groups thousands with commas.
func Number[N int | int64](n N) string { return humanize.Comma(int64(n)) }

// Plural counts a noun whose plural ends in s.
func Plural[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Size has three digits, and decimal units.
func Size(bytes int64) string {
	if bytes < 1000 { // humanize would give tenths of a byte.
		return Number(max(0, bytes)) + " B"
	}
	return humanize.BytesN(uint64(bytes), 3)
}

// Percent never rounds something to nothing.
func Percent(fraction float64) string {
	switch p := math.Abs(fraction) * 100; {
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

// SignedPercent is a [Percent] that shows its direction.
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

// Share is part as a fraction of whole, or of 1 if that is 0.
func Share(part, whole int64) float64 { return float64(part) / float64(max(whole, 1)) }

// Approximately marks a sampled figure, and gives it only the digits that its interval supports.
func Approximately(a weight.Approximation) string {
	if a.Exact {
		return Number(a.Records)
	}
	return "≈ " + Number(a.Rounded().Records)
}

// HalfWidth is half of the interval, as a fraction of the estimate.
func HalfWidth(a weight.Approximation) float64 { return Share(a.High-a.Low, 2*a.Records) }

// Margin says how far off an estimate may be.
func Margin(a weight.Approximation) string {
	switch {
	case a.Exact:
		return "counted whole"
	case a.Interval == nil:
		return "no interval"
	default:
		return "± " + Percent(HalfWidth(a))
	}
}

// ThreeDigits is a [Number] rounded to three significant digits.
func ThreeDigits(n int64) string {
	step := int64(1)
	for n/step >= 1000 {
		step *= 10
	}
	return Number((n + step/2) / step * step)
}

// Unpacked is "" for what is not packed.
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

// Sentence starts one of the engine's messages with a capital, unless it starts with a path.
func Sentence(message string) string {
	word, _, _ := strings.Cut(message, " ")
	if word == "" || strings.ContainsAny(word, `./\_:`) {
		return message
	}
	initial, width := utf8.DecodeRuneInString(message)
	return string(unicode.ToUpper(initial)) + message[width:]
}

// LineList says where a finding was seen.
func LineList(finding weight.Finding) string { return Sentence(Places(finding, Number, " · ")) }

// Places is LineList in lower case, with the lines written and separated as given.
func Places(finding weight.Finding, write func(line int64) string, separator string) string {
	lines := make([]string, len(finding.Lines))
	for i, line := range finding.Lines {
		lines[i] = write(line)
	}
	text, more := strings.Join(lines, separator), finding.Total-int64(len(lines))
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

// TextCell keeps a spreadsheet from running a CSV field as a formula.
func TextCell(text string) string {
	if strings.IndexAny(strings.TrimSpace(text), "=+-@") == 0 {
		return "'" + text
	}
	return text
}

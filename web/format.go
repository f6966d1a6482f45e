package web

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/dialect"
)

// absent stands where there is no figure. It is never written as 0.
const absent = "–"

const momentLayout = "2 Jan 2006, 15:04 UTC"

// unbroken keeps a phrase on one line.
func unbroken(phrase string) string { return strings.ReplaceAll(phrase, " ", "\u00a0") }

func number[N int | int64](n N) string { return humanize.Comma(int64(n)) }

func plural[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}

func size(bytes int64) string {
	if bytes < 1000 { // humanize would give tenths of a byte.
		return number(max(0, bytes)) + " B"
	}
	return humanize.BytesN(uint64(bytes), 3)
}

// expanded is "" for what is not packed.
func expanded(bytes int64, exact bool) string {
	switch {
	case bytes == 0:
		return ""
	case exact:
		return size(bytes) + " expanded"
	default:
		return "≈ " + size(bytes) + " expanded"
	}
}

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

// percent never rounds something to nothing.
func percent(fraction float64) string {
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

func signedPercent(fraction float64) string {
	text := percent(fraction)
	switch {
	case fraction == 0 || text[0] == '<':
		return text
	case fraction < 0:
		return "−" + text
	default:
		return "+" + text
	}
}

func share(part, whole int64) float64 { return float64(part) / float64(max(whole, 1)) }

// approximately marks a sampled figure, and gives it only the digits that its interval supports.
func approximately(a measure.Approximation) string {
	if a.Exact {
		return number(a.Records)
	}
	return "≈ " + number(a.Rounded().Records)
}

func halfWidth(a measure.Approximation) float64 { return share(a.High-a.Low, 2*a.Records) }

func margin(a measure.Approximation) string {
	switch {
	case a.Exact:
		return "counted whole"
	case a.Interval == nil:
		return "no interval"
	default:
		return "± " + percent(halfWidth(a))
	}
}

func bounds(a measure.Approximation) string {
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

// sentence starts one of the engine's messages with a capital, unless it starts with a path.
func sentence(message string) string {
	word, _, _ := strings.Cut(message, " ")
	if word == "" || strings.ContainsAny(word, `./\_:`) {
		return message
	}
	initial, width := utf8.DecodeRuneInString(message)
	return string(unicode.ToUpper(initial)) + message[width:]
}

func lineList(finding dialect.Finding) string {
	lines := make([]string, len(finding.Lines))
	for i, line := range finding.Lines {
		lines[i] = number(line)
	}
	text := strings.Join(lines, " · ")
	if more := finding.Total - int64(len(lines)); more > 0 {
		text += " and " + number(more) + " more"
	}
	if finding.Total > 1 || len(lines) > 1 {
		return "Lines " + text
	}
	return "Line " + text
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

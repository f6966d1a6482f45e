package text

import (
	"regexp"
	"strings"
	"sync"

	"github.com/weighbridge/weighbridge/measure/format"
)

// span is the characters of a line that one column takes.
type span struct{ from, to int }

func (s span) of(line []rune) string {
	return strings.TrimSpace(string(line[min(s.from, len(line)):min(s.to, len(line))]))
}

// splitAligned divides records of one value each, whose columns are lined up with spaces.
func splitAligned(sample *format.RowSample, header string) {
	titles, rule, _ := strings.Cut(strings.ReplaceAll(header, "\r", ""), "\n")
	lines := make([][]rune, len(sample.Records))
	for i, record := range sample.Records {
		lines[i] = []rune(record.Values[0].Text)
	}
	spans := filledSpans([][]rune{[]rune(strings.TrimRight(rule, "\n"))})
	if len(spans) == 0 || strings.Trim(rule, "-= \n") != "" {
		spans = joinSpans(filledSpans(append(lines, []rune(titles))), []rune(titles), lines)
	}
	// A value may stick out of its column, but no further than the next.
	for i := range spans {
		spans[i].to = format.MaxRecordBytes
		if i > 0 {
			spans[i-1].to = spans[i].from
		}
	}
	for _, s := range spans {
		if titles != "" {
			sample.Names = append(sample.Names, s.of([]rune(titles)))
		}
	}
	for i, line := range lines {
		values := make([]format.Value, len(spans))
		for n, s := range spans {
			values[n].Text = s.of(line)
			// SQL clients print the word.
			if values[n].Text == "" || values[n].Text == "NULL" {
				values[n] = format.Value{Null: true}
			}
		}
		sample.Records[i].Values = values
	}
}

// filledSpans are the stretches in which some line has more than spaces.
func filledSpans(lines [][]rune) (spans []span) {
	var isFilled []bool
	for _, line := range lines {
		isFilled = append(isFilled, make([]bool, max(0, len(line)-len(isFilled)))...)
		for i, r := range line {
			isFilled[i] = isFilled[i] || r != ' '
		}
	}
	for i, filled := range isFilled {
		switch {
		case !filled:
		case i > 0 && isFilled[i-1]:
			spans[len(spans)-1].to++
		default:
			spans = append(spans, span{i, i + 1})
		}
	}
	return spans
}

var startsWithTime = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\d\d:\d\d`) })

// joinSpans mends the values that all have a space in one place: they have no title after it, or are a date and a time.
func joinSpans(spans []span, titles []rune, lines [][]rune) (joined []span) {
	for i, s := range spans {
		goesOn := len(titles) > 0 && s.of(titles) == ""
		if len(titles) == 0 && i > 0 && s.from == spans[i-1].to+1 {
			goesOn = startsWithTime().MatchString(s.of(lines[0]))
		}
		if goesOn && i > 0 {
			joined[len(joined)-1].to = s.to
		} else {
			joined = append(joined, s)
		}
	}
	return joined
}

package detect

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Doubt is another plausible reading, whose count differs by a known number of records.
type Doubt struct {
	// If describes the other reading, to complete the sentence "The count is N if ...".
	If string
	// Setting selects the other reading, and Instead selects the one that was counted.
	Setting, Instead Choice
	Difference       int64
	Lines            []int64
}

// Choice is the settings that select one reading.
type Choice dialect.Settings

// String completes the sentence "For that reading, set ...".
func (c Choice) String() string {
	var parts []string
	for _, setting := range dialect.AllSettings {
		value := *setting.Value((*dialect.Settings)(&c))
		switch {
		case value == "":
		case setting.Name == "json-key":
			parts = append(parts, fmt.Sprintf("json-key to %q", value))
		case setting.Name == "skip": // The lines to skip come before the header, as in the file.
			parts = slices.Insert(parts, 0, "skip to "+value)
		default:
			parts = append(parts, setting.Name+" to "+value)
		}
	}
	return strings.Join(parts, " and ")
}

func (c Choice) settings() *dialect.Settings {
	if c == (Choice{}) {
		return nil
	}
	return (*dialect.Settings)(&c)
}

func skipLines(n int64) Choice { return Choice{Skip: strconv.FormatInt(n, 10)} }

// headerAtLine chooses the reading whose header is the one row at a line.
func headerAtLine(line int64) Choice {
	return Choice{Skip: strconv.FormatInt(line-1, 10), Header: "yes"}
}

func headerChoice(hasHeader bool) Choice {
	if hasHeader {
		return Choice{Header: "yes"}
	}
	return Choice{Header: "no"}
}

func (d Doubt) finding(total int, lines []int64, message string) weight.Finding {
	return weight.Finding{
		Code: weight.Ambiguous, Total: int64(total), Lines: lines, Message: message,
		ThisReading: d.Instead.settings(), OtherReading: d.Setting.settings(),
	}
}

// Finding reports the doubt with both counts: the given one, and that of the other reading.
func (d Doubt) Finding(records int64) weight.Finding {
	return d.finding(max(1, len(d.Lines)), d.Lines, fmt.Sprintf(
		"The count is %d as read, but %d if %s. For that reading, set %s.", records, records+d.Difference, d.If, d.Setting))
}

// RelativeFinding reports the doubt by the difference alone, for use where the file's count is not known.
func (d Doubt) RelativeFinding() weight.Finding {
	direction, by := "more", d.Difference
	if by < 0 {
		direction, by = "fewer", -by
	}
	return d.finding(1, d.Lines[:min(len(d.Lines), 1)], fmt.Sprintf(
		"The file has %s %s if %s. For that reading, set %s.",
		english.Plural(int(by), "record", ""), direction, d.If, d.Setting))
}

func (r *Reading) doubt(d Doubt) {
	if d.Difference == 0 {
		return
	}
	r.Doubts = append(r.Doubts, d)
	r.Findings = append(r.Findings, d.RelativeFinding())
}

// doubtHeader notes that the row at a line may be a header after all, if it was counted, or else a record.
func (r *Reading) doubtHeader(line int64, isCounted bool, condition string) {
	d := Doubt{
		If: condition, Setting: headerChoice(isCounted), Instead: headerChoice(!isCounted),
		Difference: 1, Lines: []int64{line},
	}
	if isCounted {
		d.Difference = -1
	}
	r.doubt(d)
}

// certainty is how sure detection is that a row at the top or bottom of a table is not a record.
type certainty uint8

const (
	isRecord certainty = iota
	// maybeNotRecord is counted as a record, and puts the count in doubt.
	maybeNotRecord
	// likelyNotRecord is not counted, and puts the count in doubt.
	likelyNotRecord
	// notRecord is not counted.
	notRecord
)

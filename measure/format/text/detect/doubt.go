package detect

import (
	"fmt"

	"github.com/dustin/go-humanize/english"

	"github.com/weighbridge/weighbridge/measure/weight"
)

// Doubt is another plausible reading, whose count differs by a known number of records.
type Doubt struct {
	// If describes the other reading, to complete the sentence "The count is N if ...".
	If string
	// Setting selects the other reading, to complete the sentence "For that reading, set ...".
	Setting    string
	Difference int64
	Lines      []int64
}

// Finding reports the doubt with both counts: the given one, and that of the other reading.
func (d Doubt) Finding(records int64) weight.Finding {
	return weight.Finding{Code: weight.Ambiguous, Total: max(1, int64(len(d.Lines))), Lines: d.Lines, Message: fmt.Sprintf(
		"The count is %d as read, but %d if %s. For that reading, set %s.", records, records+d.Difference, d.If, d.Setting)}
}

// RelativeFinding reports the doubt by the difference alone, for use where the file's count is not known.
func (d Doubt) RelativeFinding() weight.Finding {
	direction, by := "more", d.Difference
	if by < 0 {
		direction, by = "fewer", -by
	}
	return weight.Finding{Code: weight.Ambiguous, Total: 1, Lines: d.Lines[:min(len(d.Lines), 1)], Message: fmt.Sprintf(
		"The file has %s %s if %s. For that reading, set %s.",
		english.Plural(int(by), "record", ""), direction, d.If, d.Setting)}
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
	d := Doubt{If: condition, Setting: "header to no", Difference: 1, Lines: []int64{line}}
	if isCounted {
		d.Setting, d.Difference = "header to yes", -1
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

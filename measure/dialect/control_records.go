package dialect

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/weighbridge/weighbridge/measure/scan"
)

// This file is about the first and last lines of a file with no delimiter: header and trailer records,
// totals and closing lines.

// template is what nearly all lines of fixed width have in common.
type template struct {
	length int
	// digits are the positions that hold a digit.
	digits []int
	// recordTypes are the bytes that the lines start with, unless there are too many to be codes.
	recordTypes []byte
}

// newTemplate goes by rows that leave out the file's first and last. It returns nil if they have too
// little in common.
func (d *detector) newTemplate(rows []scan.Row) *template {
	const fewestDigits, mostTypes, mostPositions = 2, 4, 512
	if len(rows) < 2 {
		return nil
	}
	t := &template{length: len(d.text(rows[len(rows)/2]))}
	digits := make([]int, min(t.length, mostPositions))
	equal := 0
	for _, row := range rows {
		line := d.text(row)
		if len(line) == t.length {
			equal++
		}
		for i, b := range line[:min(len(line), len(digits))] {
			if isDigit(b) {
				digits[i]++
			}
		}
		if !slices.Contains(t.recordTypes, line[0]) {
			t.recordTypes = append(t.recordTypes, line[0])
		}
	}
	for i, n := range digits {
		if 10*n >= 8*len(rows) {
			t.digits = append(t.digits, i)
		}
	}
	if len(t.recordTypes) > min(mostTypes, len(rows)/2) {
		t.recordTypes = nil
	}
	if len(t.digits) < fewestDigits || d.reading.Format.Kind == Text && (10*equal < 8*len(rows) || d.extension == ".log") {
		return nil
	}
	return t
}

// judge says how sure it is that a line is no record. A control record says what it is if it starts with
// one of the codes given.
func (t *template) judge(line []byte, codes string) certainty {
	if t == nil {
		return isRecord
	}
	lacking := 0
	for _, i := range t.digits {
		if i >= len(line) || !isDigit(line[i]) {
			lacking++
		}
	}
	isOtherType := t.recordTypes != nil && !slices.Contains(t.recordTypes, line[0])
	breaks := 5*lacking >= len(t.digits)
	hasCode := bytes.ContainsAny(line[:1], codes)
	switch {
	case isOtherType && hasCode && (breaks || len(t.recordTypes) == 1 && isLetter(line[0]) && isLetter(t.recordTypes[0])):
		return certain
	case isOtherType && breaks, 4*lacking >= 3*len(t.digits):
		return possible
	}
	return isRecord
}

// passHeaderRecord returns 1 if the first row is a header record, and leaves the template for the last lines.
func (d *detector) passHeaderRecord(first int, named bool) int {
	r := &d.reading
	if len(d.rows) < first+fewRows+1 {
		return first
	}
	r.template = d.newTemplate(d.rows[first+1 : len(d.rows)-1])
	r.hasRecordTypes = r.template != nil && r.template.recordTypes != nil
	if named || first > 0 || d.want.skip.set || d.want.header.set {
		return first
	}
	switch r.template.judge(d.text(d.rows[0]), "HhA01") {
	case certain:
		return 1
	case possible:
		line := d.lineAt(d.rows[0].Start)
		r.doubt(Doubt{
			If: "the first line, which is unlike the others, is a header", Setting: fmt.Sprintf("skip to %d", line), Difference: -1, Lines: []int64{line},
		})
	}
	return first
}

// judgeLastLines gives a verdict for each line from the last up to the last record.
func (r *Reading) judgeLastLines(rows *tailRows) (verdicts []certainty) {
	for i := 0; rows.at(i) != nil && !rows.at(i).isBroken; i++ {
		verdict := r.judgeLine(rows, i)
		if verdict == isRecord {
			break
		}
		verdicts = append(verdicts, verdict)
	}
	// A long run of lines that are only unlike the first ones is records of another form.
	if len(verdicts) > maxOddRecords && !slices.Contains(verdicts[maxOddRecords:], certain) {
		for len(verdicts) > 0 && verdicts[len(verdicts)-1] != certain {
			verdicts = verdicts[:len(verdicts)-1]
		}
	}
	return verdicts
}

func (r *Reading) judgeLine(rows *tailRows, i int) certainty {
	row := rows.at(i)
	line := bytes.TrimSpace(row.text)
	_, states := statedCount(line)
	saysWhatItIs := states || isTotal(line) || isRemark(line) || hasPrefixFold(line, "trailer")
	verdict := r.template.judge(row.text, "TtZF89")
	if verdict == possible {
		rows.at(i + 1) // for its gap
	}
	switch {
	case isClosingLine(line), r.Format.Kind == FixedWidth && isRule(line, ""), verdict == possible && (saysWhatItIs || row.belowGap && !hasGap(line)):
		return certain
	case verdict == isRecord && saysWhatItIs && r.Format.Kind == FixedWidth:
		return possible
	}
	return verdict
}

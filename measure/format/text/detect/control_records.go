package detect

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// This file is about the first and last lines of a file with no delimiter: header and trailer records,
// totals and closing lines.

// template is what nearly all lines of fixed width have in common.
type template struct {
	length int
	// digits and letters are the positions that hold one.
	digits, letters []int
	// recordTypes are the codes that the lines start with, unless there are too many to be codes.
	recordTypes []string
	// isNumbered is set if those are numbers that start with 0.
	isNumbered bool
}

// recordTypeOf is the first byte of a line, or the first two if the codes are numbered.
func (t *template) recordTypeOf(line []byte) string {
	if len(line) > 1 && isDigit(line[0]) && t.isNumbered {
		return string(line[:2])
	}
	return string(line[:1])
}

// newTemplate returns nil if the rows have too little in common.
func (d *detector) newTemplate(rows []scan.Row) *template {
	const fewestDigits, mostPositions = 2, 512
	t := &template{length: len(d.text(rows[len(rows)/2]))}
	digits, letters := make([]int, min(t.length, mostPositions)), make([]int, min(t.length, mostPositions))
	equal := 0
	for _, row := range rows {
		line := d.text(row)
		if len(line) == t.length {
			equal++
		}
		for i, b := range line[:min(len(line), len(digits))] {
			if isDigit(b) {
				digits[i]++
			} else if isLetter(b) {
				letters[i]++
			}
		}
	}
	for i := range digits {
		if 10*digits[i] >= 8*len(rows) && letters[i] == 0 {
			t.digits = append(t.digits, i)
		} else if 10*letters[i] >= 8*len(rows) && digits[i] == 0 && i > 0 {
			t.letters = append(t.letters, i)
		}
	}
	if len(t.digits) < fewestDigits || d.reading.Format.Kind == dialect.Text && (10*equal < 8*len(rows) || d.extension == ".log") {
		return nil
	}
	t.isNumbered = hasPrefix(d.text(rows[0]), "0")
	for _, row := range rows {
		if code := t.recordTypeOf(d.text(row)); !slices.Contains(t.recordTypes, code) {
			t.recordTypes = append(t.recordTypes, code)
		}
	}
	if len(t.recordTypes) > min(maxRecordTypes, 1+len(rows)/8) {
		t.recordTypes = nil
	}
	return t
}

const maxRecordTypes = 4

// judge says how sure it is that a line is no record. A control record says what it is if it starts with
// one of the codes given, and has no name where the records have one.
func (t *template) judge(line []byte, codes string) certainty {
	if t == nil {
		return isRecord
	}
	lacking := func(positions []int, is func(byte) bool) (n int) {
		for _, i := range positions {
			if i >= len(line) || !is(line[i]) {
				n++
			}
		}
		return n
	}
	digits, letters := lacking(t.digits, isDigit), lacking(t.letters, isLetter)
	isOtherType := t.recordTypes != nil && !slices.Contains(t.recordTypes, t.recordTypeOf(line))
	lacksName := len(t.letters) > 0 && 2*letters > len(t.letters)
	breaks := 5*digits >= len(t.digits) || lacksName
	hasCode := isOtherType && bytes.ContainsAny(line[:1], codes)
	switch {
	case hasCode && isLetter(line[0]) && isLetter(t.recordTypes[0][0]) && (breaks || len(t.recordTypes) == 1):
		return certain
	case hasCode && breaks && (lacksName || len(t.letters) == 0):
		return certain
	case isOtherType && breaks && len(t.recordTypes) == 1 && !t.isNumbered:
		return likely
	case isOtherType && breaks, 4*digits >= 3*len(t.digits) && len(t.digits) > fewRows:
		return possible
	}
	return isRecord
}

// passHeaderRecord returns the first row below any header records or titles, and leaves the template for
// the last lines.
func (d *detector) passHeaderRecord(first int, named bool) int {
	r := &d.reading
	if len(d.rows) < first+fewRows+1 {
		return first
	}
	// The template leaves out the last row, and as many of the first as it can spare.
	from := first + max(1, min((len(d.rows)-first)/3, glanceRows))
	r.template = d.newTemplate(d.rows[from : len(d.rows)-1])
	r.hasRecordTypes = r.template != nil && r.template.recordTypes != nil
	if named || first > 0 || d.want.Skip.IsSet || d.want.Header.IsSet {
		return first
	}
	unlike := 0
	for ; unlike < len(d.rows)/2; unlike++ {
		verdict := r.template.judge(d.text(d.rows[unlike]), "Hh01")
		if verdict == isRecord {
			break
		}
		if verdict == certain || verdict == likely && isDigit(d.text(d.rows[unlike])[0]) || unlike > 0 && !hasDigit(d.text(d.rows[unlike])) {
			first = unlike + 1
		}
	}
	if unlike > first {
		r.doubt(Doubt{
			If: "the first lines, which are unlike the others, are a header", Setting: fmt.Sprintf("skip to %d", d.lineAt(d.rows[unlike-1].Start)),
			Difference: int64(first - unlike), Lines: d.firstLines(d.rows[first:unlike]),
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
	isUnlike := verdict >= possible
	if isUnlike {
		rows.at(i + 1) // for its gap
	}
	switch {
	case isClosingLine(line), r.Format.Kind == dialect.FixedWidth && isRule(line, ""), isUnlike && (saysWhatItIs || row.belowGap && !hasGap(line)):
		return certain
	case verdict == isRecord && saysWhatItIs && r.Format.Kind == dialect.FixedWidth:
		return possible
	}
	return verdict
}

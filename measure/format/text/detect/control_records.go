package detect

import (
	"bytes"
	"slices"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// This file judges the first and last lines of a file with no delimiter, which may be header and trailer records,
// totals or closing lines.

// linePattern is what nearly all lines of a fixed-width file have in common.
type linePattern struct {
	length int
	// digits and letters are the positions at which nearly every line has a digit, or a letter.
	digits, letters []int
	// recordTypes are the codes that the lines start with, or nil if their starts vary too much to be codes.
	recordTypes []string
	// isNumbered is set if the record types are two-digit numbers, such as 01 and 02.
	isNumbered bool
}

// recordTypeOf is the first byte of a line, or the first two if the codes are numbered.
func (t *linePattern) recordTypeOf(line []byte) string {
	if len(line) > 1 && isDigit(line[0]) && t.isNumbered {
		return string(line[:2])
	}
	return string(line[:1])
}

// newLinePattern finds what some rows have in common, or returns nil if that is too little.
func (d *detector) newLinePattern(rows []scan.Row) *linePattern {
	const fewestDigits, mostPositions = 2, 512
	t := &linePattern{length: len(d.text(rows[len(rows)/2]))}
	digits := make([]int, min(t.length, mostPositions))
	letters := make([]int, min(t.length, mostPositions))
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
	if len(t.digits) < fewestDigits || d.reading.Format.Kind == dialect.Text &&
		(10*equal < 8*len(rows) || d.extension == ".log") {
		return nil
	}
	t.isNumbered = hasPrefix(d.text(rows[0]), "0")
	for _, row := range rows {
		code := t.recordTypeOf(d.text(row))
		if !slices.Contains(t.recordTypes, code) {
			t.recordTypes = append(t.recordTypes, code)
		}
	}
	if len(t.recordTypes) > min(maxRecordTypes, 1+len(rows)/8) {
		t.recordTypes = nil
	}
	return t
}

const maxRecordTypes = 4

// judge says how sure it is that a line is not a record. The surest sign is a line that starts with one of codes, the
// record types of headers or trailers, and breaks the pattern.
func (t *linePattern) judge(line []byte, codes string) certainty {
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
	digits := lacking(t.digits, isDigit)
	letters := lacking(t.letters, isLetter)
	isOtherType := t.recordTypes != nil && !slices.Contains(t.recordTypes, t.recordTypeOf(line))
	lacksName := len(t.letters) > 0 && 2*letters > len(t.letters)
	breaks := 5*digits >= len(t.digits) || lacksName
	hasCode := isOtherType && bytes.ContainsAny(line[:1], codes)
	switch {
	case hasCode && isLetter(line[0]) && isLetter(t.recordTypes[0][0]) && (breaks || len(t.recordTypes) == 1):
		return notRecord
	case hasCode && breaks && (lacksName || len(t.letters) == 0):
		return notRecord
	case isOtherType && breaks && len(t.recordTypes) == 1 && !t.isNumbered:
		return likelyNotRecord
	case isOtherType && breaks, 4*digits >= 3*len(t.digits) && len(t.digits) > fewRows:
		return maybeNotRecord
	}
	return isRecord
}

// skipHeaderLines returns the index of the first row below any header records or titles. It also stores the line
// pattern that the file's last lines will be judged by.
func (d *detector) skipHeaderLines(first int, named bool) int {
	r := &d.reading
	if len(d.rows) < first+fewRows+1 {
		return first
	}
	// The last row and the first few stay out of the pattern, since they may be a trailer and headers.
	from := first + max(1, min((len(d.rows)-first)/3, quickRows))
	r.pattern = d.newLinePattern(d.rows[from : len(d.rows)-1])
	r.hasRecordTypes = r.pattern != nil && r.pattern.recordTypes != nil
	if named || first > 0 || d.settings.Skip.IsSet || d.settings.Header.IsSet {
		return first
	}
	unlike := 0
	for ; unlike < len(d.rows)/2; unlike++ {
		verdict := r.pattern.judge(d.text(d.rows[unlike]), "Hh01")
		if verdict == isRecord {
			break
		}
		if verdict == notRecord || verdict == likelyNotRecord && isDigit(d.text(d.rows[unlike])[0]) ||
			unlike > 0 && !hasDigit(d.text(d.rows[unlike])) {
			first = unlike + 1
		}
	}
	if unlike > first {
		r.doubt(Doubt{
			If:         "the first lines, which are unlike the others, are a header",
			Setting:    skipLines(d.lineAt(d.rows[unlike-1].Start)),
			Instead:    skipLines(d.lineAt(d.rows[first].Start) - 1),
			Difference: int64(first - unlike), Lines: d.firstLines(d.rows[first:unlike]),
		})
	}
	return first
}

// judgeLastLines judges the lines of a file with no delimiter from the last one upwards, and stops at the first record.
func (r *Reading) judgeLastLines(rows *tailRows) (verdicts []certainty) {
	for i := 0; rows.at(i) != nil && !rows.at(i).isBroken; i++ {
		verdict := r.judgeLine(rows, i)
		if verdict == isRecord {
			break
		}
		verdicts = append(verdicts, verdict)
	}
	// A long run of lines that are only unlike the first ones is records of another form.
	if len(verdicts) > maxOddRecords && !slices.Contains(verdicts[maxOddRecords:], notRecord) {
		for len(verdicts) > 0 && verdicts[len(verdicts)-1] != notRecord {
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
	verdict := r.pattern.judge(row.text, "TtZF89")
	isUnlike := verdict >= maybeNotRecord
	if isUnlike {
		rows.at(i + 1) // reading the row above sets belowGap
	}
	switch {
	case isClosingLine(line), r.Format.Kind == dialect.FixedWidth && isBorder(line, ""),
		isUnlike && (saysWhatItIs || row.belowGap && !hasPadding(line)):
		return notRecord
	case verdict == isRecord && saysWhatItIs && r.Format.Kind == dialect.FixedWidth:
		return maybeNotRecord
	}
	return verdict
}

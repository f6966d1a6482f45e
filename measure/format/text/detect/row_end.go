package detect

import (
	"bytes"
	"errors"
	"fmt"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// This file is about rows that end in something other than any line ending: a mark, as bcp and Hive can
// write, or only one of CRLF and LF, the other being part of values.

// asLines is text with an LF for each row end and spaces for its own line breaks, which lets all that
// is known about lines apply to rows.
type asLines struct {
	text []byte
	// ends are the offsets in text after each row end, which lost so many bytes to its LF.
	ends []int
	lost int
}

func newAsLines(data []byte, rowEnd string) asLines {
	l := asLines{text: make([]byte, 0, len(data)), lost: len(rowEnd) - 1}
	for more := true; more; {
		var row []byte
		row, data, more = bytes.Cut(data, []byte(rowEnd))
		for _, b := range row {
			if b == '\r' || b == '\n' {
				b = ' '
			}
			l.text = append(l.text, b)
		}
		if more {
			l.text = append(l.text, '\n')
			l.ends = append(l.ends, len(l.text))
		}
	}
	return l
}

// original converts an offset in text to one in the data.
func (l *asLines) original(offset int) int {
	return offset + l.lost*sort.SearchInts(l.ends, offset+1)
}

// folds counts the line breaks within the rows of data, which starts and ends with a row.
func folds(s *scan.Scanner, data []byte, rowEnd string) (n int64) {
	s.Reset(scan.Syntax{RowEnd: rowEnd})
	for row := range s.Rows(data) {
		n += int64(row.Lines - 1)
	}
	return n
}

// detectRows finds the likeliest reading, with whatever ends its rows.
func detectRows(s *scan.Scanner, sample Sample, want dialect.Overrides) (Reading, error) {
	if want.RowEnd.Value != "" {
		return detectWithSetRowEnd(s, sample, want)
	}
	usual, err := detectLines(s, sample, want)
	if want.RowEnd.IsSet || !want.AllowsRowEnd() || usual.Format.Kind == dialect.JSON || usual.Format.Kind == dialect.JSONLines ||
		err != nil && !errors.Is(err, ErrShortHead) {
		return usual, err
	}
	if candidates := rowEndCandidates(sample.Head); len(candidates) > 0 {
		return chooseRowEnd(s, sample, want, candidates, usual, err)
	}
	return usual, err
}

// chooseRowEnd keeps the usual reading, or its request for a longer head, unless a candidate explains the sample better.
func chooseRowEnd(s *scan.Scanner, sample Sample, want dialect.Overrides, candidates []rowEndCandidate, usual Reading, err error) (Reading, error) {
	firstLine, _ := cutLine(sample.Head)
	var usualRows int64
	if err == nil {
		usualRows = usual.regularRows(s, sample)
	}
	for _, c := range candidates {
		if usualRows > 0 && !c.isInline && !c.isDistinctive {
			break
		}
		other, failed := detectWithRowEnd(s, sample, want, c.rowEnd)
		if failed != nil {
			continue
		}
		switch records := other.regularRows(s, sample); {
		case records == 0 && err == nil && c.isDistinctive && !c.isInline && other.isMoreRegular(&usual, s, sample):
			return other.withRowEndFinding(), nil
		case records < 2, c.isInline && !other.startsWithFullRow(s, sample):
		case c.isInline && (records < usualRows-1 || records <= fewRows && !bytes.HasSuffix(bytes.TrimSpace(sample.Head), []byte(c.rowEnd))):
			// A mark in a value or two divides any file into a few rows.
		case c.isInline && usualRows > 1 && contains(firstLine, c.rowEnd) && (records <= usualRows+1 || !strings.Contains(other.Syntax.Delimiter, usual.Syntax.Delimiter)):
		case c.isInline && !c.isDistinctive && sample.Whole && err == nil && !other.hasValueColumn:
			usual.doubt(Doubt{
				If: fmt.Sprintf("%q ends each row", c.rowEnd), Setting: "row-end to " + typedForm(c.rowEnd),
				Difference: records - usual.sampleTally(s, sample).Records, Lines: []int64{1},
			})
			return usual, nil
		default:
			return other.withRowEndFinding(), nil
		}
	}
	return usual, err
}

func (r Reading) withRowEndFinding() Reading {
	r.Findings = append(r.Findings, RowEndFinding(r.Syntax.RowEnd))
	return r
}

// RowEndFinding reports a row end that was detected.
func RowEndFinding(rowEnd string) weight.Finding {
	return weight.Finding{Code: "row_end", Total: 1, Message: fmt.Sprintf(
		"Only %q was taken to end a row, and other line breaks as part of values. If each line is a row, set row-end to newline.", rowEnd)}
}

func typedForm(mark string) string { return strings.Trim(strconv.Quote(mark), `"`) }

// detectWithSetRowEnd takes in the line ending that follows the mark in the file, whichever was typed.
func detectWithSetRowEnd(s *scan.Scanner, sample Sample, want dialect.Overrides) (Reading, error) {
	rowEnd := want.RowEnd.Value
	mark := strings.TrimRight(rowEnd, "\r\n")
	_, after, found := bytes.Cut(sample.Head, []byte(mark))
	if mark != "" && found {
		rowEnd = mark + leadingEnding(after)
	}
	switch {
	case contains(sample.Head, rowEnd), sample.Whole && len(filledLines(sample.Head, 2)) < 2:
		return detectWithRowEnd(s, sample, want, rowEnd)
	case !sample.Whole && len(sample.Head) < MaxHeadBytes:
		return Reading{}, ErrShortHead
	}
	return Reading{}, storage.Errorf(storage.StatusNoMatch, "no row ends in %q; correct row-end, or leave it out", rowEnd)
}

func leadingEnding(text []byte) string {
	for _, ending := range []string{"\r\n", "\n", "\r"} {
		if hasPrefix(text, ending) {
			return ending
		}
	}
	return ""
}

func detectWithRowEnd(s *scan.Scanner, sample Sample, want dialect.Overrides, rowEnd string) (Reading, error) {
	data := sample.Head
	lines := newAsLines(data, rowEnd)
	sample.Head = lines.text
	want.RowEnd = dialect.Override[string]{Value: rowEnd, IsSet: true}
	if !want.Kind.IsSet {
		want.Kind = dialect.Override[dialect.Kind]{Value: dialect.Delimited, IsSet: true}
	}
	r, err := detectLines(s, sample, want)
	if errors.Is(err, ErrShortHead) && len(data) >= MaxHeadBytes {
		err = storage.Errorf(storage.StatusUnsupported, "fewer than three rows end in %q within %d MiB", rowEnd, MaxHeadBytes>>20)
	}
	if err != nil {
		return Reading{}, err
	}
	r.BodyStart = int64(lines.original(int(r.BodyStart)))
	r.Head.Continuation += folds(s, data[:r.BodyStart], rowEnd)
	x := r.Syntax
	x.RowEnd = rowEnd
	r.setSyntax(x)
	return r, nil
}

type rowEndCandidate struct {
	rowEnd string
	// isInline is set for a mark that no line ending follows.
	isInline, isDistinctive bool
}

// rowEndCandidates lists the likeliest first. An ordinary file has none.
func rowEndCandidates(head []byte) (all []rowEndCandidate) {
	line, rest := cutLine(head)
	ending, glance := leadingEnding(head[len(line):]), head[:min(len(head), 4*glanceBytes)]
	mark := closingMark(line)
	if ending != "" && isDistinctive(mark) {
		all = append(all, rowEndCandidate{rowEnd: mark + ending, isDistinctive: true})
	}
	isOneLine := len(bytes.TrimSpace(rest)) == 0 && !hasPrefix(line, "{") && !hasPrefix(line, "[")
	if isOneLine || hasDistinctiveBytes(line[:min(len(line), glanceBytes/4)]) {
		for _, mark := range commonMarks(glance) {
			// A byte above ASCII may be half of a character in Shift-JIS and the like.
			if isDistinctive(mark) && utf8.ValidString(mark) || isOneLine && !strings.ContainsAny(mark, ",:=+\t") {
				all = append(all, rowEndCandidate{rowEnd: mark, isInline: true, isDistinctive: isDistinctive(mark)})
			}
		}
	}
	if len(mark) == 1 && ending != "" && !isDistinctive(mark) && !strings.ContainsAny(mark, ",+\t") {
		all = append(all, rowEndCandidate{rowEnd: mark + ending})
	}
	returns := bytes.Count(bytes.TrimSuffix(head, []byte("\r")), []byte("\r"))
	if ending == "\n" && returns > 0 || ending == "\r\n" && returns != bytes.Count(head, []byte("\n")) {
		all = append(all, rowEndCandidate{rowEnd: ending})
	}
	return all
}

// closingMark is the mark that a line ends in, without the delimiters of empty fields before it.
func closingMark(line []byte) string {
	start := len(line)
	if tag := bytes.LastIndexAny(line, "<{"); tag >= 0 && tag+tagWidth(line[tag:]) == len(line) {
		return string(line[tag:])
	}
	for start > 0 && line[start-1] < 0x80 && markWidth(line[start-1:]) > 0 && len(line)-start < dialect.MaxMarkBytes {
		if start--; isControlMark(line[start]) {
			return string(line[start:])
		}
	}
	mark := bytes.TrimLeft(line[start:], ",\t")
	if len(mark) > 1 && bytes.Contains(line[:start], mark) {
		return "" // a long delimiter after the last field
	}
	if len(bytes.Trim(mark, "|")) == 0 || len(bytes.Trim(mark, ";")) == 0 {
		mark = mark[:min(len(mark), 1)]
	}
	return string(mark)
}

// startsWithFullRow tells a row end from a mark inside each row, which would leave the first one short.
func (r *Reading) startsWithFullRow(s *scan.Scanner, sample Sample) bool {
	first, _, _ := bytes.Cut(sample.Head, []byte(r.Syntax.RowEnd))
	return len(s.AppendFields(nil, r.Syntax, first)) == r.Syntax.Columns
}

// sampleTally scans the sample's finished rows.
func (r *Reading) sampleTally(s *scan.Scanner, sample Sample) scan.Tally {
	body := sample.Head[r.BodyStart:]
	if !sample.Whole {
		s.Reset(r.Syntax)
		s.Feed(body)
		return s.Tally()
	}
	tail, _ := r.Tail(s, body, true) // the count reports any fault
	s.Reset(r.Syntax)
	s.Feed(body[:int64(len(body))-tail.Bytes])
	return s.Finish()
}

// isMoreRegular says whether a reading has as many rows of the table's shape as another, and fewer ragged ones.
func (r *Reading) isMoreRegular(other *Reading, s *scan.Scanner, sample Sample) bool {
	ours, theirs := r.sampleTally(s, sample), other.sampleTally(s, sample)
	return ours.Ragged.Total < theirs.Ragged.Total && ours.Records-ours.Ragged.Total >= max(2, theirs.Records-theirs.Ragged.Total)
}

// regularRows is the number of records in the sample if they make a table without a fault, or else 0.
func (r *Reading) regularRows(s *scan.Scanner, sample Sample) int64 {
	t := r.sampleTally(s, sample)
	ragged := t.Ragged.Total
	if ragged == 1 && t.Unterminated && t.Ragged.First[0] == t.Lines {
		ragged-- // the file is cut off
	}
	if r.Syntax.Columns < 2 || ragged+t.UnclosedLine > 0 {
		return 0
	}
	return t.Records
}

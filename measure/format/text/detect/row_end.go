package detect

import (
	"bytes"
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

// This file detects rows that do not end at every line ending. They end in a custom separator, as bcp and Hive can
// write, or in only one of CRLF and LF, the other being part of values.

// rowsAsLines is a copy of data with an LF for each custom row end and a space for each line break, so that the rules
// for lines can be applied to its rows.
type rowsAsLines struct {
	text []byte
	// ends are the offsets in text just after each row end.
	ends []int
	// removed is how many bytes shorter each row end became.
	removed int
}

func newRowsAsLines(data []byte, rowEnd string) rowsAsLines {
	l := rowsAsLines{text: make([]byte, 0, len(data)), removed: len(rowEnd) - 1}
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

// original converts an offset in the copy to the offset in the original data.
func (l *rowsAsLines) original(offset int) int {
	return offset + l.removed*sort.SearchInts(l.ends, offset+1)
}

// embeddedBreaks counts the line breaks inside the rows of data, which must hold whole rows.
func embeddedBreaks(s *scan.Scanner, data []byte, rowEnd string) (n int64) {
	s.Reset(scan.Syntax{RowEnd: rowEnd})
	for row := range s.Rows(data) {
		n += int64(row.Lines - 1)
	}
	return n
}

// detectRows finds the likeliest reading, and tries custom row ends as well as line endings.
func detectRows(s *scan.Scanner, sample fileSample, settings dialect.Overrides) (Reading, error) {
	if settings.RowEnd.Value != "" {
		return detectWithSetRowEnd(s, sample, settings)
	}
	usual, err := detectLines(s, sample, settings)
	isJSON := usual.Format.Kind == dialect.JSON || usual.Format.Kind == dialect.JSONLines
	if err != nil || isJSON || settings.RowEnd.IsSet || !settings.AllowsRowEnd() {
		return usual, err
	}
	// An ordinary file has no candidates, and returning here keeps its reading off the heap.
	candidates := rowEndCandidates(sample.Head)
	if len(candidates) == 0 {
		return usual, nil
	}
	return chooseRowEnd(s, sample, settings, usual, candidates), nil
}

// chooseRowEnd returns the reading with the first candidate row end that explains the sample better than line endings
// do. Otherwise it returns usual, which is the reading with line endings.
func chooseRowEnd(s *scan.Scanner, sample fileSample, settings dialect.Overrides, usual Reading,
	candidates []rowEndCandidate,
) Reading {
	firstLine, _ := cutLine(sample.Head)
	var usualRows int64
	if !usual.needsMore {
		usualRows = usual.regularRows(s, sample)
	}
	for _, c := range candidates {
		if usualRows > 0 && !c.isInline && !c.isDistinctive {
			break
		}
		other, err := detectWithRowEnd(s, sample, settings, c.rowEnd)
		if err != nil || other.needsMore {
			continue
		}
		records := other.regularRows(s, sample)
		switch {
		case records == 0 && !usual.needsMore && c.isDistinctive && !c.isInline && other.isMoreRegular(&usual, s, sample):
			return other.withRowEndFinding()
		case records < 2, c.isInline && !other.startsWithFullRow(s, sample):
		case c.isInline && (records < usualRows-1 ||
			records <= fewRows && !bytes.HasSuffix(bytes.TrimSpace(sample.Head), []byte(c.rowEnd))):
			// A row end must be frequent to count, since a character in a value or two would also divide the file into a few rows.
		case c.isInline && usualRows > 1 && contains(firstLine, c.rowEnd) &&
			(records <= usualRows+1 || !strings.Contains(other.Syntax.Delimiter, usual.Syntax.Delimiter)):
		case c.isInline && !c.isDistinctive && sample.Whole && !usual.needsMore && !other.hasValueColumn:
			usual.doubt(Doubt{
				If:      fmt.Sprintf("%q ends each row", c.rowEnd),
				Setting: Choice{RowEnd: typedForm(c.rowEnd)}, Instead: Choice{RowEnd: "newline"},
				Difference: records - usual.sampleTally(s, sample).Records, Lines: []int64{1},
			})
			return usual
		default:
			return other.withRowEndFinding()
		}
	}
	return usual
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

func typedForm(separator string) string { return strings.Trim(strconv.Quote(separator), `"`) }

// detectWithSetRowEnd obeys the row-end setting. A line ending that follows the separator in the
// file becomes part of the row end.
func detectWithSetRowEnd(s *scan.Scanner, sample fileSample, settings dialect.Overrides) (Reading, error) {
	rowEnd := settings.RowEnd.Value
	separator := strings.TrimRight(rowEnd, "\r\n")
	_, after, found := bytes.Cut(sample.Head, []byte(separator))
	if separator != "" && found {
		rowEnd = separator + leadingEnding(after)
	}
	switch {
	case contains(sample.Head, rowEnd), sample.Whole && len(filledLines(sample.Head, 2)) < 2:
		return detectWithRowEnd(s, sample, settings, rowEnd)
	case !sample.Whole && len(sample.Head) < MaxHeadBytes:
		return Reading{needsMore: true}, nil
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

func detectWithRowEnd(s *scan.Scanner, sample fileSample, settings dialect.Overrides, rowEnd string) (Reading, error) {
	data := sample.Head
	lines := newRowsAsLines(data, rowEnd)
	sample.Head = lines.text
	settings.RowEnd = dialect.Override[string]{Value: rowEnd, IsSet: true}
	if !settings.Kind.IsSet {
		settings.Kind = dialect.Override[dialect.Kind]{Value: dialect.Delimited, IsSet: true}
	}
	r, err := detectLines(s, sample, settings)
	if r.needsMore && len(data) >= MaxHeadBytes {
		return Reading{}, storage.Errorf(storage.StatusUnsupported, "fewer than three rows end in %q within %d MiB",
			rowEnd, MaxHeadBytes>>20)
	}
	if err != nil || r.needsMore {
		return r, err
	}
	r.BodyStart = int64(lines.original(int(r.BodyStart)))
	r.Head.Continuation += embeddedBreaks(s, data[:r.BodyStart], rowEnd)
	x := r.Syntax
	x.RowEnd = rowEnd
	r.setSyntax(x)
	return r, nil
}

type rowEndCandidate struct {
	rowEnd string
	// isInline is set for a separator that no line ending follows.
	isInline, isDistinctive bool
}

// rowEndCandidates lists the custom row ends that a sample may have, likeliest first. An ordinary file has none.
func rowEndCandidates(head []byte) (all []rowEndCandidate) {
	line, rest := cutLine(head)
	ending := leadingEnding(head[len(line):])
	start := head[:min(len(head), 4*quickBytes)]
	separator := closingSeparator(line)
	if ending != "" && isDistinctive(separator) {
		all = append(all, rowEndCandidate{rowEnd: separator + ending, isDistinctive: true})
	}
	isOneLine := len(bytes.TrimSpace(rest)) == 0 && !hasPrefix(line, "{") && !hasPrefix(line, "[")
	if isOneLine || hasDistinctiveBytes(line[:min(len(line), quickBytes/4)]) {
		for _, separator := range commonSeparators(start) {
			// A byte above ASCII may be half of a character in Shift-JIS and the like.
			if isDistinctive(separator) && utf8.ValidString(separator) ||
				isOneLine && !strings.ContainsAny(separator, ",:=+\t") {
				all = append(all, rowEndCandidate{rowEnd: separator, isInline: true,
					isDistinctive: isDistinctive(separator)})
			}
		}
	}
	if len(separator) == 1 && ending != "" && !isDistinctive(separator) && !strings.ContainsAny(separator, ",+\t") {
		all = append(all, rowEndCandidate{rowEnd: separator + ending})
	}
	returns := bytes.Count(bytes.TrimSuffix(head, []byte("\r")), []byte("\r"))
	if ending == "\n" && returns > 0 || ending == "\r\n" && returns != bytes.Count(head, []byte("\n")) {
		all = append(all, rowEndCandidate{rowEnd: ending})
	}
	return all
}

// closingSeparator is the possible separator that a line ends in, without the delimiters of empty fields before it.
func closingSeparator(line []byte) string {
	start := len(line)
	tag := bytes.LastIndexAny(line, "<{")
	if tag >= 0 && tag+tagWidth(line[tag:]) == len(line) {
		return string(line[tag:])
	}
	for start > 0 && line[start-1] < 0x80 && separatorCharWidth(line[start-1:]) > 0 &&
		len(line)-start < dialect.MaxSeparatorBytes {
		start--
		if isControlSeparator(line[start]) {
			return string(line[start:])
		}
	}
	separator := bytes.TrimLeft(line[start:], ",\t")
	if len(separator) > 1 && bytes.Contains(line[:start], separator) {
		return "" // a long delimiter after the last field
	}
	if len(bytes.Trim(separator, "|")) == 0 || len(bytes.Trim(separator, ";")) == 0 {
		separator = separator[:min(len(separator), 1)]
	}
	return string(separator)
}

// startsWithFullRow says whether the first row has all the columns. A false row end from inside the
// rows would leave it short.
func (r *Reading) startsWithFullRow(s *scan.Scanner, sample fileSample) bool {
	first, _, _ := bytes.Cut(sample.Head, []byte(r.Syntax.RowEnd))
	return len(s.AppendFields(nil, r.Syntax, first)) == r.Syntax.Columns
}

// sampleTally scans the finished rows of the sample's body with this reading.
func (r *Reading) sampleTally(s *scan.Scanner, sample fileSample) scan.Tally {
	body := sample.Head[r.BodyStart:]
	if !sample.Whole {
		s.Reset(r.Syntax)
		s.Feed(body)
		return s.Tally()
	}
	tail, _ := r.ReadTail(s, InMemory(body, true)) // the count reports any fault
	s.Reset(r.Syntax)
	s.Feed(body[:int64(len(body))-tail.Bytes])
	return s.Finish()
}

// isMoreRegular says whether a reading gives the sample fewer ragged rows than another does, and no fewer regular ones.
func (r *Reading) isMoreRegular(other *Reading, s *scan.Scanner, sample fileSample) bool {
	ours := r.sampleTally(s, sample)
	theirs := other.sampleTally(s, sample)
	return ours.Ragged.Total < theirs.Ragged.Total &&
		ours.Records-ours.Ragged.Total >= max(2, theirs.Records-theirs.Ragged.Total)
}

// regularRows is the number of records in the sample if they form a table with no ragged row or open quote, or else 0.
func (r *Reading) regularRows(s *scan.Scanner, sample fileSample) int64 {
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

package dialect

import (
	"bytes"
	"slices"

	"github.com/weighbridge/weighbridge/measure/input"
	"github.com/weighbridge/weighbridge/measure/scan"
)

const (
	// maxFooterLines is how many lines that hold something can make a footer, without a setting.
	maxFooterLines = 20
	// A run of this many NULs at the end is taken for space that was never written.
	unwrittenBytes = 8
)

// Tail is what follows the body.
type Tail struct {
	Bytes int64
	Lines OtherLines
	// Guessed is set if the footer was detected, and not given by a setting.
	Guessed bool
	// Stated is the number of records that the footer claims, if States is set.
	Stated int64
	States bool
	// IsTrailer is set if the claim is a trailer record's, which may count other lines too.
	IsTrailer bool
	// Notes has the last records if they look like totals or notes. Each is a place from the file's end,
	// 1 being the last line, and the highest comes first.
	Notes []int64
	// EndsEmpty is set if the last line has only delimiters and spaces.
	EndsEmpty bool
}

// lastLine is one of the last lines of a file.
type lastLine struct {
	scan.Row
	text []byte
}

// Tail finds the end of the body in the file's last bytes; atBodyStart says that they are all of
// the body.
func (r *Reading) Tail(s *scan.Scanner, data []byte, atBodyStart bool) (Tail, error) {
	// However much is at hand, the answer is that for TailBytes.
	if len(data) > TailBytes {
		data, atBodyStart = data[len(data)-TailBytes:], false
	}
	text, err := trimEndMarks(data, atBodyStart)
	if err != nil {
		return Tail{}, err
	}
	var tail Tail
	end := len(text)
	switch {
	case r.skipFooter.set:
		end, err = r.skippedFooter(text, atBodyStart)
	case r.Format.Kind != Text:
		end = r.detectFooter(s, text, atBodyStart, &tail)
	}
	if err == nil && r.Format.Kind == JSONLines && !endsLine(text[:end]) {
		before, line := cutLastLine(text[:end])
		err = checkLastValue(line, atBodyStart || len(before) > 0)
	}
	if err != nil {
		return Tail{}, err
	}
	tail.Bytes = int64(len(data) - end)
	if end < len(text) {
		r.classFooter(s, text[end:], &tail)
	}
	return tail, nil
}

// trimEndMarks is withoutEndMarks, but fails on NULs that stand for missing data.
func trimEndMarks(data []byte, atBodyStart bool) ([]byte, error) {
	text := bytes.TrimRight(data, "\x00")
	nuls := len(data) - len(text)
	switch {
	case nuls == 0, bytes.HasSuffix(text, []byte{ctrlZ}):
	case nuls < unwrittenBytes && (endsLine(text) || len(text) == 0 && atBodyStart):
	case !endsLine(text) && nuls < maxFooterBytes && (contains(text, "\x00\n") || contains(text, "\x00\r")):
		// NULs pad the other lines too.
	default:
		return nil, preallocated()
	}
	return withoutEndMarks(text), nil
}

func (r *Reading) skippedFooter(text []byte, atBodyStart bool) (end int, err error) {
	for range r.skipFooter.value {
		if text, _ = cutLastLine(text); len(text) > 0 {
			continue
		}
		if !atBodyStart {
			return 0, input.Errorf(input.StatusUnsupported,
				"the lines to skip at the bottom take more than %d KiB; set skip-footer lower", TailBytes>>10)
		}
		break
	}
	return len(text), nil
}

func (r *Reading) classFooter(s *scan.Scanner, footer []byte, tail *Tail) {
	s.Reset(scan.Syntax{Delimiter: r.Syntax.Delimiter, Comment: r.Syntax.Comment})
	for row := range s.Rows(footer) {
		tail.Lines.add(row, &tail.Lines.Footer)
		line := footer[row.Start:row.TextEnd]
		if count, ok := statedCount(line); ok && !tail.States {
			tail.Stated, tail.States, tail.IsTrailer = count, true, isTrailerWord(wordsOf(line)[0])
		}
	}
}

// detectFooter walks up from the end to the last row of the table. The footer starts at the
// highest line on the way that gives evidence of being one.
func (r *Reading) detectFooter(s *scan.Scanner, text []byte, atBodyStart bool, tail *Tail) (end int) {
	tail.Guessed = true
	// sure is the end if the lines passed turn out to be the rest of a field, or too many.
	end, sure := len(text), len(text)
	// unproven is the start of a narrow line of text, which a gap above it would show to be a footer.
	unproven := -1
	for place, filled := int64(1), 0; len(text) > 0; place++ {
		var line lastLine
		if text, line.text = cutLastLine(text); len(text) == 0 && !atBodyStart || filled > maxFooterLines || r.Syntax.Continues(text) {
			return sure
		}
		line.Row = r.readLine(s, line.text)
		if line.Class != scan.Record {
			tail.EndsEmpty = tail.EndsEmpty || place == 1 && line.Class == scan.Empty
			if unproven >= 0 && line.Class != scan.Comment {
				end = unproven
			}
			continue
		}
		if line.Unclosed {
			return sure
		}
		filled, unproven = filled+1, -1
		switch r.judgeLine(s, &line) {
		case closingLine:
			end, sure = len(text), len(text)
		case footerLine:
			end = len(text)
		case narrowText:
			unproven = len(text)
		case noteRow, loneCell:
			tail.Notes = r.findNotes(s, text[:len(text)+len(line.text)], atBodyStart, place)
			return end
		case dataRow:
			return end
		}
	}
	return end
}

// findNotes walks up from the last record, which ends text and has the place given. A lone cell is a note
// only below another note, or below a gap that follows a fuller row.
func (r *Reading) findNotes(s *scan.Scanner, text []byte, atBodyStart bool, place int64) []int64 {
	var places []int64
	proven, belowGap := 0, false
	for ; len(text) > 0 && len(places) < maxFooterLines; place++ {
		var line lastLine
		if text, line.text = cutLastLine(text); len(text) == 0 && !atBodyStart || r.Syntax.Continues(text) {
			break
		}
		if line.Row = r.readLine(s, line.text); line.Class != scan.Record {
			belowGap = true
			continue
		}
		verdict := r.judgeLine(s, &line)
		if verdict != noteRow && verdict != loneCell {
			if belowGap {
				proven = len(places)
			}
			break
		}
		if places, belowGap = append(places, place), false; verdict == noteRow {
			proven = len(places)
		}
	}
	slices.Reverse(places[:proven])
	return places[:proven]
}

// readLine reads a line as if a row started with it.
func (r *Reading) readLine(s *scan.Scanner, line []byte) scan.Row {
	if len(line) > 0 {
		x := r.Syntax
		x.CopyText = false
		s.Reset(x)
		for row := range s.Rows(line) {
			return row
		}
	}
	return scan.Row{Class: scan.Blank}
}

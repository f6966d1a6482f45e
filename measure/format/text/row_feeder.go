package text

import (
	"bytes"
	"slices"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/internal/runs"
)

// feedBytes is one batch of the scanner, which can tell only of its latest where the last row ends.
const feedBytes = 16 << 10

// RowFeeder offers the records of a text to a picker. It only tallies those that the picker has no use for.
type RowFeeder struct {
	Picker *runs.Picker
	Syntax scan.Syntax
	// Decode is given the text of a record with its ending.
	Decode runs.Decoder
	// Offset and Line are those of the first row that has not been offered yet.
	Offset, Line int64
	// SkipsHeader leaves out the first record.
	SkipsHeader bool

	scanner, splitter *scan.Scanner
	// The scanner started at origin, in firstLine.
	origin, firstLine int64
	// pending starts at Offset. The scanner has had all but its last byte, which may be the LF of a CRLF.
	pending []byte
	// isPastEnd is set once Offset is that of the end marker of COPY text.
	isPastEnd bool
	headers   int64
}

// Start must come before any text. The feeder keeps its memory from one text to the next.
func (f *RowFeeder) Start() {
	if f.scanner == nil {
		f.scanner, f.splitter = scan.New(f.Syntax), scan.New(f.Syntax)
	}
	f.scanner.Reset(f.Syntax)
	f.origin, f.firstLine, f.pending, f.isPastEnd, f.headers = f.Offset, f.Line, f.pending[:0], false, 0
}

// Feed takes the next bytes.
func (f *RowFeeder) Feed(text []byte) error {
	for piece := range slices.Chunk(text, feedBytes) {
		if f.isPastEnd {
			return nil
		}
		fed := max(len(f.pending)-1, 0)
		f.pending = append(f.pending, piece...)
		f.scanner.Feed(f.pending[fed : len(f.pending)-1])
		mark, found := f.scanner.LastRowEnd()
		mark += f.origin - f.Offset
		if found && mark >= 0 {
			f.offer(f.Syntax.AfterEnding(f.pending, int(mark)))
		}
		if len(f.pending) == 0 {
			f.scanner.Feed(piece[len(piece)-1:]) // It was such an LF.
		}
		if len(f.pending) > format.MaxRecordBytes+feedBytes {
			return runs.ErrTooLong
		}
	}
	return nil
}

// FeedLines is Feed for a text whose every line is a record. It passes over those that are of no use with no scan,
// so the tally is not that of the whole text.
func (f *RowFeeder) FeedLines(text []byte) error {
	for len(text) > 0 {
		free := min(max(f.Picker.Skippable(f.Offset)-int64(len(f.pending)), 0), int64(len(text)))
		n := bytes.LastIndexByte(text[:free], '\n') + 1
		if n > 0 {
			f.Offset += int64(len(f.pending) + n)
			f.Line += int64(bytes.Count(f.pending, []byte("\n")) + bytes.Count(text[:n], []byte("\n")))
			f.Start()
		}
		end := min(n+feedBytes/2, len(text))
		if err := f.Feed(text[n:end]); err != nil {
			return err
		}
		text = text[end:]
	}
	return nil
}

// offer takes the rows in the first n of the pending bytes.
func (f *RowFeeder) offer(n int) {
	mayEnd := f.Syntax.HasEndMarker() && f.scanner.Tally().Trailing > 0
	if f.Picker.Skippable(f.Offset) < int64(n) || f.SkipsHeader || mayEnd {
		n = f.offerRows(f.pending[:n])
	}
	f.Offset, f.Line = f.Offset+int64(n), f.firstLine+f.scanner.RowLine()-1
	f.pending = f.pending[:copy(f.pending, f.pending[n:])]
}

// offerRows returns the length of the text before any end marker.
func (f *RowFeeder) offerRows(text []byte) int {
	line := f.Line
	f.splitter.Reset(f.Syntax)
	for row := range f.splitter.Rows(text) {
		switch {
		case isEndMarker(&f.Syntax, text, &row):
			f.isPastEnd = true
			return row.Start
		case row.Class != scan.Record:
		case f.SkipsHeader:
			f.SkipsHeader, f.headers = false, 1
		default:
			f.Picker.Add(f.Offset+int64(row.Start), line, text[row.Start:row.End], f.Decode)
		}
		line += int64(row.Lines)
	}
	return len(text)
}

func isEndMarker(syntax *scan.Syntax, text []byte, row *scan.Row) bool {
	return syntax.HasEndMarker() && string(text[row.Start:row.TextEnd]) == `\.`
}

// Finish offers the last rows, and returns the tally of all.
func (f *RowFeeder) Finish() scan.Tally {
	f.scanner.Feed(f.pending[max(len(f.pending)-1, 0):])
	tally := f.scanner.Finish()
	if !f.isPastEnd && len(f.pending) > 0 {
		f.offer(len(f.pending))
	}
	tally.Records -= f.headers
	return tally
}

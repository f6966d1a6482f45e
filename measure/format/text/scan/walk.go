package scan

import (
	"iter"
	"math/bits"
)

// Class is the kind of a row as the scanner sees it. The scanner does not recognise headers, preambles or footers.
type Class uint8

// The classes of row.
const (
	Record Class = iota
	Blank
	Empty
	Comment
	// RepeatedHeader is a later copy of one of the header's rows.
	RepeatedHeader
)

// Row is one row, or one comment line, of a slice of bytes.
type Row struct {
	// The row's text is data[Start:TextEnd], and its line ending data[TextEnd:End]. Only the last
	// row can lack an ending.
	Start, TextEnd, End int
	Class               Class
	// Fields is 0 for a blank row, a comment or a repeated header.
	Fields, Lines int
	// Quoted is set if a quote opens a field, and Unclosed if the data ends before it is closed, or
	// in an escaped line break.
	Quoted, Unclosed   bool
	Strays, AfterQuote int
}

// Rows feeds data, which it takes to be the whole stream, and yields its rows. s must have just
// been reset.
func (s *Scanner) Rows(data []byte) iter.Seq[Row] {
	return func(yield func(Row) bool) { s.walk(&walker{s: s, data: data, yield: yield}) }
}

// SplitRows is Rows with each row's fields, as they stand with their quotes and padding. The slice
// of fields is reused.
func (s *Scanner) SplitRows(data []byte) iter.Seq2[Row, [][]byte] {
	return func(yield func(Row, [][]byte) bool) {
		w := &walker{s: s, data: data, splits: true}
		w.yield = func(row Row) bool {
			w.fields = append(w.fields, data[w.fieldStart:row.TextEnd])
			fields := w.fields
			w.fields, w.fieldStart = fields[:0], row.End
			return yield(row, fields)
		}
		s.walk(w)
	}
}

func (s *Scanner) walk(w *walker) {
	data := w.data
	s.visit = w.visit
	defer func() { s.visit = nil }()
	// Small steps at first, since many callers want only a few rows.
	for rest, step := data, 4*groupBytes; len(rest) > 0 && !w.stopped; step = batchBytes {
		n := min(len(rest), step)
		s.Feed(rest[:n])
		rest = rest[n:]
	}
	if !w.stopped && s.Finish().UnclosedLine != 0 && !w.stopped {
		w.row.Fields++
		w.row.TextEnd, w.row.End, w.row.Unclosed = len(data), len(data), true
		w.yield(w.row)
	}
}

type walker struct {
	s       *Scanner
	data    []byte
	yield   func(Row) bool
	row     Row
	stopped bool

	// fields are the current row's fields that have ended so far. They are kept only if splits is set.
	splits     bool
	fields     [][]byte
	fieldStart int
}

func (w *walker) visit() {
	s := w.s
	for block := 0; block < blocksIn(s.size) && !w.stopped; block++ {
		g, i := &s.groups[block/groupBlocks], block%groupBlocks
		start := s.offset + block*blockBytes
		rest := through(lastBit(s.size, block))
		for ends := s.boundaries(g, i); ends != 0 && !w.stopped; ends &= ends - 1 {
			row := ends ^ (ends - 1)
			w.add(g, i, rest&row, start)
			rest &^= row
			w.end(g, i, ends&row, start+bits.TrailingZeros64(ends))
		}
		w.add(g, i, rest, start)
	}
}

// add counts towards the current row the bytes that part marks, in the block that begins at the offset start.
func (w *walker) add(g *group, i int, part uint64, start int) {
	for m := g.separators[i] &^ g.filledEnds[i] & part; w.splits && m != 0; m &= m - 1 {
		at := start + bits.TrailingZeros64(m)
		w.fields, w.fieldStart = append(w.fields, w.data[w.fieldStart:at]), at+len(w.s.syntax.Delimiter)
	}
	w.row.Fields += bits.OnesCount64(g.separators[i] & part)
	w.row.Lines += bits.OnesCount64(g.lineEnds[i] & part)
	if w.s.hiddenGroups > 0 {
		w.row.Quoted = w.row.Quoted || g.hidden[i]&part != 0
	}
	if w.s.hasStrayMasks {
		w.row.Strays += bits.OnesCount64(g.strays[i] & part)
		w.row.AfterQuote += bits.OnesCount64(g.afterQuote[i] & part)
	}
}

func (w *walker) end(g *group, i int, bit uint64, at int) {
	row := w.row
	switch {
	case g.recordEnds[i]&bit != 0:
	case g.filledEnds[i]&bit != 0:
		row.Class = Empty
	case g.rowEnds[i]&bit != 0:
		row.Class = Blank
	case w.s.endsRepeatedHeader(at - w.s.offset):
		row.Class, row.Quoted = RepeatedHeader, false
	default:
		row.Class, row.Quoted = Comment, false
	}
	x := &w.s.syntax
	row.TextEnd, row.End = at+1-max(len(x.RowEnd), 1), x.AfterEnding(w.data, min(at, len(w.data)))
	w.row = Row{Start: row.End}
	w.stopped = !w.yield(row)
}

// AppendFields appends the fields of one row's text, as they stand with their quotes and padding.
// It leaves s to be Reset.
func (s *Scanner) AppendFields(fields [][]byte, syntax Syntax, text []byte) [][]byte {
	syntax = syntax.WithoutHeaderRows()
	syntax.Columns = 0
	s.Reset(syntax)
	start := 0
	for done := 0; done < len(text); done += s.size {
		s.scan(text[done:], min(len(text)-done, batchBytes))
		for block := range blocksIn(s.size) {
			g, i := &s.groups[block/groupBlocks], block%groupBlocks
			for m := g.separators[i] &^ g.filledEnds[i]; m != 0; m &= m - 1 {
				at := done + block*blockBytes + bits.TrailingZeros64(m)
				fields = append(fields, text[start:at])
				start = at + len(syntax.Delimiter)
			}
		}
	}
	return append(fields, text[start:])
}

// Package detect works out from a sample how a text file is written.
package detect

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// detector holds one sample, and the reading of it as far as that has been settled.
type detector struct {
	scanner *scan.Scanner
	want    dialect.Overrides
	// extension is in lower case; piped is set for a sample with no name to go by.
	extension string
	piped     bool
	// data is the sample from reading.BodyStart on. It is all that there is if whole is set, and
	// all that can be had if final is.
	data         []byte
	whole, final bool
	reading      Reading
	// separatorLine is the first line, if that names the delimiter.
	separatorLine []byte

	// rows and comments are those of the syntax read last, and unfinished is the row that the
	// sample cuts short. Blank and empty rows leave gaps.
	syntax         scan.Syntax
	rowLimit       int
	rows, comments []scan.Row
	unfinished     scan.Row

	cells   [][]byte
	columns []column
	widths  []width
}

// detectors keeps the slices of a detector from one small file to the next.
var detectors = sync.Pool{New: func() any { return new(detector) }}

// Detect finds the likeliest reading, using s as scratch.
func Detect(s *scan.Scanner, sample Sample, settings dialect.Settings) (Reading, error) {
	want, err := settings.Parse()
	if err != nil {
		return Reading{}, err
	}
	extension := strings.ToLower(filepath.Ext(sample.Name))
	if err := cmp.Or(refuseStub(sample, extension), refuse(sample.Head, want.Kind.IsSet), refuseText(sample, &want)); err != nil {
		return Reading{}, err
	}
	r, err := detectRows(s, sample, want)
	if kind := r.Format.Kind; kind != dialect.JSONLines && kind != dialect.JSON {
		r.Syntax.EveryRow = want.CountsEmptyRows.Value
	}
	return r, err
}

// detectLines finds the likeliest reading in which any line ending ends a row.
func detectLines(s *scan.Scanner, sample Sample, want dialect.Overrides) (Reading, error) {
	d := detectors.Get().(*detector)
	defer d.release()
	d.scanner, d.want, d.data = s, want, sample.Head
	d.whole, d.final = sample.Whole, sample.Whole || len(sample.Head) >= MaxHeadBytes
	d.extension, d.piped = strings.ToLower(filepath.Ext(sample.Name)), sample.Name == "-" || sample.Name == ""
	d.reading.skipFooter = want.SkipFooter
	if err := d.detect(); err != nil {
		return Reading{}, err
	}
	d.doubtLoneName(sample)
	if len(sample.Head) == 0 {
		d.reading.Findings = []weight.Finding{{Code: "empty_file", Total: 1, Message: "The file has no bytes. If it should have data, check the export."}}
	}
	return d.reading, nil
}

func (d *detector) release() {
	clear(d.cells[:cap(d.cells)])
	if cap(d.cells) > 1<<12 {
		d.cells = nil
	}
	*d = detector{rows: d.rows, comments: d.comments, cells: d.cells, columns: d.columns, widths: d.widths}
	detectors.Put(d)
}

func (d *detector) detect() error {
	if hasPrefix(d.data, byteOrderMark) {
		d.advance(len(byteOrderMark))
	}
	if err := d.skipLines(); err != nil {
		return err
	}
	d.dropLaterParts()
	if d.whole {
		d.data = d.data[:len(d.data)-d.closingBytes()]
	}
	r := &d.reading
	r.textStart, r.skipped = r.BodyStart, r.Head
	r.KindIsGuessed = !d.want.Kind.IsSet && !d.want.WantsQuotes() && !d.want.Header.Value && d.want.Comment.Value == ""
	d.readSeparatorLine()

	kind := d.want.Kind.Value
	if !d.want.Kind.IsSet && !d.want.Delimiter.IsSet {
		var err error
		if kind, err = d.structuredKind(); err != nil {
			return err
		}
	}
	if kind == dialect.JSON {
		d.reading.Format.Kind = dialect.JSON
		return nil
	}
	if kind == dialect.JSONLines || kind == dialect.Text || kind == dialect.FixedWidth {
		return d.settleLines(kind)
	}
	return d.settleTable()
}

func (d *detector) advance(n int) {
	d.data = d.data[n:]
	d.reading.BodyStart += int64(n)
}

// setAside moves the start of the body n bytes on, and counts the rows passed over in class.
func (d *detector) setAside(x scan.Syntax, n int, class *int64) {
	if n == 0 {
		return
	}
	d.scanner.Reset(x)
	for row := range d.scanner.Rows(d.data[:n]) {
		setAside(&d.reading.Head, row, class)
	}
	d.advance(n)
}

// lineAt is the number of the line that starts at an offset in data.
func (d *detector) lineAt(offset int) int64 {
	d.scanner.Reset(scan.Syntax{})
	d.scanner.Feed(d.data[:offset])
	return d.reading.Head.Sum() + d.scanner.Finish().Lines + 1
}

// skipLines obeys the skip setting. Quotes mean nothing in the lines skipped.
func (d *detector) skipLines() error {
	text, end := d.data, 0
	if d.whole {
		text = withoutEndMarks(text)
	}
	for range d.want.Skip.Value {
		next := scan.NextLine(text[end:])
		if next < 0 {
			end = len(text)
			break
		}
		end += next
	}
	switch {
	case end < len(text) || d.whole:
		d.setAside(scan.Syntax{}, end, &d.reading.Head.Preamble)
		return nil
	case d.final:
		return storage.Errorf(storage.StatusUnsupported,
			"the lines to skip at the top take more than %d MiB; set skip lower", MaxHeadBytes>>20)
	}
	return ErrShortHead
}

// closingBytes measures an end of the file that says nothing about the table, and would mislead
// the scoring of a short one. Reading.Tail decides what it is.
func (d *detector) closingBytes() int {
	text := withoutEndMarks(d.data)
	for range min(d.want.SkipFooter.Value, len(text)) {
		text, _ = cutLastLine(text)
	}
	for rest, lines := text, 0; lines < 4 && !d.want.SkipFooter.IsSet; lines++ {
		var line []byte
		if rest, line = cutLastLine(rest); len(rest) == 0 || bytes.ContainsAny(line, ",;\t|\"") {
			break
		}
		if isClosingLine(line) {
			text = rest
		}
	}
	return len(d.data) - len(text)
}

// readSeparatorLine obeys the first line that tells Excel the delimiter.
func (d *detector) readSeparatorLine() {
	rest := bytes.TrimPrefix(d.data, []byte(`"`))
	if !hasPrefixFold(rest, "sep=") || d.want.Skip.IsSet || d.want.Kind.Or(dialect.Delimited) != dialect.Delimited {
		return
	}
	end := scan.NextLine(d.data)
	if end < 0 {
		end = len(d.data)
	}
	named := string(bytes.Trim(d.data[len(d.data)-len(rest)+len("sep="):end], "\r\n\""))
	if strings.HasPrefix(named, `\t`) {
		named = "\t" + named[2:]
	}
	if named == "" || strings.Trim(named[1:], named[:1]+`,; "`) != "" {
		return
	}
	if !d.want.Delimiter.IsSet {
		d.want.Delimiter = dialect.Override[string]{Value: named[:1], IsSet: true}
	}
	d.separatorLine, _ = cutLine(d.data)
	d.setAside(scan.Syntax{}, end, &d.reading.Head.Preamble)
}

// read fills rows, comments and unfinished.
func (d *detector) read(x scan.Syntax) {
	x.Columns = 0
	d.syntax, d.rows, d.comments, d.unfinished = x, d.rows[:0], d.comments[:0], scan.Row{}
	d.scanner.Reset(x)
	for row := range d.scanner.Rows(d.data) {
		switch {
		case row.Unclosed, !d.whole && row.End == len(d.data):
			d.unfinished = row
		case row.Class == scan.Record:
			d.rows = append(d.rows, row)
		case row.Class == scan.Comment && len(d.comments) < d.rowLimit:
			d.comments = append(d.comments, row)
		}
		if len(d.rows) == d.rowLimit {
			break
		}
	}
}

// reread is read, unless that syntax was the last one read.
func (d *detector) reread(x scan.Syntax) {
	if d.syntax != withColumns(x, 0) {
		d.read(x)
	}
}

func (d *detector) text(row scan.Row) []byte { return d.data[row.Start:row.TextEnd] }

// gapBefore says whether a blank, empty or comment line stands just above a row.
func (d *detector) gapBefore(i int) bool { return i > 0 && d.rows[i-1].End < d.rows[i].Start }

func (d *detector) hasTableExtension() bool {
	switch d.extension {
	case ".csv", ".tsv", ".tab", ".psv", ".ssv":
		return true
	}
	return false
}

// notePreamble reports the rows above the table that were set aside on a guess.
func (d *detector) notePreamble(rows int) {
	if rows == 0 {
		return
	}
	d.reading.Findings = append(d.reading.Findings, weight.Finding{
		Code: "preamble", Total: int64(rows), Lines: d.firstLines(d.rows[:rows]),
		Message: fmt.Sprintf("The table was taken to start at line %d, and the text above it is not counted. If it starts elsewhere, "+
			"set skip to the number of lines above it.", d.lineAt(d.rows[rows].Start)),
	})
}

// firstLines numbers as many of some rows as a finding shows.
func (d *detector) firstLines(rows []scan.Row) (lines []int64) {
	for _, row := range rows[:min(len(rows), scan.SpotLines)] {
		lines = append(lines, d.lineAt(row.Start))
	}
	return lines
}

// impose puts what the user set in place of what was guessed.
func impose(o *dialect.Overrides, x scan.Syntax) scan.Syntax {
	x.Delimiter, x.Comment, x.Quote = o.Delimiter.Or(x.Delimiter), o.Comment.Or(x.Comment), o.Quote.Or(x.Quote)
	x.Backslash, x.Padded = o.Backslash.Or(x.Backslash), o.Padded.Or(x.Padded)
	if x.Quote == 0 || strings.IndexByte(x.Delimiter, x.Quote) >= 0 {
		x.Quote, x.Backslash, x.Padded = 0, false, false
	}
	return x
}

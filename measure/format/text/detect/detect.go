package detect

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"sync"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// detector holds the sample of one file, and the reading of it as far as that has been decided.
type detector struct {
	scanner  *scan.Scanner
	settings dialect.Overrides
	// extension is that of the file's name, in lower case.
	extension string
	// isPiped is set if the sample has no file name to go by.
	isPiped bool
	// data is the sample from reading.BodyStart on.
	data []byte
	// isWhole is set if data reaches the end of the file, and isFinal if no longer sample can be had.
	isWhole, isFinal bool
	reading          Reading
	// separatorLine is the file's first line if that is Excel's "sep=;", which names the delimiter.
	separatorLine []byte

	// syntax is the one that data was last read with, up to rowLimit records.
	syntax   scan.Syntax
	rowLimit int
	// rows and comments are the records and comment lines read. A blank or empty row is in neither, and
	// leaves a gap between the offsets of its neighbours.
	rows, comments []scan.Row
	// unfinished is the row that the end of the sample cuts short, if any.
	unfinished scan.Row

	// columns is the current column profile: the types that were found in each column.
	columns []column
	// cells and widths are buffers for split and commonestWidth.
	cells  [][]byte
	widths []widthCount
}

// detectors keeps the slices of a detector from one small file to the next.
var detectors = sync.Pool{New: func() any { return new(detector) }}

// ReadFunc returns at least n bytes from one end of some text. If isWhole is set it returns all of the text instead,
// which may be shorter.
type ReadFunc func(n int) (data []byte, isWhole bool, err error)

// InMemory is the ReadFunc for bytes that were already read. Unless isWhole is set, they must be as many as can be
// asked for: MaxHeadBytes or MaxTailBytes.
func InMemory(data []byte, isWhole bool) ReadFunc {
	return func(int) ([]byte, bool, error) { return data, isWhole, nil }
}

// Detect finds the likeliest reading of the file with the given name. It asks readHead for longer and longer starts
// of the file until one is enough. It uses s as scratch, and leaves it to be Reset.
func Detect(s *scan.Scanner, name string, typed dialect.Settings, readHead ReadFunc) (Reading, error) {
	for n := HeadBytes; ; n *= 4 {
		head, isWhole, err := readHead(n)
		if err != nil {
			return Reading{}, err
		}
		r, err := detectSample(s, fileSample{Name: name, Head: head, Whole: isWhole}, typed)
		if err != nil || !r.needsMore {
			return r, err
		}
	}
}

func detectSample(s *scan.Scanner, sample fileSample, typed dialect.Settings) (Reading, error) {
	settings, err := typed.Parse()
	if err != nil {
		return Reading{}, err
	}
	err = cmp.Or(
		refuseCutOffArchive(sample),
		refuseNonText(sample.Head, settings.Kind.IsSet),
		refuseNonTable(sample, &settings),
	)
	if err != nil {
		return Reading{}, err
	}
	r, err := detectRows(s, sample, settings)
	if r.Format.Kind != dialect.JSONLines && r.Format.Kind != dialect.JSON {
		r.Syntax.EveryRow = settings.CountsEmptyRows.Value
	}
	r.QuoteIsSet = settings.Quote.IsSet
	r.EmptyRowsAreSet = settings.CountsEmptyRows.IsSet
	r.RepeatedHeadersAreSet = settings.CountsRepeatedHeaders.IsSet
	return r, err
}

// detectLines finds the likeliest reading among those in which every line ending outside quotes ends a row.
func detectLines(s *scan.Scanner, sample fileSample, settings dialect.Overrides) (Reading, error) {
	d := detectors.Get().(*detector)
	defer d.release()
	d.scanner, d.settings, d.data = s, settings, sample.Head
	d.isWhole = sample.Whole
	d.isFinal = sample.Whole || len(sample.Head) >= MaxHeadBytes
	d.extension = extensionOf(sample.Name)
	d.isPiped = sample.Name == "-" || sample.Name == ""
	d.reading.skipFooter = settings.SkipFooter
	if hasPrefix(d.data, byteOrderMark) {
		d.advance(len(byteOrderMark))
	}
	if !d.skipLines() {
		if !d.isFinal {
			return Reading{needsMore: true}, nil
		}
		return Reading{}, storage.Errorf(storage.StatusUnsupported,
			"the lines to skip at the top take more than %d MiB; set skip lower", MaxHeadBytes>>20)
	}
	d.detect()
	if d.reading.needsMore {
		return Reading{needsMore: true}, nil
	}
	d.doubtLoneName(sample)
	if len(sample.Head) == 0 {
		d.reading.Findings = []weight.Finding{{
			Code: "empty_file", Total: 1, Message: "The file has no bytes. If it should have data, check the export.",
		}}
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

// detect completes d.reading from the text below the skipped lines, or sets its needsMore.
func (d *detector) detect() {
	d.dropLaterParts()
	if d.isWhole {
		d.data = d.data[:len(d.data)-d.closingBytes()]
	}
	r := &d.reading
	r.textStart, r.skippedLines = r.BodyStart, r.Head
	r.KindIsGuessed = !d.settings.Kind.IsSet && !d.settings.WantsQuotes() &&
		!d.settings.Header.Value && d.settings.Comment.Value == ""
	d.readSeparatorLine()

	kind := d.settings.Kind.Value
	if !d.settings.Kind.IsSet && !d.settings.Delimiter.IsSet {
		kind = d.structuredKind()
	}
	switch {
	case r.needsMore:
	case kind == dialect.JSON:
		r.Format.Kind = dialect.JSON
	case kind == dialect.JSONLines, kind == dialect.Text, kind == dialect.FixedWidth:
		d.readAsLines(kind)
	default:
		d.detectTable()
	}
}

func (d *detector) advance(n int) {
	d.data = d.data[n:]
	d.reading.BodyStart += int64(n)
}

// excludeHead moves the start of the body n bytes on, and adds the rows in those bytes to the counter class.
func (d *detector) excludeHead(x scan.Syntax, n int, class *int64) {
	if n == 0 {
		return
	}
	d.scanner.Reset(x)
	for row := range d.scanner.Rows(d.data[:n]) {
		countExcluded(&d.reading.Head, row, class)
	}
	d.advance(n)
}

// skipLines obeys the skip setting, in whose lines quotes mean nothing. It returns false if they fill the sample.
func (d *detector) skipLines() bool {
	text, end := d.data, 0
	if d.isWhole {
		text = trimEOFBytes(text)
	}
	for range d.settings.Skip.Value {
		next := scan.NextLine(text[end:])
		if next < 0 {
			end = len(text)
			break
		}
		end += next
	}
	if end == len(text) && !d.isWhole {
		return false
	}
	d.excludeHead(scan.Syntax{}, end, &d.reading.Head.Preamble)
	return true
}

// closingBytes measures the lines at the end of a short file that would mislead the scoring of delimiters,
// such as "(3 rows)". [Reading.ReadTail] decides later whether they are a footer.
func (d *detector) closingBytes() int {
	text := trimEOFBytes(d.data)
	for range min(d.settings.SkipFooter.Value, len(text)) {
		text, _ = cutLastLine(text)
	}
	for rest, lines := text, 0; lines < 4 && !d.settings.SkipFooter.IsSet; lines++ {
		var line []byte
		rest, line = cutLastLine(rest)
		if len(rest) == 0 || bytes.ContainsAny(line, ",;\t|\"") {
			break
		}
		if isClosingLine(line) {
			text = rest
		}
	}
	return len(d.data) - len(text)
}

// readSeparatorLine obeys a first line such as "sep=;", which tells Excel the delimiter.
func (d *detector) readSeparatorLine() {
	rest := bytes.TrimPrefix(d.data, []byte(`"`))
	if !hasPrefixFold(rest, "sep=") || d.settings.Skip.IsSet || d.settings.Kind.Or(dialect.Delimited) != dialect.Delimited {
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
	if !d.settings.Delimiter.IsSet {
		d.settings.Delimiter = dialect.Override[string]{Value: named[:1], IsSet: true}
	}
	d.separatorLine, _ = cutLine(d.data)
	d.excludeHead(scan.Syntax{}, end, &d.reading.Head.Preamble)
}

// notePreamble adds a finding for the rows above the table that detection left out of the count.
func (d *detector) notePreamble(rows int) {
	if rows == 0 {
		return
	}
	d.reading.Findings = append(d.reading.Findings, weight.Finding{
		Code: "preamble", Total: int64(rows), Lines: d.firstLines(d.rows[:rows]),
		Message: fmt.Sprintf("The table was taken to start at line %d, and the text above it is not counted. "+
			"If it starts elsewhere, set skip to the number of lines above it.", d.lineAt(d.rows[rows].Start)),
	})
}

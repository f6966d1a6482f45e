package dump

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"strings"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/dump/internal/lex"
	"github.com/weighbridge/weighbridge/measure/storage"
)

var errStopped = errors.New("no more rows are wanted")

// piece is what the parser has found of a table: that its rows start, some of their text, or one row's values.
type piece struct {
	table *table
	text  []byte
	row   *format.PreviewRow
}

// watcher runs a parser as a coroutine, which pauses at each piece of the table that is wanted.
type watcher struct {
	next  func() (piece, bool)
	stop  func()
	yield func(piece) bool
	// current is the table whose rows the parser is in. upcoming is one whose start has been reached and not handed out.
	current, wanted, upcoming *table
	wantsValues               bool
	// err is the parser's, once it has ended.
	err error
}

// watch starts to parse. The caller must call stop.
func (p *parser) watch() *watcher {
	w := new(watcher)
	p.watcher = w
	w.next, w.stop = iter.Pull(func(yield func(piece) bool) {
		w.yield = yield
		w.err = p.parseWhole()
	})
	return w
}

// nextTable skips to where the rows of another table start, and returns nil at the end.
func (w *watcher) nextTable() *table {
	w.wanted = nil
	for w.upcoming == nil {
		found, ok := w.next()
		if !ok {
			return nil
		}
		if found.text == nil && found.row == nil {
			w.upcoming = found.table
		}
	}
	t := w.upcoming
	w.upcoming = nil
	return t
}

// nextPiece returns false where the rows of the wanted table end.
func (w *watcher) nextPiece() (found piece, ok bool) {
	if w.upcoming != nil {
		return piece{}, false
	}
	found, ok = w.next()
	if ok && found.text == nil && found.row == nil {
		w.upcoming = found.table
		return piece{}, false
	}
	return found, ok
}

// wants is called by the parser before rows of a table. w may be nil.
func (w *watcher) wants(p *parser, t *table) bool {
	if w == nil || t.isInternal {
		return false
	}
	if t != w.current {
		w.current = t
		w.send(p, piece{})
	}
	return t == w.wanted
}

func (w *watcher) send(p *parser, found piece) {
	found.table = w.current
	if p.Err() == nil && !w.yield(found) {
		p.Fail(errStopped)
	}
}

// insertRow consumes a row from just past its "(".
func (w *watcher) insertRow(p *parser) {
	if w.wantsValues {
		row := format.PreviewRow{Line: p.Line(), Class: "record", Fields: p.rowValues()}
		if p.Depth == 0 {
			w.send(p, piece{row: &row})
		}
		return
	}
	w.send(p, piece{text: []byte("(")})
	p.Tee(func(text []byte) { w.send(p, piece{text: text}) })
	p.skipRow(&p.inserts)
	p.Tee(nil)
	w.send(p, piece{text: []byte("\n")})
}

// rowValues gives a string as its text, and any other value as it is written.
func (p *parser) rowValues() (values []string) {
	for p.Depth > 0 && !p.AtEnd() {
		var written []byte
		var text string
		tokens, isString := 0, false
		p.Tee(func(more []byte) { written = append(written, more[:min(len(more), lex.MaxValueBytes-len(written))]...) })
		for ; !p.AtEnd() && (p.Depth > 1 || !p.Is(",", ")")); tokens++ {
			if tokens == 0 {
				p.Accept("N")
			}
			isString = tokens == 0 && (p.Peek() == lex.String || p.Peek() == lex.Quoted)
			text = p.Take()
		}
		p.Tee(nil)
		if isString {
			written = []byte(text)
		} else {
			written = bytes.TrimSpace(written)
		}
		if len(values) < maxColumns && tokens > 0 {
			values = append(values, format.PreviewValue(written))
		}
		p.Accept(",", ")")
	}
	return values
}

// startCopy has the rows of a COPY handed over as the parser consumes them.
func (w *watcher) startCopy(p *parser, o copyOptions) {
	if !w.wantsValues {
		p.Tee(func(text []byte) { w.send(p, piece{text: text}) })
		return
	}
	delimiter := byte('\t')
	if len(o.delimiter) == 1 {
		delimiter = o.delimiter[0]
	}
	row := &format.PreviewRow{Line: p.Line(), Class: "record"}
	var field []byte
	p.Tee(func(text []byte) {
		for i := 0; i < len(text) && w.wanted != nil && p.Err() == nil; i++ {
			b := text[i]
			if b != delimiter && b != '\n' {
				if b != '\r' && len(field) < lex.MaxValueBytes {
					field = append(field, b)
				}
				continue
			}
			if len(row.Fields) < maxColumns {
				row.Fields = append(row.Fields, format.PreviewValue(unescapeCopy(field)))
			}
			field = field[:0]
			if b == '\n' {
				w.send(p, piece{row: row})
				row = &format.PreviewRow{Line: row.Line + 1, Class: "record"}
			}
		}
	})
}

// unescapeCopy leaves \N, which stands for NULL, as it is.
func unescapeCopy(field []byte) []byte {
	if bytes.IndexByte(field, '\\') < 0 {
		return field
	}
	return []byte(strings.NewReplacer(`\\`, `\`, `\t`, "\t", `\n`, "\n", `\r`, "\r").Replace(string(field)))
}

// preview reads the first rows of the table that nextTable has returned, or of one that has none.
func (w *watcher) preview(t *table) (rows []format.PreviewRow, err error) {
	if t.columns != nil {
		rows = append(rows, format.PreviewRow{Class: "header", Fields: t.columns})
	}
	w.wanted, w.wantsValues = t, true
	for range format.PreviewRows {
		found, ok := w.nextPiece()
		if !ok {
			return rows, w.err
		}
		rows = append(rows, *found.row)
	}
	return rows, nil
}

func (p *parser) previewFirstTable() ([]format.PreviewRow, error) {
	w := p.watch()
	defer w.stop()
	t := w.nextTable()
	if t == nil {
		return nil, w.err
	}
	return w.preview(t)
}

// rowsReader reads the text of the wanted table's rows.
type rowsReader struct {
	watcher *watcher
	text    []byte
}

func (r *rowsReader) Read(p []byte) (int, error) {
	for len(r.text) == 0 {
		found, ok := r.watcher.nextPiece()
		if !ok && r.watcher.err != nil {
			return 0, r.watcher.err
		}
		if !ok {
			return 0, io.EOF
		}
		r.text = found.text
	}
	n := copy(p, r.text)
	r.text = r.text[n:]
	return n, nil
}

func errScattered(t *table) error {
	return storage.Errorf(storage.StatusUnsupported, "the rows of %s lie between those of other tables, and cannot be read as one", t.name)
}

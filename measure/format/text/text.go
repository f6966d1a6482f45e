// Package text is the format of all files whose records are lines, or span lines: delimited text,
// PostgreSQL COPY text, JSON Lines, and fixed-width or plain lines.
//
// Package detect proposes a reading from the start of a file, package scan tallies the rows under that
// reading, and this package lets the tally of the whole file confirm the reading or choose an alternative. A JSON
// document can be told from these only by the same detection, and is then counted by package json.
package text

import (
	"context"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
)

const formatName = "text"

// Format takes any input, and so is registered first and asked last. What is no text is refused when it is read.
var Format = format.Format{
	Name:      formatName,
	Recognize: func(*format.Input, []byte) bool { return true },
	Open: func(in *format.Input) format.Tables {
		if in.File != nil {
			return fileTable{Table{in}}
		}
		return Table{in}
	},
}

// Table is text that is read from its start.
type Table struct{ Input *format.Input }

// Walk visits the one table.
func (t Table) Walk(ctx context.Context, v *format.Visitor) ([]format.Result, error) {
	return v.Visit(ctx, t.Input, t)
}

// fileTable is text in a file. Unless its encoding or its kind rules that out, it is read at offsets: in
// parallel chunks for a count, in windows for an estimate.
type fileTable struct{ Table }

func (t fileTable) Walk(ctx context.Context, v *format.Visitor) ([]format.Result, error) {
	return v.Visit(ctx, t.Input, t)
}

// scratch is the memory that this format keeps in a worker.
type scratch struct {
	scanner *scan.Scanner
	records []byte
}

func scratchOf(w *pool.Worker) *scratch {
	s, ok := w.Scratch.(*scratch)
	if !ok {
		s = &scratch{scanner: scan.New(scan.Syntax{})}
		w.Scratch = s
	}
	return s
}

func scannerOf(w *pool.Worker) *scan.Scanner { return scratchOf(w).scanner }

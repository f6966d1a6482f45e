package dump

import (
	"context"
	"io"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/dump/internal/lex"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Dialect is a family of SQL.
type Dialect = lex.Dialect

// The dialects that a fragment can be in.
const (
	PostgreSQL = lex.PostgreSQL
	MySQL      = lex.MySQL
)

// FragmentOptions says how to read a fragment.
type FragmentOptions struct {
	// Dialect has its default rule for backslashes, until a statement of the fragment sets another.
	Dialect Dialect
	// DDL asks for [Fragment.DDL].
	DDL bool
	// Preview asks for [Fragment.Rows], and stops the reading once they are there.
	Preview bool
	// Buffer is memory to work in, such as a worker's. It may be nil.
	Buffer []byte
}

// Fragment is what a piece of a dump holds.
type Fragment struct {
	// Tables are those that it defines or fills, in order.
	Tables []FragmentTable
	// Records is the sum over the tables, and Bytes the length of the text.
	Records, Bytes int64
	// Findings are those of the whole fragment and of all its tables.
	Findings []weight.Finding
	// DDL is as [weight.FileCount.DDL]. If there is too much of it, it is empty and there is a finding.
	DDL string
	// Rows are the first of the first table that has any, below the names of its columns if those are known.
	Rows []format.PreviewRow
}

// FragmentTable is a table of a [Fragment]. Its names have no quotes.
type FragmentTable struct {
	Schema, Name string
	Columns      []string
	Records      int64
}

// ReadFragment counts the rows in SQL that is a piece of a dump, such as one file of a folder. It needs no header, no end
// mark and no rows. It fails if the text ends within a statement, lacks an end mark that it does promise, or has a table
// that cannot be counted.
func ReadFragment(ctx context.Context, r io.Reader, opts FragmentOptions) (Fragment, error) {
	if cap(opts.Buffer) < lex.MinBufferBytes {
		opts.Buffer = make([]byte, pool.BufferBytes)
	}
	p := newParser(&format.Meter{Reader: r, Check: func(_ int, err error) error {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return err
	}}, opts.Buffer)
	p.startFragment(opts.Dialect)
	if opts.DDL {
		p.ddl.limit = maxDDLBytes
	}
	var f Fragment
	var err error
	if opts.Preview {
		f.Rows, err = p.previewFirstTable()
	} else {
		err = p.parseWhole()
	}
	if err != nil {
		return Fragment{}, err
	}
	f.Bytes, f.DDL, f.Findings = p.Offset(), p.ddl.String(), p.dumpFindings()
	for _, t := range p.members() {
		if t.failure != nil {
			return Fragment{}, t.failure
		}
		f.Tables = append(f.Tables, FragmentTable{Schema: t.name.schema, Name: t.name.table, Columns: t.columns, Records: t.records})
		f.Records += t.records
		f.Findings = append(f.Findings, t.allFindings(false)...)
	}
	return f, nil
}

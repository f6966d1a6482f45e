package emit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/blocks"
	"github.com/weighbridge/weighbridge/measure/ddl"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// input is a file or an archive member that the script loads.
type input struct {
	plan.File
	source
	table *plan.Table
	// parts is the number of blocks that the schedule wants.
	parts int

	blocks []block
	// columns is a list for SQL, or "" if the fields are all of the table's columns, whatever those are.
	columns, options string
	// refusal says why the script cannot load it.
	refusal error
}

// block is one COPY's worth of an input. Its offsets are those of the unpacked file.
type block struct {
	weight.Segment
	lineFilter
}

var errChanged = errors.New("it has changed since it was counted")

// inspect reads every record of the inputs, which are all in one file.
func inspect(ctx context.Context, inputs []*input, opts measure.Options) {
	byPath := map[string]*input{}
	for _, in := range inputs {
		byPath[in.Path] = in
	}
	first := inputs[0]
	var err error
	if first.unpacker == "" {
		err = first.cut(ctx, opts)
	}
	if err == nil {
		err = measure.Read(ctx, first.Outcome().File(), opts, func(rows *format.Rows) error {
			if in := byPath[rows.Path]; in != nil {
				in.refusal = in.read(rows)
				delete(byPath, rows.Path)
			}
			return ctx.Err()
		})
	}
	for _, in := range inputs {
		if in.refusal == nil && err != nil {
			in.refusal = err
		} else if byPath[in.Path] != nil {
			in.refusal = errChanged
		}
	}
}

func (in *input) cut(ctx context.Context, opts measure.Options) error {
	t, err := measure.OpenIndexed(ctx, in.Path, opts)
	if err != nil {
		return err
	}
	defer t.File.Close()
	if t.Identity != in.Outcome().Identity || t.Records != in.Records {
		return errChanged
	}
	segments, err := blocks.Parts(t, in.parts)
	if err != nil {
		return err
	}
	for _, segment := range segments {
		in.blocks = append(in.blocks, block{Segment: segment})
	}
	// Blank lines and comments may follow the last record.
	last := &in.blocks[len(in.blocks)-1]
	end, err := t.RecordEnd(t.Records)
	last.Bytes = min(last.Bytes, end-last.Offset)
	return err
}

func (in *input) read(rows *format.Rows) error {
	if rows.Records != in.Records || rows.RecordReader == nil {
		return errChanged
	}
	isTyped, err := in.matchColumns(rows)
	if err != nil {
		return err
	}
	syntax, err := newCopySyntax(rows, isTyped)
	if err != nil {
		return err
	}
	if in.unpacker != "" {
		in.blocks = []block{{Segment: weight.Segment{Records: in.Records}}}
	}
	text := &lineMap{text: rows.Text}
	rows.Text = text
	lines, err := in.checkRecords(rows, syntax, text)
	if err != nil {
		return err
	}
	if in.unpacker != "" {
		// The text is all that follows the header, so its length tells where it starts.
		rest, err := io.Copy(io.Discard, text.text)
		if err != nil {
			return err
		}
		in.blocks[0].Offset, in.blocks[0].Bytes = in.UnpackedBytes-text.read-rest, text.end
	}
	for i := range in.blocks {
		in.blocks[i].lineFilter, err = text.filter(&lines[i])
		if err != nil {
			return err
		}
	}
	in.options, err = syntax.options()
	return err
}

func (in *input) checkRecords(rows *format.Rows, syntax *copySyntax, text *lineMap) ([]blockLines, error) {
	lines := make([]blockLines, len(in.blocks))
	var number, inBlock int64
	current := 0
	visit := func(raw []byte, fields [][]byte) error {
		if inBlock == in.blocks[current].Records {
			current, inBlock = current+1, 0
		}
		number++
		inBlock++
		record, err := text.add(&lines[current], raw)
		if err == nil {
			err = syntax.check(number, record, fields)
		}
		if err != nil {
			return fmt.Errorf("record %d %w", number, err)
		}
		return nil
	}
	for {
		err := rows.Next(visit)
		switch {
		case errors.Is(err, io.EOF) && number != in.Records:
			return nil, errChanged
		case errors.Is(err, io.EOF):
			return lines, nil
		case err != nil:
			return nil, err
		}
	}
}

// matchColumns finds the column of each field, and returns which of them are of a type other than text.
func (in *input) matchColumns(rows *format.Rows) (isTyped []bool, err error) {
	fields := max(rows.Format.Columns, 1)
	if len(rows.Names) > 0 && len(rows.Names) != fields {
		return nil, fmt.Errorf("its header has %d names for %d fields", len(rows.Names), fields)
	}
	if len(rows.Names) == 0 && in.table.PartitionsDiffer {
		return nil, errors.New("it has no header, and the table's partitions have their columns in different orders")
	}
	table := in.table.Definition
	if table == nil {
		if len(rows.Names) == 0 {
			return make([]bool, fields), nil
		}
		// The header's names are all there is to go by. The script checks them before it loads anything.
		table = new(ddl.Table)
		for _, name := range rows.Names {
			table.Columns = append(table.Columns, ddl.Column{Name: ddl.Name{Text: name, Quoted: true}, Type: ddl.Type{Kind: ddl.Text}})
		}
	}
	places, err := table.MatchFields(rows.Names, fields)
	if err != nil {
		return nil, err
	}
	for _, place := range places {
		c := table.Columns[place]
		if c.Generated() {
			return nil, fmt.Errorf("it has the generated column %s, which COPY cannot load; export it without that", c.Name.Text)
		}
		mayBeText := slices.Contains([]ddl.Kind{ddl.Text, ddl.VarChar, ddl.Char, ddl.Binary, ddl.Other}, c.Type.Kind)
		isTyped = append(isTyped, c.Type.Array || !mayBeText)
	}
	in.columns = ddl.Postgres.Columns(table, places)
	return isTyped, nil
}

func (in *input) copyStatement() string {
	target := sqlName(in.table)
	if in.columns != "" {
		target += " (" + in.columns + ")"
	}
	return "COPY " + target + " FROM STDIN (" + in.options + ", ENCODING '" + in.encoding + "')"
}

func sqlName(t *plan.Table) string { return ddl.Postgres.Quote(t.SQLName.Parts()...) }

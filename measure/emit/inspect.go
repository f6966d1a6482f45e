package emit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/blocks"
	"github.com/weighbridge/weighbridge/measure/ddl"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/storage"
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
	// columns has that of each field. It is nil if the fields are all of the table's columns, whatever those are.
	columns   []*ddl.Column
	options   string
	spellings spellings
	// checksum is that of the whole file, as it is stored.
	checksum uint32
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
	err := inspectFile(ctx, inputs, opts)
	for _, in := range inputs {
		in.refusal = cmp.Or(in.refusal, err)
	}
}

func inspectFile(ctx context.Context, inputs []*input, opts measure.Options) error {
	first := inputs[0]
	file, err := storage.NewRouter().Open(ctx, first.path)
	if err != nil {
		return err
	}
	defer file.Close()
	if file.Identity() != first.Outcome().Identity {
		return errChanged
	}
	sum, err := checksum(ctx, file)
	unread := map[string]*input{}
	for _, in := range inputs {
		in.checksum = sum
		if in.Records > 0 {
			unread[in.Path] = in
		}
	}
	if err != nil || len(unread) == 0 {
		return err
	}
	if first.unpacker == "" {
		if err := first.cut(ctx, opts); err != nil {
			return err
		}
	}
	err = measure.Read(ctx, first.Outcome().File(), opts, func(rows *format.Rows) error {
		if in := unread[rows.Path]; in != nil {
			in.refusal = in.read(rows)
			delete(unread, rows.Path)
		}
		return ctx.Err()
	})
	if err == nil && len(unread) > 0 {
		return errChanged
	}
	return cmp.Or(err, file.Verify())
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
	if err := in.matchColumns(rows); err != nil {
		return err
	}
	syntax, err := newCopySyntax(rows, in.columns)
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
		for i := 0; err == nil && i < len(in.columns); i++ {
			if syntax.isTyped[i] {
				err = in.spellings.add(in.columns[i], rows.Value(fields[i]))
			}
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

// matchColumns finds the column of each field.
func (in *input) matchColumns(rows *format.Rows) error {
	fields := max(rows.Format.Columns, 1)
	if len(rows.Names) > 0 && len(rows.Names) != fields {
		return fmt.Errorf("its header has %d names for %d fields", len(rows.Names), fields)
	}
	table := in.table.Definition
	isNamed := len(rows.Names) > 0 && (table == nil || table.HasAny(rows.Names))
	switch {
	case !isNamed && hasFinding(&rows.Outcome, "header_assumed"):
		return errors.New("its first row names no column of the table, and may be a record; give --header yes or --header no")
	case !isNamed && in.table.PartitionsDiffer:
		return errors.New("no header names its columns, and the table's partitions have theirs in different orders")
	case table == nil:
		// The header's names are all there is to go by. The script checks them before it loads anything.
		table = new(ddl.Table)
		for _, name := range rows.Names {
			table.Columns = append(table.Columns, ddl.Column{Name: ddl.Name{Text: name, Quoted: true}, Type: ddl.Type{Kind: ddl.Text}})
		}
		if !isNamed {
			return nil
		}
	}
	places, err := table.MatchFields(rows.Names, fields)
	if err != nil {
		return err
	}
	for _, place := range places {
		c := &table.Columns[place]
		if c.Generated() {
			return fmt.Errorf("it has the generated column %s, which COPY cannot load; export it without that", c.Name.Text)
		}
		in.columns = append(in.columns, c)
	}
	return nil
}

func hasFinding(o *weight.Outcome, code string) bool {
	return slices.ContainsFunc(o.Findings, func(f weight.Finding) bool { return f.Code == code })
}

func (in *input) copyStatement() string {
	target := sqlName(in.table)
	if in.columns != nil {
		target += " (" + columnList(in.columns) + ")"
	}
	statement := "COPY " + target + " FROM STDIN (" + in.options + ", ENCODING '" + in.encoding + "')"
	if order := in.spellings.dateOrder(); order != "" {
		return "SET DateStyle = " + order + "; " + statement
	} else if in.spellings.ambiguous != "" {
		return "RESET DateStyle; " + statement
	}
	return statement
}

func columnList(columns []*ddl.Column) string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = ddl.Postgres.Quote(c.Name)
	}
	return strings.Join(names, ", ")
}

func sqlName(t *plan.Table) string { return ddl.Postgres.Quote(t.SQLName.Parts()...) }

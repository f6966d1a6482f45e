package dump

import (
	"context"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// OpenFragment opens the INSERT statements of one table, as a block of an archive or a file of a folder holds
// them. tool is the [dialect.Format.Dump].
func OpenFragment(in *format.Input, d Dialect, tool string) format.Tables {
	return fragmentTable{in, d, tool}
}

type fragmentTable struct {
	in      *format.Input
	dialect Dialect
	tool    string
}

func (t fragmentTable) Walk(ctx context.Context, v *format.Visitor) ([]format.Result, error) {
	return v.Visit(ctx, t.in, t)
}

func (t fragmentTable) read(ctx context.Context, isPreview bool) (Fragment, weight.Outcome, error) {
	s, err := t.in.NewStream(ctx)
	if err != nil {
		return Fragment{}, weight.Outcome{}, err
	}
	yielding := &format.Meter{Reader: s.Reader, Check: func(_ int, err error) error {
		if err != nil {
			return err
		}
		return s.Worker.Yield(ctx)
	}}
	f, err := ReadFragment(ctx, yielding, FragmentOptions{Dialect: t.dialect, Preview: isPreview, Buffer: s.Worker.Buffer})
	outcome := weight.Outcome{Format: dialect.Format{Kind: dialect.Inserts, Dump: t.tool}, Findings: f.Findings}
	if len(f.Tables) > 1 {
		err = storage.Errorf(storage.StatusMalformed, "should hold the rows of one table, but has both %s and %s; fetch the dump again",
			f.Tables[0].Name, f.Tables[1].Name)
	} else if len(f.Tables) == 1 {
		outcome.Format.Columns = len(f.Tables[0].Columns)
	}
	return f, outcome, err
}

func (t fragmentTable) Count(ctx context.Context) (format.Result, error) {
	f, outcome, err := t.read(ctx, false)
	return format.NewResult(outcome, &weight.Weight{Bytes: f.Bytes, Records: f.Records}), err
}

func (t fragmentTable) Preview(ctx context.Context) (format.Preview, error) {
	f, outcome, err := t.read(ctx, true)
	return format.Preview{Outcome: outcome, Rows: f.Rows}, err
}

// Rows gives the statements as they are written, and no fields.
func (t fragmentTable) Rows(_ context.Context, counted *format.Result) (*format.Rows, error) {
	rows := &format.Rows{Records: -1, Text: t.in.Reader()}
	rows.Format = dialect.Format{Kind: dialect.Inserts, Dump: t.tool}
	if counted != nil && counted.Weight != nil {
		rows.Records = counted.Records
	}
	return rows, nil
}

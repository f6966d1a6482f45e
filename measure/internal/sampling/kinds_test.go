package sampling_test

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/virtual"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// statedTable is a format with a record for every ten bytes, which it knows without reading them.
type statedTable struct {
	format.Table
	in *format.Input
}

func (statedTable) CountsQuickly() {}

func (s statedTable) Walk(ctx context.Context, v *format.Visitor) ([]format.Result, error) {
	return v.Visit(ctx, s.in, s)
}

func (s statedTable) Count(context.Context) (format.Result, error) {
	return format.NewResult(weight.Outcome{}, &weight.Weight{Bytes: s.in.File.Size, Records: s.in.File.Size / 10}), nil
}

func TestEstimateCountsAllFilesThatAreQuickToCount(t *testing.T) {
	format.Register(format.Format{
		Name:      "stated",
		Recognize: func(_ *format.Input, head []byte) bool { return bytes.HasPrefix(head, []byte("STATED")) },
		Open:      func(in *format.Input) format.Tables { return statedTable{in: in} },
	})
	fs := virtual.FS{"beside.csv": virtual.PlainFile(500e6)}
	piece := virtual.NewPiece(strings.Repeat("STATED....", 1000), 1000)
	for i := range 1000 {
		fs[fmt.Sprintf("%d.stated", i)] = new(virtual.File).Add(piece, 100+i)
	}
	e := mustEstimate(t, measure.Options{FS: fs, Seed: 1}, ".")
	for _, file := range e.Files {
		if file.Path != "beside.csv" && (!file.Exact || file.Records != fs[file.Path].Records) {
			t.Fatalf("%s: got %+v", file.Path, file.Approximation)
		}
	}
	records, _ := fs.Truth()
	wantHolds(t, e.Total.Approximation, records)
	if read := fs["beside.csv"].Read.Load(); read < 1<<20 {
		t.Errorf("the file beside them got only %d bytes of the budget", read)
	}
}

package measure

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// RowsWanted asks for a sample of a table that was counted or estimated.
type RowsWanted struct {
	Table weight.Outcome
	// Records and UnpackedBytes are the table's weight.
	Records, UnpackedBytes int64
	// SampleBytes is about how much to draw.
	SampleBytes int64
}

// SampleRows draws runs of records from all over each table. A table that fails has a sample that gives the
// cause; the error is only for settings that have no meaning and for a cancelled context. A table of one
// of [Options.Sources] is read by that source's settings.
func SampleRows(ctx context.Context, wanted []RowsWanted, opts Options) ([]format.RowSample, error) {
	opts.Sources = nil
	j, err := newJob(opts)
	if err != nil {
		return nil, err
	}
	samples := make([]format.RowSample, len(wanted))
	for i, w := range wanted {
		samples[i].Outcome = w.Table
		only := []format.Result{format.NewResult(w.Table, nil)}
		err := j.readFiles(ctx, j.list(ctx, w.Table.File()), only, func(rows *format.Rows) error { return sampleStream(rows, w, &samples[i]) })
		if err != nil {
			samples[i].Status, samples[i].Error = storage.StatusUnreadable, err.Error()
		}
	}
	return samples, ctx.Err()
}

func sampleStream(rows *format.Rows, w RowsWanted, sample *format.RowSample) error {
	if rows.RecordReader == nil {
		return errors.New("its values are not read")
	}
	const runBytes = 4 << 10
	every := max(1, w.UnpackedBytes/w.SampleBytes)
	sample.Names, sample.Whole = rows.Names, every == 1
	var offset, end int64 = 0, -1
	next := int64(1 + bytes.Count(rows.Header, []byte("\n")))
	keep := func(raw []byte, fields [][]byte) error {
		start, line := offset, next
		next += int64(bytes.Count(raw, []byte("\n")))
		offset += int64(len(raw))
		if start/runBytes%every != every/2 {
			return nil
		}
		r := format.Record{Bytes: int64(len(raw)), Weight: float64(every), StartsRun: start != end, Offset: start, Line: line}
		end = offset
		for _, field := range fields {
			r.Values = append(r.Values, format.Value{Text: string(format.AsUTF8(rows.Value(field))), Null: len(field) == 0 || string(field) == `\N`})
		}
		sample.Records = append(sample.Records, r)
		return nil
	}
	for {
		if err := rows.Next(keep); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// Lines gives the line of the file, from 1, on which each of some of a sample's records starts. For a sheet
// it is the row, and for a JSON array the record's number. It may scan the file as far as the last of them.
func Lines(_ context.Context, _ format.RowSample, records []format.Record, _ Options) ([]int64, error) {
	lines := make([]int64, len(records))
	for i, r := range records {
		lines[i] = r.Line
	}
	return lines, nil
}

package columns

import (
	"context"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Sample is [measure.SampleRows], but gives the same sample each time, and for Parquet and Avro their schema with no records.
func Sample(ctx context.Context, wanted []measure.RowsWanted, opts measure.Options) ([]format.RowSample, error) {
	opts.Seed = 1
	samples, err := measure.SampleRows(ctx, wanted, opts)
	if err != nil {
		return nil, err
	}
	for i := range samples {
		if samples[i].Status != storage.StatusUnsupported {
			continue
		}
		stated, err := withSchema(ctx, wanted[i].Table, opts)
		if err != nil {
			return nil, err
		}
		if len(stated.Columns) > 0 {
			samples[i] = format.RowSample{Outcome: stated}
		}
	}
	return samples, nil
}

// withSchema reads a schema that a table's outcome lacks, as when it was not stored, or an estimate did not open the file.
func withSchema(ctx context.Context, table weight.Outcome, opts measure.Options) (weight.Outcome, error) {
	kind := table.Format.Kind
	if len(table.Columns) > 0 || table.Path == measure.StdinPath || kind != "" && kind != dialect.Parquet && kind != dialect.Avro {
		return table, nil
	}
	opts.Sources = nil
	estimates, err := measure.Estimate(ctx, []string{table.File()}, opts)
	for _, file := range estimates.Files {
		if file.Path == table.Path {
			return file.Outcome, err
		}
	}
	return table, err
}

package counttest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/format"
)

// WantRows counts the locations, and asks for a sample of each of their tables.
func WantRows(t testing.TB, opts measure.Options, sampleBytes int64, locations ...string) (wanted []measure.RowsWanted) {
	t.Helper()
	counts, err := measure.Count(t.Context(), locations, opts)
	Must(t, err)
	for _, f := range counts.Files {
		if f.Weight == nil {
			t.Fatalf("%s: %s", f.Path, f.Error)
		}
		w := measure.RowsWanted{Table: f.Outcome, Records: f.Records, UnpackedBytes: f.UnpackedBytes(), SampleBytes: sampleBytes}
		if f.LineCount != nil {
			w.Counted, w.OtherLines = true, f.OtherLines
		}
		wanted = append(wanted, w)
	}
	return wanted
}

// MustSample ends the test if any table cannot be sampled.
func MustSample(t testing.TB, opts measure.Options, wanted ...measure.RowsWanted) []format.RowSample {
	t.Helper()
	samples, err := measure.SampleRows(t.Context(), wanted, opts)
	Must(t, err)
	for _, sample := range samples {
		if sample.Error != "" {
			t.Fatalf("%s: %s", sample.Path, sample.Error)
		}
	}
	return samples
}

// RecordText gives a record's values in quotes, or as NULL.
func RecordText(r format.Record) string {
	values := make([]string, len(r.Values))
	for i, value := range r.Values {
		values[i] = "NULL"
		if !value.Null {
			values[i] = fmt.Sprintf("%q", value.Text)
		}
	}
	return strings.Join(values, " ")
}

// SampleText gives the names, and then each record after its line.
func SampleText(sample format.RowSample) string {
	parts := []string{strings.Join(sample.Names, "|")}
	for _, r := range sample.Records {
		parts = append(parts, fmt.Sprintf("%d: %s", r.Line, RecordText(r)))
	}
	return strings.Join(parts, "; ")
}

// Package parquet sizes a table as one Parquet file with pyarrow's default settings. It encodes and compresses each
// column of the sample as a writer would, and scales the pages up to whole row groups.
package parquet

import (
	"context"
	"fmt"
	"math"

	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/target"
)

// Model is the target "parquet".
var Model = target.Model{Name: "parquet", Title: "Parquet", Size: size, Assumptions: assumptions}

// pyarrow's defaults.
const (
	groupRows       = 1 << 20
	pageRows        = 20_000
	pageBytes       = 1 << 20
	dictionaryBytes = 1 << 20
	// batchRows is how often the writer compares a page or a dictionary with its limit.
	batchRows = 1024
)

const (
	// modelError is the share by which the size may be off for reasons that a sample does not show.
	modelError = 0.04
	// snappyGain is how much smaller Arrow's Snappy makes prose than Go's.
	snappyGain = 0.03
)

func assumptions(target.Options) []string {
	return []string{
		"Each table is one file with pyarrow's defaults: Snappy, row groups of 1,048,576 rows, " +
			"and a dictionary for each column until it reaches 1 MiB.",
		"Rows keep the order of the files. Numbers, times and UUIDs have Parquet's own types, and the rest are strings.",
		"Other writers differ: DuckDB's default file may be a quarter smaller or larger, and zstd makes a smaller one.",
	}
}

func size(ctx context.Context, t *target.Table, _ target.Options) (plan.Loaded, error) {
	var loaded plan.Loaded
	total := exactly(fileBytes)
	w := newWriter(t)
	// rowBytes shares the size out among the sample's rows, to find the sample's error.
	rowBytes := make([]float64, len(t.Rows))
	for place, definition := range t.Columns {
		if err := ctx.Err(); err != nil {
			return loaded, err
		}
		c := newColumn(t, place)
		bytes := w.columnSize(c)
		c.share(rowBytes, bytes.likely)
		if c.storage.isStandIn {
			loaded.Uncovered = append(loaded.Uncovered,
				fmt.Sprintf("The column %s, of type %s, is sized as strings.", c.name, definition.Type.Written))
			bytes.low, bytes.high = bytes.low/2, bytes.high*1.25
		}
		if c.misfit != "" {
			loaded.Uncovered = append(loaded.Uncovered,
				fmt.Sprintf("The column %s has values that are not of its type, such as %.40q; they are sized as random ones.", c.name, c.misfit))
			bytes.low /= 2
		}
		total = total.plus(bytes, 1)
	}
	margin := t.Total(func(row int) float64 { return rowBytes[row] }).Margin + modelError*total.likely
	loaded.Bytes = int64(math.Round(total.likely))
	loaded.TableBytes = loaded.Bytes
	loaded.LowBytes = int64(max(0, total.low*(1-snappyGain)-margin))
	loaded.HighBytes = int64(math.Ceil(total.high + margin))
	return loaded, nil
}

// estimate is a number of bytes with its range.
type estimate struct{ low, likely, high float64 }

func exactly(bytes float64) estimate { return estimate{bytes, bytes, bytes} }

// plus adds another estimate a number of times.
func (e estimate) plus(other estimate, times float64) estimate {
	return estimate{e.low + times*other.low, e.likely + times*other.likely, e.high + times*other.high}
}

// Package postgres gives the space that a table takes in PostgreSQL after one COPY. It stores the sampled rows as
// the server would, and follows the server's rules for filling the pages of tables and indexes.
package postgres

import (
	"context"
	"fmt"
	"math"

	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/target"
	"github.com/weighbridge/weighbridge/measure/target/keys"
)

// Model is the target postgres.
var Model = target.Model{Name: "postgres", Title: "PostgreSQL", Size: size, Assumptions: assumptions}

func assumptions(opts target.Options) []string {
	indexes := "Each table is loaded by one COPY, in the order of its files, with its indexes in place."
	if opts.IgnoreKeys {
		indexes = "Each table is loaded by one COPY, and its indexes and keys are added afterwards."
	}
	return []string{
		indexes,
		"The server is PostgreSQL 13 or later with its defaults: 8 kB pages, UTF-8 and pglz compression. Text sorts by its bytes.",
		"From version 16, COPY leaves tables a little larger, which the range allows for.",
		"The write-ahead log is for wal_level = replica and max_wal_size = 1GB; a larger max_wal_size makes less of it for large indexes.",
	}
}

// estimate is a number of pages with its range.
type estimate struct{ low, likely, high float64 }

func exactly(pages float64) estimate { return estimate{pages, pages, pages} }

func (e estimate) plus(other estimate) estimate {
	return estimate{e.low + other.low, e.likely + other.likely, e.high + other.high}
}

func (e estimate) widen(below, above float64) estimate {
	return estimate{max(0, e.low-below), e.likely, e.high + above}
}

func bytesOf(pages float64) int64 { return int64(pages) * pageBytes }

// load is the load of one table.
type load struct {
	*target.Table
	target.Options
	types      []*columnType
	rows       []storedRow
	stride     int
	compressor compressor
	keys       map[string]*keys.Key
	// heapPages leaves out TOAST.
	heapPages float64
	wal       wal
	uncovered []string
}

func (l *load) note(format string, args ...any) {
	l.uncovered = append(l.uncovered, fmt.Sprintf(format, args...))
}

func size(ctx context.Context, t *target.Table, opts target.Options) (plan.Loaded, error) {
	l := &load{Table: t, Options: opts, stride: stride(t), keys: map[string]*keys.Key{}}
	for _, column := range t.Columns {
		columnType := newColumnType(column.Type)
		columnType.applyStorage(clausesOf(&t.Table, "column", column.Name.Text))
		l.types = append(l.types, columnType)
	}
	hasToast, err := l.storeRows(ctx)
	if err != nil {
		return plan.Loaded{}, err
	}
	table := l.sizeTable(hasToast)
	loaded := plan.Loaded{TableBytes: bytesOf(table.likely)}
	var indexes estimate
	for _, index := range t.Indexes {
		if err := ctx.Err(); err != nil {
			return plan.Loaded{}, err
		}
		size, isScattered := l.sizeIndex(index)
		loaded.Indexes = append(loaded.Indexes, plan.LoadedIndex{Name: index.Name, Bytes: bytesOf(size.likely), Scattered: isScattered})
		loaded.IndexBytes += bytesOf(size.likely)
		indexes = indexes.plus(size)
	}
	total := l.withOmitted(table, indexes)
	loaded.Bytes = loaded.TableBytes + loaded.IndexBytes
	loaded.LowBytes, loaded.HighBytes = bytesOf(math.Round(total.low)), bytesOf(math.Ceil(total.high))
	if !t.Unlogged {
		if !opts.IgnoreKeys {
			l.wal.addLocks(l)
		}
		loaded.WALBytes = int64(l.wal.total())
	}
	loaded.Uncovered = l.uncovered
	return loaded, nil
}

// Package target gives the space that the tables of a plan will take in a database or a file format, with no server.
// It samples the files, and a [Model] for each target turns the sample into bytes.
package target

import (
	"context"

	"github.com/weighbridge/weighbridge/measure/plan"
)

// Model sizes tables for one target.
type Model struct {
	// Name is as --target takes it, and Title as people write it.
	Name, Title string
	// Size may be called from several goroutines. Its range covers the error of the sample and that of the model,
	// and takes [Table.Records] to be exact.
	Size func(ctx context.Context, t *Table, opts Options) (plan.Loaded, error)
	// Assumptions are sentences about the target's settings and the way that it is loaded.
	Assumptions func(opts Options) []string
}

// Options say how the tables will be loaded.
type Options struct {
	// IgnoreKeys is set if indexes and keys are added after the load, so that indexes are built from sorted rows.
	IgnoreKeys bool
}

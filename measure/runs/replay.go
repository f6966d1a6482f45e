package runs

import (
	"context"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/weighbridge/weighbridge/measure/input"
)

// surveyedFS remembers its last survey, so that a run need not list its files at each step.
type surveyedFS struct {
	input.FS
	// last is atomic since a survey that was given up on may still return.
	last atomic.Pointer[replayFS]
}

func (f *surveyedFS) Survey(ctx context.Context, location string) []input.Entry {
	entries := f.FS.Survey(ctx, location)
	f.last.Store(&replayFS{f.FS, location, slices.Clone(entries)})
	return entries
}

// replay gives an FS that lists the location as the last survey found it.
func (f *surveyedFS) replay() input.FS { return f.last.Load() }

type replayFS struct {
	input.FS
	location string
	surveyed []input.Entry
}

func (f *replayFS) List(ctx context.Context, location string) []input.Entry {
	if location != f.location {
		return f.FS.List(ctx, location)
	}
	return slices.DeleteFunc(slices.Clone(f.surveyed), func(e input.Entry) bool {
		return e.Role != input.Data && !input.ListsParts(filepath.Base(e.Path))
	})
}

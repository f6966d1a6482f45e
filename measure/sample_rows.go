package measure

import (
	"cmp"
	"context"
	"hash/fnv"
	"math/rand/v2"
	"path/filepath"
	"slices"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/listing"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
	"github.com/weighbridge/weighbridge/measure/internal/revisit"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// RowsWanted asks for a sample of a table.
type RowsWanted = format.RowRequest

// SampleRows draws runs of records from all over each table. Of a plain file it reads only windows, and any other
// it reads once. A table that fails has a sample that gives the cause; the error is only for settings that have no
// meaning and for a cancelled context. A table of one of [Options.Sources] is read by that source's settings.
func SampleRows(ctx context.Context, wanted []RowsWanted, opts Options) ([]format.RowSample, error) {
	j, err := newJob(opts)
	if err != nil {
		return nil, err
	}
	seed := cmp.Or(j.Seed, rand.Uint64())
	wanted = slices.Clone(wanted)
	for i := range wanted {
		// Each table has a sample of its own, which is the same in whatever folder the file lies.
		hash := fnv.New64a()
		_, _ = hash.Write([]byte(filepath.Base(wanted[i].Table.Path))) // A hash takes anything.
		wanted[i].Seed = seed ^ hash.Sum64()
	}
	samples := make([]format.RowSample, len(wanted))
	outcomes, err := j.revisit(ctx, wanted, func(ctx context.Context, i int, t format.Table) (_ weight.Outcome, err error) {
		sampler, ok := t.(format.RowSampler)
		if !ok {
			return weight.Outcome{}, storage.Errorf(storage.StatusUnsupported, "the values of its format are not sampled")
		}
		samples[i], err = sampler.SampleRows(ctx, wanted[i])
		return samples[i].Outcome, err
	})
	if err != nil {
		return nil, err
	}
	labelled := make([]format.RowSample, len(wanted))
	for i, outcome := range outcomes {
		if outcome.Error == "" {
			labelled[i] = samples[outcome.Visited]
		}
		labelled[i].Outcome = outcome.Outcome
	}
	return labelled, nil
}

// Lines gives the line of the file, from 1, on which each of some of a sample's records starts. For a sheet
// it is the row, and for a JSON document or records of one length the record's number. It may scan the file as far as the last of them.
func Lines(ctx context.Context, sample format.RowSample, records []format.Record, opts Options) ([]int64, error) {
	lines := make([]int64, len(records))
	var offsets, found []int64
	for i, r := range records {
		lines[i] = r.Line
		if r.Line == 0 {
			offsets = append(offsets, r.Offset)
		}
	}
	if offsets == nil {
		return lines, nil
	}
	slices.Sort(offsets)
	j, err := newJob(opts)
	if err != nil {
		return nil, err
	}
	outcomes, err := j.revisit(ctx, []RowsWanted{{Table: sample.Outcome}}, func(ctx context.Context, _ int, t format.Table) (_ weight.Outcome, err error) {
		finder, ok := t.(format.LineFinder)
		if !ok {
			return weight.Outcome{}, storage.Errorf(storage.StatusUnsupported, "the records are not from a sample of it")
		}
		found, err = finder.FindLines(ctx, sample.Outcome, offsets)
		return weight.Outcome{}, err
	})
	if err != nil {
		return nil, err
	}
	if outcomes[0].Error != "" {
		return nil, storage.Errorf(outcomes[0].Status, "%s: %s", sample.Path, outcomes[0].Error)
	}
	for i, r := range records {
		if r.Line == 0 {
			n, _ := slices.BinarySearch(offsets, r.Offset)
			lines[i] = found[n]
		}
	}
	return lines, nil
}

// revisit hands each wanted table to visit, with the files in parallel.
func (j *job) revisit(ctx context.Context, wanted []RowsWanted, visit revisit.Visit) ([]revisit.Outcome, error) {
	settings := map[string]listing.Source{}
	for _, source := range j.Sources {
		settings[source.Name] = listing.Source{Name: source.Name, Format: source.Format}
	}
	return untilCancelled(ctx, func() []revisit.Outcome {
		files := revisit.Files(ctx, j.lister(), wanted, func(name string) listing.Source {
			return cmp.Or(settings[name], listing.Source{Name: name, Format: j.Format})
		})
		for _, f := range files {
			j.suitStorage([]listing.File{*f.File})
		}
		outcomes := make([]revisit.Outcome, len(wanted))
		pool.Parallel(ctx, len(files), j.formats.Pool.Threads(), func(i int) {
			f := files[i]
			f.Report(j.withInput(ctx, f.File, nil, func(in *format.Input) error { return f.Walk(ctx, in, visit) }), outcomes)
		})
		return outcomes
	})
}

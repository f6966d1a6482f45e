package measure

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math/rand/v2"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/listing"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// SampleRows draws n whole records at random from each table of a location, or all that it has if they are
// fewer. Every record is as likely as any other, however long it is. Plain text costs little more
// than its count; anything else is read whole, as by [Read].
// [Options.Seed] makes the draw repeatable. It stops at the first table that fails.
func SampleRows(ctx context.Context, location string, n int, opts Options) (samples []format.RowSample, err error) {
	j, err := newJob(opts)
	if err != nil {
		return nil, err
	}
	if n < 1 {
		return nil, errors.New("a sample needs at least one record")
	}
	random := rand.New(rand.NewPCG(cmp.Or(j.Seed, rand.Uint64()), 0))
	sampleAll := func(rows *format.Rows) error {
		sample, err := reservoirSample(ctx, rows, n, random)
		samples = append(samples, sample)
		return err
	}
	if j.isPipe(location) {
		err := j.streamPipe(ctx, sampleAll)
		return samples, err
	}
	for _, f := range j.list(ctx, location) {
		sample, err := j.sampleAtOffsets(ctx, &f, n, random)
		if sample != nil {
			samples = append(samples, *sample)
		} else if err == nil {
			counted, _ := j.countFile(ctx, &f, nil, walkCounting)
			err = j.readFiles(ctx, []listing.File{f}, counted, sampleAll)
		}
		if err != nil {
			return nil, err
		}
	}
	return samples, nil
}

// sampleAtOffsets returns nil if the file has to be read whole.
func (j *job) sampleAtOffsets(ctx context.Context, f *listing.File, n int, random *rand.Rand) (sample *format.RowSample, err error) {
	err = j.withInput(ctx, f, nil, func(in *format.Input) error {
		tables, err := format.Open(ctx, in)
		if sampler, ok := tables.(format.RowSampler); ok {
			sample, err = sampler.SampleRows(ctx, n, random)
			err = cmp.Or(in.StoredFile().Verify(), err)
		}
		return err
	})
	if err != nil {
		return nil, firstFailure(label(f, nil, err), pathOf)
	}
	if sample != nil {
		sample.Outcome = f.Label(sample.Outcome)
	}
	return sample, nil
}

// reservoirSample reads all the records and keeps n, by Algorithm R.
func reservoirSample(ctx context.Context, rows *format.Rows, n int, random *rand.Rand) (format.RowSample, error) {
	sample := format.RowSample{Outcome: rows.Outcome, Names: rows.Names}
	sample.Status = storage.StatusOK
	if rows.RecordReader == nil {
		return sample, storage.Errorf(storage.StatusUnsupported, "%s was read as %s, whose values are not read", rows.Path, rows.Format.Kind)
	}
	var seen int
	keep := func(raw []byte, fields [][]byte) error {
		seen++
		place := random.IntN(seen)
		if seen <= n {
			sample.Records = append(sample.Records, format.NewRecord(raw, fields, rows.Value))
		} else if place < n {
			sample.Records[place] = format.NewRecord(raw, fields, rows.Value)
		}
		return nil
	}
	for {
		err := cmp.Or(ctx.Err(), rows.Next(keep))
		if errors.Is(err, io.EOF) {
			sample.Findings = append(sample.Findings, rows.FindingsAtEnd()...)
			return sample, nil
		} else if err != nil {
			return sample, err
		}
	}
}

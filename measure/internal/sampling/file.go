package sampling

import (
	"context"
	"sync/atomic"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/listing"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// file is what an estimate knows of one file.
type file struct {
	*listing.File
	// results is set once the file has been counted or extrapolated, or has failed. sum is their weight, if they have any.
	results []format.Result
	sum     *weight.Weight
	// bytesRead is for this file, and totalRead for the whole estimate.
	bytesRead atomic.Int64
	totalRead *atomic.Int64

	// handle is open only while windows are being read.
	handle storage.File
	// sample is nil until the file's ends have been read, and has this many windows.
	sample  format.Sample
	windows int
	// countsQuickly is set once the file has shown itself to be a [format.QuickCounter].
	countsQuickly bool
}

func (f *file) size() int64 { return f.Identity.SizeBytes }

// isSampled says whether the file's figures rest on the sample, and not on a count.
func (f *file) isSampled() bool { return f.results == nil }

func (f *file) hasFailed() bool { return f.results != nil && f.sum == nil }

// fail does nothing if err is nil.
func (f *file) fail(err error) {
	if err != nil {
		f.setResults(format.NewResult(f.Failed(err), nil))
	}
}

func (f *file) setResults(results ...format.Result) {
	f.results = results
	f.sum = weight.SumCounts(format.Counts(results)).Weight
}

// counted is the weight of a file that has been counted.
func (f *file) counted() format.Figures {
	return format.Figures{Records: float64(f.sum.Records), Lines: float64(linesOf(f.sum))}
}

func linesOf(w *weight.Weight) int64 {
	if w.LineCount == nil {
		return 0
	}
	return w.Lines
}

// facts is zero for a file that has not been opened.
func (f *file) facts() format.SampleFacts {
	if f.sample == nil {
		return format.SampleFacts{}
	}
	return f.sample.Facts()
}

func (f *file) noteRead(bytes int64) {
	f.bytesRead.Add(bytes)
	f.totalRead.Add(bytes)
}

// meteredFile is the file as its format sees it. Each read goes through whichever handle is open now,
// and counts towards the budget.
type meteredFile struct {
	storage.File
	of *file
}

func (m meteredFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := m.of.handle.ReadAt(p, offset)
	m.of.noteRead(int64(n))
	return n, err
}

// open makes a file ready for windows, unless it fails or has to be counted.
func (e *estimator) open(ctx context.Context, f *file, budget fileBudget) {
	if budget.isWorthCounting(f.size()) {
		e.count(ctx, f)
	}
	if f.isSampled() {
		e.openAnySize(ctx, f, budget)
	}
}

func (e *estimator) openAnySize(ctx context.Context, f *file, budget fileBudget) {
	handle, err := e.Job.FS.Open(ctx, f.Path)
	if err != nil {
		f.fail(err)
		return
	}
	f.handle = handle
	if handle.Identity() != f.Identity {
		f.fail(storage.Errorf(storage.StatusChanged, "changed while it was being sampled; weigh it again once it is complete"))
		return
	}
	if f.sample != nil {
		return
	}
	f.sample, err = e.newSample(ctx, f, budget)
	f.fail(err)
	if f.sample == nil {
		e.count(ctx, f)
	}
}

// newSample returns nil for a file that its format cannot sample.
func (e *estimator) newSample(ctx context.Context, f *file, budget fileBudget) (format.Sample, error) {
	// The reads wait for the disk on the readers' workers, and so take no CPU slot from a count.
	job := &format.Job{FS: e.Job.FS, Pool: e.readers, HeadBytes: budget.headBytes}
	in := format.NewFileInput(ctx, job, f.Path, meteredFile{f.handle, f}, f.Source.Format, nil)
	defer in.Close()
	tables, err := format.Open(ctx, in)
	_, f.countsQuickly = tables.(format.QuickCounter)
	if f.countsQuickly {
		return nil, f.countQuickly(ctx, in, tables)
	}
	sampler, ok := tables.(format.Sampler)
	if !ok {
		return nil, err
	}
	return sampler.NewSample(ctx, budget.SampleLimits)
}

// countQuickly counts a file that is already open, since a second opening would double its few reads.
func (f *file) countQuickly(ctx context.Context, in *format.Input, tables format.Tables) error {
	results, _, err := in.Complete(tables.Walk(ctx, format.NewCounter()))
	f.totalRead.Add(-f.bytesRead.Load()) // It is no reason to cut the sample of the files beside it.
	if err != nil {
		return err
	}
	for i := range results {
		r := &results[i]
		r.Outcome = f.Label(r.Outcome)
		r.Identity, r.Exact = f.Identity, r.Weight != nil
	}
	f.setResults(results...)
	return nil
}

func (f *file) close() {
	if f.handle == nil {
		return
	}
	// A change under the read explains whatever else went wrong.
	f.fail(f.handle.Verify())
	f.handle.Close()
	f.handle = nil
}

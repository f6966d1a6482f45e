package sampling

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/weighbridge/weighbridge/measure/archive"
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

	// packing is set once the file is known, or taken, to be [format.Packed]. blocks is then its sample, if it has one.
	packing archive.Packing
	blocks  format.BlockSample
	// prefix is the results of counting the start of a packed file, and countedWork what all its counts took.
	prefix      []format.Result
	countedWork time.Duration

	// members is set for an archive that has been listed. Each has the archive's File, and these two.
	members []*file
	archive *file
	member  *format.Member
}

func (f *file) size() int64 {
	if f.member != nil {
		return f.member.StoredBytes
	}
	return f.Identity.SizeBytes
}

func (f *file) name() string {
	if f.member != nil {
		return f.member.Member
	}
	return f.Path
}

// stillSampled returns a new list.
func stillSampled(files []*file) []*file {
	return slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return !f.isSampled() })
}

// isSampled says whether the file's figures rest on the sample, and not on a count.
func (f *file) isSampled() bool { return f.results == nil }

func (f *file) hasFailed() bool { return f.results != nil && f.sum == nil }

// fail does nothing if err is nil.
func (f *file) fail(err error) {
	switch {
	case err == nil:
	case f.member != nil:
		f.setResults(f.labelled(format.Failure(f.member.Member, err, 0))...)
	default:
		f.setResults(format.NewResult(f.Failed(err), nil))
	}
}

func (f *file) setResults(results ...format.Result) {
	f.results = results
	f.sum = weight.SumCounts(format.Counts(results)).Weight
}

// counted is the weight of a file that has been counted.
func (f *file) counted() format.Figures { return format.FiguresOf(f.sum) }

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

// open makes a file ready for windows, unless it fails, has to be counted, or is packed.
func (e *estimator) open(ctx context.Context, f *file, budget fileBudget) {
	if budget.isWorthCounting(f.size()) {
		e.count(ctx, f)
	}
	if f.isSampled() {
		e.openAnySize(ctx, f, budget)
	}
}

func (e *estimator) openAnySize(ctx context.Context, f *file, budget fileBudget) {
	if !e.openHandle(ctx, f) || f.sample != nil {
		return
	}
	f.fail(e.withTables(ctx, f, budget, func(in *format.Input, tables format.Tables) (err error) {
		switch kind := tables.(type) {
		case format.QuickCounter:
			f.countsQuickly = true
			err = f.countQuickly(ctx, in, tables)
		case format.Packed:
			f.packing, err = kind.Packing(ctx)
			if err == nil && budget.mayList {
				err = e.listMembers(ctx, f, kind)
			}
		case format.Sampler:
			f.sample, err = kind.NewSample(ctx, budget.SampleLimits)
		}
		return err
	}))
	if f.sample == nil && f.packing == archive.None {
		e.countUpTo(ctx, f, e.prefixBytes(), false)
	}
}

// countQuickly counts a file that is already open, since a second opening would double its few reads.
func (f *file) countQuickly(ctx context.Context, in *format.Input, tables format.Tables) error {
	results, _, err := in.Complete(tables.Walk(ctx, format.NewCounter()))
	f.totalRead.Add(-f.bytesRead.Load()) // It is no reason to cut the sample of the files beside it.
	if err == nil {
		f.setResults(f.labelled(f.asMember(results)...)...)
	}
	return err
}

// labelled completes results that did not come from [Config.Count].
func (f *file) labelled(results ...format.Result) []format.Result {
	for i := range results {
		r := &results[i]
		r.Identity = f.Identity
		r.Outcome = f.Label(r.Outcome)
		r.Exact = r.Weight != nil && !r.IsExtrapolated
	}
	return results
}

// openHandle fails the file if it cannot be opened, or has changed.
func (e *estimator) openHandle(ctx context.Context, f *file) (ok bool) {
	if f.archive != nil {
		f.handle = f.archive.handle
		return true
	}
	handle, err := e.Job.FS.Open(ctx, f.Path)
	if err != nil {
		f.fail(err)
		return false
	}
	f.handle = handle
	if handle.Identity() != f.Identity {
		f.fail(storage.Errorf(storage.StatusChanged, "changed while it was being sampled; weigh it again once it is complete"))
	}
	return f.isSampled()
}

// withTables opens a file that has a handle in its format.
func (e *estimator) withTables(ctx context.Context, f *file, budget fileBudget, use func(*format.Input, format.Tables) error) (err error) {
	// The reads wait for the disk on the readers' workers, and so take no CPU slot from a count.
	job := &format.Job{FS: e.Job.FS, Pool: e.readers, HeadBytes: budget.headBytes}
	in := format.NewFileInput(ctx, job, f.Path, meteredFile{f.handle, f}, f.Source.Format, nil)
	defer in.Close()
	in.Piece = f.Piece
	if f.member != nil {
		in, err = f.member.Open(ctx, in)
		if err != nil {
			return err
		}
	}
	tables, err := format.Open(ctx, in)
	if err != nil {
		return err
	}
	return use(in, tables)
}

// close leaves the handle of an archive open for its members.
func (f *file) close() {
	if f.handle == nil || f.members != nil {
		return
	}
	if f.archive == nil {
		// A change under the read explains whatever else went wrong.
		f.fail(f.handle.Verify())
		f.handle.Close()
	}
	f.handle = nil
}

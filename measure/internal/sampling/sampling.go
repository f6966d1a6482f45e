// Package sampling estimates the weight of files from a stratified sample of windows, with a 95% interval.
// It decides where the windows fall, how many are read and what they add up to; the file's format reads
// each window. docs/estimates.md has the method.
package sampling

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/listing"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
)

// An estimate stops short of its target when it has spent either of these.
const (
	MaxBytes = 64 << 20
	MaxTime  = 2 * time.Second
)

const (
	defaultWithin = 0.01

	// The smallest files are counted until they add up to countedBytes, each taken to cost at least
	// minFileCost. A sample of them would read about as much.
	countedBytes = 4 << 20
	minFileCost  = 16 << 10
	// On slow storage this many times as much is counted, since a count takes fewer requests than a sample.
	slowCountedFactor = 6

	// allPrefixBytes is how much is unpacked, in all, of the files that can be neither counted nor sampled.
	allPrefixBytes = 8 << 20

	// Cold disks and network mounts answer many reads about as fast as one.
	readsPerThread = 16
	maxReads       = 32
)

// Config is how to make an estimate.
type Config struct {
	// Job is the one that Count works in.
	Job *format.Job
	// Threads is the number that the user allowed, before any were added for slow storage.
	Threads int
	// Within and Seed are as in measure.Options.
	Within float64
	Seed   uint64
	// MayRepeatTables is set if two of the files may be the same file, and have a table in common.
	MayRepeatTables bool
	// Count counts a file that is small or cannot be sampled. Its results are labelled, and are never none.
	Count func(ctx context.Context, f *listing.File, count Counter) (results []format.Result, bytesRead int64)
}

// Counter counts the tables of an input.
type Counter = func(ctx context.Context, in *format.Input) ([]format.Result, error)

// estimator makes one estimate. What it reads next depends only on the seed and on what it has
// read, never on which read came back first.
type estimator struct {
	Config
	seed uint64
	// readers bounds the reads in flight.
	readers *pool.Pool
	// files has the members of the archives in their places.
	files     []*file
	archives  []*file
	frames    []*frame
	bytesRead atomic.Int64
	// isSlow says that requests, and not bytes, are the cost.
	isSlow bool
	// deadline is zero when there is none.
	deadline time.Time
}

// Estimate returns nothing useful if ctx ends first.
func Estimate(ctx context.Context, files []listing.File, config Config) Result {
	e := &estimator{Config: config, seed: cmp.Or(config.Seed, rand.Uint64()), isSlow: slices.ContainsFunc(files, listing.File.IsSlow)}
	reads := 1
	if e.Threads > 1 {
		reads = min(readsPerThread*e.Threads, maxReads)
	}
	if e.isSlow {
		reads = max(reads, e.Job.Pool.Threads())
	}
	e.readers = pool.New(reads)
	e.files = make([]*file, len(files))
	for i := range files {
		e.files[i] = &file{File: &files[i], totalRead: &e.bytesRead}
	}

	small := e.smallest(e.files)
	e.countFiles(ctx, small)
	// A long pipe is no reason to cut the sample of the files beside it.
	for _, f := range small {
		if f.IsPipe {
			e.bytesRead.Add(-f.bytesRead.Load())
		}
	}
	if e.Seed == 0 {
		e.deadline = time.Now().Add(MaxTime)
	}
	packed := e.makeFrames(ctx)
	e.sample(ctx)
	e.weighPacked(ctx, packed)
	e.closeArchives()
	e.checkFolders()
	if ctx.Err() != nil {
		return Result{}
	}
	return e.result()
}

// checkFolders fails the tables of a dump that were counted, if the dump states other figures for them.
func (e *estimator) checkFolders() {
	pieces := slices.DeleteFunc(slices.Clone(e.files), func(f *file) bool { return f.Folder == nil || f.isSampled() })
	listed, results := make([]listing.File, len(pieces)), make([][]format.Result, len(pieces))
	for i, f := range pieces {
		listed[i], results[i] = *f.File, f.results
	}
	listing.CompleteFolders(listed, results)
	for _, f := range pieces {
		f.setResults(f.results...)
	}
}

// smallest picks the files to count, among them those that have failed already, and keeps their order.
func (e *estimator) smallest(files []*file) []*file {
	bySize := slices.Clone(files)
	slices.SortStableFunc(bySize, func(a, b *file) int { return cmp.Compare(a.size(), b.size()) })
	factor := int64(1)
	if e.isSlow {
		factor = slowCountedFactor
	}
	isLarge := make(map[*file]bool)
	var cost int64
	for _, f := range bySize {
		if f.Err == nil && !f.IsPipe && f.size() > 0 {
			cost += max(f.size(), factor*minFileCost)
			isLarge[f] = cost > factor*countedBytes
		}
	}
	return slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return isLarge[f] })
}

func (e *estimator) countFiles(ctx context.Context, files []*file) {
	e.forEach(ctx, files, func(f *file) { e.count(ctx, f) })
}

// prefixBytes is each file's share of [allPrefixBytes].
func (e *estimator) prefixBytes() int64 {
	return max(allPrefixBytes/int64(len(e.files)), format.MinPrefixBytes)
}

// count is for a file whose size has been budgeted. What a packed one unpacks to has not, so that stops at a prefix.
func (e *estimator) count(ctx context.Context, f *file) { e.countUpTo(ctx, f, e.prefixBytes(), true) }

// countUpTo reads only prefixBytes of what can be read only from its start, unless it is plain and readsPlainWhole is set.
func (e *estimator) countUpTo(ctx context.Context, f *file, prefixBytes int64, readsPlainWhole bool) {
	if !f.isSampled() {
		return
	}
	count := func(ctx context.Context, in *format.Input) ([]format.Result, error) {
		if !f.IsPipe {
			in.PrefixBytes = prefixBytes
		}
		tables, err := format.Open(ctx, in)
		if packed, ok := tables.(format.Packed); ok && (f.member == nil || f.member.Compression == archive.None) {
			f.packing, err = packed.Packing(ctx)
		}
		if err != nil {
			return nil, err
		}
		if _, isPlain := tables.(format.Sampler); isPlain && readsPlainWhole && !f.IsPipe {
			in.PrefixBytes = max(prefixBytes, f.size()+1)
		}
		return tables.Walk(ctx, format.NewCounter())
	}
	var results []format.Result
	var bytesRead int64
	if f.member != nil {
		results, bytesRead = e.countMember(ctx, f, count)
	} else {
		results, bytesRead = e.Count(ctx, f.File, count)
	}
	f.noteRead(bytesRead)
	// If the count ran out of time, the file is estimated from its sample instead.
	if results[0].Weight != nil || ctx.Err() == nil {
		f.setResults(results...)
	}
}

func (e *estimator) forEach(ctx context.Context, files []*file, work func(*file)) {
	pool.Parallel(ctx, len(files), e.readers.Threads(), func(i int) { work(files[i]) })
}

// bytesLeft keeps a little back, since detection may ask for more of a file than was foreseen.
func (e *estimator) bytesLeft() int64 { return MaxBytes - 1<<20 - e.bytesRead.Load() }

func (e *estimator) isOutOfTime() bool { return !e.deadline.IsZero() && !time.Now().Before(e.deadline) }

// untilDeadline is for a count that a sample or a prefix can stand in for.
func (e *estimator) untilDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	if e.deadline.IsZero() {
		return context.WithCancel(ctx)
	}
	return context.WithDeadline(ctx, e.deadline)
}

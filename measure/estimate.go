package measure

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weighbridge/weighbridge/measure/weight"
)

const (
	defaultWithin = 0.01
	// An estimate stops short of its target when it has spent either of these.
	maxSampleBytes = 64 << 20
	maxSampleTime  = 2 * time.Second

	// The smallest files are counted until they add up to countedBytes, each taken to cost at least
	// openingBytes. A sample of them would read about as much.
	countedBytes = 4 << 20
	openingBytes = 16 << 10

	// prefixBytes is how much is unpacked, in all, of the files that cannot be sampled.
	prefixBytes = 8 << 20

	// Cold disks and network mounts answer many reads about as fast as one.
	readsPerThread = 16
	maxReads       = 32
)

// Estimate weighs the same files as [Count] from a sample of their bytes. A file that fails does not
// stop the others; the error is only for settings that have no meaning and for a cancelled context.
func Estimate(ctx context.Context, locations []string, opts Options) (Estimates, error) {
	opts.Executor = nil
	j, err := newJob(opts)
	if err != nil {
		return Estimates{}, err
	}
	if !(opts.Within >= 0 && opts.Within <= 1) {
		return Estimates{}, fmt.Errorf("the interval to aim for must be between 0 and 100%%, not %g%%", 100*opts.Within)
	}
	return untilCancelled(ctx, func() Estimates { return newSurvey(j).run(ctx, locations) })
}

// survey is one call of Estimate. What it reads next depends only on the seed and on what it has
// read, never on which read came back first.
type survey struct {
	*job
	seed uint64
	// readers bounds the reads in flight.
	readers *Pool
	// buffers are for windows, which are far smaller than a reader's own buffer.
	buffers sync.Pool
	files   []*sampledFile
	parts   []*part
	spent   atomic.Int64
	// remote says that requests, and not bytes, are the cost.
	remote bool
	// deadline is zero when there is none.
	deadline time.Time
}

func newSurvey(j *job) *survey {
	reads := min(readsPerThread*j.Pool.threads(), maxReads)
	if j.Pool.threads() == 1 {
		reads = 1
	}
	return &survey{job: j, seed: cmp.Or(j.Seed, rand.Uint64()), readers: NewPool(reads)}
}

func (s *survey) run(ctx context.Context, locations []string) Estimates {
	targets := s.list(ctx, locations)
	if s.remote = anyRemote(targets); s.remote {
		s.readers = NewPool(max(s.readers.threads(), s.Pool.threads()))
	}
	s.prefixBytes = max(prefixBytes/int64(max(len(targets), 1)), minPrefixBytes)
	// The caller's Progress is for Count alone.
	progress := new(Progress).start(targets)
	s.files = make([]*sampledFile, len(targets))
	for i := range targets {
		s.files[i] = &sampledFile{target: &targets[i], progress: &progress[i], spent: &s.spent}
	}

	small, large := splitBySize(s.files, s.remote)
	s.countFiles(ctx, small)
	// A long pipe is no reason to cut the sample of the files beside it.
	for _, f := range small {
		if f.stdin {
			s.spent.Add(-f.read.Load())
		}
	}
	if s.Seed == 0 {
		s.deadline = time.Now().Add(maxSampleTime)
	}
	s.divide(ctx, large)
	s.sample(ctx)
	if ctx.Err() != nil {
		return Estimates{}
	}
	return s.result()
}

// splitBySize picks the files to count, among them those that failed already. Both keep their order.
func splitBySize(files []*sampledFile, remote bool) (small, large []*sampledFile) {
	bySize := slices.Clone(files)
	slices.SortStableFunc(bySize, func(a, b *sampledFile) int { return cmp.Compare(a.size(), b.size()) })
	counted := make(map[*sampledFile]bool)
	cost, scale := int64(0), int64(1)
	if remote {
		scale = remoteCountedTimes
	}
	for _, f := range bySize {
		if f.Err == nil && !f.stdin && f.size() > 0 {
			if cost += max(f.size(), scale*openingBytes); cost > scale*countedBytes {
				continue
			}
		}
		counted[f] = true
	}
	for _, f := range files {
		if counted[f] {
			small = append(small, f)
		} else {
			large = append(large, f)
		}
	}
	return small, large
}

func (s *survey) countFiles(ctx context.Context, files []*sampledFile) {
	s.forEach(ctx, files, func(f *sampledFile) { s.countWhole(ctx, f) })
}

func (s *survey) countWhole(ctx context.Context, f *sampledFile) {
	if !f.sampled() {
		return
	}
	counts := s.countTarget(ctx, f.target, f.progress)
	f.charge(f.progress.read.Swap(0))
	// A count that ran out of time leaves the file to its sample.
	if counts[0].Weight != nil || ctx.Err() == nil {
		f.settle(counts...)
	}
}

func (s *survey) forEach(ctx context.Context, files []*sampledFile, work func(*sampledFile)) {
	inParallel(ctx, len(files), s.readers.threads(), func(i int) { work(files[i]) })
}

// bytesLeft keeps a little back, since detection may ask for more of a file than was foreseen.
func (s *survey) bytesLeft() int64 { return maxSampleBytes - 1<<20 - s.spent.Load() }

func (s *survey) outOfTime() bool { return !s.deadline.IsZero() && !time.Now().Before(s.deadline) }

// Estimates is the result of [Estimate].
type Estimates struct {
	Files []weight.FileEstimate `json:"files"`
	Total weight.EstimateTotal  `json:"total"`

	// forecasts are for Tighten, by path.
	forecasts map[string]*forecast
}

package app

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// How many runs estimate, count, and take a first look at their files, at a time. They share one pool
// of threads, so more at once is no faster, but a small source need not wait for a huge one.
const (
	maxEstimates   = 4
	maxCounts      = 4
	maxFirstChecks = 4
	// An inspection reads on a thread of its own, outside the pool.
	maxInspections = 2
)

// FS is the part of the filesystem that sources may name.
type FS interface {
	storage.FS
	// Check refuses a location that may never be read.
	Check(location string) error
	Mount(location string) storage.Mount
	Browse(ctx context.Context, folder string) ([]storage.Child, error)
}

// Config is what a Service works with.
type Config struct {
	Store Store
	FS    FS
	Pool  *measure.Pool
	Log   *slog.Logger
	// Cluster is nil for counting on this machine.
	Cluster *Cluster
	// DataDir holds the [OwnFolders], which FS must be able to read.
	DataDir string
	// QuietFor, unless 0, is taken as the setting of each source that has none.
	QuietFor time.Duration
	// WatchEvery is how often a watched source is listed; 0 means every five seconds.
	WatchEvery time.Duration
	// MaxActive, unless 0, takes the place of DefaultMaxActive.
	MaxActive int
	// SampleBytes is roughly the size of all the sample files together.
	SampleBytes int64
}

// Service changes sources and runs them. Only one may use a Store at a time.
type Service struct {
	config                   Config
	checkSlots               *slotQueue
	estimateSlots            *slotQueue
	countSlots               *slotQueue
	inspectionSlots          *slotQueue
	progress                 *progressTracker
	landingPolls, watchPolls pollLimiter
	background               context.Context // Runs outlive the requests that start them.
	stopBackground           context.CancelCauseFunc
	backgroundTasks          sync.WaitGroup
	cache                    summaryCache

	// mu is held across each write to the Store, so that jobs always agrees with it.
	mu sync.Mutex
	// jobs holds the active run of each source, by the source's ID.
	jobs map[int64]*job
	// watches stops the watch of each source that has one.
	watches map[int64]context.CancelFunc
	// lastLanded has the files of each source as they last landed, which spares a second wait for the same ones.
	lastLanded sync.Map
	// digests has a knownDigest by the path of each file that a plan has compared with another.
	digests sync.Map
	// unsaved are the runs whose ends the Store has yet to record.
	unsaved []Run
}

// Open marks the runs that an earlier process left unfinished as interrupted, or with a cluster takes
// them up again, and starts a Service.
func Open(ctx context.Context, config Config) (*Service, error) {
	if config.Cluster == nil {
		if err := config.Store.EndActiveRuns(ctx, Interrupted, time.Now()); err != nil {
			return nil, fmt.Errorf("mark interrupted runs: %w", err)
		}
	}
	s := &Service{
		config: config, checkSlots: newSlotQueue(maxFirstChecks), estimateSlots: newSlotQueue(maxEstimates), countSlots: newSlotQueue(maxCounts),
		inspectionSlots: newSlotQueue(maxInspections), progress: newProgressTracker(), jobs: map[int64]*job{}, watches: map[int64]context.CancelFunc{},
	}
	sources, err := config.Store.AllSources(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the sources: %w", err)
	}
	s.background, s.stopBackground = context.WithCancelCause(context.WithoutCancel(ctx))
	if err := s.resume(ctx, sources); err != nil {
		s.stopBackground(nil)
		return nil, fmt.Errorf("take up the earlier work: %w", err)
	}
	return s, nil
}

// Close marks the active runs as interrupted, unless a cluster goes on with them, and waits for their
// reads until ctx ends.
func (s *Service) Close(ctx context.Context) (err error) {
	s.mu.Lock()
	if s.config.Cluster != nil {
		s.stopBackground(s.config.Cluster.Detach)
	} else {
		s.stopBackground(nil)
		err = s.endAll(context.WithoutCancel(ctx), Interrupted)
	}
	s.mu.Unlock()

	stopped := make(chan struct{})
	go func() {
		s.backgroundTasks.Wait()
		close(stopped)
	}()
	select {
	case <-stopped:
	case <-ctx.Done():
		s.config.Log.Warn("a read has not returned; stopping without it")
	}
	return err
}

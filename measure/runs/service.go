package runs

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/input"
)

// How many runs estimate, count, and take a first look at their files, at a time.
// They share one pool of threads, so more
// at once is no faster, but a small source need not wait for a huge one.
const (
	estimateSlots = 4
	countSlots    = 4
	lookSlots     = 4
	// An inspection reads on a thread of its own, outside the pool.
	inspectionSlots = 2
)

// FS is the part of the filesystem that sources may name.
type FS interface {
	input.FS
	// Check refuses a location that may never be read.
	Check(location string) error
	Mount(location string) input.Mount
	Browse(ctx context.Context, folder string) ([]input.Child, error)
}

// Config is what a Service works with.
type Config struct {
	Store Store
	FS    FS
	Pool  *measure.Pool
	Log   *slog.Logger
	// DataDir holds the [OwnFolders], which FS must be able to read.
	DataDir string
	// QuietFor, unless 0, is taken as the setting of each source that has none.
	QuietFor time.Duration
	// WatchEvery is how often a watched source is listed; 0 means every five seconds.
	WatchEvery time.Duration
	// SampleBytes is roughly the size of all the sample files together.
	SampleBytes int64
}

// Service changes sources and runs them. Only one may use a Store at a time.
type Service struct {
	config          Config
	looks           *lane
	estimates       *lane
	counts          *lane
	inspections     *lane
	board           *board
	background      context.Context // Runs outlive the requests that start them.
	stopBackground  context.CancelFunc
	backgroundTasks sync.WaitGroup

	// mu is held across each write to the Store, so that jobs always agrees with it.
	mu sync.Mutex
	// jobs holds the active run of each source, by the source's ID.
	jobs map[int64]*job
	// watches stops the watch of each source that has one.
	watches map[int64]context.CancelFunc
}

// Open marks the runs that an earlier process left unfinished as interrupted, and starts a Service.
func Open(ctx context.Context, config Config) (*Service, error) {
	if err := config.Store.EndActiveRuns(ctx, Interrupted, time.Now()); err != nil {
		return nil, fmt.Errorf("mark interrupted runs: %w", err)
	}
	s := &Service{
		config: config, looks: newLane(lookSlots), estimates: newLane(estimateSlots), counts: newLane(countSlots),
		inspections: newLane(inspectionSlots), board: newBoard(), jobs: map[int64]*job{}, watches: map[int64]context.CancelFunc{},
	}
	sources, err := config.Store.AllSources(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the sources: %w", err)
	}
	s.sweep(samplesFolder, sources)
	s.sweep(uploadsFolder, sources)
	s.background, s.stopBackground = context.WithCancel(context.WithoutCancel(ctx))
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, source := range sources {
		s.setWatch(source)
	}
	return s, nil
}

// Close marks the active runs as interrupted, and waits for their reads until ctx ends.
func (s *Service) Close(ctx context.Context) error {
	s.mu.Lock()
	s.stopBackground()
	err := s.endAll(context.WithoutCancel(ctx), Interrupted)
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

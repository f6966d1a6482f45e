// Package app holds the server's use cases: all that a page or an API call can read or change.
//
// Each is a method of [Service], in a file named for its subject: source_*.go, watch*.go, run_*.go,
// delivery_*.go, incident_*.go, channel_*.go, alert_*.go, check*.go, report_*.go, schedule_*.go, plan_*.go,
// trial*.go and sign_in.go. A use case that changes something takes an
// [Actor], and appends an [Event] to the log in the transaction of the change (event_log.go). The
// progress of active runs stays in memory (progress_tracker.go). The database is behind [Store].
package app

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/channel"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// The most runs that can be at each stage at once. Runs share one pool of threads, so higher limits
// are no faster; limits above 1 let a small source overtake a huge one.
const (
	maxFirstChecks = 4
	maxEstimates   = 4
	maxCounts      = 4
)

// maxInspections is low because each inspection reads on a thread of its own, outside the pool.
const maxInspections = 2

// FS is the folders and buckets that sources may name.
type FS interface {
	storage.FS
	// Roots lists the served folders.
	Roots() []string
	// Check returns an error for a location outside the served folders.
	Check(location string) error
	Mount(location string) storage.Mount
	Browse(ctx context.Context, folder string) ([]storage.Child, error)
}

// Config is the parts and settings of a Service.
type Config struct {
	Store Store
	FS    FS
	Pool  *measure.Pool
	Log   *slog.Logger
	// Cluster is nil for counting on this machine.
	Cluster *Cluster
	// Databases are the only ones that the server connects to.
	Databases []Database
	// Trials must be set if a database is a PostgreSQL.
	Trials TrialRunner
	// Token is the secret that scripts send, and that signs a browser in.
	Token string
	// PublicURL is where people reach the server, for the links in messages. It has no final slash.
	PublicURL string
	// ChannelKinds are the ways in which messages can be sent.
	ChannelKinds []channel.Kind
	// DataDir holds the [ManagedFolders], which FS must be able to read.
	DataDir string
	// QuietFor, unless 0, is the quiet period of each source that sets none.
	QuietFor time.Duration
	// WatchEvery is the time between the rounds of the watches; 0 means every five seconds.
	WatchEvery time.Duration
	// Keep is the age past which runs and scheduled reports are pruned; 0 means never.
	Keep time.Duration
	// MaxActive is the most runs that may be active at once; 0 means 50,000.
	MaxActive int
	// SampleBytes is roughly the size of all the sample files together.
	SampleBytes int64
}

// Service carries out the use cases. Only one Service may use a Store at a time.
type Service struct {
	config     Config
	progress   *progressTracker
	appended   signal
	signInCode oneTimeCode
	checkSoon  checkRequests
	cache      summaryCache
	columns    memo[columnsKey, SourceColumns]

	checkSlots, estimateSlots, countSlots, inspectionSlots, reconcileSlots *slotQueue
	pollSlots                                                              *slotQueue
	landingPolls                                                           pollLimiter

	// background is the context of runs and watches, which outlive the requests that start them.
	background      context.Context
	stopBackground  context.CancelCauseFunc
	backgroundTasks sync.WaitGroup

	// lastLanded has, by source ID, the files that last landed, so that a run need not wait for them again.
	lastLanded sync.Map
	// checking has the IDs of the sources whose files [Service.CheckFiles] is listing.
	checking sync.Map
	// digests has a knownDigest by the path of each file that a plan has compared with another.
	digests sync.Map
	sizes   sizeCache

	scheduler scheduler
	// outboxChanged wakes the senders of channels.
	outboxChanged signal
	// diskFull is notified by each commit that the disk refuses.
	diskFull signal

	// mu is held from the read that a change relies on until its commit, and guards the fields below.
	mu sync.Mutex
	// jobs, unsaved and watches are keyed by source ID. Each active run in the Store is in jobs or in unsaved.
	jobs          map[int64]*job
	unsaved       map[int64]unsavedEnd
	watches       map[int64]*watch
	retryingSaves bool
	// stopRounds ends the rounds of the watches. It is nil while there are no watches.
	stopRounds context.CancelFunc
	// senders is keyed by channel ID.
	senders map[int64]sender
	// trials has the last trial of each group.
	trials []*trialJob
}

// Open starts a Service. The runs that the last process left active are marked as interrupted or, with
// a cluster, resumed.
func Open(ctx context.Context, config Config) (*Service, error) {
	s := &Service{
		config:          config,
		progress:        newProgressTracker(),
		checkSlots:      newSlotQueue(maxFirstChecks),
		estimateSlots:   newSlotQueue(maxEstimates),
		countSlots:      newSlotQueue(maxCounts),
		inspectionSlots: newSlotQueue(maxInspections),
		reconcileSlots:  newSlotQueue(maxReconciliations),
		pollSlots:       newSlotQueue(maxPolls),
		sizes:           sizeCache{slots: newSlotQueue(maxSizings)},
		jobs:            map[int64]*job{},
		unsaved:         map[int64]unsavedEnd{},
		watches:         map[int64]*watch{},
	}
	sources, err := s.config.Store.Sources(ctx, Filter{})
	if err != nil {
		return nil, fmt.Errorf("list the sources: %w", err)
	}
	s.background, s.stopBackground = context.WithCancelCause(context.WithoutCancel(ctx))
	err = s.recoverRuns(ctx, sources)
	if err == nil {
		err = s.recoverManagedFiles(ctx, sources)
	}
	if err == nil {
		err = s.startAlerts(ctx)
	}
	if err != nil {
		s.stopBackground(nil)
		return nil, fmt.Errorf("take up the earlier work: %w", err)
	}
	s.startScheduler()
	s.backgroundTasks.Go(s.runClock)
	s.backgroundTasks.Go(s.keepPruning)
	return s, nil
}

// goBackground runs a task that [Service.Close] waits for. The caller must not hold s.mu.
func (s *Service) goBackground(task func()) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.background.Err() != nil {
		return ErrStopping
	}
	s.backgroundTasks.Go(task)
	return nil
}

// Close marks the active runs as interrupted, unless a cluster goes on with them, and waits for their
// reads until ctx ends.
func (s *Service) Close(ctx context.Context) (err error) {
	s.mu.Lock()
	if s.config.Cluster != nil {
		s.stopBackground(s.config.Cluster.Detach)
	} else {
		s.stopBackground(nil)
		err = s.endAllJobs(ctx, ActorServer, Interrupted)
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

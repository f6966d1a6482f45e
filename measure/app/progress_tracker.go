package app

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/weighbridge/weighbridge/measure/blocks"
	"github.com/weighbridge/weighbridge/measure/landing"
)

// endingsKept is how many ended runs a Snapshot names.
const endingsKept = 50

// Phase is what an active run is doing.
type Phase string

// The phases, as they appear in JSON. A run is InLine before its estimate, and may be again before
// its count.
const (
	PhaseQueued     Phase = "queued"
	PhaseWaiting    Phase = "waiting"
	PhaseEstimating Phase = "estimating"
	PhaseCounting   Phase = "counting"
)

// ActiveRun is an active run. Progress is nil until its count has run for a moment.
type ActiveRun struct {
	RunID, SourceID int64
	Phase           Phase
	Progress        *Progress
	// Landing is what the last look at an Arriving run's files found.
	Landing *landing.Status
}

// Ending is a run that ended lately.
type Ending struct {
	RunID, SourceID int64
	State           State
}

// Snapshot is all that is known only in memory.
type Snapshot struct {
	// Active is keyed by the run's ID.
	Active map[int64]ActiveRun
	// Ended is oldest first.
	Ended   []Ending
	Samples SampleProgress
	// WatchErrors says, by the source's ID, why a watch finds no files.
	WatchErrors map[int64]string
}

// Changed returns a channel that closes at the next change to a source, a run or its progress.
// Take it before reading the state. Nothing is queued for a watcher, so a slow one holds up nobody.
func (s *Service) Changed() <-chan struct{} {
	s.progress.mu.Lock()
	defer s.progress.mu.Unlock()
	return s.progress.changed
}

// Snapshot returns a copy of the present state.
func (s *Service) Snapshot() Snapshot {
	s.progress.mu.Lock()
	defer s.progress.mu.Unlock()
	state := s.progress.state
	return Snapshot{Active: maps.Clone(state.Active), Ended: slices.Clone(state.Ended), Samples: state.Samples, WatchErrors: maps.Clone(state.WatchErrors)}
}

// ActiveRun is the zero value for a run that is not active. Unlike a Snapshot, it costs no more when many are.
func (s *Service) ActiveRun(runID int64) ActiveRun {
	s.progress.mu.Lock()
	defer s.progress.mu.Unlock()
	return s.progress.state.Active[runID]
}

// progressTracker has a lock of its own, so that watchers never wait for the Store.
type progressTracker struct {
	mu      sync.Mutex
	state   Snapshot
	changed chan struct{}
	// steps gathers the progress of all counts, so that a page is drawn once for them together.
	steps *blocks.Buffer[struct{}, step]
}

type step struct {
	runID    int64
	progress Progress
}

func newProgressTracker() *progressTracker {
	b := &progressTracker{state: Snapshot{Active: map[int64]ActiveRun{}, WatchErrors: map[int64]string{}}, changed: make(chan struct{})}
	b.steps = blocks.NewBuffer(blocks.Limits{Records: maxCounts, Age: progressEvery / 2}, b.takeSteps)
	return b
}

func (b *progressTracker) change(apply func(*Snapshot)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	apply(&b.state)
	b.wake()
}

func (b *progressTracker) wake() {
	close(b.changed)
	b.changed = make(chan struct{})
}

// publish announces a change that was made in the Store.
func (b *progressTracker) publish() { b.change(func(*Snapshot) {}) }

func (b *progressTracker) set(live ActiveRun) {
	b.change(func(state *Snapshot) { state.Active[live.RunID] = live })
}

func (b *progressTracker) advance(runID int64, progress Progress) {
	b.mu.Lock()
	defer b.mu.Unlock()
	_ = b.steps.Add(time.Now(), struct{}{}, step{runID, progress}, 0) // takeSteps cannot fail.
	if due := b.steps.Deadline(); !due.IsZero() {
		time.AfterFunc(time.Until(due), func() {
			b.mu.Lock()
			defer b.mu.Unlock()
			_ = b.steps.Expire(due) // Nor can it here.
		})
	}
}

// takeSteps is called with the lock held.
func (b *progressTracker) takeSteps(_ struct{}, steps []step, _ blocks.Reason) error {
	for _, s := range steps {
		if live := b.state.Active[s.runID]; live.Phase == PhaseCounting {
			live.Progress = &s.progress
			b.state.Active[s.runID] = live
		}
	}
	b.wake()
	return nil
}

func (b *progressTracker) setUnseen(sourceID int64, why string) {
	b.change(func(state *Snapshot) {
		if state.WatchErrors[sourceID] = why; why == "" {
			delete(state.WatchErrors, sourceID)
		}
	})
}

func (b *progressTracker) finish(ending Ending) {
	b.change(func(state *Snapshot) {
		delete(state.Active, ending.RunID)
		state.Ended = append(state.Ended[max(0, len(state.Ended)+1-endingsKept):], ending)
	})
}

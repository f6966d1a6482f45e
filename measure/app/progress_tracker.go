package app

import (
	"maps"
	"sync"
	"time"

	"github.com/weighbridge/weighbridge/measure/landing"
)

// Phase is what an active run is doing.
type Phase string

// The phases, as they appear in JSON. A run is queued before its estimate, and may be again before its count.
const (
	PhaseQueued     Phase = "queued"
	PhaseWaiting    Phase = "waiting"
	PhaseEstimating Phase = "estimating"
	PhaseCounting   Phase = "counting"
)

// ActiveRun is the progress of a run that has not ended.
type ActiveRun struct {
	RunID, SourceID int64
	Phase           Phase
	// Progress is nil until the count has run for a moment.
	Progress *Progress
	// Landing says why a run in PhaseWaiting waits.
	Landing *landing.Status
}

// Snapshot is all the progress that the server keeps in memory, at one moment.
type Snapshot struct {
	// Active is keyed by run ID.
	Active  map[int64]ActiveRun
	Samples SampleProgress
	// WatchErrors says, by source ID, why a watch finds no files.
	WatchErrors map[int64]string
}

// Progressed returns a channel that closes when the [Snapshot] next changes. Take it before the Snapshot.
func (s *Service) Progressed() <-chan struct{} { return s.progress.changed.next() }

// Snapshot returns a copy of the present progress.
func (s *Service) Snapshot() Snapshot {
	s.progress.mu.Lock()
	defer s.progress.mu.Unlock()
	state := s.progress.state
	state.Active = maps.Clone(state.Active)
	state.WatchErrors = maps.Clone(state.WatchErrors)
	return state
}

// ActiveRun returns the zero value for a run that has ended. It is cheaper than a whole Snapshot.
func (s *Service) ActiveRun(runID int64) ActiveRun {
	s.progress.mu.Lock()
	defer s.progress.mu.Unlock()
	return s.progress.state.Active[runID]
}

// progressTracker holds the Snapshot under its own lock, so that readers never wait for a commit.
type progressTracker struct {
	changed signal

	mu    sync.Mutex
	state Snapshot
	// tickPending is set while a timer is about to announce the progress of counts.
	tickPending bool
}

func newProgressTracker() *progressTracker {
	return &progressTracker{state: Snapshot{Active: map[int64]ActiveRun{}, WatchErrors: map[int64]string{}}}
}

func (t *progressTracker) change(apply func(*Snapshot)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	apply(&t.state)
	t.changed.notify()
}

func (t *progressTracker) set(run ActiveRun) {
	t.change(func(state *Snapshot) { state.Active[run.RunID] = run })
}

func (t *progressTracker) remove(runID int64) {
	t.change(func(state *Snapshot) { delete(state.Active, runID) })
}

// advance records how far a count has come. It notifies a little later, so that a page is drawn once
// for the ticks of all counts.
func (t *progressTracker) advance(runID int64, progress Progress) {
	t.mu.Lock()
	defer t.mu.Unlock()
	run := t.state.Active[runID]
	if run.Phase != PhaseCounting {
		return
	}
	run.Progress = &progress
	t.state.Active[runID] = run
	if !t.tickPending {
		t.tickPending = true
		time.AfterFunc(progressEvery/2, func() {
			t.change(func(*Snapshot) { t.tickPending = false })
		})
	}
}

// setWatchError takes "" for no error.
func (t *progressTracker) setWatchError(sourceID int64, message string) {
	t.change(func(state *Snapshot) {
		if message == "" {
			delete(state.WatchErrors, sourceID)
		} else {
			state.WatchErrors[sourceID] = message
		}
	})
}

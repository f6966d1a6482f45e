package runs

import (
	"maps"
	"slices"
	"sync"
)

// endingsKept is how many ended runs a Snapshot names.
const endingsKept = 50

// Phase is what an active run is doing.
type Phase string

// The phases, as they appear in JSON. A run is InLine before its estimate, and may be again before
// its count.
const (
	InLine     Phase = "queued"
	Estimating Phase = "estimating"
	Counting   Phase = "counting"
)

// Live is an active run. Progress is nil until its count has run for a moment.
type Live struct {
	RunID, SourceID int64
	Phase           Phase
	Progress        *Progress
}

// Ending is a run that ended lately.
type Ending struct {
	RunID, SourceID int64
	State           State
}

// Snapshot is all that is known only in memory.
type Snapshot struct {
	// Active is keyed by the run's ID.
	Active map[int64]Live
	// Ended is oldest first.
	Ended   []Ending
	Samples SampleProgress
}

// Changed returns a channel that closes at the next change to a source, a run or its progress.
// Take it before reading the state. Nothing is queued for a watcher, so a slow one holds up nobody.
func (s *Service) Changed() <-chan struct{} {
	s.board.mu.Lock()
	defer s.board.mu.Unlock()
	return s.board.changed
}

// Snapshot returns a copy of the present state.
func (s *Service) Snapshot() Snapshot {
	s.board.mu.Lock()
	defer s.board.mu.Unlock()
	state := s.board.state
	return Snapshot{Active: maps.Clone(state.Active), Ended: slices.Clone(state.Ended), Samples: state.Samples}
}

// board has a lock of its own, so that watchers never wait for the Store.
type board struct {
	mu      sync.Mutex
	state   Snapshot
	changed chan struct{}
}

func newBoard() *board {
	return &board{state: Snapshot{Active: map[int64]Live{}}, changed: make(chan struct{})}
}

func (b *board) change(apply func(*Snapshot)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	apply(&b.state)
	close(b.changed)
	b.changed = make(chan struct{})
}

// publish announces a change that was made in the Store.
func (b *board) publish() { b.change(func(*Snapshot) {}) }

func (b *board) set(live Live) {
	b.change(func(state *Snapshot) { state.Active[live.RunID] = live })
}

func (b *board) advance(runID int64, progress Progress) {
	b.change(func(state *Snapshot) {
		if live, active := state.Active[runID]; active {
			live.Progress = &progress
			state.Active[runID] = live
		}
	})
}

func (b *board) finish(ending Ending) {
	b.change(func(state *Snapshot) {
		delete(state.Active, ending.RunID)
		state.Ended = append(state.Ended[max(0, len(state.Ended)+1-endingsKept):], ending)
	})
}

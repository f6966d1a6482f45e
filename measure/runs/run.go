package runs

import (
	"time"

	"github.com/weighbridge/weighbridge/measure/dialect"
)

// Mode says which weights a run takes.
type Mode string

// The modes, as they appear in JSON.
const (
	Both         Mode = "both"
	ExactOnly    Mode = "exact"
	EstimateOnly Mode = "estimate"
)

// ParseMode reads the name of a mode; no name means Both.
func ParseMode(name string) (Mode, error) {
	switch mode := Mode(name); mode {
	case "":
		return Both, nil
	case Both, ExactOnly, EstimateOnly:
		return mode, nil
	default:
		return "", invalidf("mode", "mode %q is not one of both, exact and estimate", name)
	}
}

// State is where a run is in its life.
type State string

// The states, as they appear in JSON.
const (
	Queued      State = "queued"
	Running     State = "running"
	Done        State = "done"
	Failed      State = "failed"
	Cancelled   State = "cancelled"
	Interrupted State = "interrupted"
)

// Run is one weighing of one source, with the path and settings that the source had at the time.
type Run struct {
	ID       int64
	SourceID int64
	Mode     Mode
	State    State
	Path     string
	Format   dialect.Settings
	// Error is the cause of a Failed run.
	Error string

	QueuedAt, StartedAt, FinishedAt time.Time
	Weighing
}

// Active reports whether the run has yet to end.
func (r Run) Active() bool { return r.FinishedAt.IsZero() }

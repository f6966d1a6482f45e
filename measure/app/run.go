package app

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
	mode := Mode(name)
	switch mode {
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
	Waiting     State = "waiting"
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
	Newest   bool
	Format   dialect.Settings
	// Error is the cause of a Failed run.
	Error string

	QueuedAt, StartedAt, FinishedAt time.Time
	RunDetails
	Weights

	// ListingDigest identifies the versions of the files that the run listed. Mount is their mount point,
	// if the run succeeded. Both are stored with the source when the run ends, and not with the run.
	ListingDigest, Mount string
	// LandingDigest is the [landing.Watcher.Digest] of files that have not landed, or "". The source then
	// stores it in place of ListingDigest.
	LandingDigest string
}

// RunDetails says what started a run, how its files landed, and which files it did not need to read.
type RunDetails struct {
	// Watched is set if the source's watch started the run.
	Watched bool `json:"watched,omitempty"`
	// Evidence is what showed that the files had landed.
	Evidence []string `json:"evidence,omitempty"`
	// SkippedLanding is set if the run did not wait for the files to land.
	SkippedLanding bool `json:"skipped_landing,omitempty"`
	// NotLanded is set if the run failed because its files were incomplete and waiting would not help.
	NotLanded bool `json:"not_landed,omitempty"`
	// ReusedFiles and ReusedBytes measure the unchanged files, whose figures came from the previous count.
	ReusedFiles int   `json:"reused_files,omitempty"`
	ReusedBytes int64 `json:"reused_bytes,omitempty"`
}

// MatchesSource reports whether the run has the source's present path and settings.
func (r Run) MatchesSource(source Source) bool {
	return r.Path == source.Path && r.Newest == source.Newest && r.Format == source.Format
}

// Active reports whether the run has yet to end.
func (r Run) Active() bool { return r.FinishedAt.IsZero() }

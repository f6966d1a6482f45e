package app

import (
	"time"

	"github.com/weighbridge/weighbridge/measure/weight"
)

// Current decides a source's weight from what is stored. It lists no files, so it knows only of the
// changes that the server has seen.
func (s SourceStatus) Current() weight.Current { return weight.Decide(s.facts()) }

func (s SourceStatus) facts() weight.Facts {
	facts := s.factsAfter(s.LastRun)
	facts.ChangeSeen = s.FilesChanged
	return facts
}

// factsAt also says whether a delivery is overdue.
func (s SourceStatus) factsAt(now time.Time) weight.Facts {
	facts := s.facts()
	facts.Overdue = !s.DueAt.IsZero() && now.After(s.DueAt)
	return facts
}

// Current decides the weight that a run took. It is stale if it is still the weight of the source,
// whose files have changed.
func (r Run) Current(source Source) weight.Current {
	facts := r.factsAfter(&r)
	facts.LastRun.Failed = false // A run's own failure does not date its own figures.
	facts.ChangeSeen = source.FilesChanged && source.WeightRunID == r.ID
	return weight.Decide(facts)
}

// factsAfter takes nil for a source that has had no run.
func (w Weights) factsAfter(run *Run) weight.Facts {
	facts := weight.Facts{SameFiles: w.sameFiles(), LastRun: run.result()}
	if w.Count != nil {
		facts.Count, facts.CountedAt = &w.Count.Total, w.Count.TakenAt
	}
	if w.Estimate != nil {
		facts.Estimate, facts.EstimatedAt = &w.Estimate.Total, w.Estimate.TakenAt
	}
	return facts
}

func (r *Run) result() weight.RunResult {
	if r == nil {
		return weight.RunResult{}
	}
	result := runResult(r.State, r.Error)
	if r.NotLanded {
		result.Status = weight.StatusNotLanded
	}
	return result
}

func runResult(state State, message string) weight.RunResult {
	switch state {
	case Queued, Running:
		return weight.RunResult{Status: weight.StatusUnfinished}
	case Waiting:
		return weight.RunResult{Status: weight.StatusNotLanded}
	case Cancelled:
		return weight.RunResult{Status: weight.StatusCancelled, Error: message}
	case Interrupted:
		return weight.RunResult{Status: weight.StatusInterrupted, Error: message}
	case Failed:
		return weight.RunResult{Status: weight.StatusFailed, Error: message, Failed: true}
	default:
		return weight.RunResult{}
	}
}

// SourceFiles is the per-file results behind a source's current weight.
type SourceFiles struct {
	SourceID   int64
	Name, Path string
	// LastState and LastError are those of the source's last run.
	LastState State
	LastError string
	// RunID is the run that gave the Results, or 0 if there are none.
	RunID int64
	weight.Results
	// Outdated says why the Results may be out of date, or is "". Only [Service.PlanGroup] sets it.
	Outdated string
}

func (f SourceFiles) facts() weight.Facts {
	facts := weight.Facts{LastRun: runResult(f.LastState, f.LastError)}
	if len(f.Counted) > 0 {
		facts.Count = new(weight.SumCounts(f.Counted))
	} else if len(f.Estimated) > 0 {
		facts.Estimate = new(weight.SumEstimates(f.Estimated))
	}
	return facts
}

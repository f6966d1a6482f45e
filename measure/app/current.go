package app

import (
	"context"

	"github.com/weighbridge/weighbridge/measure/weight"
)

// Current decides the weight that a run, or a source whose last run it is, has in this weighing. It
// reads nothing, so it does not notice files that have changed. The run is nil if there was none.
func (w Weights) Current(run *Run) weight.Current { return weight.Decide(w.facts(run)) }

func (w Weights) facts(run *Run) weight.Facts {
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

// checkedWeight decides a source's weight after listing its files, to see whether they have changed.
func (s *Service) checkedWeight(ctx context.Context, source Source, facts weight.Facts, files weight.Results) weight.Current {
	facts.Outcomes = files.Outcomes()
	// A source with no weight cannot be stale, so listing it would only cost time.
	if weight.Decide(facts).Figures != nil {
		entries, _, err := s.list(ctx, source)
		facts.Listing = &weight.Listing{Entries: entries, Err: err}
	}
	return weight.Decide(facts)
}

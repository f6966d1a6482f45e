package app

import "github.com/weighbridge/weighbridge/measure/weight"

// Summary is the weight of all sources together, and what that leaves out.
type Summary struct {
	// Each of the Sources is Counted, Estimated (and not counted), or has no weight.
	Sources, Counted, Estimated int
	// Failed sources have no weight because all their files failed; Partial ones have a weight that
	// leaves some files out.
	Failed, Partial int
	// Shared is the number of files that are in Total once, though several sources have them.
	Shared int
	// Total is nil when no source has a weight, and Exact when nothing in it was sampled.
	Total     *weight.Approximation
	Attention Attention
	// NewestRunID is for [Request.Seen].
	NewestRunID int64
}

// Attention counts the sources that someone should look at. Each of its Sources is of one or two kinds.
type Attention struct {
	Sources int `json:"sources"`
	Failed  int `json:"failed"`
	Stopped int `json:"stopped"`
	Waiting int `json:"waiting"`
	Warned  int `json:"warned"`
}

// Add takes a source by the state of its last run, and by whether it has warnings.
func (a *Attention) Add(state State, warned bool) {
	before := *a
	switch state {
	case Failed:
		a.Failed++
	case Cancelled, Interrupted:
		a.Stopped++
	case Waiting:
		a.Waiting++
	}
	if warned {
		a.Warned++
	}
	if *a != before {
		a.Sources++
	}
}

// SourceComparison is the present estimate of a source beside its count.
type SourceComparison struct {
	SourceID int64
	Name     string
	Comparison
}

// Comparisons says how good the estimates have been.
type Comparisons struct {
	Sources []SourceComparison
	// Tested is the number of intervals, in all runs, that a count could check, and Held of those
	// contained it.
	Tested, Held int
}

// Group is a name that sources share.
type Group struct {
	Name    string `json:"name"`
	Sources int    `json:"sources"`
}

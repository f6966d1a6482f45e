package runs

import "github.com/weighbridge/weighbridge/measure"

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
	Total *measure.Approximation
	// NewestRunID is for [Request.Seen].
	NewestRunID int64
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

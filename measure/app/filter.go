package app

// Filter chooses sources. The zero value chooses all of them.
type Filter struct {
	// Search is words that must each be in the name, the path or the group.
	Search string
	Group  string
	// Status is "" or one of [Statuses].
	Status string
	// IDs, unless nil, are the only sources that can match.
	IDs []int64
}

// Statuses are the values of [Filter.Status].
var Statuses = []string{
	"counted", "estimated", "failed", "running", "stopped", "unweighed", "waiting", "warned", "watched",
}

// SortKeys are the orders of a list of sources. A "-" before one makes it descend.
var SortKeys = []string{"group", "name", "records", "size", "weighed"}

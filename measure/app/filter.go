package app

import (
	"slices"
	"strings"
)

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
	"counted", "estimated", "failed", "in_doubt", "incident", "running", "stale", "stopped", "unweighed", "waiting",
	"warned", "watched",
}

// SortKeys are the orders of a list of sources. A "-" before one makes it descend.
var SortKeys = []string{"group", "name", "records", "size", "weighed"}

// ParseFilter refuses an unknown status, which would otherwise choose every source.
func ParseFilter(search, group, status string) (Filter, error) {
	filter := Filter{Search: strings.TrimSpace(search), Group: group, Status: status}
	return filter, OneOf("status", status, Statuses)
}

// OneOf returns an [InvalidError] for a value that is neither "" nor one of the choices.
func OneOf[T ~string](field string, value T, choices []T) error {
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	return invalidf(field, "%s must be one of %s", field, strings.Join(names, ", "))
}

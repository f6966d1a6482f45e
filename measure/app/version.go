package app

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
)

// versionOf is a digest of a value's JSON. A form carries it, to show which state of the value the user saw.
func versionOf(value any) string {
	encoded, _ := json.Marshal(value) // The callers' values are plain settings, which are stored as JSON too.
	return fmt.Sprintf("%.12x", sha256.Sum256(encoded))
}

// Version changes when a setting of the source does, and not when the source is weighed.
func (s Source) Version() string { return versionOf(s.values()) }

// Version changes when the proposal would save or weigh something else.
func (p Proposal) Version() string {
	steps := make([]any, len(p.Steps))
	for i, step := range p.Steps {
		steps[i] = []any{step.Action, step.Reason, step.Source.values()}
	}
	return versionOf(steps)
}

// Version changes when the title or the notes do.
func (c Caption) Version() string { return versionOf([]string{c.Title, c.Notes}) }

// Version changes when any of the settings does.
func (r RateSettings) Version() string { return versionOf(r) }

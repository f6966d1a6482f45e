// Package measure weighs data files: their bytes, lines and records, counted exactly by [Count] or
// sampled by [Estimate]. A file that cannot be weighed has a named cause and no figures.
package measure

import (
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/input"
)

// Outcome says what became of a file, whether it was counted or estimated.
type Outcome struct {
	Path     string            `json:"path"`
	Status   input.Status      `json:"status"`
	Error    string            `json:"error,omitempty"`
	Identity input.Identity    `json:"identity,omitzero"`
	Format   dialect.Format    `json:"format,omitzero"`
	Findings []dialect.Finding `json:"findings,omitzero"`
}

// Weight is an exact weight.
type Weight struct {
	Bytes   int64 `json:"bytes"`
	Records int64 `json:"records"`
	// LineCount is nil for a format that has no lines.
	*LineCount
}

// LineCount accounts for every line: Lines is the records plus OtherLines.
type LineCount struct {
	Lines      int64              `json:"lines"`
	OtherLines dialect.OtherLines `json:"other_lines"`
}

// Stretch is a run of whole records, for showing how densely they lie along a file.
type Stretch struct {
	Offset  int64 `json:"offset"`
	Bytes   int64 `json:"bytes"`
	Records int64 `json:"records"`
}

// FileCount is the count of one file. Weight is nil unless Status is ok.
type FileCount struct {
	Outcome
	Exact bool `json:"exact,omitempty"`
	*Weight
	// Density is filled only with [Options.Density].
	Density []Stretch `json:"density,omitempty"`
}

// CountTotal sums the files that were counted, and leaves out the Failed ones. Files includes
// both. Weight is nil when no file was counted.
type CountTotal struct {
	Files  int  `json:"files"`
	Failed int  `json:"failed"`
	Exact  bool `json:"exact,omitempty"`
	*Weight
}

// Counts is the result of [Count].
type Counts struct {
	Files []FileCount `json:"files"`
	Total CountTotal  `json:"total"`
}

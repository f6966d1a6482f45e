package measure

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/input"
)

// Outcome says what became of a file, whether it was counted or estimated.
type Outcome struct {
	// Path is that of the file, followed by a slash and Member if there is one.
	Path string `json:"path"`
	// Source is the name of the [Source] that led to it, if one did.
	Source string `json:"source,omitempty"`
	// Member names the part of an archive, or the sheet of a workbook, that this is about.
	Member   string            `json:"member,omitempty"`
	Status   input.Status      `json:"status"`
	Error    string            `json:"error,omitempty"`
	Identity input.Identity    `json:"identity,omitzero"`
	Format   dialect.Format    `json:"format,omitzero"`
	Findings []dialect.Finding `json:"findings,omitzero"`
}

// File is the path of the file that holds what was weighed.
func (o Outcome) File() string {
	if o.Member == "" {
		return o.Path
	}
	return strings.TrimSuffix(o.Path, "/"+o.Member)
}

// InDoubt says whether another reading is plausible, and would give another count.
func (o Outcome) InDoubt() bool { return slices.ContainsFunc(o.Findings, isDoubt) }

func isDoubt(f dialect.Finding) bool { return f.Code == dialect.Ambiguous }

// Weight is an exact weight.
type Weight struct {
	// Bytes is the size as stored. The members of an archive share out the size of its file.
	Bytes int64 `json:"bytes"`
	// ExpandedBytes is the size when unpacked, or 0 if nothing is packed.
	ExpandedBytes int64 `json:"expanded_bytes,omitempty"`
	Records       int64 `json:"records"`
	// LineCount is nil for a format that has no lines.
	*LineCount
}

// UnpackedBytes is the size of what a loader reads.
func (w *Weight) UnpackedBytes() int64 { return cmp.Or(w.ExpandedBytes, w.Bytes) }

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

	// extrapolated marks figures that an estimate scaled up from a prefix.
	extrapolated bool
	// failedBytes is the room that a member without a weight takes in its archive.
	failedBytes int64
	// position is that of its content. passedOver is set if a member has no weight only because it was looked at.
	position   string
	passedOver bool
	// companion is set, until its archive has been read, for a member that may not be data.
	companion *companionMember
	// body is nil for a format that has no lines.
	body *bodyLayout
}

// CountTotal sums the files that were counted, and leaves out the Failed ones. Files includes
// both. Weight is nil when no file was counted.
type CountTotal struct {
	Files  int `json:"files"`
	Failed int `json:"failed"`
	// InDoubt is how many of the counted files have an ambiguous finding.
	InDoubt int  `json:"in_doubt,omitempty"`
	Exact   bool `json:"exact,omitempty"`
	*Weight
}

// Counts is the result of [Count].
type Counts struct {
	Files []FileCount `json:"files"`
	Total CountTotal  `json:"total"`
}

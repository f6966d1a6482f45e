// Package weight has the results of weighing: counts, estimates, findings, and their sums.
package weight

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// Outcome says what became of a file, whether it was counted or estimated.
type Outcome struct {
	// Path is that of the file, followed by a slash and Member if there is one.
	Path string `json:"path"`
	// Source is the name of the measure.Source that led to it, if one did.
	Source string `json:"source,omitempty"`
	// Member names the part of an archive, or the sheet of a workbook, that this is about.
	Member   string           `json:"member,omitempty"`
	Status   storage.Status   `json:"status"`
	Error    string           `json:"error,omitempty"`
	Identity storage.Identity `json:"identity,omitzero"`
	Format   dialect.Format   `json:"format,omitzero"`
	Findings []Finding        `json:"findings,omitzero"`
	// Columns is filled for a file that states its own schema.
	Columns []Column `json:"columns,omitempty"`
}

// Column is a top-level field of a file's schema.
type Column struct {
	Name string `json:"name"`
	Type string `json:"type"`
	// Bytes is what the column takes in the file, and ExpandedBytes the same when decompressed but still encoded.
	// Both are 0 in a format that stores whole rows.
	Bytes         int64 `json:"bytes,omitempty"`
	ExpandedBytes int64 `json:"expanded_bytes,omitempty"`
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

func isDoubt(f Finding) bool { return f.Code == Ambiguous }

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
	Lines      int64      `json:"lines"`
	OtherLines OtherLines `json:"other_lines"`
}

// Segment is a range of a file that holds whole records.
type Segment struct {
	Offset  int64 `json:"offset"`
	Bytes   int64 `json:"bytes"`
	Records int64 `json:"records"`
}

// FileCount is the count of one file. Weight is nil unless Status is ok.
type FileCount struct {
	Outcome
	Exact bool `json:"exact,omitempty"`
	*Weight
	// Density is filled only with measure.Options.Density.
	Density []Segment `json:"density,omitempty"`
	// DDL is SQL from a dump that defines tables, keys, indexes and types. The DDL of all of a count's results,
	// read in order, is the schema. It is filled only with measure.Options.DDL.
	DDL string `json:"ddl,omitempty"`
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

// OtherLines classes the lines that are not the first line of a record.
type OtherLines struct {
	Header       int64 `json:"header"`
	Preamble     int64 `json:"preamble"`
	Footer       int64 `json:"footer"`
	Comment      int64 `json:"comment"`
	Blank        int64 `json:"blank"`
	Empty        int64 `json:"empty"`
	Continuation int64 `json:"continuation"`
}

// Sum is the number of lines in all classes.
func (o OtherLines) Sum() int64 {
	return o.Header + o.Preamble + o.Footer + o.Comment + o.Blank + o.Empty + o.Continuation
}

// Plus adds class to class.
func (o OtherLines) Plus(p OtherLines) OtherLines {
	return OtherLines{
		Header: o.Header + p.Header, Preamble: o.Preamble + p.Preamble, Footer: o.Footer + p.Footer,
		Comment: o.Comment + p.Comment, Blank: o.Blank + p.Blank, Empty: o.Empty + p.Empty,
		Continuation: o.Continuation + p.Continuation,
	}
}

// SumCounts totals the files that have a weight, and says how many have none.
func SumCounts(files []FileCount) CountTotal {
	total := CountTotal{Files: len(files)}
	var sum Weight
	var lines LineCount
	allHaveLines, anyPacked := true, false
	for _, file := range files {
		if file.Weight == nil {
			total.Failed++
			continue
		}
		if file.InDoubt() {
			total.InDoubt++
		}
		sum.Bytes += file.Bytes
		sum.ExpandedBytes += file.UnpackedBytes()
		anyPacked = anyPacked || file.ExpandedBytes != 0
		sum.Records += file.Records
		allHaveLines = allHaveLines && file.LineCount != nil
		if allHaveLines {
			lines = LineCount{lines.Lines + file.Lines, lines.OtherLines.Plus(file.OtherLines)}
		}
	}
	if !anyPacked {
		sum.ExpandedBytes = 0
	}
	if allHaveLines {
		sum.LineCount = &lines
	}
	if total.Failed < total.Files {
		total.Weight, total.Exact = &sum, true
	}
	return total
}

// FailedOutcome is the outcome of a file, or of a member of it, that could not be weighed.
func FailedOutcome(member string, err error) Outcome {
	failed := Outcome{Member: member, Status: storage.StatusUnreadable, Error: err.Error()}
	if cause, ok := errors.AsType[*storage.Error](err); ok {
		failed.Status = cause.Status
	}
	return failed
}

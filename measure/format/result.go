package format

import (
	"math"
	"slices"

	"github.com/weighbridge/weighbridge/measure/weight"
)

// Result is what came of visiting one table. Its Bytes are those of the table's own input, until
// [ShareBytes] turns them into its share of the file.
type Result struct {
	weight.FileCount
	// IsExtrapolated marks figures that were scaled up from a prefix.
	IsExtrapolated bool
	// PrefixRecords is how many records that prefix held.
	PrefixRecords int64
	// FailedBytes is the room that a table with no weight takes in its archive.
	FailedBytes int64
	// Position is the [Input.Position] of the table.
	Position string
	// Layout is what the format learned of the table, for its own use in [Table.Rows].
	Layout any
}

// NewResult makes the result of a table that was counted.
func NewResult(outcome weight.Outcome, w *weight.Weight) Result {
	return Result{FileCount: weight.FileCount{Outcome: outcome, Weight: w}}
}

// Failure makes the result of a member that could not be read, and that takes storedBytes in its archive.
func Failure(member string, err error, storedBytes int64) Result {
	return Result{FileCount: weight.FileCount{Outcome: weight.FailedOutcome(member, err)}, FailedBytes: storedBytes}
}

// Counts drops all but the counts of some results.
func Counts(results []Result) []weight.FileCount {
	counts := make([]weight.FileCount, len(results))
	for i := range results {
		counts[i] = results[i].FileCount
	}
	return counts
}

// StoredBytes is the room that the table takes, whether or not it has a weight.
func (r *Result) StoredBytes() int64 {
	if r.Weight == nil {
		return r.FailedBytes
	}
	return r.Bytes
}

// ShareBytes scales the results' Bytes so that they add up to the size of what holds their tables.
func ShareBytes(results []Result, size int64) []Result {
	var sum, soFar, given int64
	for i := range results {
		sum += results[i].StoredBytes()
	}
	for i := range results {
		r := &results[i]
		soFar += r.StoredBytes()
		upTo := size
		if soFar < sum {
			upTo = Round(float64(size) * float64(soFar) / float64(sum))
		}
		if r.Weight != nil {
			r.Bytes = upTo - given
		}
		given = upTo
	}
	return results
}

// Extrapolate scales the count of a prefix up to the whole table.
func (r *Result) Extrapolate(factor float64) {
	r.PrefixRecords = r.SeenRecords()
	scale := func(n int64) int64 { return Round(float64(n) * max(factor, 1)) }
	r.Bytes, r.ExpandedBytes, r.Records = scale(r.Bytes), scale(r.ExpandedBytes), scale(r.Records)
	if r.LineCount != nil {
		r.LineCount = &weight.LineCount{Lines: scale(r.Lines)}
	}
	if !r.IsExtrapolated {
		r.Findings = append(slices.Clip(r.Findings), weight.Finding{Code: "from_prefix", Total: 1, Message: "This can be " +
			"read only from its start, so the estimate is scaled up from the first rows and has no interval. Count it to be sure."})
	}
	r.IsExtrapolated = true
}

// SeenRecords is how many of the table's records were really read.
func (r *Result) SeenRecords() int64 {
	switch {
	case r.Weight == nil:
		return 0
	case r.IsExtrapolated:
		return r.PrefixRecords
	default:
		return r.Records
	}
}

// SeenRecords is how many records were really read of all the tables.
func SeenRecords(results []Result) (seen int64) {
	for i := range results {
		seen += results[i].SeenRecords()
	}
	return seen
}

// AnyExtrapolated reports whether any of the results was scaled up from a prefix.
func AnyExtrapolated(results []Result) bool {
	return slices.ContainsFunc(results, func(r Result) bool { return r.IsExtrapolated })
}

// Round gives the nearest whole number.
func Round(x float64) int64 { return int64(math.Round(x)) }

// DropRepeatedTables takes the results of each listed file, and keeps one of those that are of the same
// table. A workbook can be listed both whole and by one sheet, and only weighing it shows that they overlap.
func DropRepeatedTables(files [][]Result) {
	sources := make([]weight.SourceTables, len(files))
	for i, results := range files {
		sources[i] = weight.SourceTables{Counted: !AnyExtrapolated(results), Tables: weight.Results{Counted: Counts(results)}.Tables()}
	}
	duplicates := weight.FindOverlap(sources).Duplicates
	for i := range files {
		table := -1
		files[i] = slices.DeleteFunc(files[i], func(r Result) bool {
			if r.Weight == nil {
				return false
			}
			table++
			_, isDuplicate := duplicates[weight.TableIndex{Source: i, Table: table}]
			return isDuplicate
		})
	}
}

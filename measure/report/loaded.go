package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// The codes of notices that come from a plan.
const (
	unsizedCode  = "not_sized"
	rejectedCode = "rejected_rows"
)

// Loaded is the space that the sources will take in a target.
type Loaded struct {
	plan.Target
	// Total has the sized tables together, and no name.
	Total LoadedTable `json:"total"`
	// Tables are largest first; those with no size come last.
	Tables []LoadedTable `json:"tables"`
	// UnreadSchema is set if part of the schema was not read, so that the sizes may lack columns and indexes.
	UnreadSchema bool `json:"unread_schema,omitempty"`
}

// LoadedTable is the size of a table's files beside its size in the target.
type LoadedTable struct {
	Name string `json:"name,omitempty"`
	// FileBytes is the size of the files when unpacked.
	FileBytes int64 `json:"file_bytes,omitempty"`
	// Loaded is nil for a table that could not be sized, and Unsized then says why, unless the report is redacted.
	Loaded  *plan.Loaded `json:"loaded,omitempty"`
	Unsized string       `json:"unsized,omitempty"`
}

// newLoaded returns nil unless a target has sized some table of the plan.
func newLoaded(p *plan.Plan) *Loaded {
	if p == nil || p.Total == nil || p.Total.Loaded == nil {
		return nil
	}
	l := &Loaded{Target: *p.Target, Total: LoadedTable{Loaded: new(*p.Total.Loaded)}, UnreadSchema: len(p.Unread) > 0}
	l.Assumptions = printableEach(l.Assumptions)
	for _, t := range p.Tables {
		if len(t.Files) == 0 {
			continue
		}
		table := LoadedTable{Name: printable(t.Name), Unsized: printable(t.Unsized)}
		if t.Size == nil {
			table.Unsized = "one of its files could not be weighed"
		} else {
			table.FileBytes = t.UnpackedBytes
		}
		if t.Size != nil && t.Loaded != nil {
			table.Loaded = new(*t.Loaded)
			table.Loaded.Indexes = nil
			table.Loaded.Uncovered = printableEach(t.Loaded.Uncovered)
			l.Total.FileBytes += t.UnpackedBytes
		}
		l.Tables = append(l.Tables, table)
	}
	slices.SortStableFunc(l.Tables, func(a, b LoadedTable) int { return cmp.Compare(b.sortKey(), a.sortKey()) })
	return l
}

func (t LoadedTable) sortKey() int64 {
	if t.Loaded == nil {
		return -1
	}
	return t.Loaded.Bytes
}

// redacted leaves out the messages, which quote paths and the names of columns.
func (l *Loaded) redacted(names publicNames) *Loaded {
	if l == nil {
		return nil
	}
	out := &Loaded{Target: l.Target, Total: l.Total, UnreadSchema: l.UnreadSchema, Tables: make([]LoadedTable, len(l.Tables))}
	for i, t := range l.Tables {
		out.Tables[i] = LoadedTable{Name: names.of(t.Name, ""), FileBytes: t.FileBytes}
		if t.Loaded == nil {
			continue
		}
		out.Tables[i].Loaded = new(*t.Loaded)
		if len(t.Loaded.Uncovered) > 0 {
			out.Tables[i].Loaded.Uncovered = []string{"The model does not cover all of its types and indexes."}
		}
	}
	return out
}

// loadedByFile shares each table's loaded size among its files, by their records.
func loadedByFile(p *plan.Plan) map[string]float64 {
	shares := map[string]float64{}
	for _, t := range p.Tables {
		if t.Size == nil || t.Loaded == nil {
			continue
		}
		for _, file := range t.Weighed {
			shares[file.Path] = float64(t.Loaded.Bytes) * float64(file.Records) / float64(max(1, t.Records))
		}
	}
	return shares
}

// loadFindings are, by the path of a file, what sizing and a trial found against loading it.
func loadFindings(p *plan.Plan) map[string][]weight.Finding {
	if p == nil {
		return nil
	}
	found := map[string][]weight.Finding{}
	tableFiles := map[string][]string{}
	for _, t := range p.Tables {
		tableFiles[t.Name] = t.Files
		if t.Unsized != "" {
			found[t.Files[0]] = append(found[t.Files[0]], weight.Finding{Code: unsizedCode, Message: t.Unsized})
		}
	}
	if p.Trial == nil {
		return found
	}
	for _, r := range p.Trial.Rejections {
		// A stored trial may have read files that have since been replaced.
		i := slices.IndexFunc(r.Examples, func(row plan.RejectedRow) bool { return slices.Contains(tableFiles[r.Table], row.Path) })
		if i >= 0 {
			row := r.Examples[i]
			message := fmt.Sprintf("%s, as at %s: %s", r.Extent(), row.Place(), row.Reason)
			found[row.Path] = append(found[row.Path], weight.Finding{Code: rejectedCode, Message: message})
		}
	}
	return found
}

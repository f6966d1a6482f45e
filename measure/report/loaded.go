package report

import (
	"cmp"
	"slices"

	"github.com/weighbridge/weighbridge/measure/plan"
)

// Loaded is the space that the sources will take in a target.
type Loaded struct {
	plan.Target
	// Total has the sized tables together, and no name.
	Total LoadedTable `json:"total"`
	// Tables are largest first; those with no size come last.
	Tables []LoadedTable `json:"tables"`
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
	l := &Loaded{Target: *p.Target, Total: LoadedTable{Loaded: new(*p.Total.Loaded)}}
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
	out := &Loaded{Target: l.Target, Total: l.Total, Tables: make([]LoadedTable, len(l.Tables))}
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

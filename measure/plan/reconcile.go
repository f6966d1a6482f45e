package plan

import (
	"fmt"
	"strings"
)

// Reconciliation compares the files with what is in the target.
type Reconciliation struct {
	Matched    []Loaded   `json:"matched"`
	Mismatches []Mismatch `json:"mismatches"`
	// Missing tables have files but no count from the target. Their Records are those of the files.
	Missing []Loaded `json:"missing"`
	// Extra tables have a count but no file.
	Extra     []Loaded    `json:"extra"`
	Unchecked []Unchecked `json:"unchecked"`
}

// Mismatch is a table whose count is not that of its files.
type Mismatch struct {
	Table    string `json:"table"`
	Expected int64  `json:"expected"`
	Loaded   int64  `json:"loaded"`
}

// Unchecked is a table on which there is no verdict.
type Unchecked struct {
	Table  string `json:"table"`
	Reason string `json:"reason"`
}

// OK reports whether every table that has files arrived whole. Extra tables do not count against it.
func (r *Reconciliation) OK() bool { return len(r.Mismatches)+len(r.Missing)+len(r.Unchecked) == 0 }

// Reconcile compares each table's records with its count in the target.
func (p *Plan) Reconcile(counts []Loaded) *Reconciliation {
	r := &Reconciliation{Matched: []Loaded{}, Mismatches: []Mismatch{}, Missing: []Loaded{}, Extra: []Loaded{}, Unchecked: []Unchecked{}}
	own, ofPartitions := p.sortCounts(counts, r)
	for i, t := range p.Tables {
		// A partitioned table's own count already has those of its partitions.
		found := own[i]
		if len(found) == 0 && len(ofPartitions[i]) > 0 {
			found = []Loaded{{Table: t.Name}}
			for _, partition := range ofPartitions[i] {
				found[0].Records += partition.Records
			}
		}
		switch {
		case len(t.Files) == 0:
			r.Extra = append(r.Extra, found...)
		case t.Failed:
			r.Unchecked = append(r.Unchecked, Unchecked{t.Name, "one of its files could not be weighed"})
		case len(found) == 0:
			r.Missing = append(r.Missing, Loaded{t.Name, t.Records})
		case len(found) > 1:
			r.Unchecked = append(r.Unchecked, Unchecked{t.Name, fmt.Sprintf("both %s and %s could be its count", found[0].Table, found[1].Table)})
		case t.Estimated:
			r.Unchecked = append(r.Unchecked, Unchecked{t.Name, "its records are estimated; count them"})
		case found[0].Records == t.Records:
			r.Matched = append(r.Matched, Loaded{t.Name, t.Records})
		default:
			r.Mismatches = append(r.Mismatches, Mismatch{t.Name, t.Records, found[0].Records})
		}
	}
	for _, ambiguity := range p.Ambiguous {
		r.Unchecked = append(r.Unchecked, Unchecked{strings.Join(ambiguity.Tables, " or "), ambiguity.Path + " could belong to either"})
	}
	return r
}

// sortCounts gives each table its counts and those of its partitions, and lists the others in r.
func (p *Plan) sortCounts(counts []Loaded, r *Reconciliation) (own, ofPartitions [][]Loaded) {
	var names []Name
	var tableOf []int
	for i, t := range p.Tables {
		name := parseName(t.Name)
		if t.Schema != "" {
			name = Name{Schema: t.Schema, Table: strings.TrimPrefix(t.Name, t.Schema+".")}
		}
		names, tableOf = append(names, name), append(tableOf, i)
	}
	for i, t := range p.Tables {
		for _, partition := range t.Partitions {
			names, tableOf = append(names, partition), append(tableOf, i)
		}
	}
	// A count that spells a table's name takes it from one that only resembles it.
	x, spelled := newIndex(names), map[int]bool{}
	spells := func(count Loaded, i int) bool {
		return strings.EqualFold(count.Table, names[i].String()) || strings.EqualFold(count.Table, names[i].Table)
	}
	candidates := make([][]int, len(counts))
	for c, count := range counts {
		if candidates[c] = x.find(count.Table); len(candidates[c]) == 1 && spells(count, candidates[c][0]) {
			spelled[candidates[c][0]] = true
		}
	}
	own, ofPartitions = make([][]Loaded, len(p.Tables)), make([][]Loaded, len(p.Tables))
	for c, count := range counts {
		switch found := candidates[c]; {
		case len(found) > 1:
			r.Unchecked = append(r.Unchecked, Unchecked{count.Table, fmt.Sprintf("it could be %s or %s", names[found[0]], names[found[1]])})
		case len(found) == 0 || spelled[found[0]] && !spells(count, found[0]):
			r.Extra = append(r.Extra, count)
		case found[0] < len(p.Tables):
			own[found[0]] = append(own[found[0]], count)
		default:
			ofPartitions[tableOf[found[0]]] = append(ofPartitions[tableOf[found[0]]], count)
		}
	}
	return own, ofPartitions
}

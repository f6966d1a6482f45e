package plan

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/wording"
)

// Reconciliation compares the files with what is in the target.
type Reconciliation struct {
	Matched []TableCount `json:"matched"`
	// Mismatches have the largest difference first.
	Mismatches []Mismatch `json:"mismatches"`
	// Missing tables have files but no count from the target. Their Records are those of the files.
	Missing []TableCount `json:"missing"`
	// Extra tables have a count but no file.
	Extra     []TableCount `json:"extra"`
	Unchecked []Unchecked  `json:"unchecked"`
	LeftOut   []LeftOut    `json:"left_out"`
	// Database is set if the counts were taken from a live database.
	Database *CheckedDatabase `json:"database,omitempty"`
}

// Mismatch is a table whose count is not that of its files.
type Mismatch struct {
	Table    string `json:"table"`
	Expected int64  `json:"expected"`
	Loaded   int64  `json:"loaded"`
	// Note is what may explain the difference.
	Note string `json:"note,omitempty"`
}

func (m Mismatch) distance() int64 { return max(m.Loaded-m.Expected, m.Expected-m.Loaded) }

// Unchecked is a table whose count could not be compared with its files.
type Unchecked struct {
	Table  string `json:"table"`
	Reason string `json:"reason"`
}

// LeftOut is a file that has no part in the comparison.
type LeftOut struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// OK reports whether every record in the files is accounted for. A target may hold other tables too.
func (r *Reconciliation) OK() bool { return r.Problems() == "" }

// Problems says what keeps the reconciliation from being OK, as in "2 tables and 1 file".
func (r *Reconciliation) Problems() string {
	tables := len(r.Mismatches) + len(r.Missing) + len(r.Unchecked)
	var problems []string
	if tables > 0 {
		problems = append(problems, wording.Plural(tables, "table"))
	}
	if len(r.LeftOut) > 0 {
		problems = append(problems, wording.Plural(len(r.LeftOut), "file"))
	}
	if len(problems) == 0 && len(r.Matched) == 0 {
		return "every table"
	}
	return strings.Join(problems, " and ")
}

// MarshalJSON adds ok to the fields.
func (r *Reconciliation) MarshalJSON() ([]byte, error) {
	type fields Reconciliation
	return json.Marshal(struct {
		OK bool `json:"ok"`
		*fields
	}{r.OK(), (*fields)(r)})
}

// Reconcile compares each table's records with its count in the target.
func (p *Plan) Reconcile(counts []TableCount) *Reconciliation { return p.ReconcileExcept(counts, nil) }

// ReconcileExcept is [Plan.Reconcile], but leaves unchecked each table that has a file at an outdated path.
func (p *Plan) ReconcileExcept(counts []TableCount, outdated map[string]bool) *Reconciliation {
	r := newReconciliation()
	p = p.namedAsIn(counts)
	own, ofPartitions := p.assignCounts(counts, r)
	for i, t := range p.Tables {
		// A partitioned table's own count includes its partitions, except in a database's statistics, where it is 0.
		found := own[i]
		if len(ofPartitions[i]) > 0 && (len(found) == 0 || len(found) == 1 && found[0].Records == 0) {
			found = []TableCount{{t.Name, t.sumPartitions(ofPartitions[i])}}
		}
		r.compare(t, found, outdated)
	}
	r.finish(p)
	return r
}

func newReconciliation() *Reconciliation {
	return &Reconciliation{
		Matched: []TableCount{}, Mismatches: []Mismatch{}, Missing: []TableCount{}, Extra: []TableCount{},
		Unchecked: []Unchecked{}, LeftOut: []LeftOut{},
	}
}

// finish puts the mismatches in order, and adds the files that no table has.
func (r *Reconciliation) finish(p *Plan) {
	slices.SortStableFunc(r.Mismatches, func(a, b Mismatch) int { return cmp.Compare(b.distance(), a.distance()) })
	for _, ambiguity := range p.Ambiguous {
		r.cannotCheck(strings.Join(ambiguity.Tables, " or "), ambiguity.Path+" could belong to either")
	}
	for _, file := range p.Failed {
		r.LeftOut = append(r.LeftOut, LeftOut{file.Path, "it could not be weighed"})
	}
	for _, file := range p.UnmatchedFiles {
		r.LeftOut = append(r.LeftOut, LeftOut{file.Path, "no table has its name"})
	}
	for _, unread := range p.Unread {
		r.LeftOut = append(r.LeftOut, LeftOut{unread.Place(), unread.Text})
	}
}

// namedAsIn returns a plan in which a source is one table, if the counts have the source's name and not
// the name of any of its files. Only a plan with no schema can change.
func (p *Plan) namedAsIn(counts []TableCount) *Plan {
	var sources []Name
	sourceOf := map[string]string{}
	for _, file := range p.inferredFrom {
		sourceOf[file.Path] = file.Source
		sources = append(sources, Name{Table: file.Source})
	}
	isTable := map[string]bool{}
	index := newNameIndex(sources)
	for _, count := range counts {
		for _, i := range index.find(count.Table) {
			isTable[sources[i].Table] = true
		}
	}
	own, _ := p.assignCounts(counts, &Reconciliation{})
	for i, t := range p.Tables {
		for _, path := range t.Files {
			if len(own[i]) > 0 {
				delete(isTable, sourceOf[path])
			}
		}
	}
	if len(isTable) == 0 {
		return p
	}
	files := slices.Clone(p.inferredFrom)
	for i := range files {
		files[i].namedBySource = isTable[files[i].Source]
	}
	renamed, _ := New(files, nil, Options{Workers: 1, KeepCopies: true}) // Only a schema or the options can be wrong.
	renamed.Unread = p.Unread
	return renamed
}

// compare files a table under its result. found has every count that could be the table's.
func (r *Reconciliation) compare(t Table, found []TableCount, outdated map[string]bool) {
	switch {
	case len(t.Files) == 0:
		r.Extra = append(r.Extra, found...)
	case t.whyUncounted(outdated) != "":
		r.cannotCheck(t.Name, t.whyUncounted(outdated))
	case len(found) == 0:
		r.Missing = append(r.Missing, TableCount{t.Name, t.Records})
	case len(found) > 1:
		r.cannotCheck(t.Name, fmt.Sprintf("both %s and %s could be its count", found[0].Table, found[1].Table))
	case found[0].Records != t.Records:
		r.Mismatches = append(r.Mismatches, Mismatch{t.Name, t.Records, found[0].Records, t.explain(found[0].Records - t.Records)})
	case t.Doubt != "":
		// A loader that misreads the file in the same way agrees with the count.
		r.cannotCheck(t.Name, t.Doubt)
	default:
		r.Matched = append(r.Matched, TableCount{t.Name, t.Records})
	}
}

// whyUncounted is "" if a table that has files has an exact and current count of them.
func (t Table) whyUncounted(outdated map[string]bool) string {
	switch {
	case t.Failed:
		return "one of its files could not be weighed"
	case slices.ContainsFunc(t.Files, func(path string) bool { return outdated[path] }):
		return "its records may be out of date"
	case t.Estimated:
		return "its records are estimated; count them"
	}
	return ""
}

func (r *Reconciliation) cannotCheck(table, reason string) {
	r.Unchecked = append(r.Unchecked, Unchecked{table, reason})
}

// explain suggests a cause for a surplus in the target if it equals the blank, empty or header lines.
func (t Table) explain(surplus int64) string {
	const equals = "the difference equals the "
	const asNulls = " in its files, which a loader may take as rows of NULLs; to count them, set empty-rows to count"
	var causes []string
	s := t.skipped
	switch surplus {
	case s.Empty:
		causes = append(causes, equals+wording.Plural(surplus, "empty row")+asNulls)
	case s.Blank, s.Empty + s.Blank:
		causes = append(causes, equals+wording.Plural(surplus, "blank or empty row")+asNulls)
	}
	if surplus == t.skipped.Header {
		causes = append(causes, equals+wording.Plural(surplus, "header line")+" in its files, which a loader may take as data")
	}
	return cmp.Or(strings.Join(causes, ". Also, "), t.Doubt)
}

// sumPartitions adds up counts that are keyed by index in t.Partitions. A partition's count includes its
// sub-partitions, so theirs are skipped.
func (t Table) sumPartitions(counts map[int]int64) (sum int64) {
	covered := map[int]bool{-1: false}
	var isCovered func(i int) bool
	isCovered = func(i int) bool {
		if _, known := covered[i]; !known {
			covered[i] = counts[i] > 0 || isCovered(t.partOf[i])
		}
		return covered[i]
	}
	for i, records := range counts {
		if !isCovered(t.partOf[i]) {
			sum += records
		}
	}
	return sum
}

func (t Table) fullName() Name {
	if t.Schema == "" {
		return parseName(t.Name)
	}
	return Name{Schema: t.Schema, Table: strings.TrimPrefix(t.Name, t.Schema+".")}
}

// assignCounts assigns each count to a table or a partition, and lists in r the counts that fit none or several.
func (p *Plan) assignCounts(counts []TableCount, r *Reconciliation) (own [][]TableCount, ofPartitions []map[int]int64) {
	var names []Name
	var tableOf, partitionOf []int
	for i, t := range p.Tables {
		names = append(names, t.fullName())
		tableOf = append(tableOf, i)
		partitionOf = append(partitionOf, -1)
	}
	for i, t := range p.Tables {
		for j, partition := range t.Partitions {
			names = append(names, partition)
			tableOf = append(tableOf, i)
			partitionOf = append(partitionOf, j)
		}
	}
	// A count with a table's exact name wins over a count whose name only resembles it.
	x := newNameIndex(names)
	spelled := map[int]bool{}
	spells := func(count TableCount, i int) bool {
		return strings.EqualFold(count.Table, names[i].String()) || strings.EqualFold(count.Table, names[i].Table)
	}
	candidates := make([][]int, len(counts))
	for c, count := range counts {
		candidates[c] = x.find(count.Table)
		if len(candidates[c]) == 1 && spells(count, candidates[c][0]) {
			spelled[candidates[c][0]] = true
		}
	}
	own = make([][]TableCount, len(p.Tables))
	ofPartitions = make([]map[int]int64, len(p.Tables))
	for c, count := range counts {
		found := candidates[c]
		switch {
		case len(found) > 1:
			r.cannotCheck(count.Table, fmt.Sprintf("it could be %s or %s", names[found[0]], names[found[1]]))
		case len(found) == 0 || spelled[found[0]] && !spells(count, found[0]):
			r.Extra = append(r.Extra, count)
		case found[0] < len(p.Tables):
			own[found[0]] = append(own[found[0]], count)
		default:
			table := tableOf[found[0]]
			partition := partitionOf[found[0]]
			if ofPartitions[table] == nil {
				ofPartitions[table] = map[int]int64{}
			}
			if earlier, repeated := ofPartitions[table][partition]; repeated && earlier != count.Records {
				r.cannotCheck(count.Table, "it has two different counts")
			}
			ofPartitions[table][partition] = count.Records
		}
	}
	return own, ofPartitions
}

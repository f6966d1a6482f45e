package weight

import (
	"cmp"
	"slices"
)

// SourceTables is a source as [FindOverlap] sees it.
type SourceTables struct {
	// Counted is set if the tables come from a count, and not from an estimate.
	Counted bool
	// RunID is higher for a later weighing.
	RunID  int64
	Tables []Table
}

// Overlap says which tables several sources have, and which source's figures stand for each of them.
// The zero value says that nothing is shared.
type Overlap struct {
	// SharedFiles is the number of files that have such a table.
	SharedFiles int
	// Duplicates maps each table that must be left out to the table that is taken in its place.
	Duplicates map[TableIndex]TableIndex
	excess     map[int]excess
}

// TableIndex locates a table in the sources that were given to [FindOverlap].
type TableIndex struct{ Source, Table int }

// excess is the part of one source's figures that other sources bring into a total.
type excess struct {
	bytes, unpackedBytes, records int64
	// tables is how many of the source's tables are duplicates, and all is set if that is every one.
	tables int
	all    bool
}

// FindOverlap gives each shared table to one source. A count goes before an estimate, and the version of
// the file that was weighed last before an older one. Then comes the source with the fewest tables, since
// its settings are the likeliest to have been chosen for this file; then the later run; then the first in the list.
func FindOverlap(sources []SourceTables) Overlap {
	overlap := Overlap{Duplicates: map[TableIndex]TableIndex{}, excess: map[int]excess{}}
	if len(sources) < 2 {
		return overlap
	}
	files := groupByFile(sources)
	order := sortSources(sources, func(a, b *SourceTables) int { return cmp.Compare(len(a.Tables), len(b.Tables)) })
	excesses := make([]excess, len(sources))
	for _, wantsLatest := range [...]bool{true, false} {
		for _, s := range order {
			for t, table := range sources[s].Tables {
				file := files[s][t]
				if (table.VersionKey == file.latestVersion) == wantsLatest {
					overlap.add(file, TableIndex{s, t}, table, &excesses[s])
				}
			}
		}
	}
	for s, extra := range excesses {
		extra.all = extra.tables > 0 && extra.tables == len(sources[s].Tables)
		if extra != (excess{}) {
			overlap.excess[s] = extra
		}
	}
	return overlap
}

// add takes a table into the total, or else notes it as a duplicate and as excess of its source.
func (o *Overlap) add(file *takenFile, index TableIndex, table Table, extra *excess) {
	if !file.isTaken {
		file.isTaken, file.first, file.firstPart, file.bytesLeft = true, index, table.Part, table.FileBytes
	}
	winner, isDuplicate := file.takenByOther(index.Source, table.Part)
	if !isDuplicate {
		extra.addBytes(file.take(index, table), table)
		return
	}
	o.Duplicates[index] = winner
	extra.addTable(table)
	if !file.shared {
		file.shared = true
		o.SharedFiles++
	}
}

// groupByFile gives the file of each table of each source. Tables of the same file get the same pointer.
func groupByFile(sources []SourceTables) [][]*takenFile {
	// A path joins the versions of a file, and a version joins the paths to it, in any number of steps.
	sameFile := unionFind{}
	for _, source := range sources {
		for _, table := range source.Tables {
			sameFile.union(table.VersionKey, table.PathKey)
		}
	}
	byKey := make(map[int64]*takenFile, len(sameFile))
	files := make([][]*takenFile, len(sources))
	for _, s := range sortSources(sources, func(_, _ *SourceTables) int { return 0 }) {
		files[s] = make([]*takenFile, len(sources[s].Tables))
		for t, table := range sources[s].Tables {
			key := sameFile.find(table.PathKey)
			file := byKey[key]
			if file == nil {
				file = &takenFile{latestVersion: table.VersionKey}
				byKey[key] = file
			}
			files[s][t] = file
		}
	}
	return files
}

// sortSources returns the indexes of the sources: counts before estimates, then by compare, then the later run first.
func sortSources(sources []SourceTables, compare func(a, b *SourceTables) int) []int {
	order := make([]int, len(sources))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int {
		a, b := &sources[i], &sources[j]
		switch {
		case a.Counted == b.Counted:
			return cmp.Or(compare(a, b), cmp.Compare(b.RunID, a.RunID), cmp.Compare(i, j))
		case a.Counted:
			return -1
		default:
			return 1
		}
	})
	return order
}

// takenFile records which tables of one file are in the total so far.
type takenFile struct {
	latestVersion int64
	// isTaken is set once first and firstPart are.
	isTaken   bool
	first     TableIndex
	firstPart string
	// others has the tables after the first by their Part. Most files have none.
	others    map[string]TableIndex
	bytesLeft int64
	shared    bool
}

// takenByOther finds a table of another source that covers a part. The whole file, "", covers every
// part, and is covered by any part.
func (f *takenFile) takenByOther(source int, part string) (TableIndex, bool) {
	// Sources are taken one at a time, so no other source has come between the first table and this one.
	if f.first.Source == source {
		return TableIndex{}, false
	}
	if part == "" || f.firstPart == "" || f.firstPart == part {
		return f.first, true
	}
	for _, covering := range [...]string{part, ""} {
		if table, ok := f.others[covering]; ok && table.Source != source {
			return table, true
		}
	}
	return TableIndex{}, false
}

// take adds a table, and returns how many of its bytes are in the total already: two sources that
// each read one sheet of a workbook both have the size of the whole file.
func (f *takenFile) take(index TableIndex, table Table) (repeatedBytes int64) {
	if index != f.first {
		if f.others == nil {
			f.others = map[string]TableIndex{}
		}
		f.others[table.Part] = index
	}
	bytes := min(table.Bytes, f.bytesLeft)
	f.bytesLeft -= bytes
	if table.FileBytes == 0 { // A pipe has no size to share out.
		return 0
	}
	return table.Bytes - bytes
}

func (e *excess) addBytes(bytes int64, table Table) {
	e.bytes += bytes
	if table.ExpandedBytes == 0 {
		e.unpackedBytes += bytes
	}
}

func (e *excess) addTable(table Table) {
	e.tables++
	e.bytes += table.Bytes
	e.unpackedBytes += cmp.Or(table.ExpandedBytes, table.Bytes)
	e.records += table.Records
}

// subtractFrom keeps the width of an interval, since the rest of a sample varies no more than all of it.
func (e excess) subtractFrom(f Figures) Figures {
	if e.all {
		return Figures{Exact: true}
	}
	f.Bytes -= e.bytes
	f.BytesRead = min(f.BytesRead, f.Bytes)
	f.Records = max(0, f.Records-e.records)
	f.AtLeast = max(0, f.AtLeast-e.records)
	if f.ExpandedBytes != 0 {
		f.ExpandedBytes = max(0, f.ExpandedBytes-e.unpackedBytes)
	}
	if f.Bounds != nil {
		bounds := *f.Bounds
		bounds.Low = max(0, bounds.Low-e.records)
		bounds.High = max(f.Records, bounds.High-e.records)
		bounds.DoubtBelow = min(bounds.DoubtBelow, f.Records-bounds.Low)
		f.Bounds = &bounds
	}
	return f
}

// unionFind maps a key to another of its set. A key that is absent represents its set.
type unionFind map[int64]int64

func (u unionFind) find(key int64) int64 {
	next, ok := u[key]
	if !ok {
		return key
	}
	root := u.find(next)
	u[key] = root
	return root
}

func (u unionFind) union(a, b int64) {
	a, b = u.find(a), u.find(b)
	if a != b {
		u[a] = b
	}
}

package weight

import (
	"reflect"
	"testing"
)

// table is the whole of a file that has one version at one path.
func table(file, bytes, records int64) Table {
	return Table{PathKey: file, VersionKey: -file, FileBytes: bytes, Bytes: bytes, Records: records}
}

func (t Table) part(name string, bytes, records int64) Table {
	t.Part, t.Bytes, t.Records = name, bytes, records
	return t
}

func counted(runID int64, tables ...Table) SourceTables { return SourceTables{true, runID, tables} }

func estimated(runID int64, tables ...Table) SourceTables { return SourceTables{false, runID, tables} }

// sumOf gives each estimated source a margin of 5 records.
func sumOf(sources ...SourceTables) (*Figures, Overlap) {
	figures := make([]*Figures, len(sources))
	for i, source := range sources {
		f := &Figures{Exact: source.Counted}
		for _, table := range source.Tables {
			f.Bytes += table.Bytes
			f.ExpandedBytes += table.ExpandedBytes
			f.Records += table.Records
		}
		if !f.Exact {
			f.Bounds = &Bounds{Low: f.Records - 5, High: f.Records + 5}
		}
		figures[i] = f
	}
	overlap := FindOverlap(sources)
	return Sum(figures, overlap), overlap
}

func TestSumTakesASharedFileOnce(t *testing.T) {
	book, other := table(1, 100, 30), table(2, 7, 20)
	packed := Table{PathKey: 3, VersionKey: -3, FileBytes: 10, Bytes: 10, Records: 1, ExpandedBytes: 50}
	packed2 := Table{PathKey: 4, VersionKey: -4, FileBytes: 10, Bytes: 10, Records: 1, ExpandedBytes: 70}
	pipe := table(5, 0, 0)
	const path, link, old, latest = 11, 12, 13, 14
	exact := func(bytes, records int64) Figures { return Figures{Exact: true, Bytes: bytes, Records: records} }
	for name, c := range map[string]struct {
		sources []SourceTables
		want    Figures
		shared  int
	}{
		"nothing shared":     {[]SourceTables{counted(1, book), counted(2, other)}, exact(107, 50), 0},
		"the later run wins": {[]SourceTables{counted(1, book), counted(2, table(1, 110, 33))}, exact(110, 33), 1},
		"of one version, the source with the fewest files wins": {
			[]SourceTables{counted(2, book, other), counted(1, table(1, 100, 29))}, exact(107, 49), 1,
		},
		"the later version wins over the source with the fewest files": {
			[]SourceTables{counted(2, book, other), counted(1, Table{PathKey: 1, VersionKey: old, FileBytes: 90, Bytes: 90, Records: 9})},
			exact(107, 50), 1,
		},
		"a tie goes to the first": {[]SourceTables{counted(0, book), counted(0, table(1, 100, 31))}, exact(100, 30), 1},
		"a count wins over a later estimate": {
			[]SourceTables{estimated(2, table(1, 100, 28)), counted(1, book)}, exact(100, 30), 1,
		},
		"the rest of an estimate keeps its margin": {
			[]SourceTables{estimated(2, table(1, 100, 28), other), counted(1, book)},
			Figures{Bytes: 107, Records: 50, Bounds: &Bounds{Low: 45, High: 55}}, 1,
		},
		"two sheets add their records, but not their bytes": {
			[]SourceTables{counted(1, book.part("x", 100, 10)), counted(2, book.part("y", 100, 20))}, exact(100, 30), 0,
		},
		"a sheet that is not the first": {
			[]SourceTables{counted(2, book.part("x", 40, 10), book.part("y", 60, 20)), counted(1, book.part("y", 100, 20))},
			exact(100, 30), 1,
		},
		"members cover the whole archive": {
			[]SourceTables{estimated(2, book), counted(1, book.part("x", 40, 10), book.part("y", 60, 21))}, exact(100, 31), 1,
		},
		"the whole archive covers its members": {
			[]SourceTables{counted(2, book), counted(1, book.part("x", 40, 10), book.part("y", 60, 21))}, exact(100, 30), 1,
		},
		"members of a pipe, which has no size": {
			[]SourceTables{counted(0, pipe.part("x", 40, 10)), counted(0, pipe.part("y", 60, 20))}, exact(100, 30), 0,
		},
		"an old version under another path": {
			[]SourceTables{
				counted(3, Table{PathKey: path, VersionKey: latest, Records: 3}),
				counted(2, Table{PathKey: link, VersionKey: old, Records: 2}),
				counted(1, Table{PathKey: path, VersionKey: old, Records: 2}),
			},
			exact(0, 3), 1,
		},
		"the unpacked size": {
			[]SourceTables{counted(1, packed, packed2), counted(2, packed), counted(3, other)},
			Figures{Exact: true, Bytes: 27, ExpandedBytes: 127, Records: 22}, 1,
		},
	} {
		got, overlap := sumOf(c.sources...)
		if !reflect.DeepEqual(*got, c.want) || overlap.SharedFiles != c.shared {
			t.Errorf("%s: got %+v %+v, with %d shared files", name, *got, got.Bounds, overlap.SharedFiles)
		}
	}
}

func TestOverlapNamesTheTableThatStandsForADuplicate(t *testing.T) {
	a, b := table(1, 1, 1), table(2, 1, 1)
	got := FindOverlap([]SourceTables{counted(1, a, b), counted(2, b)}).Duplicates
	want := map[TableIndex]TableIndex{{Source: 0, Table: 1}: {Source: 1, Table: 0}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}

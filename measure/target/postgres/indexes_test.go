package postgres

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/dbtest"
	"github.com/weighbridge/weighbridge/measure/ddl"
	"github.com/weighbridge/weighbridge/measure/target"
	"github.com/weighbridge/weighbridge/measure/target/targettest"
)

// One pattern for each of the server's rules. The package keys checks a sample against the whole for all patterns.
var checkedPatterns = []string{
	"ascending", "descending", "random", "wide jitter", "ascending repeats", "few values", "40 of each", "mostly NULL", "few streams",
	"recent parent", "recent parent and time",
}

func TestBtreesFillAsTheServersDo(t *testing.T) {
	t.Parallel()
	server := dbtest.Postgres(t)
	for _, pattern := range targettest.KeyPatterns() {
		if !slices.Contains(checkedPatterns, pattern.Name) {
			continue
		}
		t.Run(pattern.Name, func(t *testing.T) {
			table, name := pattern.Table(50_000), ddl.Name{Text: "t"}
			index, err := ddl.Postgres.CreateIndex(&table.Table, table.Indexes[0], name)
			if err != nil {
				t.Fatal(err)
			}
			inserted := copyInto(t, server, table, strings.Join(append(ddl.Postgres.CreateTable(&table.Table, name), index), ";"), "")
			built := inserted
			built.indexes = numbers(t, server.SQL(t, "postgres", "REINDEX TABLE t; SELECT pg_indexes_size('t')"))[0]
			for opts, want := range map[target.Options]truth{{}: inserted, {IgnoreKeys: true}: built} {
				whole := sizeOf(t, table, opts)
				if math.Abs(percentOff(whole.IndexBytes, want.indexes)) > 3 {
					t.Errorf("%+v: the index takes %d bytes, want %d", opts, whole.IndexBytes, want.indexes)
				}
				checkTotal(t, sizeOf(t, targettest.Sample(table, 100, 50), opts), want, 5)
			}
			if got := sizeOf(t, table, target.Options{}).WALBytes; math.Abs(percentOff(got, inserted.wal)) > 5 {
				t.Errorf("the log takes %d bytes, want %d", got, inserted.wal)
			}
		})
	}
}

func TestTheThinnestSamplesGiveSaneSizes(t *testing.T) {
	t.Parallel()
	for _, pattern := range targettest.KeyPatterns() {
		whole := pattern.Table(2000)
		for _, shape := range [][2]int{{1, 1}, {1, 2}, {3, 1}, {2, 30}} {
			table := targettest.Sample(whole, shape[0], shape[1])
			table.Indexes = append(slices.Clone(table.Indexes), ddl.Index{Method: "hash", Keys: table.Indexes[0].Keys[:1]})
			got := sizeOf(t, table, inPlace)
			perRecord := got.Indexes[0].Bytes / table.Records
			if perRecord < rowPointer || perRecord > 150 || got.LowBytes > got.Bytes || got.HighBytes < got.Bytes ||
				got.HighBytes > 10*got.Bytes || got.WALBytes < table.Records {
				t.Errorf("%s, %d runs of %d: got %+v", pattern.Name, shape[0], shape[1], got)
			}
		}
	}
}

package postgres

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/dbtest"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/target"
	"github.com/weighbridge/weighbridge/measure/target/targettest"
)

var inPlace target.Options

type loadCase struct {
	name, table, indexes string
	records              int
	record               func(i int, r *rand.Rand) []any
	// uncovered is a part of the one note that is due. Such a case needs only its truth in the range.
	uncovered string
}

func (c loadCase) whole(t *testing.T) *target.Table {
	t.Helper()
	r := rand.New(rand.NewPCG(1, 1))
	return targettest.Whole(define(t, c.table+";"+c.indexes), c.records, func(i int) (values []string) {
		for _, value := range c.record(i, r) {
			values = append(values, fmt.Sprint(value))
		}
		return values
	})
}

func orNull(r *rand.Rand, value any) any { return []any{value, targettest.Null}[r.IntN(2)] }

func loadCases() []loadCase {
	const texts, people = "CREATE TABLE t (a text, b text)", "CREATE TABLE t (id int, state text, gone date, tags text[])"
	long := func(_ int, r *rand.Rand) []any { return []any{words(r, r.IntN(7000)), noise(r, r.IntN(2500))} }
	person := func(i int, r *rand.Rand) []any {
		return []any{i, []string{"new", "old", "it's"}[r.IntN(3)], orNull(r, "2020-01-02"), "{a," + words(r, 1) + "}"}
	}
	return []loadCase{
		{name: "no rows", table: "CREATE TABLE t (a text PRIMARY KEY)"},
		{name: "ten rows", table: "CREATE UNLOGGED TABLE t (a int PRIMARY KEY, b text)", records: 10, record: func(i int, _ *rand.Rand) []any { return []any{i, i} }},
		{
			name: "alignment and NULLs", table: "CREATE TABLE t (a bool, b bigint, c smallint, d uuid, e int, f float8, g bool, h timetz, i varchar(9))", records: 8000,
			record: func(i int, r *rand.Rand) []any {
				return []any{true, i, orNull(r, 1), strings.Repeat("0", 32), 1, orNull(r, 1), false, "10:00+01", noise(r, r.IntN(9))}
			},
		},
		{
			name: "short rows fill gaps", table: texts + " WITH (fillfactor = 80)", records: 4000,
			record: func(_ int, r *rand.Rand) []any { return []any{"a", noise(r, []int{20, 1900}[r.IntN(2)])} },
		},
		{name: "long padding", table: "CREATE TABLE t (a char(20000))", records: 1000, record: func(i int, _ *rand.Rand) []any { return []any{i} }},
		{name: "TOAST", table: texts, records: 1000, record: long},
		{name: "no compression", table: texts + "; ALTER TABLE t ALTER COLUMN a SET STORAGE EXTERNAL", records: 1000, record: long},
		{
			name: "compressed keys", table: texts, indexes: "CREATE INDEX ON t (a)", records: 2000,
			record: func(_ int, r *rand.Rand) []any { return []any{strings.Repeat(noise(r, 100), 1+r.IntN(12)), ""} },
		},
		{
			name: "repeats that are not merged", table: "CREATE TABLE t (a numeric, b int)", records: 10_000,
			indexes: "CREATE INDEX ON t (a); CREATE INDEX ON t (b) INCLUDE (a); CREATE INDEX ON t (b) WITH (deduplicate_items = off, fillfactor = 60)",
			record:  func(_ int, r *rand.Rand) []any { return []any{r.IntN(3), r.IntN(3)} },
		},
		{name: "hash and BRIN", table: people, indexes: "CREATE INDEX ON t USING hash (id); CREATE INDEX ON t USING brin (id)", records: 20_000, record: person},
		{
			name: "partial", table: people, records: 10_000, record: person,
			indexes: `CREATE INDEX ON t (id) WHERE gone IS NULL AND id >= 900; CREATE INDEX ON t (id) WHERE state NOT IN ('new', 'it''s');
				CREATE INDEX ON t (id) WHERE ((state)::text = ANY ((ARRAY['new'::character varying, 'it''s'::character varying])::text[]))`,
		},
		{name: "unknown condition", table: people, indexes: "CREATE INDEX ON t (id) WHERE id < 9 OR id > 99", records: 10_000, record: person, uncovered: "taken to be half"},
		{name: "expression", table: people, indexes: "CREATE INDEX ON t ((id % 3))", records: 10_000, record: person, uncovered: "on an expression"},
		{name: "GIN", table: people, indexes: "CREATE INDEX ON t USING gin (tags)", records: 10_000, record: person, uncovered: "uses gin"},
		{
			name: "unknown type", table: "CREATE TABLE t (a tsvector)", records: 3000, uncovered: "tsvector",
			record: func(_ int, r *rand.Rand) []any { return []any{words(r, 200)} },
		},
		{
			name: "exclusion", table: "CREATE TABLE t (a int, EXCLUDE (a WITH =))", records: 5000,
			record: func(i int, _ *rand.Rand) []any { return []any{i} },
		},
		{name: "other threshold", table: texts + " WITH (toast_tuple_target = 8000)", records: 1000, record: long, uncovered: "toast_tuple_target"},
	}
}

func TestLoadsTakeWhatTheServerSays(t *testing.T) {
	t.Parallel()
	server := dbtest.Postgres(t)
	for _, c := range loadCases() {
		t.Run(c.name, func(t *testing.T) {
			table := c.whole(t)
			want, got := copyInto(t, server, table, c.table+";"+c.indexes, ""), sizeOf(t, table, inPlace)
			if c.uncovered != "" {
				if len(got.Uncovered) != 1 || !strings.Contains(got.Uncovered[0], c.uncovered) {
					t.Errorf("got the notes %q, want one with %q", got.Uncovered, c.uncovered)
				}
				checkTotal(t, got, want, math.Inf(1))
				return
			}
			if len(got.Uncovered) > 0 {
				t.Errorf("got the notes %q", got.Uncovered)
			}
			checkTotal(t, got, want, 1.5)
			if c.records >= 1000 {
				checkTotal(t, sizeOf(t, targettest.Sample(table, 50, c.records/150), inPlace), want, 8)
				if math.Abs(percentOff(got.WALBytes, want.wal)) > 10 {
					t.Errorf("the log takes %d bytes, want %d", got.WALBytes, want.wal)
				}
			}
			if c.indexes != "" {
				checkTotal(t, sizeOf(t, table, target.Options{IgnoreKeys: true}), copyInto(t, server, table, c.table, c.indexes), 3)
			}
		})
	}
}

func TestClausesThatAreNotFollowedWidenTheRange(t *testing.T) {
	t.Parallel()
	size := func(clause string) plan.Loaded {
		definition := define(t, "CREATE TABLE t (a int PRIMARY KEY, b text"+clause+";")
		return sizeOf(t, targettest.Whole(definition, 5000, func(i int) []string { return []string{strconv.Itoa(i), "b"} }), inPlace)
	}
	usual := size(")")
	for clause, matters := range map[string]bool{
		" COMPRESSION lz4)": true, ") PARTITION BY HASH (a)": true, ") USING columnar": true, "); CREATE INDEX ON t (lost)": true,
		" CHECK (b <> ' using '))": false, ") WITH (autovacuum_enabled = off)": false,
	} {
		got := size(clause)
		if (len(got.Uncovered) == 1) != matters || (got.HighBytes > usual.HighBytes) != matters {
			t.Errorf("%s: got up to %d bytes for the usual %d, and the notes %q", clause, got.HighBytes, usual.HighBytes, got.Uncovered)
		}
	}
}

func TestBillionsOfRows(t *testing.T) {
	t.Parallel()
	const records, runs, runRows = 5_000_000_000, 100, 50
	r := rand.New(rand.NewPCG(1, 1))
	number := func(i int) int64 { return int64(i/runRows*(records/runs) + i%runRows) }
	table := targettest.Whole(define(t, "CREATE TABLE t (id bigint PRIMARY KEY, token bigint UNIQUE);"), runs*runRows, func(i int) []string {
		return []string{strconv.FormatInt(number(i), 10), strconv.FormatInt(r.Int64(), 10)}
	})
	table.Whole, table.Records = false, records
	for i := range table.Rows {
		row := &table.Rows[i]
		row.Weight, row.Number, row.Record.StartsRun = records/(runs*runRows), number(i), i%runRows == 0
	}
	got := sizeOf(t, table, inPlace)
	// A page holds 185 rows. A leaf holds 366 keys that rise, and ln 2 of its 406 if they are random.
	for name, c := range map[string]struct {
		bytes   int64
		perPage float64
	}{"table": {got.TableBytes, 185}, "key": {got.Indexes[0].Bytes, 366}, "token": {got.Indexes[1].Bytes, 406 * math.Ln2}} {
		if want := int64(records / c.perPage * pageBytes); math.Abs(percentOff(c.bytes, want)) > 3 {
			t.Errorf("the %s takes %d bytes, want %d", name, c.bytes, want)
		}
	}
	if got.Indexes[0].Scattered || !got.Indexes[1].Scattered {
		t.Errorf("only the random key is scattered: %+v", got.Indexes)
	}
	// Nearly every insert of a random key is the first to its page since a checkpoint.
	if perRecord := got.WALBytes / records; perRecord < 4000 || perRecord > pageBytes {
		t.Errorf("the log takes %d bytes a record, want most of a page", perRecord)
	}
}

package mysql

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/dbtest"
	"github.com/weighbridge/weighbridge/measure/ddl"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/target"
	"github.com/weighbridge/weighbridge/measure/target/targettest"
)

// define reads the SQL of one table.
func define(t *testing.T, sql string) ddl.Table {
	t.Helper()
	var schema plan.Schema
	if _, err := schema.Read(strings.NewReader(sql)); err != nil || len(schema.Unread) > 0 {
		t.Fatal(err, schema.Unread)
	}
	return schema.Definitions[0].Table
}

func sizeOf(t *testing.T, table *target.Table, opts target.Options) plan.Loaded {
	t.Helper()
	loaded, err := Model.Size(t.Context(), table, opts)
	if err != nil {
		t.Fatal(err)
	}
	if loaded.LowBytes > loaded.Bytes || loaded.Bytes > loaded.HighBytes || loaded.Bytes != loaded.TableBytes+loaded.IndexBytes {
		t.Fatalf("the figures disagree: %+v", loaded)
	}
	return loaded
}

type random = *rand.Rand

func fillTable(definition ddl.Table, records int, row func(i int, r random) []any) *target.Table {
	r := rand.New(rand.NewPCG(4, 5))
	return targettest.Whole(definition, records, func(i int) (values []string) {
		for _, value := range row(i, r) {
			values = append(values, fmt.Sprint(value))
		}
		return values
	})
}

// loadInto returns the table's size in the server and the redo log that it wrote.
func loadInto(t *testing.T, db *dbtest.Server, table *target.Table, before, after string) (bytes, redo int64) {
	t.Helper()
	var text strings.Builder
	for _, row := range table.Rows {
		for i, value := range row.Values {
			if i > 0 {
				text.WriteByte('\t')
			}
			text.WriteString(value.Text)
		}
		text.WriteByte('\n')
	}
	path := filepath.Join(t.TempDir(), "rows")
	if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	const lsn = "(SELECT variable_value FROM information_schema.global_status WHERE variable_name = 'innodb_lsn_current')"
	out := db.SQL(t, "test", "DROP TABLE IF EXISTS t;"+before+"SET @start = "+lsn+"; LOAD DATA INFILE '"+path+"' INTO TABLE t;"+after+
		"ANALYZE TABLE t; SELECT data_length + index_length, "+lsn+" - @start FROM information_schema.tables WHERE table_name = 't'")
	if _, err := fmt.Sscan(out[strings.LastIndexByte(out, '\n')+1:], &bytes, &redo); err != nil {
		t.Fatal(err, out)
	}
	return bytes, redo
}

func TestSizeIsThatOfARealLoad(t *testing.T) {
	t.Parallel()
	db := dbtest.MariaDB(t)
	text := func(n int) string { return strings.Repeat("x", n) }
	token := func(r random) string { return fmt.Sprintf("%016x%016x", r.Uint64(), r.Uint64()) }
	for _, c := range []struct {
		name, columns, indexes string
		isAddedLater           bool
		records                int
		row                    func(i int, r random) []any
	}{
		{"no rows", "a int PRIMARY KEY, b int", "ADD KEY (b)", false, 0, nil},
		{"one row and no key", "a int, b text", "", false, 1, func(i int, _ random) []any { return []any{i, "x"} }},
		{"ten rows", "a int PRIMARY KEY, b int", "ADD KEY (b)", false, 10, func(i int, _ random) []any { return []any{i, i} }},
		{"read whole", "a int PRIMARY KEY, b char(32)", "ADD UNIQUE (b)", false, 3000, func(i int, r random) []any { return []any{i, token(r)} }},
		{"no key", "a text", "", false, 50_000, func(_ int, r random) []any { return []any{text(r.IntN(400))} }},
		{"descending", "a int PRIMARY KEY, b text", "", false, 50_000, func(i int, _ random) []any { return []any{-i, text(200)} }},
		{"random", "a char(32) PRIMARY KEY, b int, c text", "ADD KEY (b)", false, 60_000, func(_ int, r random) []any {
			return []any{token(r), r.IntN(50), text(r.IntN(200))}
		}},
		{"built afterwards", "a int PRIMARY KEY, b char(200)", "ADD KEY (b)", true, 40_000, func(i int, r random) []any { return []any{i, token(r)} }},
		{"streams in turn", "a int, b int, c char(100), PRIMARY KEY (a, b)", "", false, 72_000, func(i int, _ random) []any {
			return []any{i % 200, i / 200, "x"}
		}},
		{"streams by day", "a char(60), b int", "ADD KEY (a, b)", false, 90_000, func(i int, _ random) []any {
			return []any{i % 300, i / 6000}
		}},
		{"counter in text", "a varchar(20) PRIMARY KEY, b char(250)", "", false, 45_000, func(i int, _ random) []any { return []any{fmt.Sprint("SKU-", i), "x"} }},
		{"long values", "a int PRIMARY KEY, b longtext", "", false, 3000, func(i int, r random) []any {
			return []any{i, text(int(math.Exp(8 + r.NormFloat64())))}
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			before, after := "CREATE TABLE t ("+c.columns+") ENGINE=InnoDB CHARSET=utf8mb4;", "ALTER TABLE t "+c.indexes+";"
			if c.indexes == "" {
				after = ""
			}
			table := fillTable(define(t, before+after), c.records, c.row)
			if !c.isAddedLater {
				before, after = before+after, ""
			}
			want, redo := loadInto(t, db, table, before, after)
			if c.records > 20_000 {
				table = targettest.Sample(table, 200, 40)
			}
			got := sizeOf(t, table, target.Options{IgnoreKeys: c.isAddedLater})
			off := float64(got.Bytes)/float64(want) - 1
			t.Logf("%+.1f%%, from %d to %d; redo %d for %d", 100*off, got.LowBytes, got.HighBytes, got.WALBytes, redo)
			if math.Abs(off) > 0.15 || want < got.LowBytes || want > got.HighBytes || got.HighBytes > 2*got.LowBytes {
				t.Errorf("got %+v, want about %d", got, want)
			}
			// MariaDB logs a sorted build, and MySQL does not.
			if ratio := float64(got.WALBytes) / float64(redo); c.records > 10 && !c.isAddedLater && (ratio < 0.5 || ratio > 1.5) {
				t.Errorf("got %d bytes of redo, want about %d", got.WALBytes, redo)
			}
		})
	}
}

func TestBillionsOfRows(t *testing.T) {
	const factor = 1_000_000
	definition := define(t, "CREATE TABLE t (a bigint PRIMARY KEY, b bigint UNIQUE)")
	table := targettest.Sample(fillTable(definition, 20_000, func(i int, r random) []any { return []any{i, r.Int64()} }), 100, 50)
	table.Records *= factor
	for i := range table.Rows {
		row := &table.Rows[i]
		row.Weight, row.Number = row.Weight*factor, table.Rows[i-i%50].Number+int64(i%50)
		if i%50 == 0 {
			row.Number *= factor
		}
		row.Values[0].Text = fmt.Sprint(row.Number)
	}
	got := sizeOf(t, table, target.Options{})
	// Rows of 35 bytes fill 15/16 of a page. Random entries of 22 fill ln 2 of it, in 7/8 of the segment.
	rows, entries := float64(got.TableBytes)/float64(table.Records), float64(got.IndexBytes)/float64(table.Records)
	if math.Abs(rows/38.2-1) > 0.02 || math.Abs(entries/37.4-1) > 0.08 || !got.Indexes[0].Scattered {
		t.Errorf("got %.1f bytes a row and %.1f an entry: %+v", rows, entries, got)
	}
}

func TestForeignKeysGetIndexes(t *testing.T) {
	definition := define(t, "CREATE TABLE t (a int, b int, c int, d int, PRIMARY KEY (a, b), KEY by_d (d, c))")
	for name, columns := range map[string][]int{"a": {0}, "b": {1}, "d, c": {3, 2}, "c, d": {2, 3}} {
		definition.ForeignKeys = append(definition.ForeignKeys, ddl.ForeignKey{Name: ddl.Name{Text: name}, Columns: columns})
	}
	var got []string
	for _, i := range sizeOf(t, fillTable(definition, 0, nil), target.Options{}).Indexes {
		got = append(got, i.Name)
	}
	slices.Sort(got)
	if want := []string{"b", "by_d", "c, d"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestUncoveredIsNamedAndWidensTheRange(t *testing.T) {
	size := func(sql string) plan.Loaded {
		table := fillTable(define(t, "CREATE TABLE t (a int PRIMARY KEY, "+sql), 1500, func(i int, _ random) []any { return []any{i, fmt.Sprintf("%0100d", i)} })
		return sizeOf(t, table, target.Options{})
	}
	width := func(l plan.Loaded) float64 { return float64(l.HighBytes-l.LowBytes) / float64(l.Bytes) }
	covered := size("b varchar(100), KEY (b)) ENGINE=InnoDB ROW_FORMAT=DYNAMIC")
	if len(covered.Uncovered) > 0 {
		t.Errorf("got %q", covered.Uncovered)
	}
	for sql, want := range map[string]string{
		"b text, FULLTEXT KEY f (b))":                                 "f uses FULLTEXT",
		"b text, SPATIAL KEY s (b))":                                  "s uses SPATIAL",
		"b varchar(100), KEY e ((reverse(b))))":                       "e has an expression",
		"b varchar(100)); CREATE INDEX p ON t (b) WHERE a > 0":        "p is partial",
		"b varchar(100)); CREATE INDEX n ON t (b) INCLUDE (a)":        "n has INCLUDE",
		"b text); CREATE INDEX w ON t (b)":                            "cannot index whole",
		"b int[])":                                                    "of type int[]",
		"b geometry)":                                                 "of type geometry",
		"b text) ENGINE=MyISAM":                                       "ENGINE=MyISAM",
		"b text) ROW_FORMAT=COMPRESSED":                               "ROW_FORMAT=COMPRESSED",
		"b text) DEFAULT CHARSET=utf16":                               "utf16",
		"b varchar(100), KEY (b)) PARTITION BY HASH (a) PARTITIONS 8": "PARTITION BY",
	} {
		got := size(sql)
		if len(got.Uncovered) != 1 || !strings.Contains(got.Uncovered[0], want) || width(got) <= width(covered) {
			t.Errorf("%s: got %+v, want a wide range and %q", sql, got, want)
		}
	}
}

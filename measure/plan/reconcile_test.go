package plan

import (
	"fmt"
	"strings"
	"testing"
)

func TestPastedCounts(t *testing.T) {
	for name, text := range map[string]string{
		"plain":       "orders,1234567\nt 1,0",
		"spreadsheet": "\ufeffCounts\r\nTable;Count\r\n\"orders\";1.234.567\r\n;\r\nt 1;0\r\n",
		"commas":      "table,count\norders,1,234,567\n\"t 1\",\"0\"\n",
		"tabs":        "orders\t1 234 567\nt 1\t0\n",
		"count first": "1234567,orders\n0,t 1\n",
		"typed":       "orders: 1_234_567\nt 1, 0\n",
		"psql":        "shop=# select * from counts limit 2\n  name  |  count  \n--------+---------\n orders | 1234567\n t 1    |       0\n(2 rows)\n\nTime: 1.2 ms\nshop=# ",
		"mysql":       "mysql> select 1\n+--------+---------+\n| name   | count(*) |\n+--------+---------+\n| orders | 1234567 |\n| t 1    |       0 |\n+--------+---------+\n2 rows in set (0.01 sec)\n",
		"sqlcmd":      "1> go\r\nname      rows\r\n--------- -----------\r\norders        1234567\r\n\r\n(1 rows affected)\r\nname\r\n--------- --\r\nt 1                 0\r\n",
	} {
		got, err := ParseCounts(strings.NewReader(text))
		if fmt.Sprint(got) != "[{orders 1234567} {t 1 0}]" {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
	for _, text := range []string{"", "table,count\n", "a,1\nb,1.5\n", "a,1\nb,-1\n", "a,1\nb,1.23E+06\n", "a,1\nb|2|3\n", "a,1\na,2\n", "a,1\nb,12,34\n"} {
		if got, err := ParseCounts(strings.NewReader(text)); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}

func TestReconcile(t *testing.T) {
	schema := schemaOf(t, `CREATE TABLE s.same (); CREATE TABLE short (); CREATE TABLE absent (); CREATE TABLE broken (); CREATE TABLE bare ();
		CREATE TABLE pay (); CREATE TABLE pay_old PARTITION OF pay; CREATE TABLE pay_new PARTITION OF pay;`)
	files := []File{csvFile("same", 5), csvFile("short", 9), csvFile("absent", 1), {Path: "broken", Error: "cut off"}, csvFile("pay_old", 2), csvFile("pay_new", 3)}
	counts, err := ParseCounts(strings.NewReader("S,SAME,5\nbackup.same,4\n[dbo].[short],8\nbroken,0\nbare,7\npay_old,2\npay_new,3\nshort_2026,9\n"))
	if err != nil {
		t.Fatal(err)
	}
	r := planOf(t, files, schema, Options{}).Reconcile(counts)
	want := "{[{pay 5} {same 5}] [{short 9 8 }] [{absent 1}] [{backup.same 4} {short_2026 9} {bare 7}] " +
		"[{broken one of its files could not be weighed}] [{broken it could not be weighed}] <nil>}"
	if got := fmt.Sprint(*r); got != want || r.OK() {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestABadFirstRowIsNoHeading(t *testing.T) {
	for _, row := range []string{"a,12x", "a,1.5", "a;-1", "a,1.23E+06", "a | 2 | 3", "a,NULL", "a\t#REF!", "a,", "1.5,a", `"a","1.5"`} {
		for _, above := range []string{"", "table,count\n"} {
			got, err := ParseCounts(strings.NewReader(above + row + "\nb,1\n"))
			if err == nil || !strings.Contains(err.Error(), "is not a table and one whole number") {
				t.Errorf("%q was read as %v, %v", above+row, got, err)
			}
		}
	}
	for _, heading := range []string{"Tabelle;Anzahl", "Counts;\nTable;Count", "?column? | count(1)", "# 2026"} {
		if got, err := ParseCounts(strings.NewReader(heading + "\nb,1\n")); len(got) != 1 {
			t.Errorf("%q gave %v, %v", heading, got, err)
		}
	}
}

func TestWithoutASchemaACountNamesTheFileOrItsSource(t *testing.T) {
	files := []File{csvFile("orders.csv", 5), csvFile("dump/north.csv", 2), csvFile("dump/south.csv", 1)}
	for i, source := range []string{"Daily orders (ERP)", "stores", "stores"} {
		files[i].Source = source
	}
	p := planOf(t, files, nil, Options{})
	if got := outline(p); got != "north orders south" {
		t.Errorf("tables: %s", got)
	}
	for text, want := range map[string]string{
		"orders,5\nnorth,2\nsouth,1":     "",
		"orders,5\nSTORES,3":             "",
		"Daily orders (ERP),5\nstores,3": "",
		"orders,5\nstores,4":             "1 table",
		"orders,5\nstores,3\nnorth,2":    "1 table",
	} {
		counts, err := ParseCounts(strings.NewReader(text))
		if got := p.Reconcile(counts); err != nil || got.Problems() != want {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}

func TestAFailedCountIsRefused(t *testing.T) {
	for _, line := range []string{
		`ERROR:  relation "b" does not exist`, `psql:counts.sql:2: ERROR:  permission denied for table b_2`,
		"ERROR 1146 (42S02) at line 1: Table 'shop.b' doesn't exist", "Msg 208, Level 16, State 1, Line 1",
		"Parse error near line 1: no such table: b", "ORA-00942: table or view does not exist",
	} {
		if got, err := ParseCounts(strings.NewReader(line + "\na,1\n")); err == nil || !strings.Contains(err.Error(), "a count failed") {
			t.Errorf("%s: got %v, %v", line, got, err)
		}
	}
	got, err := ParseCounts(strings.NewReader("error: 5\nERROR | 6\n"))
	if len(got) != 2 {
		t.Errorf("tables called error: got %v, %v", got, err)
	}
}

func TestOnlyAWholeComparisonIsOK(t *testing.T) {
	schema := schemaOf(t, "CREATE TABLE a (); CREATE TABLE b (); CREATE TABLE x.c (); CREATE TABLE y.c ();")
	doubtful := csvFile("b.csv", 2)
	doubtful.Doubt = "it may have no header"
	for name, c := range map[string]struct {
		more           []File
		counts, faults string
	}{
		"a table with nothing on either side": {nil, "", ""},
		"an empty table with no file":         {nil, "b,0", ""},
		"rows with no file":                   {nil, "b,3", ""},
		"rows outside the schema":             {nil, "other,3", ""},
		"a file with no table":                {[]File{csvFile("bees.csv", 2)}, "b,0", "1 file"},
		"a failed file with no table":         {[]File{{Path: "bees.csv", Error: "cut off"}}, "", "1 file"},
		"a file with two tables":              {[]File{csvFile("c.csv", 2)}, "", "1 table"},
		"a count in doubt":                    {[]File{doubtful}, "b,2", "1 table"},
	} {
		counts, err := ParseCounts(strings.NewReader("a,5\n" + c.counts))
		r := planOf(t, append(c.more, csvFile("a.csv", 5)), schema, Options{}).Reconcile(counts)
		if err != nil || r.Problems() != c.faults || r.OK() != (c.faults == "") {
			t.Errorf("%s: got %q, %v", name, r.Problems(), err)
		}
	}
}

const partitioned = `CREATE TABLE pay (); CREATE TABLE pay_2025 PARTITION OF pay; CREATE TABLE pay_2026 PARTITION OF pay;
	CREATE TABLE pay_2026_01 PARTITION OF pay_2026; CREATE TABLE pay_2026_02 PARTITION OF pay_2026;`

func TestAParentIsNotAddedToItsPartitions(t *testing.T) {
	for _, c := range []struct {
		files   map[string]int64
		records int64
		inDoubt bool
	}{
		{map[string]int64{"pay.csv": 5, "pay_2025.csv": 2, "pay_2026.csv": 3}, 5, false},
		{map[string]int64{"pay.csv": 0, "pay_2025.csv": 2, "pay_2026.csv": 3}, 5, false},
		{map[string]int64{"pay.csv": 9, "pay_2025.csv": 2, "pay_2026.csv": 7, "pay_2026_01.csv": 3, "pay_2026_02.csv": 4}, 9, false},
		{map[string]int64{"pay_20270101.csv": 5, "pay_2025_20270101.csv": 5}, 5, false},
		{map[string]int64{"pay/part-0.csv": 2, "pay/part-1.csv": 3, "pay_2025.csv": 5}, 5, false},
		{map[string]int64{"pay_2024.csv": 2, "pay_2025.csv": 2}, 4, false},
		{map[string]int64{"pay.csv": 9, "pay_2025.csv": 2}, 9, true},
		{map[string]int64{"pay.csv": 1, "pay_2025.csv": 2}, 2, true},
	} {
		var files []File
		for path, records := range c.files {
			files = append(files, csvFile(path, records))
		}
		p := planOf(t, files, schemaOf(t, partitioned), Options{})
		r := p.Reconcile([]TableCount{{"pay", c.records}})
		if p.Total.Records != c.records || r.OK() == c.inDoubt {
			t.Errorf("%v: got %d records and %+v", c.files, p.Total.Records, r)
		}
	}
}

func TestTheCountsOfPartitionsAddUpOnce(t *testing.T) {
	p := planOf(t, []File{csvFile("pay.csv", 9)}, schemaOf(t, partitioned), Options{})
	const leaves = "pay_2025,2\npay_2026_01,3\npay_2026_02,4\n"
	for _, text := range []string{leaves, leaves + "pay_2026,7", leaves + "pay_2026,7\npay,9", leaves + "pay_2026,0\npay,0"} {
		if counts, err := ParseCounts(strings.NewReader(text)); err != nil || !p.Reconcile(counts).OK() {
			t.Errorf("%q: got %+v, %v", text, p.Reconcile(counts), err)
		}
	}
}

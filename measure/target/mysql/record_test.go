package mysql

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/dbtest"
	"github.com/weighbridge/weighbridge/measure/ddl"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/target/targettest"
)

func TestRecordsAreTheServers(t *testing.T) {
	t.Parallel()
	db := dbtest.MariaDB(t)
	long := func(n int) string { return strings.Repeat("x", n) }
	for _, c := range []struct {
		columns, row string
	}{
		{"a tinyint, b smallint, c mediumint, d int unsigned, e bigint, f float, g double, h boolean", "1|1|1|1|1|1|1|1"},
		{"a decimal, b decimal(12,2), c decimal(65,30), d decimal(9,9), e decimal(5,1)", "1|1|1|0|1"},
		{"a date, b time, c time(3), d datetime, e datetime(6), f year", "2020-01-01|1:0:0|1:0:0|2020-01-01|2020-01-01|2020"},
		{"a enum('x','y'), b set('1','2','3','4','5','6','7','8','9'), c bit(12), d binary(16), e varbinary(300)", "x|1|1|ab|" + long(200)},
		{"a char(5), b char(5), c char(3), d char(200), e varchar(63), f varchar(64)", "ab|ééé|abc   |a|" + strings.Repeat("€", 60) + "|" + strings.Repeat("€", 60)},
		{"a int, b int, c int, d int, e int, f int, g int, h int, i text, j int NOT NULL", `\N|\N|1|\N|\N|\N|\N|\N|\N|1`},
		{"a int PRIMARY KEY, b text", "1|" + long(8100)},
		{"a int PRIMARY KEY, b text", "1|" + long(8101)},
		{"a text, b text, c varchar(5000), d blob", long(5000) + "|" + long(4000) + "|" + long(4500) + "|" + long(30)},
		{"a varchar(20) NOT NULL UNIQUE, b int, KEY (b), KEY (b, a(2))", "hello|1"},
		{"a int UNIQUE, b text NOT NULL, KEY (b(3))", "1|héllo"},
		{"a text, b int, c int, PRIMARY KEY (a(4), b), KEY (c, b)", "héllo|1|1"},
		{"a int PRIMARY KEY, b json", `1|{"a": [1, 2]}`},
	} {
		create := "CREATE TABLE t (" + c.columns + ") ENGINE=InnoDB CHARSET=utf8mb4;"
		values := strings.Split(c.row, "|")
		table := newTable(targettest.Whole(define(t, create), 1, func(int) []string { return values }))
		var got []string
		for _, i := range append([]index{table.clustered}, table.secondary...) {
			got = append(got, fmt.Sprint(table.records(i.fields, mariaDB)[0].bytes))
		}
		literals := strings.ReplaceAll("'"+strings.Join(values, "','")+"'", `'\N'`, "NULL")
		want := db.SQL(t, "test", "DROP TABLE IF EXISTS t;"+create+"INSERT INTO t VALUES ("+literals+`);
			SELECT data_size FROM information_schema.innodb_buffer_page JOIN information_schema.innodb_sys_tables USING (space)
			WHERE name = 'test/t' AND page_type = 'INDEX' ORDER BY page_number`)
		if strings.Join(got, "\n") != want {
			t.Errorf("%s: got %q, want %q", c.columns, got, want)
		}
	}
}

// The sizes are those of JSON_STORAGE_SIZE in MySQL 9.6.
func TestJSONBytes(t *testing.T) {
	for text, want := range map[string]int{
		`{}`: 5, `7`: 3, `null`: 2, `"abc"`: 5, `[1, 40000, 3000000000, 1.5, true, -32768]`: 43,
		`{"a": {"bc": [null, "x"]}, "d": 1e2}`: 54, `["\u00e9\n\ud83d\ude00\""]`: 17,
		`["` + strings.Repeat("x", 200) + `"]`: 210, `[` + strings.Repeat(`"abcdefgh",`, 9000) + `1]`: 126014,
	} {
		if got := jsonBytes(text); got != want {
			t.Errorf("%.50s: got %d, want %d", text, got, want)
		}
	}
}

func FuzzJSONBytes(f *testing.F) {
	for _, text := range []string{``, `"`, `"\`, `["\u12`, `}}`, `{"a"`, `nonsense`} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := jsonBytes(text); got < 0 || got > 16*len(text) {
			t.Errorf("%q: got %d", text, got)
		}
	})
}

// The pages are those that a table of one such value has beside its root in MySQL 9.6.
func TestOffPageValuesInMySQL(t *testing.T) {
	fields := newTable(targettest.Whole(define(t, "CREATE TABLE t (a int PRIMARY KEY, b text)"), 0, nil)).clustered.fields
	for length, want := range map[int]float64{8100: 0, 8101: 1, 15680: 1, 15681: 2, 32007: 2, 32008: 3, 162623: 10, 162624: 12} {
		values := []format.Value{{Text: "1"}, {Text: strings.Repeat("x", length)}}
		if got := fields.record(values, mySQL).offPages; got != want {
			t.Errorf("%d bytes: got %v pages, want %v", length, got, want)
		}
	}
}

func TestEveryKindHasASize(t *testing.T) {
	for kind, want := range map[ddl.Kind]int{
		ddl.UUID: 36, ddl.Money: 9, ddl.Decimal: 30, ddl.TimeTZ: 3, ddl.TimestampTZ: 5, ddl.Inet: 4, ddl.Interval: 4, ddl.JSONB: 3,
	} {
		s, isCovered := storageOf(ddl.Type{Kind: kind})
		if got := s.bytes("1234", 0); got != want || !isCovered {
			t.Errorf("%s: got %d, %t, want %d", kind, got, isCovered, want)
		}
	}
}

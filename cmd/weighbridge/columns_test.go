package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/dbtest"
)

// columnsOf writes a file, and gives what the command prints of it.
func columnsOf(t *testing.T, name, content string, flags ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := writeBelow(path, content); err != nil {
		t.Fatal(err)
	}
	var stdout, stderr bytes.Buffer
	if code := run(t.Context(), append([]string{"columns", path}, flags...), nil, &stdout, &stderr); code != exitDone {
		t.Fatalf("exit code %d: %s", code, &stderr)
	}
	return stdout.String()
}

const cleanTable = `id,big,price,ratio,zip,phone,day,clock,at,token,doc,note
1,9223372036854775807,12.50,1.5e-07,01067,+4915112345678,2026-03-04,09:30:00,2026-03-04T10:15:30.25,0b9e6f52-7c1d-4e0a-9f3b-5a6d7e8f9012,"{""a"": 1}",é
2,2147483000,-0.99,0.30000000000000004,10115,+14155550123,1901-12-31,23:59:59,2099-01-01 00:00:00,1b9e6f52-7c1d-4e0a-9f3b-5a6d7e8f9012,[],"a, b"
`

const cleanValues = "9223372036854775807 12.50 01067 +4915112345678 2026-03-04 09:30:00 é"

var hostileNames = []string{
	"select", `a"; DROP TABLE kept; --`, "b`; DROP TABLE kept; #", "line\nDROP TABLE kept;", "c\rDROP TABLE kept;", `back\`, `\! echo`, "*/ :name '",
	"", "id", "ID", "xmin", "DB_ROW_ID", "trailing ", "😀", "😁", strings.Repeat("長", 70), strings.Repeat("長", 70) + "2", "É", "é", "e",
}

// hostileTable gives each column a comment, by the leading zero of its values.
func hostileTable() string {
	var out strings.Builder
	values := strings.Split(strings.Repeat(",01", len(hostileNames))[1:], ",")
	_ = csv.NewWriter(&out).WriteAll([][]string{hostileNames, values, values}) // A Builder takes all.
	return out.String()
}

const hostileFile = "x\"`;\nDROP TABLE kept; --.csv"

const localTable = "amount;count;flag;day\n1.234,50;NA;yes;25.03.2026\n−7,25;1 200;no;04.03.2026\n"

// adviceFor finds the SQL that a comment on a column ends in.
func adviceFor(t *testing.T, sql, column string) string {
	t.Helper()
	found := regexp.MustCompile(`(?m)^-- .` + column + `.: (?:.*convert it with |.*SET it to )?(.*?)(?: before the load)?\.$`).FindStringSubmatch(sql)
	if found == nil {
		t.Fatalf("no comment on %s in\n%s", column, sql)
	}
	return found[1]
}

func expectAnswer(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestColumnsLoadIntoPostgres(t *testing.T) {
	server := dbtest.Postgres(t)
	query := func(sql string) string { return server.SQL(t, "postgres", sql) }
	copyIn := func(table, options, content string) string {
		return fmt.Sprintf("COPY %s FROM STDIN (FORMAT csv, HEADER %s);\n%s\\.\n", table, options, content)
	}

	sql := columnsOf(t, "kept.csv", cleanTable, "--ddl", "postgres")
	query(sql + copyIn("kept", "", cleanTable))
	sql = columnsOf(t, hostileFile, hostileTable(), "--ddl", "postgres", "--header", "yes")
	query(sql + copyIn("\"x\"\"`; DROP TABLE kept; --\"", "", hostileTable()))
	expectAnswer(t, query("SELECT concat_ws(' ', big, price, zip, phone, day, clock, note) FROM kept WHERE id = 1"), cleanValues)
	expectAnswer(t, query("SELECT string_agg(data_type, ',' ORDER BY ordinal_position) FROM information_schema.columns WHERE table_name = 'kept'"),
		"integer,bigint,numeric,double precision,text,text,date,time without time zone,timestamp without time zone,uuid,json,text")

	sql = columnsOf(t, "local.csv", localTable, "--ddl", "postgres")
	query(sql + "CREATE TABLE staged (amount text, count text, flag text, day text);" + copyIn("staged", ", DELIMITER ';'", localTable))
	query(fmt.Sprintf("%s; INSERT INTO local SELECT %s, %s, flag::boolean, day::date FROM staged",
		adviceFor(t, sql, "day"), adviceFor(t, sql, "amount"), adviceFor(t, sql, "count")))
	expectAnswer(t, query("TABLE local"), "1234.50||t|2026-03-25\n-7.25|1200|f|2026-03-04")

	const legacy = "id,kg,name\n1,\\N,Zo\xeb\n2,5,Ann\n"
	sql = columnsOf(t, "legacy.csv", legacy, "--ddl", "postgres")
	if !strings.Contains(sql, `NULL '\N'`) || !strings.Contains(sql, "Windows-1252") {
		t.Errorf("no advice in\n%s", sql)
	}
	expectAnswer(t, query(sql+copyIn("legacy", `, NULL '\N', ENCODING 'WIN1252'`, legacy)+"TABLE legacy"), "1||Zoë\n2|5|Ann")

	// A spelling that gets no comment must load as it is.
	for spelling, want := range map[string]string{
		"4 march 2026": "2026-03-04", "04-MAR-26": "2026-03-04", "04mar2026": "2026-03-04", "Sept 4, 2026": "2026-09-04", "2026-Mar-04": "2026-03-04",
		"4th March 2026": "2026-03-04", "4. Mar. 2026": "2026-03-04", "04/Mar/69": "2069-03-04", "2026-3-4": "2026-03-04",
		"Tues 3 Mar 2026": "2026-03-03", "Wednesday, March 4, 2026": "2026-03-04",
		"1:05 pm": "13:05:00", "1:05\u202fPM": "13:05:00", "Mar 4 2026 1:05PM": "2026-03-04 13:05:00", "2026-03-04T1:05": "2026-03-04 01:05:00",
		"Wed, 04 Mar 2026 10:15:30 GMT": "2026-03-04 10:15:30+00", "2026-03-04T10:15:30 +0130": "2026-03-04 08:45:30+00",
		"2026-03-04 10:15 GMT+01": "2026-03-04 09:15:00+00",
	} {
		content := fmt.Sprintf("id,x\n1,\"%s\"\n", spelling)
		sql = columnsOf(t, "t.csv", content, "--ddl", "postgres", "--header", "yes")
		if !strings.Contains(sql, "to_timestamp") {
			expectAnswer(t, query("BEGIN; SET timezone = UTC;\n"+sql+copyIn("t", "", content)+"SELECT x FROM t; ROLLBACK"), want)
		}
	}
}

func TestColumnsLoadIntoMariaDB(t *testing.T) {
	server := dbtest.MariaDB(t)
	query := func(sql string) string { return server.SQL(t, "test", sql) }
	load := func(content, table, delimiter, rest string) {
		t.Helper()
		path := filepath.Join(t.TempDir(), "rows")
		if err := writeBelow(path, content); err != nil {
			t.Fatal(err)
		}
		// With LOCAL, a value that does not fit is only a warning.
		expectAnswer(t, query(fmt.Sprintf(`LOAD DATA LOCAL INFILE '%s' INTO TABLE %s CHARACTER SET utf8mb4
			FIELDS TERMINATED BY '%s' OPTIONALLY ENCLOSED BY '"' ESCAPED BY '' IGNORE 1 LINES %s; SHOW WARNINGS`, path, table, delimiter, rest)), "")
	}

	sql := columnsOf(t, "kept.csv", cleanTable, "--ddl", "mysql")
	query(sql)
	load(cleanTable, "kept", ",", "")
	sql = columnsOf(t, hostileFile, hostileTable(), "--ddl", "mysql", "--header", "yes")
	query(sql)
	// IGNORE counts lines, and this header has two.
	load(strings.SplitN(hostileTable(), "\n", 2)[1], "`x\"``; DROP TABLE kept; --`", ",", "")
	expectAnswer(t, query("SELECT concat_ws(' ', big, price, zip, phone, day, clock, note) FROM kept WHERE id = 1"), cleanValues)
	expectAnswer(t, query("SELECT at, ratio FROM kept WHERE id = 1"), "2026-03-04 10:15:30.250000\t0.00000015")

	sql = columnsOf(t, "local.csv", localTable, "--ddl", "mysql")
	query(sql)
	set := []string{"day = STR_TO_DATE(@day, '%d.%m.%Y')"}
	for _, column := range []string{"amount", "count", "flag"} {
		set = append(set, column+" = "+strings.ReplaceAll(adviceFor(t, sql, column), "@v", "@"+column))
	}
	load(localTable, "local", ";", "(@amount, @count, @flag, @day) SET "+strings.Join(set, ", "))
	expectAnswer(t, query("SELECT * FROM local"), "1234.50\tNULL\t1\t2026-03-25\n-7.25\t1200\t0\t2026-03-04")

	const flags = "id,flag\n1, true\n2,\n3,false\n"
	sql = columnsOf(t, "flags.csv", flags, "--ddl", "mysql")
	query(sql)
	load(flags, "flags", ",", "(id, @v) SET flag = "+adviceFor(t, sql, "flag"))
	expectAnswer(t, query("SELECT flag FROM flags ORDER BY id"), "1\nNULL\n0")
}

func TestColumnsAreNotMisledByLongRows(t *testing.T) {
	const records, longBytes = 200_000, 2000
	random := rand.New(rand.NewPCG(1, 2))
	var content strings.Builder
	content.WriteString("id,body\n")
	var long float64
	for i := range records {
		body := ""
		if random.IntN(20) == 0 {
			body = strings.Repeat("x", longBytes)
			long++
		}
		fmt.Fprintf(&content, "%d,%s\n", 1_000_000+i, body)
	}
	out := columnsOf(t, "posts.csv", content.String(), "--json")
	var found foundColumns
	if err := json.Unmarshal([]byte(out), &found); err != nil {
		t.Fatal(err)
	}
	table := found.Tables[0]
	body := table.Columns[1]
	wantShare := long * longBytes / (long*longBytes + 7*records)
	if !table.Sampled || math.Abs(body.NullShare-(1-long/records)) > 0.01 || math.Abs(*body.ByteShare-wantShare) > 0.01 || body.MeanWidth != longBytes {
		t.Errorf("got %s", out)
	}
}

func TestColumnsOfALargeDumpAreThoseOfEachTable(t *testing.T) {
	dump := "COPY public.trucks (id, plate) FROM stdin;\n1\tAB-12\n\\.\nCOPY public.loads (id, note) FROM stdin;\n" +
		strings.Repeat("7\t"+strings.Repeat("sand ", 40)+"\n", 500_000) + "\\.\n"
	sql := columnsOf(t, "large.sql", dump, "--ddl", "postgres")
	for _, want := range []string{`CREATE TABLE "trucks"`, `"plate" text`, `CREATE TABLE "loads"`, "sampled from"} {
		if !strings.Contains(sql, want) {
			t.Errorf("no %s in\n%s", want, sql)
		}
	}
}

func TestColumnsOfParquetAreThoseThatItStates(t *testing.T) {
	path := parquetFiles + "groups.parquet"
	runCommand(t, "columns", path).expect(t, 0, "as stated in the file")
	got := runCommand(t, "columns", "--json", path)
	got.expect(t, 0, `"stated":true,"sampled":false,"records_seen":0`)
	got.expect(t, 0, `"type":{"kind":"boolean","written":"boolean"},"byte_share":0.`)
	runCommand(t, "columns", parquetFiles+"encrypted-footer.parquet").expect(t, 1, "encrypted footer")
}

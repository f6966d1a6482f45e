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
		if got, err := ParseCounts(strings.NewReader(text)); fmt.Sprint(got) != "[{orders 1234567} {t 1 0}]" {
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
	want := "{[{pay 5} {same 5}] [{short 9 8}] [{absent 1}] [{backup.same 4} {short_2026 9} {bare 7}] [{broken one of its files could not be weighed}]}"
	if got := fmt.Sprint(*r); got != want || r.OK() {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

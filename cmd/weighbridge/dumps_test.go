package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"testing"

	"github.com/weighbridge/weighbridge/measure/plan"
)

// shopDumps are the forms in which pg_dump wrote one database: 20 customers, their 50 orders, the 120 items
// of those, and an empty table.
var shopDumps = []string{"shop.sql", "shop.sql.gz", "shop.dump", "shop"}

// putShopDumps puts each of shopDumps under dumps/, and the first three quarters of two of them under cut/.
func (b *bucket) putShopDumps(t *testing.T) {
	t.Helper()
	testdata, files := os.DirFS("testdata/dumps"), map[string][]byte{}
	mustBe(t, fs.WalkDir(testdata, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name], err = fs.ReadFile(testdata, name)
		}
		return err
	}))
	plain, err := gzip.NewReader(bytes.NewReader(files["shop.sql.gz"]))
	mustBe(t, err)
	files["shop.sql"], err = io.ReadAll(plain)
	mustBe(t, err)
	for name, data := range files {
		b.put("dumps/"+name, bytes.NewReader(data))
	}
	for _, name := range []string{"shop.sql", "shop.dump"} {
		b.put("cut/"+name, bytes.NewReader(files[name][:len(files[name])*3/4]))
	}
}

// expectShopPlan checks the JSON of a plan of one of shopDumps.
func expectShopPlan(t *testing.T, name, text string) {
	t.Helper()
	var planned plan.Plan
	mustBe(t, json.Unmarshal([]byte(text), &planned))
	var tables []string
	for _, table := range planned.Tables {
		tables = append(tables, fmt.Sprint(table.Name, ": ", table.Records, " after ", table.Parents))
	}
	slices.Sort(tables)
	want := []string{"customers: 20 after []", "empty: 0 after []", "items: 120 after [orders]", "orders: 50 after [customers]"}
	if !slices.Equal(tables, want) {
		t.Errorf("%s: got %q, want %q", name, tables, want)
	}
}

func (b lake) testDumps(t *testing.T) {
	b.putShopDumps(t)
	for _, name := range shopDumps {
		url := "s3://lake/dumps/" + name
		runCommand(t, "count", "-q", url).expect(t, 0, "190\n")
		runCommand(t, "estimate", "-q", url).expect(t, 0, "190\n")
		runCommand(t, "wait", "--quiet-for", "10ms", url).expect(t, 0, "read to the end")
		runCommand(t, "report", url).expect(t, 0, "190 records")
		expectShopPlan(t, name, runCommand(t, "plan", "--json", url).stdout)
	}
	for _, name := range []string{"shop.sql", "shop.dump"} {
		runCommand(t, "count", "--json", "s3://lake/cut/"+name).expect(t, 1, `"status":"cut_off"`)
	}
}

// expectShopPlansFrom has the web app count each of shopDumps on a cluster, and plan it.
func expectShopPlansFrom(t *testing.T, temporal *temporalServer) {
	t.Helper()
	s := startApp(t, t.TempDir(), "s3://lake", "--temporal", temporal.address)
	for i, name := range shopDumps {
		s.call("/sources", fmt.Sprintf(`{"path": "s3://lake/dumps/%s", "group": %[1]q}`, name))
		s.call(fmt.Sprintf("/sources/%d/runs", i+1), `{"mode": "exact", "skip_landing": true}`)
		s.awaitRun(i + 1)
		expectShopPlan(t, name, s.call("/plan?group="+name, ""))
	}
}

func TestTheTotalOfADumpIsOfTables(t *testing.T) {
	for _, command := range []string{"count", "estimate"} {
		runCommand(t, command, "testdata/dumps/shop.dump").expect(t, 0, "total of 4 tables")
		runCommand(t, command, "testdata/dumps/shop.dump", "testdata/examples/orders.csv").expect(t, 0, "total of 5 files")
	}
}

package handlers

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/blocks"
	"github.com/weighbridge/weighbridge/measure/plan"
)

const shopSchema = `
CREATE TABLE customers (id int PRIMARY KEY, referrer int REFERENCES customers);
CREATE TABLE orders (id int PRIMARY KEY, customer int REFERENCES customers);
CREATE TABLE items (id int, order_id int REFERENCES orders);
CREATE TABLE stores (id int, manager int REFERENCES staff);
CREATE TABLE staff (id int, store int REFERENCES stores);`

// addShop weighs a group of sources: one for each table of shopSchema but staff, and one for none.
func (a *testServer) addShop() {
	for name, records := range map[string]int{"customers": 100, "orders": 2000, "items": 5000, "stores": 10, "notes": 7} {
		a.write("shop/"+name+".csv", table("id,name", records))
	}
	a.propose("/api/v1/sources/bulk", `{"path": "shop", "group": "shop"}`)
	a.weighMany("", "")
}

func TestAPlansBlocksCanHaveTheirOffsets(t *testing.T) {
	a := newApp(t)
	text := table("id,name", 40_000)
	a.write("t.csv", text)
	a.weigh(a.addSource("t.csv"), app.Both)
	const call = "/api/v1/plan?workers=4&offsets=true"
	tasks := decode[plan.Plan](a.page(call)).Schedule.Tasks
	if len(tasks) != 4 {
		t.Fatalf("got %+v", tasks)
	}
	for _, task := range tasks {
		if task.Offset == nil || text[*task.Offset-1] != '\n' ||
			int64(strings.Count(text[*task.Offset:][:task.UnpackedBytes], "\n")) != task.Records {
			t.Errorf("got %+v", task)
		}
	}
	a.page("/plan", "/plan/schedule?offsets=true")
	a.write("t.csv", text+"1,a\n")
	a.expect(400, "GET", call, "", "has changed since it was counted")
}

func TestAPlanFollowsItsGroupsSchemaAcrossARestart(t *testing.T) {
	a := newApp(t)
	a.addShop()
	a.add(`{"path": "shop/orders.csv", "name": "orders again", "group": "shop"}`)
	a.weighMany("", "")
	a.add(`{"path": "shop/staff.csv", "group": "shop"}`)
	a.expect(200, "PUT", apiSchemaPath+"?group=shop", shopSchema, "customers")
	a.stop()
	a.start()

	got := decode[plan.Plan](a.page("/api/v1/plan?group=Shop&workers=2", `"no_forecast":"a forecast needs`))
	want := [][]string{{"customers", "staff", "stores"}, {"orders"}, {"items"}}
	if !reflect.DeepEqual(sortedEach(got.Waves), want) {
		t.Errorf("waves %v, want %v", got.Waves, want)
	}
	if got.Total.Records != 7110 || got.Tables[0].MovementWeight != 7100 || got.Schedule.Workers != 2 {
		t.Errorf("a file of two sources must count once: total %+v, first table %+v", got.Total, got.Tables[0])
	}
	if len(got.Cycles) != 1 || len(got.Failed) != 1 || len(got.UnmatchedFiles) != 1 || got.Forecast != nil {
		t.Errorf("got %+v", got)
	}
	a.page("/plan?group=shop", "customers → orders → items", "Cycle:", "not weighed yet", "notes.csv", "Give a load rate")
	a.page("/api/v1/plan/schedule?group=shop&ignore_keys=true", "worker,start_records", ",0,5000,items,")
	a.page("/api/v1/plan", `"foreign_keys":0`)
	a.expect(404, "GET", "/api/v1/plan?group=shoe", "", "shoe")

	a.expect(400, "PUT", apiSchemaPath+"?group=shop", "SELECT 1;", `"field":"schema"`)
	a.expect(413, "PUT", apiSchemaPath+"?group=shop", strings.Repeat(" ", maxSchemaBytes+1), "32 MiB")
	a.page(apiSchemaPath+"?group=shop", "customers")
	a.expect(204, "DELETE", apiSchemaPath+"?group=shop", "")
	a.page("/api/v1/plan?group=shop", `"foreign_keys":0`)
}

func TestAForecastComesFromARateOrFromRealLoads(t *testing.T) {
	a := newApp(t)
	a.addShop()
	const pace = "/api/v1/plan/pace"
	expectLoadOf := func(seconds float64) {
		t.Helper()
		load := decode[plan.Plan](a.page("/api/v1/plan")).Forecast.Load
		if load.LowSeconds > seconds || load.HighSeconds < seconds || load.HighSeconds > 4*seconds {
			t.Errorf("got %+v, want a range round %g s", load, seconds)
		}
	}
	a.page("/plan/forecast", "A forecast needs your load rate")
	a.expect(200, "PATCH", pace, `{"workers": 1, "rate": "100 records/s"}`)
	expectLoadOf(71.17)
	a.expect(200, "PATCH", pace, `{"loads": [{"records": 1000, "bytes": 5, "seconds": 1}]}`)
	a.expect(200, "PATCH", pace, `{"loads": [{"records": 1000, "seconds": 100}]}`, `"loads":[{"records":1000,"seconds":100}]`)
	a.expect(200, "PATCH", pace, `{"transfer": "1 kB/s"}`)
	expectLoadOf(711.7)
	a.page("/plan/forecast", "records,seconds\n1000,100\n", "Transfer", "Assumptions")

	a.expect(400, "PATCH", pace, `{"transfer": "5 records/s"}`, `"field":"transfer"`)
	a.expect(400, "POST", "/plan/forecast", "workers=3&rate=quick", `value="quick"`, `value="3"`, `aria-invalid="true"`)
	expectLoadOf(711.7)
}

func TestReconciliationNamesEachMismatch(t *testing.T) {
	a := newApp(t)
	a.addShop()
	const counts = "table,count\ncustomers,100\nitems,5000\nstores,10\nnotes,7\n"
	a.expect(200, "POST", apiReconcilePath, counts+"orders,2000", `"ok":true`)
	a.expect(200, "POST", apiReconcilePath, counts+"orders,1990", `"ok":false`, `{"table":"orders","expected":2000,"loaded":1990}`)
	a.expect(200, "POST", reconcilePath, url.Values{"counts": {counts}}.Encode(), "Missing from the counts", "1 table to look at")
	a.expect(400, "POST", reconcilePath, "counts=nonsense", ">nonsense</textarea>")
}

func TestNothingThatIsLeftOutIsReconciled(t *testing.T) {
	a := newApp(t)
	a.addShop()
	const counts = "customers,100\norders,2000\nitems,5000\nstores,10\n"
	expect := func(counts, ok, badge, reason string) {
		t.Helper()
		a.expect(200, "POST", apiReconcilePath, counts, `"ok":`+ok, reason)
		a.expect(200, "POST", reconcilePath, url.Values{"counts": {counts}}.Encode(), badge, reason)
	}
	a.expect(200, "PUT", apiSchemaPath, shopSchema)
	expect(counts, "false", "1 file to look at", "no table has its name")
	a.expect(200, "PUT", apiSchemaPath, shopSchema+"CREATE TABLE notes ();")
	expect(counts+"notes,7", "true", "No mismatch", "")
	expect(counts+"notes,7\nstaff,3", "true", "No mismatch", "staff")

	a.expect(200, "PUT", apiSchemaPath, shopSchema+"CREATE TABLE notes ();\nCREATE NOVEL TABLE lost ();", `"line":7`)
	a.page("/plan", "1 statement of the schema not read", "the schema:7")
	expect(counts+"notes,7", "false", "1 file to look at", "did not reach the plan")
	a.expect(200, "PUT", apiSchemaPath, shopSchema+"CREATE TABLE notes ();")

	a.write("shop/notes.csv", table("id,name", 8))
	expect(counts+"notes,7", "false", "1 table and 1 file to look at", "have changed since it was weighed")
	a.expect(200, "POST", reconcilePath, url.Values{"counts": {counts + "notes,7"}}.Encode(), "The counts match in 4 tables")
	a.expect(200, "POST", apiReconcilePath, counts+"notes,8", `"mismatches":[]`, `"unchecked":[{"table":"notes"`)
	if err := os.Remove(filepath.Join(a.dir, "shop/notes.csv")); err != nil {
		t.Fatal(err)
	}
	a.weighMany("", "")
	a.expect(200, "POST", apiReconcilePath, counts+"notes,7", `"ok":false`)
}

func TestWeightByKey(t *testing.T) {
	a := newApp(t)
	a.write("a.csv", "id,Truck\n1,<b>\n2,<b>\n3,north\n")
	a.write("a.jsonl", `{"a": 1}`+"\n"+`{"a": 2}`+"\n")
	a.weigh(a.addSource("a.csv"), app.Both)
	a.page("/sources/1", `<option value="Truck">`)
	a.page("/api/v1/sources/1/keys?column=truck", `[{"value":"\u003cb\u003e","records":2,"bytes":12},{"value":"north","records":1,"bytes":8}]`)
	a.page("/sources/1/keys?column=2", "&lt;b&gt;", "60% of the bytes, 1.2 times an even share among 2 values")
	a.expect(400, "GET", "/api/v1/sources/1/keys?column=van", "", `"field":"column"`)
	a.expect(200, "GET", sourcePath(a.addSource("a.jsonl"))+"/keys?column=a", "", `"distinct":2`)
	a.write("a.json", `[{"a": 1}, {"a": 2}]`)
	a.expect(422, "GET", sourcePath(a.addSource("a.json"))+"/keys?column=a", "", "no columns")
	a.expect(422, "GET", sourcePath(a.addSource("gone.csv"))+"/keys?column=a", "", "gone.csv")
}

func TestAnswersAboutFilesThatHaveChangedSaySo(t *testing.T) {
	a := newApp(t)
	a.write("a.csv", table("id,name", 80))
	a.weigh(a.addSource("a.csv"), app.Both)
	warnings := map[string]string{
		"/plan/advice?of=1:&memory=1GB&workers=2": "may be those of an unfinished delivery",
		"/sources/1": "an answer that you already have",
	}
	for path, warning := range warnings {
		if strings.Contains(a.page(path), warning) {
			t.Errorf("%s warns of files that are as they were", path)
		}
	}
	a.write("a.csv", table("id,name", 30))
	a.page("/plan")
	for path, warning := range warnings {
		a.page(path, warning)
	}
}

func TestBlocksHoldWholeRecordsWithinTheBudget(t *testing.T) {
	a := newApp(t)
	records := a.writeLarge("large.csv", 1)
	a.write("other.csv", smallCSV)
	source := sourcePath(a.addSource("large.csv"))
	best := decode[blocks.Advice](a.page(source + "/advice?memory=8MB&workers=2&overhead=2")).Recommended
	cut := decode[map[string][]blocks.Block](a.page(fmt.Sprint(source, "/blocks?records=", best.Records)))["blocks"]
	content := must(os.ReadFile(filepath.Join(a.dir, "large.csv")))
	for _, block := range cut {
		records -= block.Records
		if block.Bytes*2*2 > 8e6 || content[block.Offset-1] != '\n' {
			t.Errorf("bad block %+v", block)
		}
	}
	if records != 0 || int64(len(cut)) != best.Blocks {
		t.Errorf("%d blocks miss %d records; the advice was %+v", len(cut), records, best)
	}
	a.page(sourcePath(a.addSource("other.csv"))+"/blocks?records=2&format=csv", "offset,bytes,records\n8,20,2\n28,6,1\n")
	for query, field := range map[string]string{
		"/advice?memory=1,5GB": "memory", "/advice?memory=1GB&overhead=NaN": "overhead", "/blocks": "records",
		"/blocks?records=5&file=" + url.QueryEscape(filepath.Join(a.dir, "other.csv")): "file",
	} {
		a.expect(http.StatusBadRequest, "GET", source+query, "", `"field":"`+field+`"`)
	}
}

func sortedEach(lists [][]string) [][]string {
	for _, list := range lists {
		slices.Sort(list)
	}
	return lists
}

func TestAPriceMayBeANumberOrText(t *testing.T) {
	a := newApp(t)
	const path = apiRoot + "/plan/pace"
	a.expect(200, "PATCH", path, `{"price_per_gb_month": 0.12, "price_per_hour": 3}`, `"price_per_gb_month":"0.12"`, `"price_per_hour":"3"`)
	a.expect(200, "PATCH", path, `{"price_per_hour": "USD 4", "workers": 3}`, `"price_per_gb_month":"0.12"`, `"USD 4"`, `"workers":3`)
	a.expect(200, "PATCH", path, `{"price_per_gb_month": 2.3e-5, "price_per_hour": 0.30000000000000004}`, `"0.000023"`, `"0.3"`)
	for _, price := range []string{"-1", "true", "[1]", "1e300", "1e999"} {
		a.expect(400, "PATCH", path, `{"price_per_hour": `+price+`}`, `"field":"price_per_hour"`)
	}
	a.expect(400, "PATCH", path, `{"workers": "many"}`, `"field":"workers"`)
	a.expect(200, "PATCH", path, `{"price_per_hour": null, "price_per_gb_month": ""}`, `"target":"postgres","price_per_hour":"0.3"}`)
}

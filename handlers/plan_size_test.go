package handlers

import (
	"fmt"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/target"
	"github.com/weighbridge/weighbridge/measure/target/mysql"
	"github.com/weighbridge/weighbridge/measure/target/parquet"
	"github.com/weighbridge/weighbridge/measure/target/postgres"
)

var registerTargets = sync.OnceFunc(func() {
	for _, model := range []target.Model{postgres.Model, mysql.Model, parquet.Model} {
		target.Register(model)
	}
})

// typedShopSchema fits the files of addShop.
const typedShopSchema = `
CREATE TABLE customers (id int PRIMARY KEY, name text);
CREATE TABLE orders (id int PRIMARY KEY, name text);
CREATE TABLE items (id int REFERENCES orders, name text);
CREATE TABLE stores (id int, name text);
CREATE TABLE notes (id int, name text);`

func (a *testServer) sized(query string) (whole plan.Plan, tables map[string]plan.Table) {
	a.t.Helper()
	whole = decode[plan.Plan](a.page(apiRoot + "/plan?sized=true" + query))
	tables = map[string]plan.Table{}
	for _, t := range whole.Tables {
		tables[t.Name] = t
	}
	return whole, tables
}

func TestSizesAreSampledOnceAndFollowWhatTheyCameFrom(t *testing.T) {
	a := newApp(t)
	a.addShop()
	if strings.Contains(a.page(apiRoot+"/plan"), `"loaded"`) {
		t.Error("a plan was sized without being asked")
	}
	before := a.fs.opens.Load()
	a.sized("&target=parquet")
	once := a.fs.opens.Load() - before
	var crowd sync.WaitGroup
	for range 8 {
		crowd.Go(func() { a.page(apiRoot + "/plan?sized=true") })
	}
	crowd.Wait()
	a.page("/plan/size", "Files against PostgreSQL", "Write-ahead log", "types sampled")
	whole, tables := a.sized("&workers=2")
	if opened := a.fs.opens.Load() - before; once == 0 || opened != 2*once {
		t.Errorf("two targets took %d opens, and one took %d", opened, once)
	}
	// 185 rows of 40 bytes and their pointers fit in a page, and the free space map has three more.
	items := tables["items"].Loaded
	if whole.Target.Name != "postgres" || items.Bytes < 28*8192 || items.Bytes > 33*8192 || items.IndexBytes != 0 {
		t.Errorf("items take %+v in %+v", items, whole.Target)
	}

	a.expect(200, "PUT", apiSchemaPath, typedShopSchema)
	_, tables = a.sized("")
	if tables["orders"].Loaded.IndexBytes == 0 {
		t.Errorf("with a schema, orders take %+v", tables["orders"].Loaded)
	}
	a.page("/plan/size?keys=ignore&wait=1", "orders_pkey", `aria-current="true">Add keys afterwards`)

	a.write("shop/items.csv", table("id,name", 10_000))
	whole, tables = a.sized("")
	if tables["items"].Loaded != nil || !strings.Contains(tables["items"].Unsized, "out of date") || !whole.Total.Loaded.Incomplete {
		t.Errorf("a changed file gave %+v", tables["items"])
	}
	a.page("/plan/size", "1 table not sized", "Leaves out some files")
	a.weighMany("", "")
	whole, tables = a.sized("")
	if tables["items"].Loaded.Bytes < 55*8192 || whole.Total.Loaded.Incomplete {
		t.Errorf("twice the items take %+v", tables["items"].Loaded)
	}
}

func TestASourceIsSampledWithItsOwnSettings(t *testing.T) {
	a := newApp(t)
	for name, skip := range map[string]int{"first": 0, "second": 21} {
		a.write(name+".csv", "a,b\n"+strings.Repeat("1,2\n", 20)+"c,d\n"+strings.Repeat("3,4\n", 500))
		a.weigh(a.add(fmt.Sprintf(`{"path": "%s.csv", "format": {"skip": "%d", "header": "yes"}}`, name, skip)), app.Both)
	}
	a.expect(200, "PUT", apiSchemaPath, "CREATE TABLE first (b text, a text, other int); CREATE TABLE second (other int, d int, c int)")
	_, tables := a.sized("")
	for _, name := range []string{"first", "second"} {
		if tables[name].Loaded == nil {
			t.Errorf("%s is not sized: %s", name, tables[name].Unsized)
		}
	}
}

func TestTheTargetAndThePricesAreInheritedAndKept(t *testing.T) {
	a := newApp(t)
	a.addShop()
	const all, shop = apiRoot + "/plan/pace", apiRoot + "/plan/pace?group=shop"
	a.page(shop, `"target":"postgres"`)
	a.expect(200, "PATCH", all, `{"target": "MySQL", "price_per_gb_month": "0,12 €", "price_per_hour": "USD 3"}`)
	a.expect(200, "PATCH", all, `{"workers": 2, "rate": "5k records/s", "transfer": "", "loads": []}`, `"target":"mysql"`, "0,12 €", "USD 3")

	form := url.Values{"workers": {"3"}, "price_per_gb_month": {"0,12 €"}, "price_per_hour": {"$5"}}
	a.expect(303, "POST", "/plan/forecast?group=shop", form.Encode())
	a.expect(200, "PATCH", all, `{"target": "parquet", "price_per_gb_month": "0.2", "price_per_hour": "9"}`)
	a.page(shop, `"target":"parquet"`, `"price_per_gb_month":"0.2"`, `"price_per_hour":"$5"`)
	a.expect(303, "POST", "/plan/size?group=shop", "target=postgres")
	a.page(shop, `"target":"postgres"`, `"price_per_hour":"$5"`)
	a.expect(200, "PATCH", shop, `{"target": "", "price_per_hour": ""}`, `"target":"parquet"`, `"price_per_hour":"9"`)

	a.expect(400, "PATCH", all, `{"target": "oracle"}`, `"field":"target"`)
	a.expect(400, "GET", apiRoot+"/plan?target=oracle", "", `"field":"target"`)
	a.expect(400, "POST", "/plan/forecast", "workers=2&price_per_hour=cheap", "is not a price", `value="cheap"`)
}

func TestBrowserFillsInTheSizesByItself(t *testing.T) {
	a := newApp(t)
	a.addShop()
	b := a.signedInBrowser()
	a.fs.openGate.Lock()
	release := sync.OnceFunc(a.fs.openGate.Unlock)
	defer release()
	b.click(`nav a[href="/plan"]`)
	b.see("#plan-totals", "Sampling the files")
	b.click(`.tabs a[href="/plan/size"]`)
	b.see("#sizes", "Sampling the files")
	b.do(chromedp.Focus(chromedp.ID("target")), chromedp.KeyEvent(kb.ArrowDown))
	release()
	b.see("#sizes", "Files against PostgreSQL", "items")
	b.await(`document.getElementById("announcer").textContent`, "The sampling has ended")
	b.await("document.activeElement.value", "mysql")
	b.do(chromedp.KeyEvent(kb.Tab), chromedp.KeyEvent(kb.Enter))
	b.see("#sizes", "Files against MySQL")
	b.click(`.tabs a[href="/plan"]`)
	b.see("#plan-totals", "In MySQL")
	b.expectQuietConsole()
}

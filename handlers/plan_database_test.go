package handlers

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/weighbridge/weighbridge/handlers/api"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/database/mysql"
	"github.com/weighbridge/weighbridge/measure/database/postgres"
	"github.com/weighbridge/weighbridge/measure/dbtest"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/trial"
)

const (
	databasePassword = "Zebra-of-the-database"
	// rejectedValue is on line 4 of stores.csv, in a column of integers.
	rejectedValue = "Okapi"
	apiTrialPath  = apiRoot + "/plan/trial"
)

func (a *testServer) runTrial(ctx context.Context, order app.TrialOrder) (*plan.Trial, error) {
	if a.trialGate != nil {
		select {
		case <-a.trialGate:
		case <-ctx.Done():
		}
	}
	opts := trial.Options{Workers: order.Workers, Files: order.Files, Progress: order.Progress}
	return trial.Run(ctx, order.Database.(trial.Database), order.Tables, opts)
}

// newShopWithDatabases starts a server that knows a PostgreSQL as staging, and as locked with a wrong password.
// Its trials wait for a value from the gate.
func newShopWithDatabases(t *testing.T, adjust ...func(*testServer)) (*testServer, *dbtest.Server) {
	server := dbtest.Postgres(t)
	server.AddUser(t, "ann", databasePassword)
	server.SQL(t, "postgres", "CREATE DATABASE shop OWNER ann")
	a := newApp(t, append(adjust, func(a *testServer) {
		a.trialGate = make(chan struct{})
		a.databases = append(a.databases,
			app.Database{Name: "staging", Database: must(postgres.Open(server.URLAs("ann:"+databasePassword, "shop")))},
			app.Database{Name: "locked", Database: must(postgres.Open(server.URLAs("ann:"+databasePassword+"2", "postgres")))})
	})...)
	a.addShop()
	a.write("shop/stores.csv", "id,name\n1,North\n2,South\n"+rejectedValue+",East\n4,West\n5,Mid\n")
	a.weighMany("", "")
	a.expect(200, "PUT", apiSchemaPath+"?group=shop", typedShopSchema)
	a.expect(200, "PATCH", apiRoot+"/plan/pace", `{"workers": 1, "rate": "1 records/s"}`)
	return a, server
}

// finishTrial lets the waiting trial go on, and returns its end.
func (a *testServer) finishTrial(group string) (got api.Trial) {
	a.t.Helper()
	a.trialGate <- struct{}{}
	eventually(a.t, func() (bool, any) {
		got = decode[api.Trial](a.page(apiTrialPath + "?group=" + group))
		return got.State != app.TrialRunning, got
	})
	return got
}

func (a *testServer) eventsText() string {
	var text strings.Builder
	for _, e := range must(a.fs.service.Events(a.t.Context(), app.EventQuery{Limit: 1000})) {
		fmt.Fprintf(&text, "%s %s %s %s\n", e.Actor, e.Action, e.Subject.Name, e.After)
	}
	return text.String()
}

func expectTexts(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in %s", want, text)
		}
	}
}

func TestATrialGivesTheForecastAndKeepsItsSecrets(t *testing.T) {
	var log lockedText
	a, _ := newShopWithDatabases(t, func(a *testServer) { a.log = &log })
	const shop, staging = "?group=shop", `{"database": "staging"}`
	a.page(apiTrialPath+shop, `"state":"none"`)
	a.expect(202, "POST", apiTrialPath+shop, staging, `"state":"running"`)
	a.expect(409, "POST", apiTrialPath, staging)
	a.expect(409, "POST", apiTrialPath+shop, `{"database": "locked"}`)
	a.expect(204, "POST", apiTrialPath+"/cancel"+shop, "")
	a.page(apiTrialPath+shop, `"state":"cancelled"`)

	a.expect(202, "POST", apiTrialPath+shop, staging)
	done := a.finishTrial("shop")
	if done.State != app.TrialDone || len(done.Result.Trial.Rejections) != 1 || len(done.Result.ChangedTables) > 0 {
		t.Fatalf("the trial ended as %+v, %+v", done, done.Result)
	}
	rejected := done.Result.Trial.Rejections[0]
	if rejected.Column != "id" || rejected.Examples[0].Place() != filepath.Join(a.dir, "shop/stores.csv:4") {
		t.Errorf("rejected %+v", rejected)
	}
	a.expect(202, "POST", apiTrialPath+shop, `{"database": "locked"}`)
	failed := a.finishTrial("shop")
	if failed.State != app.TrialFailed || !strings.Contains(failed.Error, "password authentication failed") || failed.Result.Database != "staging" {
		t.Errorf("with a wrong password: %+v", failed)
	}

	address := a.freeze(shop, "")
	public := a.page(address+"/download") + a.page(address+"/download?format=html") + a.eventsText() + log.String()
	expectTexts(t, public, "The trial ran in the database staging.", "stores.csv:4: SQLSTATE 22P02",
		`token plan.trial_started shop {"database":"staging"}`,
		`token plan.trial_ended shop {"database":"staging","state":"cancelled"}`, `server plan.trial_ended shop {"database":"staging","state":"done"}`)
	if before, _, found := strings.Cut(public, rejectedValue); found {
		t.Errorf("a report, an event or the log quotes a rejected value after %s", before[max(0, len(before)-300):])
	}
	login := "postgres://ann:" + databasePassword + "@db/shop"
	everything := public + a.page("/plan/trial"+shop, rejectedValue, "failed") + a.page(apiRoot+"/databases", "postgres://ann@/shop") +
		a.page("/plan/reconcile"+shop) + a.page("/plan/forecast"+shop) + a.page(apiRoot+"/plan"+shop) + a.page(apiTrialPath+shop) +
		a.page("/plan/reconcile/database?database=locked", "authentication failed") + a.page("/plan/reconcile/database?database=staging") +
		a.expect(502, "POST", apiReconcilePath+"?database=locked", "").body +
		a.expect(400, "POST", apiReconcilePath+"?database="+url.QueryEscape(login), "", "staging, locked").body +
		a.expect(400, "POST", apiTrialPath, `{"database": "`+login+`"}`).body +
		a.expect(400, "POST", apiRoot+"/sources", `{"path": "`+login+`"}`, "--database").body +
		a.expect(400, "POST", "/plan/trial", "database="+url.QueryEscape(login)).body
	var stored strings.Builder
	for _, name := range must(filepath.Glob(filepath.Join(a.data, "*.*"))) {
		stored.Write(must(os.ReadFile(name)))
	}
	if !strings.Contains(stored.String(), rejectedValue) || strings.Contains(everything+stored.String()+log.String(), databasePassword) {
		t.Error("the password was shown or stored, or the data folder was not searched")
	}

	a.stop()
	a.databases = nil
	a.start()
	forecast := decode[plan.Plan](a.page(apiRoot + "/plan" + shop)).Forecast
	if forecast.Load.HighSeconds > 600 {
		t.Errorf("after a restart, the forecast is not the trial's: %+v", forecast)
	}
	a.page("/plan/trial"+shop, "--database NAME=", rejectedValue)
	a.page(apiRoot+"/plan", "The load rate is the one saved")
	a.write("shop/orders.csv", table("id,name", 3))
	a.page(apiTrialPath+shop, `"changed_tables":["orders"]`)
	a.weighMany("", "")
	a.expect(200, "PUT", apiSchemaPath+shop, typedShopSchema+"CREATE INDEX ON notes (name);")
	a.page("/plan/forecast"+shop, "orders, notes have changed since the trial", "2 tables have changed")
	a.expect(204, "DELETE", apiTrialPath+shop, "")
	a.page(apiRoot+"/plan"+shop, "The load rate is the one saved")
	a.expect(404, "DELETE", apiTrialPath+shop, "")
}

func TestATrialGoesWithItsGroup(t *testing.T) {
	a, _ := newShopWithDatabases(t)
	const ids = `"ids": [1, 2, 3, 4, 5]`
	a.expect(202, "POST", apiTrialPath+"?group=shop", `{"database": "staging"}`)
	a.expect(204, "POST", apiRoot+"/sources/group", `{`+ids+`, "group": "store"}`)
	if got := a.finishTrial("store"); got.Result == nil {
		t.Fatalf("a trial whose group was renamed while it ran ended as %+v", got)
	}
	a.expect(204, "POST", apiRoot+"/sources/group", `{`+ids+`, "group": "market"}`)
	a.page(apiTrialPath+"?group=market", rejectedValue)
	a.send("POST", apiRoot+"/sources/delete", `{`+ids+`}`)
	for _, group := range []string{"shop", "store", "market"} {
		if left := must(a.store.Trial(t.Context(), group)); left != nil {
			t.Errorf("%s still has a trial", group)
		}
	}
}

func TestReconcilingWithANamedDatabase(t *testing.T) {
	maria := dbtest.MariaDB(t)
	maria.SQL(t, "test", "CREATE TABLE orders AS SELECT seq FROM seq_1_to_2000")
	a := newApp(t, func(a *testServer) {
		a.databases = []app.Database{{Name: "maria", Database: must(mysql.Open(maria.URL("test")))}}
	})
	a.write("orders.csv", table("id,name", 2000))
	a.weigh(a.addSource("orders.csv"), app.Both)
	const check = apiReconcilePath + "?database=maria"
	a.expect(200, "POST", check, "", `"ok":true`, `"database":{"name":"maria","url":"mysql://root@/test?socket=`)
	a.expect(400, "POST", check, "orders,2000", "either")
	a.expect(400, "POST", apiTrialPath, `{"database": "maria"}`, "needs PostgreSQL")
	a.page("/plan/trial", "knows no PostgreSQL")
	a.write("orders.csv", table("id,name", 2001))
	a.expect(200, "POST", check, "", `"ok":false`, "out of date")
}

func TestBrowserRunsATrialAndReconciles(t *testing.T) {
	axe := readAxe(t)
	a, server := newShopWithDatabases(t)
	b := &auditor{tab: a.signedInBrowser(), axe: axe, base: a.http.URL}
	b.visit("/plan/trial?group=shop")
	b.do(chromedp.Focus(chromedp.ID("database")), chromedp.KeyEvent(kb.Tab), chromedp.KeyEvent(kb.Enter))
	b.see("#trial", "Running in staging")
	b.audit()
	b.click("#trial-start button")
	b.see("#trial", "was cancelled")
	b.click("#trial-start .primary")
	b.see("#trial-progress", "1 s")
	a.trialGate <- struct{}{}
	b.see("#trial", "Rows rejected", "stores.csv 4 invalid input", "Each table on one worker")
	b.await(`document.getElementById("announcer").textContent`, "Trial done")
	b.audit()

	b.visit("/plan/forecast?group=shop")
	b.see("#forecast", "From the trial in staging", "rejected rows of 1 table")
	b.click("#from-trial button")
	b.see("#forecast", "The load rate is the one saved")
	b.click(`#undo [name="id"]`)
	b.see("#forecast", "From the trial in staging")

	server.SQL(t, "shop", "SET ROLE ann; CREATE TABLE orders AS SELECT generate_series(1, 1990)")
	b.visit("/plan/reconcile?group=shop")
	b.click("#live-counts .primary")
	b.see("#reconciliation", "Counted in staging", "orders Mismatch 2,000 1,990 −10", "this user sees no such table")
	b.audit()
	b.expectQuietConsole()
}

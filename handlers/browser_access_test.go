package handlers

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/weighbridge/weighbridge/handlers/api"
	"github.com/weighbridge/weighbridge/handlers/live"
	"github.com/weighbridge/weighbridge/handlers/pages"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/web"
)

const (
	axePath = "../.ci/node_modules/axe-core/axe.min.js"
	// audit leaves in window.faults what axe-core finds serious, and a page that scrolls sideways.
	audit = `window.faults = undefined, void axe.run({resultTypes: ["violations"], preload: false}).then(({violations}) => {
		const faults = violations.filter(({impact}) => impact === "serious" || impact === "critical")
			.map(({id, nodes}) => id + ": " + nodes[0].html + " " + nodes[0].failureSummary);
		if (document.documentElement.scrollWidth > innerWidth) faults.push("wider than the window");
		window.faults = faults;
	}, (error) => window.faults = [String(error)])`
)

func readAxe(t *testing.T) string {
	source, err := os.ReadFile(axePath)
	if err != nil && os.Getenv("CI") != "" {
		t.Fatalf("CI must run the accessibility test: %v", err)
	} else if err != nil {
		t.Skip("axe-core is not installed; run 'npm ci --prefix .ci'")
	}
	return string(source)
}

// auditor looks at pages in light on a wide screen, and in dark on a phone.
type auditor struct {
	*tab
	axe, base string
	visited   []string
}

func (b *auditor) visit(path string) {
	b.visited = append(b.visited, path)
	b.do(chromedp.Navigate(b.base + path))
}

func (b *auditor) audit() {
	b.t.Helper()
	must(chromedp.Run(b.ctx, chromedp.Evaluate[bool](b.axe+"\n;true")))
	for _, screen := range []struct {
		scheme string
		width  int64
	}{{"dark", 375}, {"light", 1280}} {
		must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: screen.scheme}},
		}))
		b.do(chromedp.EmulateViewport(screen.width, 900))
		must(chromedp.Run(b.ctx, chromedp.Evaluate[bool]("("+audit+", true)")))
		b.await("Array.isArray(window.faults)", "true")
		for _, fault := range must(chromedp.Run(b.ctx, chromedp.Evaluate[[]string]("window.faults"))) {
			b.t.Errorf("%s, %s: %s", b.visited[len(b.visited)-1], screen.scheme, fault)
		}
	}
}

func (b *auditor) check(paths ...string) {
	b.t.Helper()
	for _, path := range paths {
		b.visit(path)
		b.audit()
	}
}

// addEveryState gives sources that are counted, delivered twice, failed, unweighed and running.
func (a *testServer) addEveryState() {
	a.writeLarge("orders.csv", 2)
	a.weigh(a.addSource("orders.csv"), app.Both)
	a.writeLarge("orders.csv", 3)
	a.addShop()
	a.write("drop/ragged.csv", "id,name\n1,Ada\n2\n3,Cy\n4,Di\n")
	a.write("drop/cut.csv", "id,name\n1,\"Ada\"\n2,\"Bo\"\n3,\"cut of")
	a.weigh(a.addSource("drop"), app.Both)
	a.weigh(a.addSource("gone.csv"), app.Both)
	a.addSource("later.csv")
	a.expect(200, "PUT", apiSchemaPath, shopSchema)
	a.expect(200, "PATCH", apiRoot+"/plan/pace", `{"rate": "5k records/s", "transfer": "1 Gbit/s"}`)
	a.freeze("", "")
	a.addShortDelivery("short")
	a.startHeld()
}

func TestEveryPageIsAccessibleQuietAndSelfContained(t *testing.T) {
	axe, a := readAxe(t), newApp(t)
	b := &auditor{tab: a.browser(), axe: axe, base: a.http.URL}
	b.check(signInPath)
	b.visit(a.server.NewSignInLink())
	b.check("/", "/compare", "/plan", "/reports")

	b.check("/channels")
	a.addEveryState()
	a.addFailingChannel()
	b.check("/channels", "/channels/new?kind=email", "/channels/1", "/channels/1/edit", "/channels/1/delete")
	link := decode[api.Report](a.expect(200, "POST", a.freeze("", `{"notes": "For Friday"}`)+"/share", "").body).ShareURL
	b.check("/compare", "/sources/1", "/sources/7", "/runs/1", "/sources/new", "/sources/1/edit", "/sources/1/delete", "/browse?path=shop",
		"/sources/bulk?path=shop", "/sources/upload", importPath, "/sources/2/keys?column=1", "/plan/advice?of=2&memory=1MB",
		"/incidents", "/incidents/1",
		"/selection/delete?source=1", "/selection/expect?source=1", "/sources/2/columns",
		"/plan", schemaPath, "/plan/size", "/plan/forecast", "/plan/trial", "/plan/reconcile/database",
		"/reports", "/reports/2", "/reports/2/delete", strings.TrimPrefix(link, a.http.URL))
	a.addSchedule(`{"cron": "@yearly", "wait": "1s"}`)
	a.runSchedule(1)
	b.check("/reports", "/schedules/new", "/schedules/1", "/schedules/1/edit", "/schedules/1/delete")
	for _, page := range []struct{ path, press, answer string }{
		{"/", row + " [type=checkbox]", "#selection"},
		{"/incidents", "#incident-list [type=checkbox]", "#selection"},
		{"/sources/2", ".keys .primary", "#key-weights table"},
		{"/plan/blocks", "#blocks .primary", "#advice table"},
	} {
		b.visit(page.path)
		b.click(page.press)
		b.await(fmt.Sprintf("document.querySelector(%q)?.checkVisibility()", page.answer), "true")
		b.audit()
		a.fs.open()
	}
	b.visit(reconcilePath)
	b.do(chromedp.SendKeys(chromedp.ID("counts"), "items,1\nother,2"))
	b.click("#pasted-counts .primary")
	b.see("#reconciliation", "Mismatch")
	b.audit()
	b.expectQuietConsole()

	b.check("/sources/999", "/shared/none", "/shared", "/shared/a/b/c") // The console reports their status.
	b.expectRequestsOnlyTo(a.http.URL)
	a.expectEveryPageAmong(b.visited)
}

func (a *testServer) expectEveryPageAmong(paths []string) {
	seen := []string{healthPath, assetsPath, live.SocketPath, pages.SharedDownloadPath, "/metrics"}
	for _, path := range paths {
		c := a.server.echo.NewContext(nil, nil)
		path, _, _ = strings.Cut(path, "?")
		a.server.echo.Router().Find(http.MethodGet, path, c)
		seen = append(seen, c.Path())
	}
	for _, route := range a.server.echo.Routes() {
		isPage := !strings.HasPrefix(route.Path, apiRoot) && !strings.HasPrefix(route.Path, web.DownloadRoot)
		if route.Method == http.MethodGet && isPage && !slices.Contains(seen, route.Path) {
			a.t.Errorf("%s was not looked at", route.Path)
		}
	}
}

func TestBrowserFiltersByKeyboardOnlyAtEnter(t *testing.T) {
	a := newApp(t)
	a.addShop()
	b := a.signedInBrowser()
	b.see("#totals", "5 counted")
	b.do(chromedp.SendKeys(chromedp.ID("filter-status"), kb.ArrowDown+kb.ArrowDown))
	b.await(`"at " + location.search + document.activeElement.value`, "at waiting")
	b.do(chromedp.KeyEvent(kb.Enter))
	b.await("location.search", "?status=waiting")
}

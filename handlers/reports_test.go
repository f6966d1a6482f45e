package handlers

import (
	"archive/zip"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/handlers/api"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/report"
	"github.com/weighbridge/weighbridge/web/export"
)

// freeze returns the report's address in the API.
func (a *testServer) freeze(query, body string) string {
	a.t.Helper()
	return a.expect(http.StatusCreated, "POST", apiRoot+"/reports"+query, body).header.Get("Location")
}

func (a *testServer) report(address string) report.Report {
	return decode[report.Report](a.page(address + "/download"))
}

func TestAReportOutlastsItsSources(t *testing.T) {
	a := newApp(t)
	a.addShop()
	address := a.freeze("", `{"title": "Shop", "notes": "For Friday"}`)
	frozen := a.page(address+"/download", `"records": 7117`, "For Friday")

	a.write("shop/orders.csv", table("id,name", 3000))
	a.weighMany("", "")
	change := a.report(a.freeze("", "")).Change
	if change == nil || change.Title != "Shop" {
		t.Errorf("a second report of all sources must compare with the first: %+v", change)
	}
	for query, body := range map[string]string{"": `{"earlier": 0}`, "?group=shop": ""} {
		change := a.report(a.freeze(query, body)).Change
		if change != nil {
			t.Errorf("%q %q compares with %+v", query, body, change)
		}
	}
	a.expect(200, "POST", apiRoot+"/sources/delete", `{"ids": [1, 2, 3, 4, 5]}`)
	a.stop()
	a.start()
	now := a.page(address + "/download")
	if now != frozen {
		t.Errorf("the report changed from %s to %s", frozen, now)
	}

	a.expect(200, "PATCH", address, `{"title": "Shop, final"}`, `"title":"Shop, final"`)
	a.page(address+"/download", strings.Replace(frozen, `"Shop"`, `"Shop, final"`, 1))
	a.page(apiRoot+"/reports?limit=3", `"total":4`, "offset=3", "Load report: shop")
	a.expect(204, "DELETE", address, "")
	a.expect(404, "GET", address+"/download", "")
}

func TestAReportSaysWhatIsStaleAndCountsAFileOnce(t *testing.T) {
	a := newApp(t)
	a.addShop()
	a.add(`{"path": "shop/orders.csv", "name": "again"}`)
	a.addSource("gone.csv")
	a.write("folder/a.csv", smallCSV)
	a.addSource("folder")
	a.weighMany("", "")
	a.writeLarge("large.csv", 1)
	a.weigh(a.add(`{"path": "large.csv", "group": "large"}`), app.EstimateOnly)
	a.addSource("later.csv")
	tally := a.report(a.freeze("", "")).Tally
	if tally != (report.Tally{Sources: 10, Exact: 7, Estimated: 1, NotWeighed: 2, SharedFiles: 1}) {
		t.Errorf("got %+v", tally)
	}

	a.write("shop/notes.csv", smallCSV)
	a.write("folder/b.csv", smallCSV)
	a.check(os.Remove(filepath.Join(a.dir, "large.csv")))
	tally = a.report(a.freeze("", "")).Tally
	if tally.Stale != 3 {
		t.Errorf("a changed, a new and a deleted file each make a source stale: %+v", tally)
	}

	a.expect(200, "PATCH", apiRoot+"/plan/pace", `{"rate": "100 records/s"}`)
	r := a.report(a.freeze("", `{"ids": [4, 6, 6]}`))
	if r.Total.Records != 2000 || r.Tally.Sources != 2 || r.Forecast.Load == nil {
		t.Errorf("two sources of one file: %+v, %+v", r.Total, r.Tally)
	}
	for query, body := range map[string]string{
		"?grop=shop": "", "?group=shoe": "", "": `{"ids": []}`, "?q=": `{"ids": [1, 99]}`, "?status=": `{"earlier": 99}`,
	} {
		a.expect(400, "POST", apiRoot+"/reports"+query, body)
	}
	long := strings.Repeat("x", app.MaxNameLength+1)
	a.expect(400, "POST", "/reports", "group=shop&notes=Kept&title="+long, long, ">Kept</textarea>", `value="shop" selected`)
}

// readable unpacks a workbook.
func readable(body string) string {
	archive, err := zip.NewReader(strings.NewReader(body), int64(len(body)))
	if err != nil {
		return body
	}
	var text strings.Builder
	for _, member := range archive.File {
		must(io.Copy(&text, must(member.Open())))
	}
	return text.String()
}

func TestAShareLinkShowsOneReportWithNoPathsOrContents(t *testing.T) {
	a := newApp(t)
	a.write("private/a.csv", "id,private_column\n1,private\n2,private,more\nprivate total,3\n")
	a.write("private/b.json", `{"private_key": [{"a": 1}, {"a": 2}]}`)
	a.write("private/c.csv", "id,name\n1,\"Ada\"\n2,\"Bo\"\n3,\"private and cut of")
	for i, path := range []string{"private/a.csv", "private/b.json", "private/c.csv", "private/gone.csv", "private"} {
		a.add(fmt.Sprintf(`{"name": "<i>source %d", "path": %q}`, i, path))
	}
	a.weighMany("", `{"skip_landing": true}`)
	a.freeze("?q=private", `{"title": "private title"}`)
	address := a.freeze("?q=private", `{"title": "=Q1\" <b>"}`)
	a.page(address+"/download", a.dir)
	share := func() string {
		return must(url.Parse(decode[api.Report](a.expect(200, "POST", address+"/share", "").body).ShareURL)).Path
	}
	link := share()
	again := share()
	if again != link || len(link) < len("/shared/")+26 {
		t.Errorf("the link was %s and then %s", link, again)
	}

	paths := []string{link}
	for _, format := range export.Formats {
		paths = append(paths, link+"/download?format="+format.Name)
	}
	for _, path := range paths {
		got := a.anonymous("GET", path, "")
		text := readable(got.body) + fmt.Sprint(got.header)
		if got.status != http.StatusOK || !strings.Contains(text, "source 3") || strings.Contains(text, "private") || strings.Contains(text, a.dir) {
			t.Errorf("%s gave %d: %s", path, got.status, text)
		}
	}
	body := a.anonymous("GET", link, "").body
	if strings.Contains(body, "<i>") || strings.Contains(body, "<b>") {
		t.Errorf("a name became markup: %s", body)
	}
	body = a.page(address + "/download?redacted=true")
	if strings.Contains(body, "private") {
		t.Errorf("a redacted download holds a path: %s", body)
	}
	a.expect(400, "GET", address+"/download?redact=true", "")

	a.expect(204, "DELETE", address+"/share", "")
	next := share()
	a.expect(204, "DELETE", address, "")
	for _, path := range append(paths, next) {
		got := a.anonymous("GET", path, "")
		if got.status != http.StatusNotFound || next == link {
			t.Errorf("%s gave %d after its end", path, got.status)
		}
	}
}

func TestAMangledShareLinkDoesNotLeadToSignIn(t *testing.T) {
	a := newApp(t)
	for _, path := range []string{"/shared", "/shared/", "/shared/code/", "/shared/code/down", "/shared/code/download/x"} {
		got := a.anonymous("GET", path, "")
		if got.status != http.StatusNotFound || !strings.Contains(got.body, "No report here") || strings.Contains(got.body, `href="/"`) {
			t.Errorf("%s gave %d: %s", path, got.status, got.body)
		}
	}
}

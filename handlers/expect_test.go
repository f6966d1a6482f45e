package handlers

import (
	"encoding/json"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

func (a *testServer) hasExpect(id int64, want string) {
	a.t.Helper()
	if got := string(must(json.Marshal(a.source(id).Expect))); got != want {
		a.t.Errorf("source %d expects %s, want %s", id, got, want)
	}
}

func TestAPatchChangesOnlyTheExpectationsThatItNames(t *testing.T) {
	a := newApp(t)
	a.expect(201, "POST", "/api/v1/sources",
		`{"path": "a.csv", "expect": {"due": "weekdays by 6am, europe/london", "min_records": 0, "columns": ["id", "a, b"]}}`, "is not watched")
	a.expect(200, "PATCH", sourcePath(1), `{"name": "A"}`)
	a.hasExpect(1, `{"due":"0 6 * * 1-5","zone":"Europe/London","min_records":0,"columns":["id","a, b"]}`)
	a.expect(200, "PATCH", sourcePath(1), `{"expect": {"min_records": null, "columns": ["x"], "tolerance": "20 %", "zone": ""}}`)
	const patched = `{"due":"0 6 * * 1-5","tolerance":"20%","columns":["x"]}`
	a.hasExpect(1, patched)
	for body, field := range map[string]string{
		`{"due": "0 6 30 2 *"}`: "expect.due", `{"tolerance": 20}`: "expect.tolerance", `{"min_record": 1}`: "expect.min_record",
		`{"columns": [1]}`: "expect.columns", `{"min_records": 1.5}`: "expect.min_records", `{"zone": true}`: "expect.zone", `"daily"`: "expect",
	} {
		a.expect(400, "PATCH", sourcePath(1), `{"expect": `+body+`}`, `"field":"`+field+`"`)
	}
	a.hasExpect(1, patched)
	a.expect(200, "PATCH", sourcePath(1), `{"expect": null}`)
	a.hasExpect(1, `{}`)
}

func TestADatedSourceIsWatchedUnlessToldOtherwise(t *testing.T) {
	a := newApp(t)
	a.add(`{"path": "a-{date}.csv"}`)
	a.add(`{"path": "b-{date}.csv", "watch": false}`)
	a.expect(200, "PATCH", sourcePath(2), `{"group": "g"}`)
	a.expect(200, "POST", apiImportPath, "sources:\n- c-{date}.csv\n- b-{date}.csv\n- {path: 'd-{date}.csv', watch: no}")
	other := newApp(t)
	other.expect(200, "POST", apiImportPath, a.page("/api/v1/export"))
	for i, want := range []bool{true, false, true, false} {
		if id := int64(i + 1); a.source(id).Watch != want || other.source(id).Watch != want {
			t.Errorf("source %d: watch is not %v on both servers", id, want)
		}
	}
}

func TestExpectationsOfManySourcesChangeTogetherOrNotAtAll(t *testing.T) {
	a := newApp(t)
	a.write("in/a.csv", table("id,name", 3))
	a.write("in/b.csv", table("id,name", 3))
	a.expect(200, "POST", "/api/v1/sources/bulk", `{"path": "in", "expect": {"tolerance": "10 %"}}`, "is not watched")
	a.expect(200, "PATCH", sourcePath(2), `{"expect": {"max_records": 5}}`)
	const call = "/api/v1/sources/expect"
	a.expect(400, "POST", call, `{"ids": [1, 2], "expect": {"min_records": 9}}`, "b.csv")
	a.expect(400, "POST", call, `{"ids": [1, 7], "expect": {"min_records": 9}}`, "no source 7")
	a.expect(400, "POST", call, `{"ids": [1]}`)
	a.hasExpect(1, `{"tolerance":"10%"}`)
	a.expect(200, "POST", call, `{"ids": [1, 2], "expect": {"max_records": 5}}`, `"changed":1`, `"unwatched":2`)

	opened := a.expect(303, "POST", "/selection/expect", "source=1&source=2")
	a.page(opened.header.Get("Location"), "Expectations of 2 sources", "10%, in 2 sources")
	const save = "/selection/expect/save"
	a.expect(400, "POST", save, "source=1+2&expect.due=somedays+by+06:00", "is not a day", `value="somedays by 06:00"`)
	a.expect(400, "POST", save, "source=1+2&expect.tolerance=5%25&clear=tolerance", "not both")
	saved := a.expect(303, "POST", save, "source=1+2&expect.due=06:00&expect.max_records=&clear=tolerance&watch=on")
	a.hasExpect(2, `{"due":"0 6 * * *","max_records":5}`)
	if !a.source(1).Watch {
		t.Error("it is not watched")
	}
	notice := regexp.MustCompile(`=(\w+)`).FindStringSubmatch(saved.header.Get("Set-Cookie"))[1]
	a.expect(303, "POST", "/undo", "id="+notice)
	a.hasExpect(2, `{"max_records":5,"tolerance":"10%"}`)
}

func TestTheFormKeepsTypedExpectationsAndShowsThemInWords(t *testing.T) {
	a := newApp(t)
	form := url.Values{
		"path": {"a.csv"}, "expect.due": {"weekdays by 06:00"}, "expect.zone": {"London"},
		"expect.min_records": {"10,000"}, "expect.columns": {"id;<b>"},
	}
	a.expect(400, "POST", "/sources", form.Encode(), "is not a time zone", `value="10,000"`)
	form.Set("expect.zone", "Europe/London")
	a.expect(303, "POST", "/sources", form.Encode())
	a.page("/sources/1/edit", `value="weekdays by 06:00"`, "Next due:")
	page := a.page("/sources/1", "Weekdays by 06:00, Europe/London", "At least 10,000", "id, &lt;b&gt;", "This source is not watched")
	if strings.Contains(page, "id, <b>") {
		t.Error("a column's name became markup")
	}
	a.expect(303, "POST", "/sources/1", "path=a.csv")
	a.hasExpect(1, `{}`)
}

func TestBrowserOffersItsZoneAndShowsTheNextDueTimes(t *testing.T) {
	a := newApp(t)
	b := a.signedInBrowser()
	must(chromedp.Call(b.ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "Asia/Tokyo"}))
	b.do(chromedp.Navigate(a.http.URL + "/sources/new?path=a.csv"))
	b.click("#expectations summary")
	b.do(chromedp.SendKeys(`[name="expect.due"]`, "Fridays by 6pm"))
	b.see("#due-times", "Fri", "18:00", "JST")
	b.click(".form-card .primary")
	b.see("main", "a.csv", "Sources")
	a.hasExpect(1, `{"due":"0 18 * * 5","zone":"Asia/Tokyo"}`)
}

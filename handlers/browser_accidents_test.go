package handlers

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const ticked = `"ticked " + document.querySelectorAll("#sources input:checked").length`

// addGrouped adds a.csv and b.csv to the group North, and c.csv to South.
func (a *testServer) addGrouped() {
	a.add(`{"path": "a.csv", "group": "North"}`)
	a.add(`{"path": "b.csv", "group": "North"}`)
	a.add(`{"path": "c.csv", "group": "South"}`)
}

func (b *tab) typeIn(selector, keys string) {
	b.t.Helper()
	b.do(chromedp.SendKeys(chromedp.CSS(selector), keys))
}

func (b *tab) evaluate(script string) string {
	b.t.Helper()
	return must(chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+script+")")))
}

// expectEnterToSendNothing presses Enter in each field of the page that the selector matches.
func (b *tab) expectEnterToSendNothing(selector string) {
	b.t.Helper()
	b.see("main")
	b.evaluate(`(window.sent = [], window.note = (event) => {
		if (event.submitter?.formMethod === "dialog") return;
		sent.push(document.activeElement.outerHTML + " pressed " + event.submitter?.textContent);
		event.preventDefault();
		event.stopPropagation();
	}, addEventListener("submit", note, true))`)
	fields := fmt.Sprintf("[...document.querySelectorAll(%q)].filter((field) => field.checkVisibility())", selector)
	count := decode[int](b.evaluate(fields + ".length"))
	for i := range count {
		b.evaluate(fmt.Sprintf("%s[%d].focus()", fields, i))
		b.do(chromedp.KeyEvent(kb.Enter))
	}
	sent := b.evaluate(`(removeEventListener("submit", note, true), sent.join("\n"))`)
	if count == 0 || sent != "" {
		b.t.Errorf("Enter in %d fields of %s: %s", count, selector, sent)
	}
}

func TestBrowserEnterInAFieldPressesNoUnrelatedButton(t *testing.T) {
	a := newApp(t)
	a.addShop()
	a.write("more/a.csv", smallCSV)
	b := a.signedInBrowser()
	b.click(row + " [type=checkbox]")
	b.expectEnterToSendNothing("#source-table input, #selection input")

	b.click("#freeze button")
	b.click("#share")
	b.see("#sharing", "Revoke")
	b.expectEnterToSendNothing("#sharing input, #downloads :is(input, select)")

	b.do(chromedp.Navigate(a.http.URL + "/sources/bulk?path=more"))
	b.see(".preview", "1 new")
	b.expectEnterToSendNothing("main input")
	b.expectQuietConsole()
}

func TestBrowserDownloadsAReportWithPathsOnlyIfAsked(t *testing.T) {
	a := newApp(t)
	a.addShop()
	b := a.signedInBrowser()
	b.click("#freeze button")
	_, content := b.download(`#downloads [value="html"]`)
	if strings.Contains(content, "shop/items.csv") || !strings.Contains(content, "items.csv") {
		t.Fatal("the default download has a path, or lacks a name")
	}
	b.typeIn("#downloads select", kb.ArrowDown)
	_, content = b.download(`#downloads [value="json"]`)
	if !strings.Contains(content, a.dir) {
		t.Errorf("no path is in %s", content)
	}
}

func TestBrowserFilterShowsWhatTheListCovers(t *testing.T) {
	const chosen = `"group=" + document.getElementById("filter-group").value + ";"`
	a := newApp(t)
	a.addGrouped()
	b := a.signedInBrowser()
	b.click(row + " [type=checkbox]")
	b.typeIn("#filter-group", "N"+kb.Enter)
	b.see("#totals", "2 of 3")
	b.evaluate("history.back()")
	b.see("#source-table", "c.csv")
	b.await(chosen, "group=;")
	b.await(ticked, "ticked 0")

	b.typeIn("#filter-group", "N")
	b.await(chosen, "group=North;")
	b.click(row + " [type=checkbox]")
	b.await(chosen, "group=;")
}

func TestBrowserMoveClearsTheTicks(t *testing.T) {
	a := newApp(t)
	a.addGrouped()
	b := a.signedInBrowser()
	b.click("#select-page")
	b.typeIn("[name=to]", "West"+kb.Enter)
	b.see(row, "West")
	b.await(ticked, "ticked 0")
	b.expectQuietConsole()
}

func TestBrowserAddsOnlyTheFilesThatWerePreviewed(t *testing.T) {
	a := newApp(t)
	for _, name := range []string{"few/a.csv", "many/b.csv", "many/c.csv"} {
		a.write(name, smallCSV)
	}
	b := a.signedInBrowser()
	b.do(chromedp.Navigate(a.http.URL + "/sources/bulk?path=few"))
	b.see(".preview", "1 new")
	// Setting the value fires no input event, so the preview lags as it does on a slow connection.
	b.evaluate(`document.getElementById("path").value = "many"`)
	b.click("#apply")
	b.see("main", "Nothing was saved", "2 new")
	if got := a.names(""); got != "" {
		t.Fatalf("added %q", got)
	}
	b.click("#apply")
	b.see("#source-table", "b.csv", "c.csv")
}

func TestBrowserRefusesAnOutdatedEditFormAndKeepsWhatWasTyped(t *testing.T) {
	a := newApp(t)
	a.addGrouped()
	b := a.signedInBrowser()
	b.do(chromedp.Navigate(a.http.URL + "/sources/1/edit"))
	a.expect(200, "PATCH", sourcePath(1), `{"group": "Newer"}`)
	b.typeIn("#name", kb.End+" typed"+kb.Enter)
	b.see("main", "changed after you opened", `group from "Newer" to "North"`)
	b.await(`document.getElementById("name").value`, "a.csv typed")
	b.expectEnterToSendNothing("main input")
	a.page(sourcePath(1), `"name":"a.csv"`, `"group":"Newer"`)

	b.click("#overwrite")
	b.see("h1", "a.csv typed")
	a.page(sourcePath(1), `"group":"North"`)
}

func TestBrowserRefusesAnOutdatedTitleAndNotes(t *testing.T) {
	a := newApp(t)
	a.addShop()
	b := a.signedInBrowser()
	b.click("#freeze button")
	b.click("#caption summary")
	a.expect(200, "PATCH", "/api/v1/reports/1", `{"notes": "Newer notes"}`)
	b.typeIn("#title", kb.End+" typed"+kb.Enter)
	b.see("main", "changed after you opened", "Newer notes")
	b.click("#overwrite")
	b.see(".report", "Load report typed")
}

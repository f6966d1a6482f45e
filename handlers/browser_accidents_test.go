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

func TestBrowserMoveClearsTheTicksAndCanBeUndone(t *testing.T) {
	a := newApp(t)
	a.addGrouped()
	b := a.signedInBrowser()
	b.click("#select-page")
	b.typeIn("[name=to]", "West"+kb.Enter)
	b.see(row, "West")
	b.await(ticked, "ticked 0")
	b.see("#notice", "Moved 3 sources to West.")
	b.click("#undo [name=id]")
	b.see("#notice", "Undone.")
	a.page("/api/v1/groups", `{"name":"North","sources":2},{"name":"South","sources":1}`)

	b.click(row + " [type=checkbox]")
	b.click("#ungroup")
	b.see("#notice", "Ungrouped 1 source.")
	a.expect(200, "PATCH", sourcePath(1), `{"group": "Later"}`)
	b.click("#undo [name=id]")
	b.see("#notice", "Nothing was undone")
	b.see(row, "Later")
	b.expectQuietConsole()

	a.expect(400, "POST", "/selection/group", "source=1&to=+", "Ungroup")
}

func TestBrowserReturnsToTheSameFilterAndSortAfterADeletion(t *testing.T) {
	const query = "?group=North&sort=-name"
	a := newApp(t)
	a.addGrouped()
	b := a.signedInBrowser()
	b.do(chromedp.Navigate(a.http.URL + "/" + query))
	for _, answer := range []string{"main a.button", ".danger"} {
		b.click(row + " [type=checkbox]")
		b.click("#selection .bad")
		b.see("h1", "Delete 1 source?")
		b.click(answer)
		b.see("#source-table", "b.csv")
		b.await("location.search", query)
	}
	b.see("#notice", "Deleted 1 source.")
	b.do(chromedp.Navigate(a.http.URL))
	b.see("#source-table", "c.csv")
	b.await(`document.getElementById("notice").hidden`, "true")
}

func TestBrowserKeepsASchemaFromStrayWordsAndUndoesItsReplacement(t *testing.T) {
	a := newApp(t)
	a.addShop()
	a.expect(200, "PUT", apiSchemaPath, shopSchema)
	saved := a.page(apiSchemaPath)
	b := a.signedInBrowser()
	paste := func(text string) {
		b.do(chromedp.Navigate(a.http.URL + schemaPath))
		b.typeIn("#schema", text)
		b.click("main .primary")
	}
	for _, text := range []string{"hello, world", "orders, please"} {
		paste(text)
		b.see("main", "does not name two tables")
	}
	for _, text := range []string{"Orders,customers", "CREATE TABLE other (id int);"} {
		paste(text)
		b.see("#notice", "Saved the schema.")
		if a.page(apiSchemaPath) == saved {
			t.Errorf("%q was not saved", text)
		}
		b.click("#undo [name=id]")
		b.see("#notice", "Undone.")
		if got := a.page(apiSchemaPath); got != saved {
			t.Fatalf("Undo left %s", got)
		}
	}

	paste("orders,customers")
	b.see("#notice", "Saved the schema.")
	a.expect(200, "PUT", apiSchemaPath, "later,schema")
	b.click("#undo [name=id]")
	b.see("#notice", "Nothing was undone")
	a.page(apiSchemaPath, "later")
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
	b.see("#notice", "2 added")

	b.do(chromedp.Navigate(a.http.URL + importPath))
	b.typeIn("#yaml", "sources: [few/a.csv]")
	b.see(".preview", "1 new")
	a.add(`{"name": "a.csv", "path": "other.csv"}`)
	b.click("#apply")
	b.see("main", "Nothing was saved", `path from "other.csv" to "few/a.csv"`)
	b.click("#apply")
	b.see("#notice", "1 updated")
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

func TestBrowserRefusesOutdatedRates(t *testing.T) {
	a := newApp(t)
	a.addShop()
	b := a.signedInBrowser()
	b.do(chromedp.Navigate(a.http.URL + "/plan/forecast"))
	a.expect(303, "POST", "/plan", "workers=7")
	b.typeIn("#rate", "50k records/s"+kb.Enter)
	b.see("main", "changed after you opened")
	b.await(`document.getElementById("rate").value`, "50k records/s")
	a.page("/plan/forecast", `value="7"`)
	b.click("#overwrite")
	b.see("main", "Save and forecast")
	a.page("/plan/forecast", `value="50k records/s"`)
}

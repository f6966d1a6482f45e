package handlers

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/weighbridge/weighbridge/handlers/pages"
)

const focusedRow = `"in " + document.activeElement.closest("tbody")?.id + ";"`

func TestBrowserKeepsTheFocusInTheListWhenItsControlGoes(t *testing.T) {
	a := newApp(t)
	for _, name := range []string{"a.csv", "b.csv", "c.csv"} {
		a.write(name, smallCSV)
		a.add(`{"path": "` + name + `", "group": "North", "landing": {"marker": "_SUCCESS"}}`)
	}
	b := a.signedInBrowser()
	b.do(chromedp.Navigate(a.http.URL + "/?group=North"))
	b.click("#source-2 [type=checkbox]")
	b.typeIn("#selection .primary", kb.Enter)
	b.see("#source-2", "Weigh now")
	b.await(focusedRow, "in source-2;")

	b.typeIn("#source-2 .with-button button", kb.Enter)
	b.see("#source-2", "Counted")
	b.await(focusedRow, "in source-2;")

	b.click("#source-2 [type=checkbox]")
	b.typeIn("[name=to]", "West"+kb.Enter)
	b.see("#totals", "2 of 3")
	b.await(focusedRow, "in source-3;")
	b.expectQuietConsole()
}

func TestBrowserDropsAllPagesWhenAnUntickedSourceAppears(t *testing.T) {
	a := newApp(t)
	for i := range pages.SourcesPerPage + 1 {
		a.addSource(fmt.Sprintf("b%d.csv", i))
	}
	b := a.signedInBrowser()
	b.click("#select-page")
	b.click("#select-all input")
	a.addSource("a.csv")
	b.see("#source-table", "a.csv")
	b.await(`[...document.querySelectorAll("#select-page, #select-all input")].map((box) => box.checked).join()`, "false,false")
}

func TestBrowserDropsASearchThatWasNotSent(t *testing.T) {
	a := newApp(t)
	a.addGrouped()
	b := a.signedInBrowser()
	b.typeIn("[name=q]", "a.csv")
	b.click("#select-page")
	b.await(`"q=" + document.querySelector("[name=q]").value + ";"`, "q=;")
}

func TestBrowserGoesBackFromADeletionToAPage(t *testing.T) {
	a := newApp(t)
	a.addGrouped()
	b := a.signedInBrowser()
	b.click(row + " [type=checkbox]")
	b.click("#selection .bad")
	b.see("h1", "Delete 1 source?")
	address := b.evaluate("location.href")
	b.click(".danger")
	b.see("#notice", "Deleted 1 source.")
	b.do(chromedp.Navigate(address))
	b.see("main", "deleted already")

	b.do(chromedp.Navigate(a.http.URL + "/sources/2/delete"))
	b.click(".danger")
	b.see("#notice", "Deleted 1 source.")
}

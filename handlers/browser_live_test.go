package handlers

import (
	"testing"

	"github.com/chromedp/chromedp"
)

func TestBrowserKeepsFocusTicksAndTypingWhenRowsMove(t *testing.T) {
	a := newApp(t)
	for _, name := range []string{"a", "b", "c"} {
		a.write(name+".csv", smallCSV)
		a.add(`{"path": "` + name + `.csv", "group": "old"}`)
	}
	b := a.signedInBrowser()
	b.see("#source-3", "c.csv")
	b.do(chromedp.SendKeys(chromedp.CSS("#source-3 [type=checkbox]"), " "))

	// The row moves to the top, and the label of its tick box changes.
	a.expect(200, "PATCH", sourcePath(3), `{"name": "0 first", "group": "new"}`)
	b.see("#source-table tbody", "0 first")
	b.await(`document.activeElement.ariaLabel`, "Select 0 first")
	b.await(`document.activeElement.checked`, "true")

	b.do(chromedp.SendKeys(chromedp.CSS("[name=q]"), "half typed"))
	b.do(chromedp.SendKeys(chromedp.ID("filter-group"), "o")) // by keyboard, a choice waits for Enter
	a.expect(200, "PATCH", sourcePath(2), `{"group": "new"}`)
	b.await(`document.getElementById("filter-group").selectedOptions[0].text`, "old (1)")
	b.await(`document.querySelector("[name=q]").value`, "half typed")
	b.expectQuietConsole()
}

package handlers

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/weighbridge/weighbridge/measure/app"
)

// download clicks a link, and returns the name and the content of the file that it saves.
func (b *tab) download(selector string) (name, content string) {
	b.t.Helper()
	folder := b.t.TempDir()
	if _, err := chromedp.Call(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder}); err != nil {
		b.t.Fatal(err)
	}
	b.click(selector)
	eventually(b.t, func() (bool, any) {
		files := must(os.ReadDir(folder))
		if len(files) == 1 {
			name = files[0].Name()
		}
		return len(files) == 1 && name[0] != '.' && filepath.Ext(name) != ".crdownload", files
	})
	return name, string(must(os.ReadFile(filepath.Join(folder, name))))
}

func TestBrowserPlansALoad(t *testing.T) {
	a := newApp(t)
	a.addShop()
	a.write("schema.sql", shopSchema)
	b := a.signedInBrowser()

	b.click(`nav a[href="/plan"]`)
	b.click(`#plan-totals a[href="/plan/schema"]`)
	b.do(chromedp.SetUploadFiles(chromedp.ID("file"), []string{filepath.Join(a.dir, "schema.sql")}))
	b.click(".form-card .primary")
	b.see("main", "3 waves", "customers → orders → items", "1 file with no table", "1 table with no file")
	b.do(chromedp.Focus(chromedp.CSS(".timeline > svg")), chromedp.KeyEvent(kb.ArrowRight))
	b.see("#tip", "Worker 1: orders: 2,000 records")
	name, content := b.download(`#schedule a[href*="schedule"]`)
	if name != "schedule.csv" || !strings.Contains(content, "2100,7100,items") {
		t.Errorf("downloaded %s: %s", name, content)
	}

	b.click(`#plan-totals a[href="/plan/forecast"]`)
	b.do(chromedp.SendKeys(chromedp.ID("rate"), "10 records/s"+kb.Enter))
	b.see("#forecast", "Load without keys", "min", "Assumptions")

	b.click(`a[href="/plan/blocks"]`)
	b.see("#blocks", "items.csv")
	b.click("#blocks .primary")
	b.see("#advice", "1,250 records a block", "4 blocks")
	_, content = b.download(`#advice a[href*="csv&records=1250"]`)
	if strings.Count(content, ",1250\n") != 4 {
		t.Errorf("the offsets are %s", content)
	}
	b.do(chromedp.Focus(chromedp.ID("of")), chromedp.KeyEvent(kb.ArrowDown))
	b.await(`document.getElementById("advice").textContent === ""`, "true")

	b.click(`a[href="/plan/reconcile"]`)
	b.do(chromedp.SendKeys(chromedp.ID("counts"), "orders,1990"))
	b.click("#pasted-counts .primary")
	b.see("#reconciliation", "orders Mismatch 2,000 1,990 −10")
	b.expectQuietConsole()
}

func TestBrowserCancelsWeightByKeyAndKeepsTheNextThroughUpdates(t *testing.T) {
	a := newApp(t)
	a.write("a.csv", "truck,id\nnorth,1\nnorth,2\nsouth,3\n")
	a.weigh(a.addSource("a.csv"), app.Both)
	b := a.signedInBrowser()
	b.click(row + " .name a")
	b.see(".keys", "Weight by key")
	b.see("#column-weights", "truck") // Its sample must not take the hold that is meant for the keys.

	held := a.fs.holdNextOpen()
	b.click(".keys .primary")
	read := <-held
	b.see(".keys", "Reading")
	b.click(".keys [data-cancel]")
	eventually(t, func() (bool, any) { return read.Err() != nil, "the server is still reading" })
	b.await("document.activeElement.textContent", "Weigh its values")

	b.click(".keys .primary")
	b.see("#key-weights", "north 67% 2 16 B")
	b.click("#heading .lead")
	b.see("#history tbody", "Run 2", "Counted")
	b.see("#key-weights", "north")

	b.do(chromedp.Focus(chromedp.ID("column")), chromedp.KeyEvent(kb.ArrowDown))
	b.await(`document.getElementById("key-weights").textContent === ""`, "true")
	b.expectQuietConsole()
}

package handlers

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/dustin/go-humanize"

	"github.com/weighbridge/weighbridge/measure/app"
)

// drop drags a file from outside the browser onto the page.
func (b *tab) drop(path string) {
	b.t.Helper()
	data := &input.DragData{Items: []*input.DragDataItem{}, Files: []string{path}, DragOperationsMask: 1}
	for _, kind := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		if _, err := chromedp.Call(b.ctx, input.DispatchDragEvent, input.DispatchDragEventParams{Type: kind, X: 600, Y: 300, Data: data}); err != nil {
			b.t.Fatal(err)
		}
	}
}

func TestBrowserAddsAndWeighsTwoHundredFilesInTwoClicks(t *testing.T) {
	a := newApp(t)
	for i := range 200 {
		a.write(fmt.Sprintf("dump/table_%03d", i), table("id,name", 10))
	}
	b := a.signedInBrowser()
	b.click(`#welcome a[href="/browse"]`)
	b.click("a.folder")
	b.see("#folder", "table_000")

	b.click("#each-file")
	b.see(".preview", "200 new", "table_199")
	b.click("#apply-and-weigh")
	b.see("#totals", "200 counted", "2,000")
	b.await("location.search", "group=dump")

	b.click(`#weigh-all [name="changed"]`)
	b.see("#notice", "Nothing has changed")
	b.do(chromedp.SendKeys(chromedp.CSS("[name=q]"), "table_1"+kb.Enter))
	b.see("#totals", "100 of 200")
	b.click("#select-page")
	b.click("#selection .primary")
	a.awaitRun(a.awaitNewestRun(250), ended)
	b.await(ticked, "ticked 0")
	b.click("#select-page")
	a.expect(200, "PATCH", sourcePath(101), `{"watch": true}`)
	b.see("#source-101", "watched")
	b.await(`document.querySelectorAll("[form=selection]:checked").length`, "50")
	b.click("#select-all input")
	b.click("#selection .bad")
	b.see("h1", "Delete 100 sources?")
	b.click(".danger")
	b.see("#totals", "0 of 100")
	b.click("#no-match a")
	b.see("#totals", "100 counted", "1,000")
	b.expectQuietConsole()
}

func (a *testServer) awaitNewestRun(id int64) int64 {
	a.t.Helper()
	eventually(a.t, func() (bool, any) { got := a.send("GET", runPath(id), ""); return got.status == 200, got })
	return id
}

func TestBrowserImportsADroppedSpringFile(t *testing.T) {
	a := newApp(t)
	a.write("in/orders.csv", smallCSV)
	a.write("application.yml", fmt.Sprintf(springList, a.dir))
	b := a.signedInBrowser()
	b.do(chromedp.Navigate(a.http.URL + "/sources/import"))
	b.see(".preview", "Nothing changes until")
	b.drop(filepath.Join(a.dir, "application.yml"))
	b.see(".preview", "1 new", "1 skipped", "/srv/not-served/other.csv")
	b.click("#apply-and-weigh")
	b.see(row, "orders", "Counted")

	b.do(chromedp.Navigate(a.http.URL+"/sources/import"), chromedp.SendKeys(chromedp.ID("yaml"), a.page("/api/v1/export")))
	b.see(".preview", "1 already there", "Nothing would change")
	b.expectQuietConsole()
}

func TestBrowserUploadsADroppedFileWithProgress(t *testing.T) {
	a := newApp(t)
	records := a.writeLarge("large.csv", 1)
	b := a.signedInBrowser()
	b.see("#welcome", "drop a file")
	b.throttleUploads(largeBytes / 2)
	b.drop(filepath.Join(a.dir, "large.csv"))
	b.await(`(bar => bar?.value > 0 && bar.value < 1)(document.querySelector(".upload progress"))`, "true")
	b.see(".upload", "Uploaded. See its weight")
	b.see(row, "large.csv", "Counted", humanize.Comma(records))

	limit := a.server.config.MaxUploadBytes
	a.write("huge.csv", strings.Repeat("1\n", int(limit)))
	b.do(chromedp.Navigate(a.http.URL + "/sources/upload"))
	b.see(".dropzone", humanize.IBytes(uint64(limit)))
	b.drop(filepath.Join(a.dir, "huge.csv"))
	b.see(".upload", "larger than the limit of "+humanize.IBytes(uint64(limit)))
	b.expectQuietConsole()
}

func (b *tab) throttleUploads(bytesPerSecond float64) {
	b.t.Helper()
	conditions := []*network.Conditions{{DownloadThroughput: -1, UploadThroughput: bytesPerSecond}}
	if _, err := chromedp.Call(b.ctx, network.EmulateNetworkConditionsByRule, network.EmulateNetworkConditionsByRuleParams{MatchedNetworkConditions: conditions}); err != nil {
		b.t.Fatal(err)
	}
}

// grow adds rows to a file until stop is called, which returns how many.
func (a *testServer) grow(name string) (stop func() int) {
	ctx, cancel := context.WithCancel(a.t.Context())
	added := make(chan int, 1)
	go func() {
		rows := 0
		for ; ctx.Err() == nil; rows++ {
			a.appendTo(name, "7,Grace\n")
			time.Sleep(5 * time.Millisecond)
		}
		added <- rows
	}()
	stop = sync.OnceValue(func() int { cancel(); return <-added })
	a.t.Cleanup(func() { stop() })
	return stop
}

func TestBrowserWaitsForAGrowingFile(t *testing.T) {
	a := newApp(t)
	a.write("a.csv", table("id,name", 10))
	a.add(`{"path": "a.csv", "landing": {"quiet_for": "2s"}}`)
	b := a.signedInBrowser()
	stop := a.grow("a.csv")
	b.click(leadButton)
	b.see(row, "Waiting", "+", "B/s", "Weigh now")
	records := humanize.Comma(int64(10 + stop()))
	b.see(row, "Counted")
	b.see(row+" .exact", records)

	a.expect(200, "PATCH", sourcePath(1), `{"landing": {"quiet_for": "1h"}}`)
	b.click(row + " .name a")
	b.see("#state", "Landed")
	b.click(".lead")
	b.see("#state", "Waiting")
	b.click(`[name="skip_landing"]`)
	b.see("#state", "Counted", "without waiting")
	b.expectQuietConsole()
}

func TestBrowserSaysThatAnUploadWasKeptButNotWeighed(t *testing.T) {
	a := newApp(t, func(a *testServer) { a.maxActive = 1 })
	a.write("a.csv", smallCSV)
	a.startRun(a.add(`{"name": "waiting", "path": "a.csv", "landing": {"marker": "_SUCCESS"}}`), app.Both)
	b := a.signedInBrowser()
	b.see(row, "Waiting")
	b.drop(filepath.Join(a.dir, "a.csv"))
	b.see(".upload", "Uploaded, but its run could not start")
	b.see("#source-2", "a.csv", "Not weighed")
}

package handlers

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/dustin/go-humanize"

	"github.com/weighbridge/weighbridge/measure/app"
)

const (
	row          = "#source-1"
	leadButton   = row + " .lead"
	offlineShown = `document.getElementById("offline").checkVisibility()`
)

func (a *testServer) signedInBrowser() *tab {
	b := a.browser()
	b.do(chromedp.Navigate(a.http.URL + a.server.NewSignInLink()))
	return b
}

func TestBrowserWeighsANewSourceLive(t *testing.T) {
	a := newApp(t)
	b := a.signedInBrowser()
	records := humanize.Comma(a.writeLarge("orders.csv", 1))

	b.click(`#welcome a[href="/sources/new"]`)
	b.do(chromedp.SendKeys(chromedp.ID("path"), "orders.csv"+kb.Enter))
	b.see(row, "orders.csv", "Not weighed")
	other := newTab(b.ctx, t)
	other.do(chromedp.Navigate(a.http.URL + "/sources/1"))

	a.fs.holdAt(largeBytes / 2)
	b.click(leadButton)
	b.awaitFrame("so far")
	b.see(row, "Counting", "≈", "B/s", "left", "so far", "Cancel")
	b.await(`(({value}) => value > 0 && value < 100)(document.querySelector("progress"))`, "true")
	other.see("#state", "Counting", "B/s")

	a.fs.open()
	b.see(row+" .exact", records)
	b.see(row, "Counted", "≈", "interval")
	b.see(row+" .error", "%")
	b.await(`document.activeElement.ariaLabel`, "Weigh orders.csv")
	b.await(`document.getElementById("announcer").textContent`, "orders.csv: Counted, "+records+" records")
	other.see("#ledger", "Continuation", records)
	other.await(`document.querySelectorAll("#file .bar").length > 1 && !!document.querySelector("#against .exact-mark")`, "true")

	b.click(`nav a[href="/compare"]`)
	b.see(row, "orders.csv", records)
	b.expectQuietConsole()
	other.expectQuietConsole()
}

func TestBrowserDoubleClickStartsOneRunAndTheKeyboardCancelsIt(t *testing.T) {
	a := newApp(t)
	a.writeLarge("large.csv", 1)
	a.addSource("large.csv")
	b := a.signedInBrowser()

	a.fs.holdAt(largeBytes / 2)
	b.click(leadButton)
	b.see(row, "Counting", "Cancel")
	b.do(chromedp.QueryAfter(chromedp.CSS(leadButton), secondClick))
	b.awaitFrame("so far")
	run := a.run(1)
	if run.State != app.Running {
		t.Fatalf("the second click left the run %s", run.State)
	}

	b.do(chromedp.KeyEvent(kb.Enter))
	b.see(row, "Cancelled", "≈", "Weigh")
	a.page("/api/v1/sources/1/runs", `"total":1`)
	b.expectQuietConsole()
}

func secondClick(ctx context.Context, target *chromedp.Target, nodes []*chromedp.Node) (chromedp.Void, error) {
	return chromedp.MouseClickNode(nodes[0], chromedp.ClickCount(2))(ctx, target)
}

func TestBrowserReconnectsAfterARestart(t *testing.T) {
	a := newApp(t)
	b := a.signedInBrowser()
	_, records := a.startHeld()
	b.see(row, "Counting")

	a.stop()
	b.await(offlineShown, "true")
	a.start()
	b.see(row, "Interrupted")
	b.await(offlineShown, "false")

	b.awaitFrame("Interrupted</span>")
	b.click(leadButton)
	b.see(row, "Counted", humanize.Comma(records))
}

func TestBrowserUpdatesWhereWebsocketsAreBlocked(t *testing.T) {
	a := newApp(t)
	records := a.writeLarge("large.csv", 1)
	a.addSource("large.csv")
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Del("Upgrade")
		a.server.ServeHTTP(w, r)
	}))
	t.Cleanup(proxy.Close)
	b := a.browser()
	b.do(chromedp.Navigate(proxy.URL + a.server.NewSignInLink()))

	a.fs.holdAt(largeBytes / 2)
	b.click(leadButton)
	b.see(row, "Counting", "so far")
	a.fs.open()
	b.see(row, "Counted", humanize.Comma(records))
	b.await(offlineShown, "false")
	frames := b.received()
	if frames != "" {
		t.Errorf("a websocket got through: %s", frames)
	}
}

func TestBrowserSignsInTriesSamplesAndDeletes(t *testing.T) {
	a := newApp(t)
	b := a.browser()
	b.do(chromedp.Navigate(a.http.URL), chromedp.SendKeys(chromedp.ID("token"), testToken+kb.Enter))
	b.see("#welcome", "Try sample data")
	b.click("#make-samples")
	b.see("#totals", "7 not weighed")
	b.click(`#weigh-all [value="estimate"]`)
	b.see("#totals", "7 estimated")
	b.click("#weigh-all .primary")
	b.see("#totals", "7 counted", "Exact")

	b.click(row + " .name a")
	b.click(`a[href="/sources/1/delete"]`)
	b.click(".danger")
	b.see("#totals", "6 counted")
	b.expectQuietConsole()
}

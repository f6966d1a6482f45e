package handlers

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/weighbridge/weighbridge/measure/app"
)

func TestBrowserShowsEveryTimeOutsideAReportInItsOwnZone(t *testing.T) {
	a := newApp(t)
	id := a.addSource("feed.csv")
	deliver := func(day int) {
		a.write("feed.csv", table("id,name", 100+day))
		at := time.Date(2025, time.March, day, 22, 30, 0, 0, time.UTC)
		a.check(os.Chtimes(filepath.Join(a.dir, "feed.csv"), at, at))
		a.weigh(id, app.Both)
	}
	for day := 1; day <= 4; day++ {
		deliver(day)
	}
	a.freeze("", "")
	b := a.signedInBrowser()
	must(chromedp.Call(b.ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "Asia/Tokyo"}))

	const dates = `[...document.querySelectorAll("#deliveries svg text[y='100%'][dy='18']")].map((text) => text.textContent).join("|")`
	b.do(chromedp.Navigate(a.http.URL + "/sources/1"))
	b.see(".deliveries", "2 Mar 2025, 07:30")
	b.await(dates, "2 Mar|5 Mar|")
	b.await(`document.querySelector("#deliveries .bar").dataset.tip`, "2 Mar 2025, 07:30: 101 records")
	deliver(5)
	b.await(dates, "2 Mar|6 Mar|")

	b.do(chromedp.Navigate(a.http.URL + "/reports"))
	frozenAt := must(chromedp.Run(b.ctx, chromedp.Evaluate[string](`document.querySelector("#reports time").textContent`)))
	b.see("#earlier", frozenAt)
	b.do(chromedp.Navigate(a.http.URL + "/reports/1/delete"))
	b.see("main", frozenAt)
}

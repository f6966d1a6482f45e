package handlers

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/weighbridge/weighbridge/handlers/api"
	"github.com/weighbridge/weighbridge/web/export"
)

func TestBrowserCreatesDownloadsSharesAndRevokesAReport(t *testing.T) {
	a := newApp(t)
	a.addShop()
	b := a.signedInBrowser()

	b.click("#freeze button")
	b.see(".report", "Load report", "7,117", "items.csv")
	b.click("#caption summary")
	b.do(chromedp.SendKeys(chromedp.ID("notes"), "Loaded on Friday"), chromedp.SendKeys(chromedp.ID("title"), kb.End+" of the shop"+kb.Enter))
	b.see(".report", "Load report of the shop", "Loaded on Friday")
	for _, format := range export.Formats {
		name, content := b.download(`#downloads [value="` + format.Name + `"]`)
		if !strings.HasPrefix(name, "load-report-of-the-shop-") || !strings.HasSuffix(name, format.Extension) || !strings.Contains(readable(content), "items.csv") {
			t.Errorf("%s gave %s: %s", format.Name, name, content)
		}
	}

	b.click("#share")
	b.see("#sharing", "only on the server's own machine")
	link := must(chromedp.Run(b.ctx, chromedp.Evaluate[string](`document.getElementById("share-url").value`)))
	stranger := a.browser()
	stranger.do(chromedp.Navigate(link))
	stranger.see(".report", "Load report of the shop", "7,117")
	_, content := stranger.download(`#downloads [value="csv"]`)
	if !strings.Contains(content, "5000") || strings.Contains(content, a.dir) {
		t.Errorf("the shared CSV is %s", content)
	}
	stranger.expectQuietConsole()

	b.click("#revoke")
	b.see("#report-tools", "Share by link")
	stranger.do(chromedp.Navigate(link))
	stranger.see("main", "revoked")

	b.click(`a[href="/reports/1/delete"]`)
	b.click(".danger")
	b.see("#reports", "no reports yet")
	b.expectQuietConsole()
}

func TestBrowserReportsOnASelectionAndOnAGroup(t *testing.T) {
	a := newApp(t)
	a.addShop()
	b := a.signedInBrowser()

	b.click(row + " [type=checkbox]")
	b.click("#source-2 [type=checkbox]")
	b.click("#report-selection")
	b.see(".report-headline", "5,100", "2 of 2")

	b.click(`nav a[href="/reports"]`)
	b.see("#reports", "Selected sources")
	b.do(chromedp.SendKeys(chromedp.ID("group"), "s"), chromedp.SendKeys(chromedp.ID("title"), "Spring load"+kb.Enter))
	b.see(".report", "Spring load", "5 of 5")
	a.page("/reports", "Group shop")
	b.expectQuietConsole()
}

func TestBrowserLeadsNoReaderOfAShareLinkToSignIn(t *testing.T) {
	a := newApp(t)
	a.addShop()
	link := decode[api.Report](a.expect(200, "POST", a.freeze("", "")+"/share", "").body).ShareURL
	stranger := a.browser()
	for address, text := range map[string]string{
		link: "7,117", link + "x": "revoked", link + "x/download": "revoked", link + "/download?format=pdf": "must be one of",
	} {
		stranger.do(chromedp.Navigate(address))
		stranger.see("body", "Weighbridge", text)
		links := must(chromedp.Run(stranger.ctx, chromedp.Evaluate[[]string](`[...document.querySelectorAll("a:not(.skip)")].map((a) => a.href)`)))
		if len(links) > 0 {
			t.Errorf("%s links to %v", address, links)
		}
	}
}

func TestBrowserComparesWithAReportFromAnyPageOfTheList(t *testing.T) {
	a := newApp(t)
	a.addShop()
	a.freeze("", `{"title": "The very first"}`)
	for range 25 {
		a.freeze("", "")
	}
	b := a.signedInBrowser()
	b.do(chromedp.Navigate(a.http.URL+"/reports"), chromedp.SendKeys(chromedp.ID("earlier"), kb.End))
	b.click("#new-report .primary")
	b.see(".report", "The earlier report is “The very first”")
}

package handlers

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/weighbridge/weighbridge/handlers/api"
	"github.com/weighbridge/weighbridge/measure/app"
)

func TestBrowserSaysWhyADownloadFailed(t *testing.T) {
	a := newApp(t)
	a.addShop()
	a.freeze("", "")
	b := a.signedInBrowser()
	expectErrorPage := func(link, reason string) {
		t.Helper()
		b.click(link)
		b.see("main .empty-state", reason)
	}

	b.do(chromedp.Navigate(a.http.URL + "/plan/blocks"))
	b.click("#blocks .primary")
	b.see("#advice", "Recommended")
	a.check(os.Rename(filepath.Join(a.dir, "shop/items.csv"), filepath.Join(a.dir, "items.csv")))
	expectErrorPage(`#advice a[href*="format=csv"]`, "items.csv")
	b.see("main h1", "The files cannot be read")

	b.do(chromedp.Navigate(a.http.URL + "/reports/1"))
	a.expect(204, "DELETE", apiRoot+"/reports/1", "")
	expectErrorPage(`#downloads [value="xlsx"]`, "deleted")

	b.do(chromedp.Navigate(a.http.URL + "/plan?group=shop"))
	a.expect(204, "POST", apiRoot+"/sources/group", `{"ids": [1, 2, 3, 4, 5], "group": "store"}`)
	expectErrorPage(`#schedule a[href*="schedule"]`, "shop")
}

func TestOnlyThePagesCSVHasAByteOrderMark(t *testing.T) {
	const mark = "\uFEFF"
	a := newApp(t)
	a.write("Größe.csv", smallCSV)
	a.weigh(a.addSource("Größe.csv"), app.Both)
	frozen := a.freeze("", "")
	link := decode[api.Report](a.expect(200, "POST", frozen+"/share", "").body).ShareURL
	b := a.signedInBrowser()

	for _, page := range []struct{ address, press, call string }{
		{a.http.URL + "/reports/1", `#downloads [value="csv"]`, frozen + "/download?format=csv&redacted"},
		{link, `#downloads [value="csv"]`, frozen + "/download?format=csv&redacted"},
		{a.http.URL + "/plan", `#schedule a[href*="schedule"]`, apiRoot + "/plan/schedule"},
	} {
		b.do(chromedp.Navigate(page.address))
		_, downloaded := b.download(page.press)
		plain := a.page(page.call, "Größe")
		if strings.HasPrefix(plain, mark) || downloaded != mark+plain {
			t.Errorf("%s gave %q, and the API %q", page.address, downloaded, plain)
		}
	}
}

package handlers

import (
	"testing"

	"github.com/chromedp/chromedp"
)

func TestBrowserTakesADatedPathInOneClick(t *testing.T) {
	a := newApp(t)
	a.write("orders_03-01-2027.csv", "id\n1\n")
	a.write("orders_04-01-2027.csv", "id\n1\n")
	a.expect(200, "POST", apiRoot+"/preview", `{"path": "orders_*"}`, `"orders_{date:MM-DD-YYYY}.csv"`, `"2027-04-01"`)

	b := a.signedInBrowser()
	b.do(chromedp.Navigate(a.http.URL + "/sources/new?path=orders_*"))
	b.see("#suggestions", "from 2027-01-03 to 2027-01-04", "from 2027-03-01 to 2027-04-01")
	b.click(`[data-path*="DD-MM"]`)
	b.see("#dates", "2 dates, from 2027-01-03 to 2027-01-04")
	b.click(".form-card .primary")
	b.see(row, "orders_{date:DD-MM-YYYY}.csv")
	if source := a.source(1); !source.Watch {
		t.Errorf("it is not watched: %+v", source)
	}
	b.expectQuietConsole()
}

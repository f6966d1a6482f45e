package handlers

import (
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/dustin/go-humanize"
)

func TestBrowserWorksThroughATLSProxy(t *testing.T) {
	a := newApp(t)
	proxy := httptest.NewTLSServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(must(url.Parse(a.http.URL)))
		r.SetXForwarded()
		r.Out.Host = r.In.Host
	}})
	t.Cleanup(proxy.Close)
	public := strings.Replace(proxy.URL, "127.0.0.1", "scales.example", 1)
	browser := func() *tab {
		return a.browser(chromedp.IgnoreCertErrors, chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP scales.example 127.0.0.1"))
	}
	b := browser()

	b.do(chromedp.Navigate(public+"/sources/new"), chromedp.SendKeys(chromedp.ID("token"), testToken+kb.Enter))
	b.await("location.href", public+"/sources/new")
	cookies := must(chromedp.Call(b.ctx, network.GetCookies, network.GetCookiesParams{})).Cookies
	if len(cookies) != 1 || !cookies[0].Secure || !cookies[0].HTTPOnly {
		t.Errorf("the cookies are %+v", cookies)
	}

	a.write("a.csv", smallCSV)
	b.see("main", "Path")
	b.do(chromedp.SendKeys(chromedp.ID("path"), "a.csv"+kb.Enter))
	b.see(row, "a.csv", "Not weighed")
	b.click(row + " .lead")
	b.awaitFrame("Counted")

	records := a.writeLarge("large.csv", 1)
	b.drop(filepath.Join(a.dir, "large.csv"))
	b.see("#source-2", "Counted", humanize.Comma(records))

	b.click("#freeze button")
	b.click("#share")
	b.await(`document.getElementById("share-url")?.value`, public+"/shared/")
	stranger := browser()
	stranger.do(chromedp.Navigate(must(chromedp.Run(b.ctx, chromedp.Evaluate[string](`document.getElementById("share-url").value`)))))
	stranger.see(".report", humanize.Comma(records+3))

	b.expectRequestsOnlyTo(public)
	b.expectQuietConsole()
}

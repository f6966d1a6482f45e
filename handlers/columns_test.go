package handlers

import (
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/weighbridge/weighbridge/measure/app"
)

const pricesTable = "id,<b>note,price\n1,aaaaaaaaaa,1\n2,bbbbbbbbbb,2\n3,,3\n4,,4\n5,,secret\n"

func TestWeightByColumn(t *testing.T) {
	a := newApp(t)
	a.write("a.csv", pricesTable)
	path := sourcePath(a.addSource("a.csv")) + "/columns"
	a.expect(422, "GET", path, "", "weigh it first")
	a.weigh(1, app.EstimateOnly)

	answer := a.page(path, `"sampled":false,"records_seen":5`, `{"name":"id","type":{"kind":"integer"}`,
		`"null_share":0.6,"mean_width":10,"max_width":10,"byte_share":0.57142857`, `"message":"text only because of 1 value among numbers"`)
	page := a.page("/sources/1/columns", "&lt;b&gt;note", "57%", "3 columns, from all 5 records", "Text only because of 1 value")
	if strings.Contains(answer+page, "secret") {
		t.Error("a value of the file is quoted")
	}
	a.expect(400, "GET", path+"?file="+url.QueryEscape(filepath.Join(a.dir, "other.csv")), "", `"field":"file"`)
	a.expect(404, "GET", "/api/v1/sources/9/columns", "")

	a.weigh(1, app.Both)
	if again := a.page(path); again != answer {
		t.Errorf("the same file was sampled again: %s", again)
	}
	a.write("a.csv", "id,kg\n1,2.5\n2,3.5\n")
	a.expect(422, "GET", path, "", "has changed since it was weighed")
	a.page("/sources/1/columns", "has changed since it was weighed")
	a.weigh(1, app.Both)
	a.page(path, `"name":"kg"`)
	a.expect(200, "PATCH", sourcePath(1), `{"format": {"header": "no"}}`)
	a.weigh(1, app.Both)
	a.page(path, `"name":"column2"`)
	a.check(os.Remove(filepath.Join(a.dir, "a.csv")))
	a.expect(422, "GET", path, "", "a.csv")
}

func TestWeightByColumnOfOneOfSeveralFiles(t *testing.T) {
	a := newApp(t)
	var names, values []string
	for i := range 40 {
		names, values = append(names, "c"+strconv.Itoa(i)), append(values, strconv.Itoa(i))
	}
	a.write("d/wide.csv", strings.Join(names, ",")+"\n"+strings.Repeat(strings.Join(values, ",")+"\n", 3))
	a.write("d/cut.csv.gz", "\x1f\x8b\x08\x00")
	a.write("d/zero.csv", "")
	a.weigh(a.addSource("d"), app.Both)
	of := func(name string) string {
		return "/sources/1/columns?file=" + url.QueryEscape(filepath.Join(a.dir, "d", name))
	}

	a.page("/sources/1", "Weight by column", "one of 3 files")
	a.page(of("wide.csv"), ">c21<", "and 28 more")
	a.page(of("wide.csv")+"&all=1", ">c0<", ">c39<")
	a.page(of("zero.csv"), "The table is empty")
	a.expect(422, "GET", "/api/v1"+of("cut.csv.gz"), "", "cut.csv.gz")
}

func TestBrowserSamplesColumnsApartFromThePage(t *testing.T) {
	a := newApp(t)
	a.write("a.csv", pricesTable)
	a.weigh(a.addSource("a.csv"), app.Both)
	b := a.signedInBrowser()
	const requests = `String(performance.getEntriesByType("resource").filter(({name}) => name.includes("/columns?")).length)`

	held := a.fs.holdNextOpen()
	b.do(chromedp.Navigate(a.http.URL + "/sources/1"))
	sampling := <-held
	b.see("#by-column", "Reading")
	b.click("#by-column [data-cancel]")
	<-sampling.Done()

	b.do(chromedp.Navigate(a.http.URL + "/sources/1"))
	b.see("#column-weights", "<b>note", "57%", "from all 5 records")
	a.weigh(1, app.Both)
	b.see("#history", "Run 2")
	b.await(requests, "1")

	a.write("a.csv", "id,kg\n1,2.5\n2,3.5\n")
	a.page("/sources/1")
	b.see("#by-column", "The files have changed")
	a.weigh(1, app.Both)
	b.see("#column-weights", "kg", "decimal")
	b.expectQuietConsole()
}

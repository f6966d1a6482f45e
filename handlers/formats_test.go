package handlers

import (
	"archive/zip"
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/app"
)

// writeZip takes names and contents in turn.
func (a *testServer) writeZip(name string, members ...string) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for i := 0; i < len(members); i += 2 {
		must(must(archive.Create(members[i])).Write([]byte(members[i+1])))
	}
	a.check(archive.Close())
	a.write(name, packed.String())
}

func TestAnArchiveShowsItsMembersAndBothSizes(t *testing.T) {
	a := newApp(t)
	a.writeZip("dump.zip", "people.csv", smallCSV, "events.json", `[{"a": 1}, {"a": 2}]`)
	run := a.weigh(a.addSource("dump.zip"), app.Both)
	if run.Exact.Records != 5 || run.Exact.ExpandedBytes != int64(len(smallCSV))+20 || run.Exact.LineCount != nil {
		t.Errorf("got %s", a.page(runPath(run.ID)))
	}
	a.page(runPath(run.ID)+"/files", `"member":"events.json"`, `"packing":"zip"`)
	a.page("/sources/1", "events.json", "54 B unpacked", "member of")
}

func TestAnEstimateSaysWhyItHasNoInterval(t *testing.T) {
	a := newApp(t)
	var rows strings.Builder
	for i := range 60_000 {
		fmt.Fprintf(&rows, `"%d": {"note": "%0200d"}, `, i, i)
	}
	a.write("by-id.json", "{"+strings.TrimSuffix(rows.String(), ", ")+"}")
	run := a.weigh(a.addSource("by-id.json"), app.Both)
	if !strings.Contains(run.NoInterval, "only from its start") {
		t.Errorf("got %s", a.page(runPath(run.ID)))
	}
	a.page("/sources/1", "only from its start")
}

func TestPreviewThroughTheAPI(t *testing.T) {
	a := newApp(t)
	a.write("a.csv", smallCSV)
	preview := decode[measure.FilePreview](a.expect(200, "POST", "/api/v1/preview", `{"path": "a.csv"}`).body)
	if len(preview.Rows) != 4 || preview.Rows[0].Class != "header" || preview.Rows[2].Fields[1] != "Two\nlines" {
		t.Errorf("got %+v", preview)
	}
	a.expect(200, "POST", "/api/v1/preview", `{"path": "b.csv"}`, `"status":"missing"`)
	a.expect(400, "POST", "/api/v1/preview", `{"path": "../a.csv"}`, "serve")
}

func TestBrowserPreviewFollowsTheFormAndLeavesTheFocus(t *testing.T) {
	a := newApp(t)
	a.write("a.csv", "Sales report\n\nid;name\n1;<b>Ada</b>\n2;Bo\n3;Cy\n")
	b := a.signedInBrowser()
	b.do(chromedp.Navigate(a.http.URL+"/sources/new"), chromedp.SendKeys(chromedp.ID("path"), "a.cs"))
	b.see(".preview", "does not exist")
	b.do(chromedp.KeyEvent("v"))
	b.see(".preview", `Delimited by ";"`, "2 columns", "preamble Sales report", "<b>Ada</b>")
	b.await("document.activeElement.id", "path")

	b.click("#format summary")
	b.do(chromedp.SendKeys(chromedp.ID("delimiter"), "comma"))
	b.see(".preview", "2;Bo")
	b.await("document.activeElement.id + document.activeElement.value", "delimitercomma")
	b.expectQuietConsole()
}

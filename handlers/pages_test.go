package handlers

import (
	"net/url"
	"strings"
	"testing"

	"github.com/dustin/go-humanize"

	"github.com/weighbridge/weighbridge/handlers/pages"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/dialect"
)

func TestARefusedFormKeepsWhatWasTyped(t *testing.T) {
	a := newApp(t)
	a.addSource("taken.csv")
	a.expect(400, "POST", "/sources", "name=Orders&path=../orders.csv&delimiter=tab&header=no",
		`value="Orders"`, `value="../orders.csv"`, `value="tab"`, `<option selected>no</option>`, `aria-invalid="true"`)
	a.expect(409, "POST", "/sources", "name=taken.csv&path=other.csv", `value="other.csv"`, "Another source has that name")
	a.expect(400, "POST", "/sources/1", "path=taken.csv&header=perhaps", "perhaps", `action="/sources/1"`)
}

func TestTheFormHasEverySetting(t *testing.T) {
	a := newApp(t)
	for _, setting := range dialect.AllSettings {
		a.page("/sources/new", `name="`+setting.Name+`"`)
	}
}

func TestASourcePageAccountsForEveryLine(t *testing.T) {
	a := newApp(t)
	a.write("a.csv", "id,name,age\n1,Ada,36\n2,\"Two\nlines\",40\n\n3,Cy,41\n4,Di\n5,Ed,29\n6,Flo,30\n")
	a.weigh(a.addSource("a.csv"), app.Both)
	a.page("/sources/1", `Lines</th><td class="figure">9<`, "Header", "Blank", "Continuation", `Records</th><td class="figure">6<`, "Line 7")
}

func TestNamesAndPathsStayText(t *testing.T) {
	a := newApp(t)
	const markup = `"><img src=x>`
	a.write("drop/"+markup+".csv", smallCSV)
	a.write("drop/"+markup+"cut.csv", "id,name\n1,\"Ada\"\n2,\"Bo\"\n3,\"cut of")
	a.expect(303, "POST", "/sources", url.Values{"name": {markup}, "path": {"drop/" + markup + "*"}}.Encode())
	a.weighMany("", `{"skip_landing": true}`)
	a.expect(303, "POST", "/selection/group", url.Values{"source": {"1"}, "to": {markup}}.Encode())
	for _, path := range []string{
		"/", "/compare?sort=" + url.QueryEscape(markup), "/sources/1", "/sources/1/edit", "/sources/1/delete", "/runs/1",
		"/browse?path=drop", "/sources/bulk?path=drop", "/?q=" + url.QueryEscape(markup),
	} {
		body := a.page(path, "&lt;img src=x&gt;")
		if strings.Contains(body, "<img src=x") {
			t.Errorf("%s holds the markup", path)
		}
	}
}

func TestCompareChartsTheSampledSourcesOfALongList(t *testing.T) {
	a := newApp(t)
	records := a.writeLarge("large.csv", 1)
	a.addSource("large.csv")
	a.addMany(pages.SourcesPerPage)
	a.page("/compare", "1 sampled source ", `data-tip="large.csv: `, "of 1, over all your runs")
	a.page("/compare?sort=-name", humanize.Comma(records))
}

func TestTheTotalSaysWhenItCountsAFileOnce(t *testing.T) {
	a := newApp(t)
	a.write("a.csv", smallCSV)
	a.addSource("a.csv")
	a.addSource("*.csv")
	a.weighMany("", "")
	a.page("/", "1 file in several sources, counted once")
	a.page("/api/v1/summary", `"shared_files":1`, `"records":3`)
}

func TestBulkAddKnowsASourceByItsRelativePath(t *testing.T) {
	a := newApp(t)
	a.write("drop/a.csv", smallCSV)
	a.write("drop/b.csv", smallCSV)
	a.addSource("./drop/a.csv")
	a.add(`{"path": "elsewhere/b.csv", "name": "other"}`)
	a.propose("/api/v1/sources/bulk", `{"path": "drop"}`)
	a.page("/api/v1/sources", `"total":3`, `"name":"b.csv"`)
}

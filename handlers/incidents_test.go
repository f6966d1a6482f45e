package handlers

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/weighbridge/weighbridge/measure/app"
)

const apiIncidentsPath = apiRoot + "/incidents"

// addShortDelivery gives a new source of that name one open incident.
func (a *testServer) addShortDelivery(name string) {
	file := fmt.Sprintf("%x.csv", name)
	id := a.add(fmt.Sprintf(`{"name": %q, "path": %q, "group": "Vendor", "expect": {"min_records": 1000}}`, name, file))
	a.weigh(id, app.Both)
	a.write(file, smallCSV)
	a.weigh(id, app.Both)
}

func (a *testServer) incidentSources(query string) string {
	var names []string
	for _, i := range decode[struct{ Incidents []app.Incident }](a.page(apiIncidentsPath + "?" + query)).Incidents {
		names = append(names, i.SourceName)
	}
	return strings.Join(names, " ")
}

func TestIncidentsAreListedFilteredAndAcknowledged(t *testing.T) {
	a := newApp(t)
	a.page(apiIncidentsPath, `"incidents":[]`)
	for _, name := range []string{"orders", "stock", "prices"} {
		a.addShortDelivery(name)
	}
	for range 2 {
		a.expect(200, "POST", apiIncidentsPath+"/1/acknowledge", `{"note": "A holiday"}`, `"state":"acknowledged"`, `"note":"A holiday"`)
	}
	a.expect(409, "POST", apiIncidentsPath+"/1/acknowledge", `{"note": "Another"}`, "acknowledged already")
	a.expect(400, "POST", apiIncidentsPath+"/2/acknowledge", `{"note": "`+strings.Repeat("x", app.MaxNoteLength+1)+`"}`, "longer than")
	a.expect(404, "POST", apiIncidentsPath+"/9/acknowledge", "")
	a.expect(204, "DELETE", sourcePath(3), "")
	a.page(apiIncidentsPath+"/3", `"state":"resolved"`, `"source_deleted":true`)
	a.page("/incidents/3", "prices", "The source was deleted.")

	for query, want := range map[string]string{
		"": "prices stock orders", "state=open": "stock", "state=Open,+acknowledged": "stock orders", "kind=late": "",
		"kind=smaller&source_id=1": "orders", "q=STO": "stock", "group=Vendor": "stock orders", "limit=1&offset=1": "stock",
	} {
		if got := a.incidentSources(query); got != want {
			t.Errorf("%q gave %q, want %q", query, got, want)
		}
	}
	for _, query := range []string{"state=closed", "kind=overdue", "source_id=orders", "source=1"} {
		a.expect(400, "GET", apiIncidentsPath+"?"+query, "")
	}
	a.page(apiRoot+"/sources?status=incident", `"total":1`, `"name":"stock"`)
	a.expect(400, "POST", apiIncidentsPath+"/acknowledge", `{}`, "ids")
	a.expect(200, "POST", apiIncidentsPath+"/acknowledge", `{"ids": []}`, `"acknowledged":0`)
	a.expect(200, "POST", apiIncidentsPath+"/acknowledge", `{"ids": [1, 2, 3]}`, `"acknowledged":1`)
}

func TestAcknowledgingAllSparesAnIncidentThatThePageDidNotShow(t *testing.T) {
	a := newApp(t)
	a.addShortDelivery("orders")
	a.addShortDelivery("stock")
	got := a.send("POST", "/incidents/acknowledge?kind=smaller", "all=on&seen=1", "Content-Type", "application/x-www-form-urlencoded")
	if got.status != http.StatusSeeOther || a.incidentSources("state=open") != "stock" {
		t.Errorf("got %d, and %q open", got.status, a.incidentSources("state=open"))
	}
}

func TestAnAllClearSaysWhatWasNotChecked(t *testing.T) {
	a := newApp(t)
	a.write("a.csv", smallCSV)
	id := a.addSource("a.csv")
	a.page("/", "Nothing has been checked yet")
	a.page("/incidents", "none can be found late")
	a.weigh(id, app.Both)
	a.add(`{"path": "b.csv", "watch": true}`)
	a.add(`{"path": "c.csv", "expect": {"due": "0 6 1 1 *"}}`)
	a.page("/", "with 2 sources not checked yet", "Checking 1 of 2 feeds for lateness")
}

func TestBrowserShowsIncidentsLiveAndAcknowledgesSeveral(t *testing.T) {
	a := newApp(t)
	a.addShortDelivery("<b>orders</b>")
	b := a.signedInBrowser()
	a.addShortDelivery("stock")
	b.see("#open-incidents", "2 open incidents", "<b>orders</b>", "Too few records")
	b.await(`document.querySelector("#source-2 .strip").ariaLabel`, "0 of 1 with no fault found", "smaller")

	b.do(chromedp.Navigate(a.http.URL + "/incidents"))
	b.click("#select-page")
	b.typeIn("#selection [name=note]", "A holi")
	a.addShortDelivery("prices")
	b.see("#incident-list", "prices")
	b.typeIn("#selection [name=note]", "day"+kb.Enter)
	b.see("#notice", "Acknowledged 2 incidents.")
	a.page(apiIncidentsPath+"/1", `"note":"A holiday"`)

	b.do(chromedp.Navigate(a.http.URL + "/incidents/3"))
	b.typeIn("[name=note]", "Known"+kb.Enter)
	b.see(".incident-steps", "Acknowledged", "Known")
	b.expectQuietConsole()
}

package handlers

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/weighbridge/weighbridge/handlers/api"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/web/export"
)

const schedulesPath = apiRoot + "/schedules"

func (a *testServer) addSchedule(body string) api.Schedule {
	a.t.Helper()
	return decode[api.Schedule](a.expect(http.StatusCreated, "POST", schedulesPath, body).body)
}

func (a *testServer) runSchedule(id int64) (schedule api.Schedule) {
	a.t.Helper()
	address := fmt.Sprintf("%s/%d", schedulesPath, id)
	a.expect(http.StatusAccepted, "POST", address+"/run", "")
	eventually(a.t, func() (bool, any) {
		schedule = decode[api.Schedule](a.page(address))
		return !schedule.Running, schedule
	})
	return schedule
}

// addScheduleReceiver adds a channel that gets no incidents, and returns a function that waits for its next body.
func (a *testServer) addScheduleReceiver(kind string) (next func() string) {
	bodies := make(chan string, 10)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		bodies <- string(must(io.ReadAll(r.Body)))
		must(io.WriteString(w, "ok"))
	}))
	a.t.Cleanup(receiver.Close)
	a.expect(http.StatusCreated, "POST", apiRoot+"/channels",
		fmt.Sprintf(`{"name": "Reports", "kind": %q, "url": %q, "kinds": ["duplicate"]}`, kind, receiver.URL))
	return func() string {
		a.t.Helper()
		select {
		case body := <-bodies:
			return body
		case <-time.After(patience):
			a.t.Fatal("no message came")
			return ""
		}
	}
}

func TestAScheduleSendsFiguresAndALinkButNoPaths(t *testing.T) {
	for _, kind := range []string{"webhook", "slack"} {
		t.Run(kind, func(t *testing.T) {
			a := newApp(t)
			next := a.addScheduleReceiver(kind)
			a.write("private/orders.csv", table("id,name", 1234))
			a.add(`{"path": "private/orders.csv", "name": "Orders", "group": "shop"}`)
			a.add(`{"path": "private/gone.csv", "name": "private/gone.csv", "group": "shop"}`)
			schedule := a.addSchedule(`{"cron": "@yearly", "group": "shop", "title": "<!channel>", "channel_id": 1}`)
			link := strings.TrimPrefix(schedule.ShareURL, a.http.URL)
			expectMessage := func(texts ...string) {
				t.Helper()
				a.runSchedule(schedule.ID)
				body := next()
				for _, text := range texts {
					if !strings.Contains(body, text) {
						t.Errorf("no %q in %s", text, body)
					}
				}
				if strings.Contains(body, "private") || strings.Contains(body, filepath.Base(filepath.Dir(a.dir))) {
					t.Errorf("a path is in %s", body)
				}
			}
			expectMessage("1,234 records", "incomplete", "csv has no weight: missing.", link)
			a.expect(http.StatusNoContent, "DELETE", schedulesPath+"/1/share", "")
			expectMessage("1,234 records", "/schedules/1")
			a.expect(http.StatusNoContent, "POST", apiRoot+"/sources/group", `{"ids": [1, 2], "group": ""}`)
			expectMessage("source is in a group called")
			a.page("/schedules/1", "Failed", "No report was made: no source is in a group called")

			a.expect(http.StatusNoContent, "DELETE", apiRoot+"/channels/1", "")
			a.expect(http.StatusOK, "PATCH", schedulesPath+"/1", `{"paused": true}`, "its channel has been deleted")
			a.page("/reports", "Its channel has been deleted", "Paused", "&lt;!channel&gt;")
			for _, event := range must(a.server.config.App.Events(t.Context(), app.EventQuery{Limit: 1000})) {
				if strings.Contains(string(event.Before)+string(event.After), filepath.Base(link)) {
					t.Errorf("the share code is in the event %s", event.Action)
				}
			}
		})
	}
}

func TestASchedulesLinkIsGuardedAsAReportsIs(t *testing.T) {
	a := newApp(t)
	a.addShop()
	link := strings.TrimPrefix(a.addSchedule(`{"cron": "@yearly"}`).ShareURL, a.http.URL)
	if got := a.anonymous("GET", link, ""); got.status != http.StatusNotFound || !strings.Contains(got.body, "No report yet") {
		t.Errorf("before the first report: %d %s", got.status, got.body)
	}
	a.runSchedule(1)
	a.write("shop/orders.csv", table("id,name", 3000))
	latest := a.runSchedule(1).LatestReportID
	a.page(fmt.Sprint(apiRoot, "/reports/", latest), `"schedule_id":1`)
	for _, format := range export.Formats {
		got := a.anonymous("GET", link+"/download?redacted=false&format="+format.Name, "")
		want := a.page(fmt.Sprintf("/download/reports/%d?redacted=true&format=%s", latest, format.Name))
		if got.status != http.StatusOK || format.Name != "xlsx" && got.body != want {
			t.Errorf("%s: %d %s", format.Name, got.status, got.body)
		}
	}
	got := a.anonymous("GET", link, "")
	if !strings.Contains(got.body, "3,000") || strings.Contains(got.body, a.dir) ||
		got.header.Get("Cache-Control") != "no-store" || got.header.Get("X-Robots-Tag") != "noindex" {
		t.Errorf("%v %s", got.header, got.body)
	}
	a.expect(http.StatusNoContent, "DELETE", schedulesPath+"/1/share", "")
	a.expect(http.StatusOK, "POST", schedulesPath+"/1/share", "", "share_url")
	if revoked, unknown := a.anonymous("GET", link, ""), a.anonymous("GET", "/shared/none", ""); revoked.body != unknown.body {
		t.Errorf("a revoked link: %d %s", revoked.status, revoked.body)
	}
	a.expect(http.StatusNoContent, "DELETE", schedulesPath+"/1", "")
	a.page(schedulesPath, `"schedules":[]`)
}

func TestABadScheduleIsRefusedByField(t *testing.T) {
	a := newApp(t)
	a.addSchedule(`{"cron": "Mondays at 9am, Europe/London"}`)
	stored := a.page(schedulesPath, `"cron":"0 9 * * 1"`, `"zone":"Europe/London"`, `"wait":"30m"`, `"total":1`)
	for body, field := range map[string]string{
		`{"cron": ""}`: "cron", `{"cron": "0 25 * * *"}`: "cron", `{"cron": "0 0 31 2 *"}`: "cron", `{"cron": "sometimes"}`: "cron",
		`{"cron": "@daily", "zone": "Mars/Olympus"}`: "zone",
		`{"cron": "@daily", "wait": "30"}`:           "wait",
		`{"cron": "@daily", "wait": "2d"}`:           "wait",
		`{"cron": "@daily", "wait": 30}`:             "wait",
		`{"cron": "@daily", "group": "none"}`:        "group",
		`{"cron": "@daily", "channel_id": 7}`:        "channel_id",
		`{"cron": "@daily", "title": "a\nb"}`:        "title",
	} {
		a.expect(http.StatusBadRequest, "POST", schedulesPath, body, `"field":"`+field+`"`)
		a.expect(http.StatusBadRequest, "PATCH", schedulesPath+"/1", body, `"field":"`+field+`"`)
	}
	a.expect(http.StatusBadRequest, "POST", schedulesPath, `{"cron": "@daily", "groups": "shop"}`, "groups")
	a.expect(http.StatusBadRequest, "POST", schedulesPath+"?group=shop", `{"cron": "@daily"}`, "in the body")
	a.expect(http.StatusBadRequest, "POST", "/schedules", "cron=now+and+then&title=Kept", `value="Kept"`, `value="now and then"`)
	a.expect(http.StatusBadRequest, "POST", "/schedules/1", "cron=@daily&version=earlier", "Save anyway")
	a.page(schedulesPath, stored)
}

func TestBrowserAddsRunsEditsAndDeletesASchedule(t *testing.T) {
	a := newApp(t)
	a.addShop()
	b := a.signedInBrowser()
	b.click(`nav a[href="/reports"]`)
	b.click("#new-schedule")
	b.see("#schedule-form", "Schedule a report")
	b.do(chromedp.SendKeys(chromedp.ID("cron"), "the 1st of each month at 7am"+kb.Enter))
	b.see("#outcome", "Not run yet")

	a.write("waiting.csv", smallCSV)
	a.add(`{"path": "waiting.csv", "landing": {"marker": "done"}}`)
	b.click("#schedule .run")
	b.see("#outcome", "Running")
	a.write("done", "")
	b.see("#outcome", "Done", "7,120 records")
	b.await(`document.getElementById("share-url").value`, decode[api.Schedule](a.page(schedulesPath+"/1")).ShareURL)

	b.click("#schedule .pause")
	b.see("#next", "Paused")
	b.click(`a[href="/schedules/1/edit"]`)
	b.see("#schedule-form", "Edit")
	b.do(chromedp.SendKeys(chromedp.ID("title"), "Yearly"+kb.Enter))
	b.see("#schedule", "Yearly", "Paused")
	b.click(`a[href="/schedules/1/delete"]`)
	b.click(".danger")
	b.see("#reports", "scheduled")
	b.expectQuietConsole()
}

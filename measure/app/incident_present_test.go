package app_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/feed"
)

func TestAFeedThatHasStoppedWhenItIsAddedDoesNotLookFine(t *testing.T) {
	sameDay := feed.Expect{Due: bySix.Due, DaysBehind: new(0)}
	for name, c := range map[string]struct {
		expect    feed.Expect
		lastDay   int
		isCopied  bool
		incidents []string
		missing   int
	}{
		"up to date":                       {bySix, 0, true, nil, 0},
		"missed this morning":              {bySix, -1, false, []string{"late open"}, 1},
		"perhaps dated yesterday":          {bySix, -1, true, nil, 1},
		"known not to be dated yesterday":  {sameDay, -1, true, []string{"late open"}, 1},
		"stopped days ago":                 {bySix, -4, true, []string{"late open"}, 4},
		"stopped, with no due time stated": {feed.Expect{}, -4, false, nil, 1},
		"stopped, and copied in":           {feed.Expect{}, -4, true, nil, 1},
		"copied in up to yesterday":        {feed.Expect{}, -1, true, nil, 0},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, f *fixture) {
				until("01-01 12:00:00")
				for day := -14; day <= c.lastDay; day++ {
					f.writeOrders(day, 1000+day)
					if at := time.Now().AddDate(0, 0, day).Add(-7 * time.Hour); !c.isCopied {
						f.check(os.Chtimes(f.path("orders_"+dayFromNow(day)+".csv"), at, at))
					}
				}
				elapse(time.Minute)
				id := f.add(app.Source{Path: f.path("orders_{date}.csv"), Watch: true, Expect: c.expect})
				elapse(5 * time.Minute)
				f.expectIncidents(c.incidents...)
				strip := must(f.FeedOverviews(f.ctx, []app.SourceStatus{f.status(id)}))[id].Strip
				missing := slices.DeleteFunc(slices.Clone(strip), func(m app.DeliveryMark) bool { return m.Records != nil })
				if len(missing) != c.missing || f.summary().Attention.Sources != min(1, c.missing) {
					t.Errorf("got %+v and %+v", missing, f.summary().Attention)
				}
				f.writeOrders(0, 1000)
				elapse(5 * time.Minute)
				if got := f.summary().Attention; got != (app.Attention{}) {
					t.Errorf("after today's delivery: %+v", got)
				}
			})
		})
	}
}

func TestTheLatestDeliveryIsHeldToWhatIsDeclaredThoughItWasThereBefore(t *testing.T) {
	for _, path := range []string{"orders_{date}.csv", "orders_2000-01-01.csv"} {
		inBubble(t, func(t *testing.T, f *fixture) {
			for day, records := range []int{40, 500, 30, 501} {
				f.writeOrders(-day, records)
			}
			elapse(time.Minute)
			id := f.add(app.Source{Path: f.path(path), Watch: true, Expect: atLeast100})
			elapse(5 * time.Minute)
			f.weigh(id, app.Both)
			if got := f.expectIncidents("smaller open").Message; !strings.Contains(got, "40") {
				t.Errorf("got %q", got)
			}
			f.edit(id, func(s *app.Source) { s.Expect.Columns = []string{"amount"} })
			f.expectIncidents("smaller open", "columns_changed open")
			f.edit(id, func(s *app.Source) { s.Expect = feed.Expect{} })
			f.expectIncidents("smaller resolved", "columns_changed resolved")
		})
	}
}

func TestTighterExpectationsApplyToTheLatestDelivery(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		id := f.addPath("a.csv")
		f.deliverNextDay(id, "a.csv", table("id,name", 50))
		f.deliverNextDay(id, "a.csv", table("id,name", 51))
		f.edit(id, func(s *app.Source) { s.Expect = atLeast100 })
		f.check(f.AcknowledgeIncident(f.ctx, user, f.expectIncidents("smaller open").ID, ""))
		f.edit(id, func(s *app.Source) { s.Expect.MaxRecords = new(int64(1000)) })
		f.expectIncidents("smaller acknowledged")
	})
}

func TestAnAcknowledgedOutageOpensAgainAfterAWeek(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.config.WatchEvery = 6 * time.Hour
		f.restart()
		f.add(app.Source{Path: "a.csv", Watch: true, Expect: bySix})
		until("01-01 07:00:00")
		f.check(f.AcknowledgeIncident(f.ctx, user, f.expectIncidents("late open").ID, "A holiday"))
		until("01-08 06:30:00")
		f.expectIncidents("late acknowledged")
		until("01-09 07:00:00")
		opened := must(f.Events(f.ctx, app.EventQuery{Action: app.IncidentOpened, Limit: 10}))
		if got := f.incidents(); len(got) != 1 || got[0].State != app.IncidentIsOpen || len(opened) != 2 {
			t.Errorf("got %+v and %d events", got, len(opened))
		}
	})
}

func TestTheKeysOfJSONAreItsColumns(t *testing.T) {
	objects := func(key string, n int) (lines []string) {
		for i := range n {
			lines = append(lines, fmt.Sprintf(`{"id":%d,%q:1,"more":{"amount":2}}`, i, key))
		}
		return lines
	}
	for name, join := range map[string]func([]string) string{
		"jsonl":    func(lines []string) string { return strings.Join(lines, "\n") + "\n" },
		"jsonl.gz": func(lines []string) string { return gzipped(strings.Join(lines, "\n") + "\n") },
		"json":     func(lines []string) string { return `{"data":[` + strings.Join(lines, ",") + "]}" },
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(_ *testing.T, f *fixture) {
				id := f.add(app.Source{Name: "orders", Path: "a." + name, Expect: feed.Expect{Columns: []string{"ID", "amount"}}})
				f.deliverNextDay(id, "a."+name, join(objects("amount", 50)))
				f.weigh(id, app.Both)
				f.expectCheck(app.CheckRequest{}, app.CheckPassed, "")
				f.deliverNextDay(id, "a."+name, join(objects("total", 51)))
				f.expectCheck(app.CheckRequest{}, app.CheckFaulty, "amount")
				f.deliverNextDay(id, "a."+name, join(objects("amount", 52)))
				f.expectCheck(app.CheckRequest{}, app.CheckPassed, "")
				f.expectIncidents("columns_changed open")
			})
		})
	}
}

func TestAChangeBetweenUTF8AndLatin1IsSeen(t *testing.T) {
	const ascii, utf8, latin1 = "Zoe", "Zoë", "Zo\xeb"
	for _, c := range []struct {
		names []string
		want  string
	}{
		{[]string{utf8, ascii, utf8, ascii}, ""},
		{[]string{latin1, ascii, latin1}, ""},
		{[]string{utf8, ascii, latin1, latin1, utf8}, "the text is not UTF-8"},
		{[]string{ascii, latin1}, "the text is not UTF-8"},
		{[]string{latin1, ascii, utf8, utf8}, "the text is now UTF-8"},
	} {
		inBubble(t, func(t *testing.T, f *fixture) {
			id := f.addPath("a.csv")
			for i, name := range c.names {
				f.deliverNextDay(id, "a.csv", table("id,name", 50+i)+"99,"+name+"\n")
			}
			if c.want == "" {
				f.expectIncidents()
			} else if got := f.expectIncidents("format_changed open").Message; !strings.Contains(got, c.want) {
				t.Errorf("%q: got %q", c.names, got)
			}
		})
	}
}

package app_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/feed"
)

// expectCheck asks until the server has done its own part, and then wants a state and some words of the reason.
func (f *fixture) expectCheck(request app.CheckRequest, want app.CheckState, reason string) app.Check {
	f.t.Helper()
	request.Source = "Orders"
	got := must(f.Check(f.ctx, user, request))
	for i := 0; i < 60 && got.State != want && (got.State == app.CheckCounting || got.State == app.CheckArriving); i++ {
		elapse(time.Second)
		got = must(f.Check(f.ctx, user, request))
	}
	if got.State != want || !strings.Contains(got.Reason, reason) {
		f.t.Fatalf("%+v: got %s: %s; want %s: %s", request, got.State, got.Reason, want, reason)
	}
	return got
}

func dayFromNow(days int) string { return time.Now().UTC().AddDate(0, 0, days).Format(time.DateOnly) }

func (f *fixture) writeOrders(daysFromNow, records int) {
	f.write("orders_"+dayFromNow(daysFromNow)+".csv", table("id,name", records))
}

// addOrders adds a dated source with two weeks of history, up to yesterday.
func (f *fixture) addOrders(watch bool) int64 {
	for day := -14; day < 0; day++ {
		f.writeOrders(day, 1000+day)
	}
	return f.add(app.Source{Name: "orders", Path: f.path("orders_{date}.csv"), Watch: watch})
}

func TestACheckPassesOnlyTodaysDeliveryAsItIsNow(t *testing.T) {
	for _, watch := range []bool{true, false} {
		inBubble(t, func(t *testing.T, f *fixture) {
			id := f.addOrders(watch)
			f.expectCheck(app.CheckRequest{Date: "yesterday"}, app.CheckPassed, "")
			f.expectCheck(app.CheckRequest{}, app.CheckMissing, "no files for "+dayFromNow(0))

			f.writeOrders(0, 1001)
			f.expectCheck(app.CheckRequest{}, app.CheckArriving, "")
			f.expectCheck(app.CheckRequest{}, app.CheckPassed, "")

			f.writeOrders(0, 1002)
			if got := f.expectCheck(app.CheckRequest{}, app.CheckPassed, ""); got.Delivery.Records != 1002 {
				t.Errorf("passed on the count of the file that was replaced: %+v", got.Delivery)
			}
			f.write("orders_"+dayFromNow(0)+".csv.md5", strings.Repeat("0", 32)+"\n")
			f.expectCheck(app.CheckRequest{}, app.CheckFailed, "")

			f.check(os.Remove(f.path("orders_" + dayFromNow(-2) + ".csv")))
			f.expectCheck(app.CheckRequest{Date: dayFromNow(-2)}, app.CheckMissing, "")
			f.edit(id, func(s *app.Source) { s.Expect.DaysBehind = new(1) })
			f.expectCheck(app.CheckRequest{}, app.CheckPassed, "")
			f.edit(id, func(s *app.Source) { s.Landing.Marker = "READY" })
			f.expectCheck(app.CheckRequest{}, app.CheckArriving, "READY")
		})
	}
}

func TestADateThatHasLostAPartDoesNotPassACheck(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		folder, yesterday := "dt="+dayFromNow(-1), app.CheckRequest{Date: "yesterday"}
		f.write("dt="+dayFromNow(0)+"/a.csv", table("id,name", 31))
		f.write(folder+"/a.csv", table("id,name", 10))
		f.write(folder+"/b.csv", table("id,name", 20))
		f.add(app.Source{Name: "orders", Path: f.path("dt={date}/*.csv"), Watch: true})
		f.expectCheck(yesterday, app.CheckPassed, "")
		f.check(os.Remove(f.path(folder + "/b.csv")))
		for range 2 {
			f.expectCheck(yesterday, app.CheckMissing, "removed")
			elapse(time.Minute)
		}
	})
}

func TestACheckJudgesHistoryAndByThePresentExpectations(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		f.writeOrders(0, 100)
		id := f.addOrders(true)
		f.expectCheck(app.CheckRequest{}, app.CheckFaulty, "Smaller than usual: 100 records")
		f.edit(id, func(s *app.Source) { s.Expect.MinRecords = new(int64(50)) })
		f.expectCheck(app.CheckRequest{}, app.CheckPassed, "")
		f.edit(id, func(s *app.Source) { s.Expect.Columns = []string{"amount"} })
		f.expectCheck(app.CheckRequest{Date: "yesterday"}, app.CheckFaulty, "lacks amount")
	})
}

func TestAnAcknowledgedFaultPassesOnlyOnRequest(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		f.addOrders(true)
		elapse(time.Minute)
		f.writeOrders(0, 500)
		accepting := app.CheckRequest{AcceptAcknowledged: true}
		got := f.expectCheck(accepting, app.CheckFaulty, "500 records")
		must(f.AcknowledgeIncidents(f.ctx, user, []int64{got.Faults[0].IncidentID}, "asked the vendor"))
		f.expectCheck(app.CheckRequest{}, app.CheckFaulty, "500 records")
		f.expectCheck(accepting, app.CheckPassed, "")
		f.writeOrders(0, 20)
		f.expectCheck(accepting, app.CheckFaulty, "20 records")
	})
}

func TestANewLayoutFailsLaterChecksUntilItIsAcknowledged(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		f.addOrders(false)
		f.expectCheck(app.CheckRequest{Date: "yesterday"}, app.CheckPassed, "")
		f.write("orders_"+dayFromNow(0)+".csv", table("id,city", 1000))
		f.expectCheck(app.CheckRequest{}, app.CheckFaulty, "added city")
		elapse(24 * time.Hour)
		f.writeOrders(0, 1001)
		f.expectCheck(app.CheckRequest{}, app.CheckPassed, "")
		f.write("orders_"+dayFromNow(0)+".csv", table("id,city", 1002))
		got := f.expectCheck(app.CheckRequest{}, app.CheckFaulty, "nobody has acknowledged")
		must(f.AcknowledgeIncidents(f.ctx, user, []int64{got.Faults[0].IncidentID}, "the loader is ready"))
		f.expectCheck(app.CheckRequest{}, app.CheckPassed, "")
	})
}

func TestACheckDoesNotCountABrokenFileAtEveryPoll(t *testing.T) {
	for _, path := range []string{"orders_{date}.csv.gz", "*.gz"} {
		inBubble(t, func(t *testing.T, f *fixture) {
			name, whole := "orders_"+dayFromNow(0)+".csv.gz", gzipped(table("id,name", 1000))
			f.write(name, whole[:len(whole)/2])
			id := f.add(app.Source{Name: "orders", Path: f.path(path)})
			for range 3 {
				f.expectCheck(app.CheckRequest{}, app.CheckFailed, name)
			}
			if runs := f.runCount(id); runs != 1 {
				t.Errorf("%s: %d runs", path, runs)
			}
			f.write(name, whole)
			f.expectCheck(app.CheckRequest{}, app.CheckPassed, "")
		})
	}
}

func TestACountThatSkippedTheWaitDoesNotPassACheck(t *testing.T) {
	for _, path := range []string{"orders_{date}.csv", "*.csv"} {
		inBubble(t, func(_ *testing.T, f *fixture) {
			f.write("orders_"+dayFromNow(0)+".csv", table("id,name,city", 100)+"100,Gr")
			id := f.add(app.Source{Name: "orders", Path: f.path(path)})
			f.await(must(f.StartRun(f.ctx, user, id, app.RunRequest{Mode: app.Both, SkipLanding: true})))
			f.expectCheck(app.CheckRequest{}, app.CheckFailed, "last row")
		})
	}
}

func TestAnUndatedDeliveryPassesOnlyWhileItIsThePresentOne(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		elapse(5 * time.Hour)
		f.write("drop/a.csv", table("id,name", 100))
		id := f.add(app.Source{Name: "orders", Path: f.path("drop")})
		f.expectCheck(app.CheckRequest{}, app.CheckPassed, "")
		elapse(24 * time.Hour)
		f.expectCheck(app.CheckRequest{}, app.CheckMissing, "nothing has come today")
		f.expectCheck(app.CheckRequest{Date: "yesterday"}, app.CheckPassed, "")
		f.expectCheck(app.CheckRequest{Date: "today"}, app.CheckMissing, "")

		f.write("drop/b.csv", table("id,name", 60))
		f.write("drop/c.csv", table("id,name", 50))
		if got := f.expectCheck(app.CheckRequest{}, app.CheckPassed, ""); got.Delivery.Records != 110 {
			t.Errorf("got %+v", got.Delivery)
		}
		f.write("drop/d.csv.part", "id,")
		f.expectCheck(app.CheckRequest{}, app.CheckArriving, "d.csv.part")
		f.check(errors.Join(os.Remove(f.path("drop/d.csv.part")), os.Remove(f.path("drop/c.csv"))))
		f.expectCheck(app.CheckRequest{}, app.CheckMissing, "removed")

		// What comes in the evening is for the morning's due time.
		f.edit(id, func(s *app.Source) { s.Expect.Due = "0 6 * * *" })
		elapse(17 * time.Hour)
		f.write("drop/e.csv", table("id,name", 105))
		elapse(7 * time.Hour)
		f.expectCheck(app.CheckRequest{}, app.CheckPassed, "")
		elapse(24 * time.Hour)
		f.expectCheck(app.CheckRequest{}, app.CheckMissing, "nothing has come today")
	})
}

func TestACheckOfAnHourlyFeedTakesAnHourOrTheLatest(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		elapse(5*time.Hour + 20*time.Minute)
		for hour := range 6 {
			f.write(fmt.Sprintf("orders_%sT%02d.csv", dayFromNow(0), hour), table("id,name", 100+hour))
		}
		f.add(app.Source{Name: "orders", Path: f.path("orders_{date}.csv"), Expect: feed.Expect{Due: "30 * * * *"}})
		f.expectCheck(app.CheckRequest{}, app.CheckPassed, "")
		f.expectCheck(app.CheckRequest{Date: dayFromNow(0) + "T02"}, app.CheckPassed, "")
		if _, err := f.Check(f.ctx, user, app.CheckRequest{Source: "orders", Date: "today"}); err == nil {
			t.Error("one hour stood for the day")
		}
		elapse(3 * time.Hour)
		f.expectCheck(app.CheckRequest{}, app.CheckMissing, "was due by")
	})
}

func TestADuplicateIsProvedByAllItsContent(t *testing.T) {
	large := table("id,name", 1_350_000)
	for name, c := range map[string]struct {
		today        string
		removesFirst bool
		want         app.CheckState
		reason       string
	}{
		"a copy":                   {large, false, app.CheckFaulty, "MB."},
		"one byte between samples": {strings.Replace(large, "\n5000,Grace", "\n5000,Grade", 1), false, app.CheckPassed, ""},
		"the original has gone":    {large, true, app.CheckFaulty, "only samples"},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(_ *testing.T, f *fixture) {
				yesterday := "orders_" + dayFromNow(-1) + ".csv"
				f.writeOrders(-2, 1_300_000)
				f.write(yesterday, large)
				f.add(app.Source{Name: "orders", Path: f.path("orders_{date}.csv"), Watch: true})
				f.expectCheck(app.CheckRequest{Date: "yesterday"}, app.CheckPassed, "")
				if c.removesFirst {
					f.check(os.Remove(f.path(yesterday)))
				}
				f.write("orders_"+dayFromNow(0)+".csv", c.today)
				got := f.expectCheck(app.CheckRequest{}, c.want, c.reason)
				if strings.Contains(got.Reason, "samples") != c.removesFirst {
					f.t.Error(got.Reason)
				}
			})
		})
	}
}

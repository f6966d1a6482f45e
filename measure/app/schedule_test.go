package app_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/report"
)

// A bubble's clock starts at midnight UTC on Saturday 1 January 2000.

func (f *fixture) addSchedule(settings app.ScheduleSettings) int64 {
	return must(f.AddSchedule(f.ctx, user, settings))
}

func (f *fixture) schedule(id int64) app.Schedule { return must(f.Schedule(f.ctx, id)) }

func (f *fixture) editSchedule(id int64, change func(*app.ScheduleSettings)) {
	f.t.Helper()
	f.check(f.EditSchedule(f.ctx, user, id, func(settings *app.ScheduleSettings) error {
		change(settings)
		return nil
	}))
}

func (f *fixture) runSchedule(id int64) app.ScheduleOutcome {
	f.check(f.RunSchedule(f.ctx, user, id))
	elapse(time.Minute)
	return *f.schedule(id).Last
}

// expectReports fails unless the reports were made in those minutes of UTC, each with one event that sends it.
func (f *fixture) expectReports(want ...string) {
	f.t.Helper()
	var got []string
	for _, entry := range slices.Backward(must(f.ReportEntries(f.ctx, app.Page{Limit: 100})).Items) {
		got = append(got, entry.CreatedAt.UTC().Format("Jan 2 15:04"))
	}
	sent := must(f.Events(f.ctx, app.EventQuery{Action: app.ScheduleRan, Limit: 100}))
	if !slices.Equal(got, want) || len(sent) != len(want) {
		f.t.Fatalf("reports at %q with %d events, want %q", got, len(sent), want)
	}
}

func (f *fixture) sharedBy(id int64) report.Report {
	return must(f.SharedReport(f.ctx, f.schedule(id).ShareCode))
}

// addUnlanded adds a source whose marker has yet to be written.
func (f *fixture) addUnlanded(name string) int64 {
	f.write(name, smallCSV)
	source := app.Source{Path: name}
	source.Landing.Marker = "{name}.done"
	return f.add(source)
}

func TestAScheduleWeighsWhatHasChangedAndItsLinkShowsTheLatest(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.write("a.csv", table("id,name", 10))
		f.write("b.csv", table("id,name", 5))
		f.write("other.csv", smallCSV)
		a, b, other := f.add(app.Source{Path: "a.csv", Group: "Shop"}), f.add(app.Source{Path: "b.csv", Group: "Shop"}), f.addPath("other.csv")
		id := f.addSchedule(app.ScheduleSettings{Group: " shop", Cron: "Weekdays at 7am"})
		if _, err := f.SharedReport(f.ctx, f.schedule(id).ShareCode); !errors.Is(err, app.ErrNoReportYet) {
			t.Fatalf("before the first report: %v", err)
		}
		elapse(56 * time.Hour)
		if got := f.sharedBy(id); got.Total.Records != 15 || got.Title != "Load report: Shop" || !got.IsRedacted {
			t.Fatalf("on Monday: %+v", got)
		}
		f.write("a.csv", table("id,name", 12))
		elapse(24 * time.Hour)
		f.expectReports("Jan 3 07:00", "Jan 4 07:00")
		got, last := f.sharedBy(id), f.schedule(id).Last
		if got.Total.Records != 17 || got.Change == nil || last.State != app.ScheduleDone || last.ReportID != 2 {
			t.Errorf("on Tuesday: %+v, %+v", got, last)
		}
		if runs := []int{f.runCount(a), f.runCount(b), f.runCount(other)}; !slices.Equal(runs, []int{2, 1, 0}) {
			t.Errorf("the sources have had %v runs", runs)
		}

		f.check(f.DeleteReport(f.ctx, user, 2))
		if got := f.sharedBy(id); got.Total.Records != 15 {
			t.Errorf("with the latest deleted: %+v", got.Total)
		}
		code := f.schedule(id).ShareCode
		f.check(f.UnshareSchedule(f.ctx, user, id))
		f.check(f.ShareSchedule(f.ctx, user, id))
		codes := []string{"", code, f.schedule(id).ShareCode}
		f.check(f.DeleteSchedule(f.ctx, user, id))
		for _, code := range codes {
			if _, err := f.SharedReport(f.ctx, code); !errors.Is(err, app.ErrNotFound) || codes[1] == codes[2] {
				t.Errorf("the ended link %q: %v", code, err)
			}
		}
		if entry := must(f.ReportEntry(f.ctx, 1)); entry.ScheduleID != id {
			t.Errorf("the deleted schedule's report: %+v", entry)
		}
	})
}

func TestADeliveryThatNeverLandsHoldsAScheduleOnlyForItsWait(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.addUnlanded("never.csv")
		f.addUnlanded("slow.csv")
		f.write("changed.csv.done", "")
		f.weigh(f.addUnlanded("changed.csv"), app.Both)
		f.write("unchanged.csv", smallCSV)
		f.weigh(f.addPath("unchanged.csv"), app.Both)
		elapse(time.Hour)
		f.check(os.Remove(f.path("changed.csv.done")))
		f.write("changed.csv", table("id,name", 50))
		f.addPath("gone.csv")
		id := f.addSchedule(app.ScheduleSettings{Cron: "0 7 * * *", Wait: "2 minutes"})
		elapse(6*time.Hour + time.Minute)
		f.write("slow.csv.done", "")
		f.expectReports()
		elapse(2 * time.Minute)
		f.expectReports("Jan 1 07:02")
		want := []string{
			"After a wait of 2m, 2 sources had yet to land or be weighed.",
			"gone.csv has no weight: missing.",
			"never.csv has no weight: not arrived whole.",
			"changed.csv is stale: its files have changed since it was weighed, or are gone; weigh it again.",
		}
		last := f.schedule(id).Last
		if last.State != app.ScheduleIncomplete || !slices.Equal(last.Gaps, want) || f.sharedBy(id).Tally.Exact != 3 {
			t.Errorf("the outcome is %+v", last)
		}
	})
}

func TestAScheduleWaitsOnlyOnceForADeliveryThatHasStalled(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.addUnlanded("a.csv")
		id := f.addSchedule(app.ScheduleSettings{Cron: "5,10,15 0 * * *", Wait: "2m"})
		elapse(13 * time.Minute)
		f.expectReports("Jan 1 00:07", "Jan 1 00:10")
		if last := f.schedule(id).Last; last.State != app.ScheduleIncomplete || len(last.Gaps) != 2 {
			t.Errorf("the outcome is %+v", last)
		}
		f.queue(f.addUnlanded("newer.csv"), app.Both)
		elapse(5 * time.Minute)
		f.expectReports("Jan 1 00:07", "Jan 1 00:10", "Jan 1 00:17")
	})
}

func TestAReportSaysThatARunIsWaitingThoughTheFilesAreUnchanged(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.write("a.csv.done", "")
		source := f.addUnlanded("a.csv")
		f.weigh(source, app.Both)
		f.check(os.Remove(f.path("a.csv.done")))
		f.queue(source, app.Both)
		id := f.addSchedule(app.ScheduleSettings{Cron: "@daily", Wait: "10s"})
		last, summary := f.runSchedule(id), strings.Join(f.sharedBy(id).Summary, " ")
		if len(last.Gaps) != 2 || !strings.Contains(last.Gaps[1], "an earlier delivery") || !strings.Contains(summary, "has a warning") {
			t.Errorf("%+v\n%s", last, summary)
		}
	})
}

func TestMissedTimesMakeOneReportAtTheStart(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		f.write("a.csv", smallCSV)
		f.addPath("a.csv")
		f.addSchedule(app.ScheduleSettings{Cron: "0 7 * * *"})
		f.addSchedule(app.ScheduleSettings{Cron: "0 7 * * *", Paused: true})
		f.stop() // It takes a minute.
		elapse(84 * time.Hour)
		f.start()
		elapse(time.Hour)
		f.restart()
		elapse(24 * time.Hour)
		f.expectReports("Jan 4 12:01", "Jan 5 07:00")
	})
}

func TestAScheduleThatWasCutShortMakesOneReport(t *testing.T) {
	for want, down := range map[string]time.Duration{"Jan 1 07:02": 0, "Jan 3 07:02": 48 * time.Hour} {
		inBubble(t, func(_ *testing.T, f *fixture) {
			f.addUnlanded("a.csv")
			id := f.addSchedule(app.ScheduleSettings{Cron: "0 7 * * *"})
			elapse(7*time.Hour + time.Minute)
			// With every write refused, the stop leaves the database as a crash would.
			f.store.full.Store(true)
			_ = f.Close(context.Background())
			f.write("a.csv.done", "")
			f.stop()
			elapse(down)
			f.start()
			elapse(time.Hour)
			f.restart()
			elapse(time.Hour)
			f.expectReports(want)
			if last := f.schedule(id).Last; last.State != app.ScheduleDone {
				f.t.Errorf("%+v", last)
			}
		})
	}
}

func TestAScheduleNeverOverlapsItself(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		f.addUnlanded("a.csv")
		id := f.addSchedule(app.ScheduleSettings{Cron: "0-2 1 * * *", Wait: "3m"})
		elapse(time.Hour + time.Second)
		f.check(f.RunSchedule(f.ctx, user, id))
		f.addUnlanded("b.csv")
		elapse(10 * time.Minute)
		f.expectReports("Jan 1 01:03", "Jan 1 01:06")
	})
}

func TestSchedulesKeepLocalTimeAcrossDaylightSaving(t *testing.T) {
	for _, c := range []struct {
		from time.Time
		want []string
	}{
		{time.Date(2000, 3, 25, 0, 0, 0, 0, time.UTC), []string{"Mar 25 01:30", "Mar 26 01:00", "Mar 27 00:30"}},
		{time.Date(2000, 10, 28, 0, 0, 0, 0, time.UTC), []string{"Oct 28 00:30", "Oct 29 01:30", "Oct 30 01:30"}},
	} {
		inBubble(t, func(_ *testing.T, f *fixture) {
			f.stop()
			elapse(time.Until(c.from))
			f.start()
			f.write("a.csv", smallCSV)
			f.addPath("a.csv")
			f.addSchedule(app.ScheduleSettings{Cron: "every day at 01:30", Zone: "europe/london"})
			elapse(60 * time.Hour)
			f.expectReports(c.want...)
		})
	}
}

func TestAPausedScheduleSkipsItsTimesButRunsOnRequest(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		f.write("a.csv", smallCSV)
		f.addPath("a.csv")
		id := f.addSchedule(app.ScheduleSettings{Cron: "0 7 * * *"})
		f.editSchedule(id, func(s *app.ScheduleSettings) { s.Paused = true })
		elapse(36 * time.Hour)
		f.runSchedule(id)
		f.editSchedule(id, func(s *app.ScheduleSettings) { s.Paused = false })
		elapse(24 * time.Hour)
		f.expectReports("Jan 2 12:00", "Jan 3 07:00")
	})
}

func TestAScheduleFollowsARenamedGroupAndFailsForAnEmptyOne(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		source := f.addUnlanded("a.csv")
		must(f.SetGroup(f.ctx, user, []int64{source}, "old"))
		id := f.addSchedule(app.ScheduleSettings{Group: "old", Cron: "@daily", Wait: "30s"})
		f.check(f.RunSchedule(f.ctx, user, id))
		elapse(time.Second)
		move := must(f.SetGroup(f.ctx, user, []int64{source}, "new"))
		elapse(time.Minute)
		if got := f.sharedBy(id); got.Title != "Load report: new" || len(got.Sources) != 1 {
			t.Fatalf("after a rename during the wait: %+v", got)
		}
		f.check(move.Undo(f.ctx, user))
		must(f.SetGroup(f.ctx, user, []int64{source}, ""))
		const cause = `no source is in a group called "old"`
		if problems := f.schedule(id).Problems(); !slices.Equal(problems, []string{cause}) {
			t.Errorf("the problems are %q", problems)
		}
		if last := f.runSchedule(id); last.State != app.ScheduleFailed || last.Error != cause || last.ReportID != 0 {
			t.Errorf("the outcome is %+v", last)
		}
		f.editSchedule(id, func(s *app.ScheduleSettings) { s.Paused = true })
		if got := f.sharedBy(id); len(got.Sources) != 1 {
			t.Errorf("the link has lost the last report: %+v", got)
		}
	})
}

func TestALinkNeverShowsTheSourcesThatItsScheduleHadBefore(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.addUnlanded("secret.csv")
		f.write("a.csv", smallCSV)
		f.add(app.Source{Path: "a.csv", Group: "vendor"})
		id := f.addSchedule(app.ScheduleSettings{Cron: "@daily", Wait: "30s"})
		f.runSchedule(id)
		f.addUnlanded("another secret.csv")
		f.check(f.RunSchedule(f.ctx, user, id))
		elapse(time.Second)
		f.editSchedule(id, func(s *app.ScheduleSettings) { s.Group = "vendor" })
		elapse(time.Second)
		got := f.sharedBy(id)
		if len(got.Sources) != 1 || got.Change != nil {
			t.Errorf("after the edit: %+v", got)
		}
		elapse(time.Minute)
		f.expectReports("Jan 1 00:00", "Jan 1 00:01")
		f.check(f.DeleteReport(f.ctx, user, 2))
		if _, err := f.SharedReport(f.ctx, f.schedule(id).ShareCode); !errors.Is(err, app.ErrNoReportYet) {
			t.Errorf("with only the earlier sources' report left: %v", err)
		}
	})
}

func TestDeletingAScheduleAbandonsItsReport(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		f.addUnlanded("a.csv")
		id := f.addSchedule(app.ScheduleSettings{Cron: "* * * * *", Wait: "1m"})
		elapse(90 * time.Second)
		f.check(f.DeleteSchedule(f.ctx, user, id))
		elapse(2 * time.Minute)
		f.expectReports()
	})
}

func TestAFullDiskDelaysAScheduleOrFailsItByName(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.addUnlanded("a.csv")
		id := f.addSchedule(app.ScheduleSettings{Cron: "0 1 * * *", Wait: "5m"})
		f.store.full.Store(true)
		elapse(62*time.Minute + time.Second)
		f.store.full.Store(false)
		elapse(10 * time.Minute)
		f.expectReports("Jan 1 01:08")

		f.addUnlanded("b.csv")
		f.check(f.RunSchedule(f.ctx, user, id))
		elapse(time.Minute)
		f.store.full.Store(true)
		elapse(6 * time.Minute)
		f.store.full.Store(false)
		elapse(2 * time.Minute)
		if s := f.schedule(id); s.Running() || s.Last.Error != app.ErrDiskFull.Error() || s.LatestReportID != 1 {
			t.Errorf("%+v, %+v", s, s.Last)
		}
	})
}

func TestAnOutcomeNamesOnlyTheFirstGaps(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		for i := range 14 {
			f.addPath(fmt.Sprintf("gone%d.csv", i))
		}
		last := f.runSchedule(f.addSchedule(app.ScheduleSettings{Cron: "@daily"}))
		if len(last.Gaps) != 11 || last.Gaps[10] != "The report names 4 more." || last.Total != nil {
			t.Errorf("%+v", last)
		}
	})
}

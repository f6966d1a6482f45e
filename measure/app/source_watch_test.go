package app_test

import (
	"strings"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/landing"
)

// idle lets ten minutes pass, and returns how many times files were listed meanwhile.
func (f *fixture) idle() (listings int64) {
	before := f.fs.listings.Load()
	elapse(10 * time.Minute)
	return f.fs.listings.Load() - before
}

func TestAWatchWeighsEachDeliveryOnceAndOutlivesARestart(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		id := f.add(app.Source{Path: "drop/orders_*.csv", Newest: true, Watch: true})
		elapse(time.Second)
		if !strings.Contains(f.Snapshot().WatchErrors[id], "orders_*.csv") || f.runCount(id) != 0 {
			t.Errorf("with no file there are %d runs, and the errors %v", f.runCount(id), f.Snapshot().WatchErrors)
		}
		f.write("drop/orders_1.csv", table("id,name", 10))
		elapse(time.Minute)
		source := f.status(id)
		if records(source.Weights) != 10 || !source.LastRun.Watched || len(f.Snapshot().WatchErrors) > 0 {
			t.Errorf("got %+v", source)
		}

		f.restart()
		polls := f.idle()
		if polls < 100 || f.runCount(id) != 1 {
			t.Errorf("after a restart, %d polls of the same file left %d runs", polls, f.runCount(id))
		}
		f.write("drop/orders_2.csv", table("id,name", 12))
		f.idle()
		if records(f.status(id).Weights) != 12 || f.runCount(id) != 2 {
			t.Errorf("%d runs gave %+v", f.runCount(id), f.status(id))
		}
	})
}

func TestAWatchThatIsTurnedOffPollsNoMore(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.write("a.csv", table("id,name", 10))
		id := f.add(app.Source{Path: "a.csv", Watch: true})
		f.idle()
		f.edit(id, func(s *app.Source) { s.Watch = false })
		f.write("a.csv", table("id,name", 14))
		polls := f.idle()
		if polls != 0 || f.runCount(id) != 1 {
			t.Errorf("%d polls left %d runs", polls, f.runCount(id))
		}

		f.edit(id, func(s *app.Source) { s.Watch = true })
		f.idle()
		if records(f.status(id).Weights) != 14 {
			t.Errorf("turned on again, the watch gave %+v", f.status(id))
		}
	})
}

func TestAWatchTriesAFileThatWillNotLandOnlyWhenItChanges(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.write("a.txt", trailed(12))
		id := f.add(app.Source{Path: "a.txt", Watch: true})
		f.idle()
		run := f.status(id).LastRun
		if run.State != app.Failed || !run.NotLanded || f.runCount(id) != 1 {
			t.Errorf("the last of %d runs is %+v", f.runCount(id), run)
		}
		f.write("a.txt", trailed(9))
		f.idle()
		if records(f.status(id).Weights) != 9 {
			t.Errorf("got %+v", f.status(id))
		}
	})
}

func TestAWatchLeavesACancelledRunCancelled(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.write("a.csv", smallCSV)
		id := f.add(app.Source{Path: "a.csv", Watch: true, Landing: landing.Policy{Marker: "_SUCCESS"}})
		elapse(time.Minute)
		f.check(f.CancelAllRuns(f.ctx, user))
		f.idle()
		if f.runCount(id) != 1 || f.run(1).State != app.Cancelled {
			t.Errorf("the first of %d runs is %+v", f.runCount(id), f.run(1))
		}
	})
}

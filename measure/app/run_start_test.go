package app_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/landing"
)

func TestEndingARunDoesNotWaitForItsReads(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		want := f.writeLarge("large.csv", 1)
		source := f.addPath("large.csv")
		for _, c := range []struct {
			name  string
			end   func(runID int64)
			state app.State
		}{
			{"cancel", func(id int64) { f.check(f.CancelRun(f.ctx, user, id)) }, app.Cancelled},
			{"cancel all", func(int64) { f.check(f.CancelAllRuns(f.ctx, user)) }, app.Cancelled},
			{"edit", func(int64) { f.edit(source, func(s *app.Source) { s.Format.Header = "yes" }) }, app.Cancelled},
			{"restart", func(int64) { f.restart() }, app.Interrupted},
		} {
			id := f.queueStalled(source, app.Both)
			c.end(id)
			if f.run(id).Active() || len(f.Snapshot().Active) > 0 {
				t.Errorf("%s left the run active", c.name)
			}
			f.fs.release()
			next := f.weigh(source, app.Both)
			if next.ID == id || records(next.Weights) != want {
				t.Errorf("after %s, the next run is %+v", c.name, next)
			}
			run := f.run(id)
			if run.State != c.state || run.Count != nil || run.Estimate == nil {
				t.Errorf("after %s the run is %+v, want %s with only its estimate", c.name, run, c.state)
			}
		}
	})
}

func TestRunsLeftByACrashAreInterrupted(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		left := app.Run{SourceID: f.addPath("a.csv"), Mode: app.Both, State: app.Queued, QueuedAt: time.Now()}
		f.check(f.store.Update(f.ctx, func(tx app.Tx) ([]app.Event, error) {
			left.ID = must(tx.AddRun(left))
			return []app.Event{{Actor: user}}, nil
		}))
		f.expectEvents(f.restart, `server run.ended source 1 "a.csv" - {"run_id":1,"state":"interrupted"}`)
		run := f.run(left.ID)
		if run.State != app.Interrupted || run.Active() {
			t.Errorf("got %+v", run)
		}
	})
}

func TestAFullQueueStartsNoneAndAWatchAsksAgain(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.config.MaxActive = 2
		f.restart()
		f.write("a.csv", smallCSV)
		var ids []int64
		for i := range 3 {
			ids = append(ids, f.add(app.Source{Name: fmt.Sprint(i), Path: "a.csv", Landing: landing.Policy{Marker: "_SUCCESS"}}))
		}
		_, err := f.StartRuns(f.ctx, user, ids, app.RunRequest{Mode: app.Both})
		if !errors.Is(err, app.ErrQueueFull) || f.summary().NewestRunID != 0 {
			t.Fatalf("three runs gave %v, and %+v", err, f.summary())
		}
		must(f.StartRuns(f.ctx, user, ids[:2], app.RunRequest{Mode: app.Both}))
		if f.queue(ids[0], app.Both) != 1 {
			t.Error("asking again for an active run gave another")
		}

		watched := f.add(app.Source{Path: "a.csv", Watch: true})
		f.idle()
		if f.runCount(watched) != 0 {
			t.Error("the watch started a third run")
		}
		f.check(f.CancelRun(f.ctx, user, 1))
		f.idle()
		if records(f.status(watched).Weights) != 3 {
			t.Errorf("once there is room, the watched source is %+v", f.status(watched))
		}
	})
}

func TestWeighChangedReadsOnlyWhatChanged(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.write("in/a.csv", table("id,name", 10))
		f.writeZip("in/b.zip", "one.csv", table("id,name", 100), "two.csv", table("id,name", 100))
		f.write("in/c.csv", table("id,name", 1000))
		f.write("alone.csv", smallCSV)
		folder := f.addPath("in")
		f.addPath("alone.csv")
		changed := app.RunRequest{Mode: app.Both, Changed: true}
		first := f.weighAll(changed)
		again := f.weighAll(changed)
		if len(first) != 2 || len(again) != 0 {
			t.Fatalf("%d runs, and then %d", len(first), len(again))
		}

		f.write("in/a.csv", table("id,name", 20))
		f.check(os.Remove(f.path("in/c.csv")))
		f.write("in/d.csv", table("id,name", 5))
		f.fs.takeOpened()
		changed.SkipLanding = true
		runs := f.weighAll(changed)
		opened := slices.Compact(slices.Sorted(slices.Values(f.fs.takeOpened())))
		if len(runs) != 1 || records(runs[0].Weights) != 225 || runs[0].Count.Total.Files != 4 || runs[0].ReusedFiles != 1 ||
			!slices.Equal(opened, []string{"a.csv", "d.csv"}) {
			t.Fatalf("got %+v after opening %q", runs, opened)
		}
		plain := f.weigh(folder, app.ExactOnly)
		if plain.ReusedFiles != 0 || !slices.Contains(f.fs.takeOpened(), "b.zip") {
			t.Errorf("a plain run did not read everything: %+v", plain)
		}
		deliveries := must(f.Deliveries(f.ctx, folder, app.Page{Limit: 9}))
		if deliveries.Total != 2 {
			t.Errorf("the deliveries are %+v", deliveries)
		}
	})
}

package app_test

import (
	"strings"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
)

// stopOnFullDisk starts a run that finds the disk full, and checks that the run then shows why it waits.
func (f *fixture) stopOnFullDisk(sourceID int64) (runID int64) {
	f.t.Helper()
	f.write("a.csv", smallCSV)
	runID = f.queue(sourceID, app.Both)
	f.store.full.Store(true)
	elapse(time.Minute + time.Second/2) // That is between two tries to save the run.
	active := f.ActiveRun(runID)
	if !f.run(runID).Active() || active.Phase != app.PhaseWaiting || !strings.Contains(active.Landing.Reason, "is full") {
		f.t.Fatalf("on a full disk the run is %+v", active)
	}
	return runID
}

func TestARunThatMeetsAFullDiskEndsOnceWhenThereIsRoom(t *testing.T) {
	for name, c := range map[string]struct {
		then  func(f *fixture, runID int64)
		state app.State
	}{
		"left alone":    {func(*fixture, int64) {}, app.Failed},
		"weighed again": {func(f *fixture, _ int64) { f.weigh(1, app.Both) }, app.Failed},
		"cancelled":     {func(f *fixture, id int64) { f.check(f.CancelRun(f.ctx, user, id)) }, app.Cancelled},
		"all cancelled": {func(f *fixture, _ int64) { f.check(f.CancelAllRuns(f.ctx, user)) }, app.Cancelled},
		"restarted":     {func(f *fixture, _ int64) { f.restart() }, app.Interrupted},
	} {
		inBubble(t, func(t *testing.T, f *fixture) {
			id := f.stopOnFullDisk(f.addPath("a.csv"))
			f.store.full.Store(false)
			c.then(f, id)
			elapse(time.Minute)
			ends := strings.Count(strings.Join(f.eventsAfter(0), "\n"), `{"run_id":1,"state"`)
			if f.run(id).State != c.state || ends != 1 || len(f.Snapshot().Active) > 0 {
				t.Errorf("%s: the run is %s, with %d ends in the log and %+v", name, f.run(id).State, ends, f.Snapshot())
			}
		})
	}
}

func TestDeletingASourceDropsItsUnsavedRun(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		source := f.addPath("a.csv")
		f.stopOnFullDisk(source)
		f.store.full.Store(false)
		f.check(f.DeleteSource(f.ctx, user, source))
		f.expectEvents(func() { elapse(time.Minute) })
		if len(f.Snapshot().Active) > 0 {
			t.Errorf("left %+v", f.Snapshot())
		}
	})
}

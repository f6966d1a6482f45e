package app_test

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/measure/landing"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// A bubble's clock starts at midnight UTC on Saturday 2000-01-01.
var bySix = feed.Expect{Due: "0 6 * * *"}

// until moves the clock on to a time such as "01-02 06:00:30".
func until(clock string) { elapse(time.Until(must(time.Parse(time.DateTime, "2000-"+clock)))) }

// watchSlowly lets a test span days.
func (f *fixture) watchSlowly() {
	f.config.WatchEvery = 10 * time.Minute
	f.restart()
}

// incidents returns all of them, oldest first.
func (f *fixture) incidents() []app.Incident {
	found := must(f.Incidents(f.ctx, app.IncidentFilter{}, app.Page{Limit: 10_000})).Items
	slices.Reverse(found)
	return found
}

// expectIncidents takes each as "late open". It also holds the event log to them, and returns the newest.
func (f *fixture) expectIncidents(want ...string) app.Incident {
	f.t.Helper()
	found := f.incidents()
	var got []string
	wantEvents := map[app.Action]int{app.IncidentOpened: len(found), app.IncidentResolved: 0}
	for _, i := range found {
		got = append(got, string(i.Kind)+" "+string(i.State))
		if i.State == app.IncidentIsResolved {
			wantEvents[app.IncidentResolved]++
		}
	}
	if !slices.Equal(got, want) {
		f.t.Fatalf("at %v got %q, want %q: %+v", time.Now().UTC(), got, want, found)
	}
	for action, n := range wantEvents {
		events := must(f.Events(f.ctx, app.EventQuery{Action: action, Limit: 10_000}))
		if len(events) != n {
			f.t.Fatalf("got %d events of %s, want %d", len(events), action, n)
		}
		for _, event := range events {
			if strings.Contains(string(event.After), f.dir) || strings.Contains(string(event.After), ".csv") {
				f.t.Errorf("an event names a file: %s", event.After)
			}
		}
	}
	if len(found) == 0 {
		return app.Incident{}
	}
	return found[len(found)-1]
}

func TestAFeedThatIsLateForDaysHasOneIncident(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.watchSlowly()
		id := f.add(app.Source{Name: "Orders", Path: "a.csv", Watch: true, Expect: bySix})
		f.weigh(id, app.Both) // The form weighs a new source, though its file has not come yet.
		until("01-01 05:59:59")
		f.expectIncidents()
		until("01-01 06:00:02")
		late := f.expectIncidents("late open")
		if late.Message != "The delivery has not landed. It was due by 06:00 UTC on Sat 1 Jan 2000." {
			t.Errorf("got %q", late.Message)
		}

		f.weigh(id, app.Both)
		f.restart()
		until("01-04 07:00:00")
		f.expectIncidents("late open")
		strip := must(f.FeedOverviews(f.ctx, []app.SourceStatus{f.status(id)}))[id].Strip
		if len(strip) != 4 || f.summary().Attention.Incidents != 1 {
			t.Errorf("got %+v and %+v", strip, f.summary().Attention)
		}
		f.write("a.csv", table("id,name", 1200))
		until("01-04 07:15:00")
		if got := f.expectIncidents("late resolved").Resolution; got != "The delivery has landed, with 1,200 records." {
			t.Errorf("got %q", got)
		}
		until("01-05 06:00:02")
		f.expectIncidents("late resolved", "late open")
	})
}

func TestADueTimeThatPassedWhileTheServerWasDown(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.add(app.Source{Path: "came.csv", Watch: true, Expect: bySix})
		f.add(app.Source{Path: "came-unwatched.csv", Expect: bySix})
		absent := f.add(app.Source{Path: "absent.csv", Watch: true, Expect: bySix})
		f.stop()
		until("01-01 05:00:00")
		f.write("came.csv", smallCSV)
		f.write("came-unwatched.csv", smallCSV)
		until("01-01 09:00:00")
		f.start()
		elapse(5 * time.Minute)
		if f.expectIncidents("late open").SourceID != absent || f.summary().Counted != 2 {
			t.Errorf("got %+v", f.summary())
		}
	})
}

func TestFilesThatCameOnTimeAreNotLate(t *testing.T) {
	for name, test := range map[string]func(f *fixture){
		"in a long quiet period": func(f *fixture) {
			f.add(app.Source{Path: "a.csv", Expect: bySix, Landing: landing.Policy{QuietFor: 5 * time.Minute}})
			until("01-01 05:59:58")
			f.write("a.csv", smallCSV)
		},
		"during a slow count": func(f *fixture) {
			id := f.add(app.Source{Path: "a.csv", Expect: bySix})
			until("01-01 05:59:35")
			f.writeLarge("a.csv", 1)
			f.queueStalled(id, app.Both)
			until("01-01 06:00:10")
			f.fs.release()
		},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, f *fixture) {
				test(f)
				until("01-01 06:10:00")
				f.expectIncidents()
				if f.summary().Counted != 1 {
					t.Errorf("got %+v", f.summary())
				}
			})
		})
	}
}

func TestFilesThatWaitForTheirMarkerAreLate(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.add(app.Source{Path: "a.csv", Expect: bySix, Landing: landing.Policy{Marker: "{name}.done"}})
		until("01-01 05:59:00")
		f.write("a.csv", smallCSV)
		until("01-01 06:00:59")
		if got := f.expectIncidents("late open").Detail; !strings.Contains(got, "a.csv.done") {
			t.Errorf("got %q", got)
		}
		f.write("a.csv.done", "")
		elapse(time.Minute)
		f.expectIncidents("late resolved")
	})
}

func TestMaxAgeFiresAfterSomethingHasLanded(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.write("a.csv", smallCSV)
		f.add(app.Source{Path: "a.csv", Watch: true, Landing: landing.Policy{MaxAge: 20 * time.Minute}})
		until("01-01 00:19:59")
		f.expectIncidents()
		until("01-01 00:20:02")
		if got := f.expectIncidents("late open").Message; !strings.Contains(got, "older than the max-age of 20m") {
			t.Errorf("got %q", got)
		}
		f.write("a.csv", smallCSV+"4,Di\n")
		elapse(time.Minute)
		f.expectIncidents("late resolved")
	})
}

func TestAFileThatIsTooOldFromTheStartIsLateAtOnce(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		f.write("a.csv", smallCSV)
		elapse(48 * time.Hour)
		f.add(app.Source{Path: "a.csv", Watch: true, Landing: landing.Policy{MaxAge: 26 * time.Hour}})
		elapse(time.Minute)
		f.expectIncidents("late open")
		f.write("a.csv", smallCSV+"4,Di\n")
		elapse(time.Minute)
		f.expectIncidents("late resolved")
	})
}

func TestOnlyAWatchedFeedIsLateByItsHabit(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.watchSlowly()
		watched, oneOff := f.add(app.Source{Path: "a.csv", Watch: true}), f.addPath("b.csv")
		for day := 1; day <= 9; day++ {
			until(fmt.Sprintf("01-%02d 05:00:00", day))
			f.write("a.csv", table("id,name", 100+day))
			f.write("b.csv", table("id,name", 100+day))
			f.weigh(oneOff, app.Both)
		}
		f.expectIncidents()
		until("01-13 05:00:00")
		late := f.expectIncidents("late open")
		warnings := f.status(oneOff).WarningsAt(time.Now())
		if late.SourceID != watched || len(warnings) != 1 || warnings[0].Code != "overdue" {
			t.Errorf("got %+v and %+v", late, warnings)
		}
	})
}

// failingFS fails every listing while status is set.
type failingFS struct {
	app.FS
	status atomic.Pointer[storage.Status]
}

func (f *failingFS) List(ctx context.Context, location string) []storage.Entry {
	if status := f.status.Load(); status != nil {
		return []storage.Entry{{Path: location, Err: storage.Errorf(*status, "the drive of %s is gone", location)}}
	}
	return f.FS.List(ctx, location)
}

func (f *fixture) withFailingFS() *failingFS {
	f.check(f.Close(f.ctx))
	files := &failingFS{FS: f.fs}
	f.config.FS = files
	f.Service = must(app.Open(f.ctx, f.config))
	return files
}

func TestAnUnmountedDriveIsFailedAndNotLate(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		files := f.withFailingFS()
		f.write("a.csv", smallCSV)
		f.add(app.Source{Path: "a.csv", Watch: true, Landing: landing.Policy{MaxAge: 30 * time.Minute}})
		elapse(time.Minute)
		files.status.Store(new(storage.StatusUnmounted))
		elapse(8 * time.Second)
		files.status.Store(nil)
		elapse(time.Minute)
		f.expectIncidents()

		files.status.Store(new(storage.StatusUnmounted))
		elapse(time.Minute)
		if got := f.expectIncidents("failed open").Message; got != "The drive is not mounted." {
			t.Errorf("got %q", got)
		}
		files.status.Store(nil)
		elapse(time.Minute)
		f.expectIncidents("failed resolved")

		files.status.Store(new(storage.StatusUnmounted))
		elapse(time.Hour)
		f.expectIncidents("failed resolved", "failed open")
		files.status.Store(nil)
		elapse(time.Minute)
		f.expectIncidents("failed resolved", "failed resolved", "late open")
	})
}

func TestAFileThatItsLoaderTookAwayIsNoFault(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		f.write("a.csv", smallCSV)
		f.add(app.Source{Path: "a.csv", Watch: true, Expect: bySix})
		elapse(time.Minute)
		f.check(os.Remove(f.path("a.csv")))
		elapse(5 * time.Minute)
		f.expectIncidents()
	})
}

func TestLatenessIsRecordedOnceTheDiskHasRoom(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.add(app.Source{Path: "a.csv", Expect: bySix})
		until("01-01 05:59:00")
		f.store.full.Store(true)
		until("01-01 06:05:00")
		f.expectIncidents()
		if f.summary().Attention.Sources != 1 {
			t.Errorf("meanwhile nothing needs attention: %+v", f.summary())
		}
		f.store.full.Store(false)
		elapse(15 * time.Second)
		f.expectIncidents("late open")
	})
}

func TestManyFeedsAreLateTogetherAndTheIdleClockListsNothing(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		const feeds = 250
		for i := range feeds {
			f.add(app.Source{Path: fmt.Sprintf("%d.csv", i), Expect: bySix})
		}
		elapse(time.Minute)
		listings := f.fs.listings.Load()
		until("01-01 05:59:59")
		if got := f.fs.listings.Load() - listings; got != 0 {
			t.Errorf("got %d listings before anything was due", got)
		}
		until("01-01 06:00:03")
		f.expectIncidents(slices.Repeat([]string{"late open"}, feeds)...)
	})
}

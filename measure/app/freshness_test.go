package app_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/landing"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// expectStale checks the only source in every place that shows its weight.
func (f *fixture) expectStale(when string, id int64, want weight.Staleness) {
	f.t.Helper()
	current := f.status(id).Current()
	attention := f.summary().Attention
	filtered := must(f.SourceIDs(f.ctx, app.Filter{Status: "stale"}))
	stale := want != ""
	if current.Figures == nil || current.Stale != want || (attention.Stale == 1) != stale ||
		stale && attention.Sources != 1 || slices.Contains(filtered, id) != stale {
		f.t.Errorf("%s: got %+v, %+v and the filter's %v; want %q", when, current, attention, filtered, want)
	}
	for _, compared := range must(f.Comparisons(f.ctx)).Sources {
		if compared.Stale != want {
			f.t.Errorf("%s: the comparison is %+v", when, compared)
		}
	}
}

func TestAWeightIsStaleOnceARunHasSeenOtherFiles(t *testing.T) {
	for _, mode := range []app.Mode{app.Both, app.EstimateOnly} {
		inBubble(t, func(_ *testing.T, f *fixture) {
			f.write("a.csv", table("id,name", 10))
			id := f.addPath("a.csv")
			f.weigh(id, mode)
			f.edit(id, func(s *app.Source) { s.Landing.Marker = "_SUCCESS" })
			run := f.queue(id, mode)
			elapse(time.Minute)
			f.expectStale("waiting for the same file", id, "")

			f.write("a.csv", table("id,name", 12))
			elapse(time.Minute)
			f.expectStale("waiting for a longer file", id, weight.FilesChanged)
			f.check(f.CancelRun(f.ctx, user, run))
			f.restart()
			f.expectStale("after Cancel and a restart", id, weight.FilesChanged)

			f.write("_SUCCESS", "")
			f.weigh(id, mode)
			f.expectStale("weighed again", id, "")
		})
	}
}

func TestAWeightIsStaleWhileAndAfterACancelledCountOfOtherFiles(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		f.write("a.csv", smallCSV)
		id := f.addPath("a.csv")
		f.weigh(id, app.Both)
		f.writeLarge("a.csv", 1)
		f.fs.stall()
		run := must(f.StartRun(f.ctx, user, id, app.RunRequest{Mode: app.ExactOnly, SkipLanding: true}))
		elapse(time.Second)
		f.expectStale("during the count", id, weight.FilesChanged)
		f.check(f.CancelRun(f.ctx, user, run))
		f.expectStale("after Cancel", id, weight.FilesChanged)
	})
}

func TestAWeightIsStaleAfterAChangeUnderTheRead(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		f.writeLarge("in/a.csv", 1)
		id := f.addPath("in")
		f.weigh(id, app.Both)
		f.queueStalled(id, app.Both)
		f.expectStale("counting the same file", id, "")
		f.write("in/b.csv", smallCSV)
		f.fs.release()
		elapse(time.Second)
		f.expectStale("after the change", id, weight.FilesChanged)
	})
}

func TestAWatchedFileIsStaleWhileItIsGone(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		f.write("a.csv", smallCSV)
		id := f.add(app.Source{Path: "a.csv", Watch: true})
		elapse(time.Minute)
		f.check(os.Rename(f.path("a.csv"), f.path("away.csv")))
		elapse(time.Minute)
		f.expectStale("gone", id, weight.FilesChanged)
		f.check(os.Rename(f.path("away.csv"), f.path("a.csv")))
		elapse(time.Minute)
		f.expectStale("back", id, "")
	})
}

func TestAPlanNamesItsOutdatedSourcesAndThePagesLearnOfThem(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.write("a.csv", table("id,name", 10))
		id := f.addPath("a.csv")
		f.weigh(id, app.Both)
		outdated := func() []app.OutdatedSource {
			return app.OutdatedSources(must(f.PlanGroup(f.ctx, "", must(f.LoadSettings(f.ctx, "")))).Sources)
		}
		if outdated() != nil {
			t.Errorf("before any change, got %v", outdated())
		}
		f.write("a.csv", table("id,name", 12))
		want := []app.OutdatedSource{{ID: id, Name: "a.csv", Reason: weight.FilesChanged.Reason()}}
		if !slices.Equal(outdated(), want) {
			t.Errorf("got %v", outdated())
		}
		f.expectStale("after the plan", id, weight.FilesChanged)
	})
}

func TestAFailedCountStandsUntilTheFilesChange(t *testing.T) {
	var rows strings.Builder
	for i := range 60_000 {
		fmt.Fprintf(&rows, `"%d": {"note": "%0200d"}, `, i, i)
	}
	// An estimate reads only the start of rows by id, and so cannot see the cut.
	whole := "{" + strings.TrimSuffix(rows.String(), ", ") + "}"
	for path, wantRecords := range map[string]int64{"in/a.json": -1, "in": 10} {
		inBubble(t, func(t *testing.T, f *fixture) {
			f.write("in/a.json", whole[:len(whole)-1000])
			f.write("in/b.csv", table("id,name", 10))
			id := f.addPath(path)
			f.weigh(id, app.Both)
			run := f.weigh(id, app.EstimateOnly)
			source, summary := f.status(id), f.summary()
			if run.State != app.Failed || !strings.Contains(run.Error, "have not changed since their count failed") ||
				source.Current().FailedFiles != 1 || records(source.Weights) != wantRecords ||
				summary.Estimated != 0 || summary.Attention.Failed != 1 {
				t.Errorf("%s: the run is %+v, the weight %+v and the summary %+v", path, run, source.Current(), summary)
			}

			f.write("in/a.json", whole)
			run = f.weigh(id, app.EstimateOnly)
			if run.State != app.Done || f.summary().Estimated != 1 || f.summary().Attention.Sources != 0 {
				t.Errorf("%s: the whole file gave %+v and %+v", path, run, f.summary())
			}
		})
	}
}

func TestAWatchTriesAgainOnceWhatKeptItsFilesFromLandingIsMended(t *testing.T) {
	content := table("id,name", 10)
	sums := func(text string) string { return fmt.Sprintf("%x  a.csv\n", sha256.Sum256([]byte(text))) }
	cancel := func(f *fixture, id int64) { f.check(f.CancelRun(f.ctx, user, f.status(id).LastRunID)) }
	writing := func(name, text string) func(*fixture, int64) {
		return func(f *fixture, _ int64) { f.write(name, text) }
	}
	for name, c := range map[string]struct {
		policy landing.Policy
		// wrongList, unless "", is a checksum list that does not match. stop, unless nil, ends the first run.
		wrongList  string
		stop, mend func(f *fixture, id int64)
	}{
		"a checksum list": {wrongList: "in/SHA256SUMS", mend: writing("in/SHA256SUMS", sums(content))},
		"a named list": {
			policy: landing.Policy{Checksums: "sums.txt"}, wrongList: "in/sums.txt", mend: writing("in/sums.txt", sums(content)),
		},
		"a landing setting": {
			policy: landing.Policy{ExpectRecords: new(int64(11))},
			mend: func(f *fixture, id int64) {
				f.edit(id, func(s *app.Source) { s.Landing.ExpectRecords = new(int64(10)) })
			},
		},
		"a marker after Cancel":          {policy: landing.Policy{Marker: "_SUCCESS"}, stop: cancel, mend: writing("in/_SUCCESS", "")},
		"a marker with a name like data": {policy: landing.Policy{Marker: "ready.txt"}, stop: cancel, mend: writing("in/ready.txt", "")},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, f *fixture) {
				f.write("in/a.csv", content)
				if c.wrongList != "" {
					f.write(c.wrongList, sums("other"))
				}
				id := f.add(app.Source{Path: "in/a.csv", Watch: true, Landing: c.policy})
				elapse(time.Minute)
				if c.stop != nil {
					c.stop(f, id)
				}
				elapse(time.Minute)
				f.restart()
				elapse(time.Minute)
				if f.runCount(id) != 1 || f.run(1).Active() || f.run(1).State == app.Done {
					t.Fatalf("the first of %d runs is %+v", f.runCount(id), f.run(1))
				}
				c.mend(f, id)
				elapse(time.Minute)
				if f.runCount(id) != 2 || records(f.status(id).Weights) != 10 {
					t.Errorf("%d runs gave %+v", f.runCount(id), f.status(id).LastRun)
				}
			})
		})
	}
}

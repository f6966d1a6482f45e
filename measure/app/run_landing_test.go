package app_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/landing"
)

func TestARunWaitsUntilItsFileHasBeenQuiet(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.write("a.csv", table("id,name", 1))
		id := f.queue(f.addPath("a.csv"), app.Both)
		for n := 2; n <= 20; n++ {
			elapse(3 * time.Second)
			f.write("a.csv", table("id,name", n))
		}
		if f.run(id).State != app.Waiting {
			t.Fatalf("while the file grows, the run is %+v", f.run(id))
		}
		run := f.await(id)
		if records(run.Weights) != 20 || len(run.Evidence) == 0 || run.SkippedLanding {
			t.Errorf("got %+v", run)
		}
	})
}

func TestWaitingRunsTakeNoSlot(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.write("in/a.csv", smallCSV)
		for i := range 12 {
			f.queue(f.add(app.Source{Name: fmt.Sprint(i), Path: "in", Landing: landing.Policy{Marker: "_SUCCESS"}}), app.Both)
		}
		free := f.weigh(f.addPath("in/a.csv"), app.Both)
		waiting := f.Snapshot().Active
		if free.State != app.Done || len(waiting) != 12 {
			t.Fatalf("got %+v beside %d active runs", free, len(waiting))
		}
		for id, run := range waiting {
			if f.run(id).State != app.Waiting || !strings.Contains(run.Landing.Reason, "_SUCCESS") || f.run(id).Estimate != nil {
				t.Errorf("got %+v, %+v", run, f.run(id))
			}
		}

		same := must(f.StartRun(f.ctx, user, 1, app.RunRequest{Mode: app.Both, SkipLanding: true}))
		skipped := f.await(1)
		if same != 1 || skipped.State != app.Done || !skipped.SkippedLanding {
			t.Errorf("skipping the wait gave run %d, and %+v", same, skipped)
		}
		f.check(f.CancelRun(f.ctx, user, 2))
		f.write("in/_SUCCESS", "")
		landed := f.await(3)
		if records(landed.Weights) != 3 || !strings.Contains(strings.Join(landed.Evidence, " "), "_SUCCESS") {
			t.Errorf("got %+v", landed)
		}
		if f.run(2).State != app.Cancelled {
			t.Errorf("the cancelled run is %+v", f.run(2))
		}
	})
}

func TestAHungMountHoldsUpOnlyItsOwnSources(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.write("a.csv", smallCSV)
		f.fs.stall()
		for i := range 12 {
			f.queue(f.add(app.Source{Name: fmt.Sprint(i), Path: "hung"}), app.Both)
		}
		id := must(f.StartRun(f.ctx, user, f.addPath("a.csv"), app.RunRequest{Mode: app.Both, SkipLanding: true}))
		elapse(time.Second / 2)
		if f.run(id).State != app.Done || len(f.Snapshot().Active) != 12 {
			t.Errorf("got %+v beside %d active runs", f.run(id), len(f.Snapshot().Active))
		}
		f.check(f.CancelRun(f.ctx, user, 1))
		if f.run(1).State != app.Cancelled {
			t.Errorf("the hung run is %+v", f.run(1))
		}
	})
}

func trailed(statedRecords int) string {
	return fmt.Sprintf("HDR|ORDERS\n%sTRL|%d\n", strings.Repeat("DTL|7|sand|20\n", 9), statedRecords)
}

func TestARunDoesNotLandWhatItsCountShowsToBeShort(t *testing.T) {
	packed := gzipped(trailed(12))
	inBubble(t, func(t *testing.T, f *fixture) {
		for name, c := range map[string]struct{ file, text, reason string }{
			"trailer":    {"b.txt", trailed(12), "count of 12"},
			"gz trailer": {"b.txt.gz", packed, "count of 12"},
			"cut gz":     {"b.txt.gz", packed[:len(packed)-9], "cut off"},
			"parquet":    {"b.parquet", "PAR1\x15\x00\x00PAR1", "Parquet"},
			"manifest":   {"manifest", `{"entries": [{"url": "s3://x/a.csv"}, {"url": "s3://x/b.csv"}]}`, "b.csv: is listed"},
			"records":    {"manifest", `{"entries": [{"url": "s3://x/a.csv", "meta": {"record_count": 9}}]}`, "has 3 records"},
		} {
			f.write(name+"/a.csv", smallCSV)
			f.write(name+"/"+c.file, c.text)
			id := f.addPath(name)
			for _, mode := range []app.Mode{app.Both, app.ExactOnly, app.EstimateOnly} {
				if name == "records" && mode == app.EstimateOnly {
					continue
				}
				run := f.weigh(id, mode)
				if run.State != app.Failed || !run.NotLanded || !strings.Contains(run.Error, c.reason) {
					t.Errorf("%s, %s: got %+v", name, mode, run)
				}
			}
		}
	})
}

func TestAFileThatArrivesDuringARunIsCountedToo(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		large := f.writeLarge("large.csv", 1)
		source := f.addPath("*.csv")
		for i, mode := range []app.Mode{app.Both, app.ExactOnly} {
			id := f.queueStalled(source, mode)
			f.write(fmt.Sprintf("late%d.csv", i), smallCSV)
			f.fs.release()
			elapse(time.Second)
			if f.run(id).State != app.Waiting || f.run(id).Estimate != nil {
				t.Errorf("%s: after its first count the run is %+v", mode, f.run(id))
			}
			run := f.await(id)
			if run.State != app.Done || records(run.Weights) != large+3*int64(i+1) || mode == app.Both && run.Estimate.Total.Files != 2 {
				t.Errorf("%s: got %+v", mode, run)
			}
		}
	})
}

const manyFiles = 250

func (f *fixture) addFolderOfMany() int64 {
	for i := range manyFiles {
		f.write(fmt.Sprintf("many/%03d.csv", i), table("id,name,town", 5))
	}
	return f.addPath("many")
}

func TestOfManyFilesOnlyASampleIsOpenedTwice(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		run := f.weigh(f.addFolderOfMany(), app.ExactOnly)
		opens := len(f.fs.takeOpened())
		const hashed = 104 // To tell a touch from a change, and a copy from a new delivery.
		const sampled = 8  // For their encoding.
		if run.State != app.Done || records(run.Weights) != 5*manyFiles || opens > manyFiles+hashed+sampled {
			t.Errorf("%d opens gave %+v", opens, run)
		}
	})
}

func TestOneOfManyFilesThatIsCutOffHasNotLanded(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		id := f.addFolderOfMany()
		f.write("many/123.csv", table("id,name,town", 5)+"5,Gra")
		run := f.weigh(id, app.Both)
		if run.State != app.Failed || !run.NotLanded || !strings.Contains(run.Error, "123.csv") || records(run.Weights) != 5*(manyFiles-1) {
			t.Errorf("got %+v", run)
		}
	})
}

func TestOneOfManyFilesThatChangesAfterItsReadLosesThatCount(t *testing.T) {
	for name, c := range map[string]struct {
		content string
		state   app.State
		records int64
	}{
		"grown":   {table("id,name,town", 8), app.Done, 8},
		"cut off": {table("id,name,town", 2) + "2,Gra", app.Failed, 0},
		"deleted": {"", app.Done, 0},
	} {
		inBubble(t, func(t *testing.T, f *fixture) {
			source := f.addFolderOfMany()
			want := f.writeLarge("many/large.csv", 1) + 5*(manyFiles-1) + c.records
			id := f.queueStalled(source, app.ExactOnly)
			if !slices.Contains(f.fs.takeOpened(), "000.csv") {
				t.Fatal("000.csv was not read")
			}
			f.write("many/000.csv", c.content)
			if c.content == "" {
				f.check(os.Remove(f.path("many/000.csv")))
			}
			f.fs.release()
			run := f.await(id)
			if run.State != c.state || records(run.Weights) != want {
				t.Errorf("%s: got %s (%s) with %d records, want %s with %d", name, run.State, run.Error, records(run.Weights), c.state, want)
			}
		})
	}
}

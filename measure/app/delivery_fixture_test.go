package app_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
)

// export is a table whose content differs with its tag, as each day's does.
func export(tag any, records int) string {
	return strings.ReplaceAll(table("id,name", records), "Grace", fmt.Sprint("n", tag))
}

func (f *fixture) touch(name string) { f.check(os.Chtimes(f.path(name), time.Now(), time.Now())) }

func (f *fixture) allDeliveries(id int64) []app.Delivery {
	return must(f.Deliveries(f.ctx, id, app.Page{Limit: 10_000})).Items
}

// wantHistory compares a source's deliveries, oldest first, with such as "02=100* 03=failed 04=10:smaller". The day
// stands before the records if there is one, and a star marks what was already there.
func (f *fixture) wantHistory(id int64, want string) {
	f.t.Helper()
	var all []string
	for _, d := range slices.Backward(f.allDeliveries(id)) {
		text := fmt.Sprint(d.Records)
		if d.Failure != "" {
			text = "failed"
		}
		if d.Date != "" {
			text = string(d.Date[8:]) + "=" + text
		}
		if d.AlreadyThere {
			text += "*"
		}
		for _, warning := range d.Warnings {
			text += ":" + warning.Code
		}
		if d.EarlierPath {
			text = "(" + text + ")"
		}
		all = append(all, text)
	}
	got := strings.Join(all, " ")
	if got != want {
		f.t.Fatalf("the history is %q, want %q; the last run is %+v", got, want, f.status(id).LastRun)
	}
}

// wantWeight also checks that the source's run has ended, and that its watch starts no other.
func (f *fixture) wantWeight(id, want int64) {
	f.t.Helper()
	runs := f.runCount(id)
	elapse(2 * time.Minute)
	status := f.status(id)
	if records(status.Weights) != want || want >= 0 && status.FilesChanged || status.LastRun.Active() || f.runCount(id) != runs {
		f.t.Fatalf("want a settled weight of %d, got %d after %d more runs: %+v, %+v",
			want, records(status.Weights), f.runCount(id)-runs, status, status.LastRun)
	}
}

// aWhile lets a watch see new files, and those land.
func aWhile() { elapse(2 * time.Minute) }

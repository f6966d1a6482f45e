package app_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
)

const keepFor = 3 * 24 * time.Hour

func (f *fixture) restartKeeping(age time.Duration) {
	f.config.Keep = age
	f.restart()
	elapse(time.Second)
}

func (f *fixture) runIDs(sourceID int64) (ids []int64) {
	for _, run := range must(f.Runs(f.ctx, sourceID, app.Page{Limit: 1000})).Items {
		ids = append(ids, run.ID)
	}
	return ids
}

func (f *fixture) pruned() (total app.PruneValues, events int) {
	for _, event := range must(f.Events(f.ctx, app.EventQuery{Action: app.HistoryPruned, Limit: 100})) {
		var values app.PruneValues
		f.check(json.Unmarshal(event.After, &values))
		total.Runs, total.Reports, events = total.Runs+values.Runs, total.Reports+values.Reports, events+1
	}
	return total, events
}

func TestPruningKeepsWeightsDeliveriesAndTheFilesOfLaterRuns(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.write("still.csv", smallCSV)
		growing, still := f.addPath("in"), f.addPath("still.csv")
		f.weigh(still, app.Both)
		counted, estimated := f.weigh(still, app.ExactOnly), f.weigh(still, app.EstimateOnly)
		var runs []int64
		for day := range 6 {
			elapse(24 * time.Hour)
			f.write(fmt.Sprintf("in/%d.csv", day), table("id,name", 100+day))
			runs = append(runs, f.weigh(growing, app.Both).ID)
		}
		if _, events := f.pruned(); events != 0 || f.runCount(growing) != 6 {
			t.Fatal("runs were pruned by default")
		}

		f.restartKeeping(keepFor)
		if got := f.runIDs(still); !slices.Equal(got, []int64{estimated.ID, counted.ID}) || records(f.status(still).Weights) != 3 {
			t.Errorf("an unchanged source has the runs %v and %+v", got, f.status(still).Weights)
		}
		for day, delivery := range slices.Backward(must(f.Deliveries(f.ctx, growing, app.Page{Limit: 10})).Items) {
			day = 5 - day
			files, err := f.RunFiles(f.ctx, runs[day], "", app.Page{Limit: 10})
			if day < 3 && (!errors.Is(err, app.ErrNotFound) || delivery.RunID != 0) ||
				day >= 3 && (len(files.Counted) != day+1 || delivery.RunID != runs[day]) {
				t.Errorf("day %d: %d files, %v; its delivery has run %d", day, len(files.Counted), err, delivery.RunID)
			}
		}

		elapse(2 * keepFor)
		deliveries := must(f.Deliveries(f.ctx, growing, app.Page{Limit: 10}))
		total, _ := f.pruned()
		if f.runCount(growing) != 1 || deliveries.Total != 6 || records(f.status(growing).Weights) != 615 || total.Runs != 6 {
			t.Errorf("%d runs and %d deliveries are left, after %+v", f.runCount(growing), deliveries.Total, total)
		}
	})
}

func TestPruningKeepsTheRunOfAnIncidentUntilThatIsResolved(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.write("a.csv.gz", gzipped(smallCSV)[:20])
		id := f.add(app.Source{Path: "a.csv.gz", Watch: true})
		elapse(time.Minute)
		incident := func() app.Incident {
			return must(f.Incidents(f.ctx, app.IncidentFilter{SourceID: id}, app.Page{Limit: 1})).Items[0]
		}
		f.check(f.CancelRun(f.ctx, user, must(f.StartRun(f.ctx, user, id, app.RunRequest{Mode: app.EstimateOnly}))))
		f.restartKeeping(time.Second)
		if failed := incident().RunID; failed == 0 || f.run(failed).State != app.Failed {
			t.Fatalf("got %+v", incident())
		}
		f.check(os.Remove(f.path("a.csv.gz")))
		f.write("a.csv.gz", gzipped(smallCSV))
		elapse(2 * time.Hour)
		if incident().RunID != 0 || f.runCount(id) != 1 {
			t.Errorf("%d runs are left, and %+v", f.runCount(id), incident())
		}
	})
}

func TestPruningTakesOnlyScheduledReportsThatNobodyNeeds(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.write("a.csv", smallCSV)
		f.addPath("a.csv")
		schedule := f.addSchedule(app.ScheduleSettings{Cron: "0 0 1 12 *"})
		byHand := must(f.CreateReport(f.ctx, user, app.ReportRequest{}))
		var scheduled []int64
		for range 14 {
			scheduled = append(scheduled, f.runSchedule(schedule).ReportID)
		}
		f.check(f.ShareReport(f.ctx, user, scheduled[2]))
		elapse(keepFor)
		f.restartKeeping(keepFor)

		var left []int64
		for _, entry := range must(f.ReportEntries(f.ctx, app.Page{Limit: 100})).Items {
			left = append(left, entry.ID)
		}
		total, events := f.pruned()
		if !slices.Equal(left, []int64{scheduled[13], scheduled[2], byHand}) || total.Reports != 12 || events != 2 {
			t.Errorf("reports %v are left, after %+v in %d transactions", left, total, events)
		}
		if f.sharedBy(schedule).Total.Records != 3 {
			t.Errorf("the share link shows %+v", f.sharedBy(schedule).Total)
		}
	})
}

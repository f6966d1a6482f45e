package handlers

import (
	"fmt"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/runs"
)

// fill stores copies of a real run: rounds of one for each source.
func (a *app) fill(sources, rounds int) {
	ctx, database := a.t.Context(), a.server.config.Store
	a.writeLarge("large.csv", 1)
	model := must(database.Run(ctx, a.weigh(a.addSource("large.csv"), runs.Both).ID))
	batch := make([]runs.Run, sources)
	for i := range batch {
		id := must(database.CreateSource(ctx, runs.Source{Name: fmt.Sprintf("table %04d", i), Path: model.Path}))
		batch[i] = runs.Run{SourceID: id, Mode: runs.Both, State: runs.Queued, Path: model.Path, QueuedAt: time.Now()}
	}
	for round := range rounds {
		a.check(database.CreateRuns(ctx, batch))
		for _, run := range batch {
			estimate, count := *model.Estimate, *model.Count
			estimate.RunID, estimate.Fingerprint = run.ID, fmt.Sprint(run.SourceID, round)
			count.Reading = estimate.Reading
			run.State, run.FinishedAt, run.Estimate, run.Count = runs.Done, time.Now(), &estimate, &count
			a.check(database.SaveRun(ctx, run, runs.Files{Estimated: []measure.FileEstimate{}, Counted: []measure.FileCount{}}))
		}
	}
}

// BenchmarkPages times pages with 5,000 sources and 100,000 runs. A write before each keeps the
// store from answering out of memory.
func BenchmarkPages(b *testing.B) {
	a := newApp(b)
	a.fill(5000, 20)
	for name, path := range map[string]string{
		"first": "/", "last": "/?page=100", "compare": "/compare?sort=-error", "source": "/sources/2500",
		"api": "/api/v1/sources?offset=4900",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				a.check(a.server.config.Store.DeleteSignIn(b.Context(), nil))
				a.page(path)
			}
		})
	}
}

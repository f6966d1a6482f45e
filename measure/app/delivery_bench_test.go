package app_test

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/landing"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/store"
)

// BenchmarkDatedHistory reports what it takes to read hourly files that are already there, and then times each new one.
func BenchmarkDatedHistory(b *testing.B) {
	for name, path := range map[string]string{"named": "e_{date}_0.csv", "glob": "e_{date}_*.csv"} {
		for _, dates := range []int{2000, 20_000} {
			b.Run(fmt.Sprint(name, "/", dates), func(b *testing.B) { benchmarkDatedHistory(b, path, dates) })
		}
	}
}

func benchmarkDatedHistory(b *testing.B, path string, dates int) {
	ctx, dir := b.Context(), b.TempDir()
	var hours int
	send := func() {
		hour := time.Date(2020, 1, 1, hours, 0, 0, 0, time.UTC).Format("2006-01-02T15")
		must(0, os.WriteFile(filepath.Join(dir, "e_"+hour+"_0.csv"), []byte(export(hour, 20)), 0o600))
		hours++
	}
	for range dates {
		send()
	}
	data := storage.DataFolder{Path: b.TempDir(), Open: app.ManagedFolders()}
	database := must(store.Open(ctx, filepath.Join(data.Path, "test.db")))
	defer func() { must(0, database.Close()) }()
	service := must(app.Open(ctx, app.Config{
		Store: database, FS: must(storage.NewServed([]string{dir}, data)), Pool: measure.NewPool(0), Log: slog.Default(), DataDir: data.Path,
	}))
	defer func() { must(0, service.Close(ctx)) }()
	id := must(service.AddSource(ctx, user, app.Source{Path: path, Landing: landing.Policy{QuietFor: time.Millisecond}}))
	weigh := func() {
		run := must(service.StartRun(ctx, user, id, app.RunRequest{Mode: app.Both, Changed: true}))
		for appended := service.EventAppended(); must(service.Run(ctx, run)).Active(); appended = service.EventAppended() {
			<-appended
		}
	}
	started := time.Now()
	weigh()
	backfill := time.Since(started)
	for b.Loop() {
		send()
		weigh()
	}
	b.ReportMetric(backfill.Seconds(), "backfill-s")
	if got := must(service.Deliveries(ctx, id, app.Page{Limit: 1})).Total; got != hours {
		b.Fatalf("%d deliveries of %d files", got, hours)
	}
}

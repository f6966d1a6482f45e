package app_test

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
)

func TestSampleDataComesOnceAndGoesWithItsSources(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		samples := func() []os.DirEntry { return must(os.ReadDir(filepath.Join(f.config.DataDir, "samples"))) }
		for range 2 {
			f.check(f.AddSamples(f.ctx, user))
			f.check(f.AddSamples(f.ctx, user))
			synctest.Wait()
		}
		runs := f.weighAll(app.RunRequest{Mode: app.Both})
		if len(runs) != 7 || len(samples()) != 7 || f.Snapshot().Samples != (app.SampleProgress{}) {
			t.Fatalf("%d sources and %d files, with %+v", len(runs), len(samples()), f.Snapshot().Samples)
		}
		time.Sleep(4 * 24 * time.Hour)
		synctest.Wait()
		if incidents := must(f.Incidents(f.ctx, app.IncidentFilter{}, app.Page{Limit: 1})); len(incidents.Items) > 0 {
			t.Errorf("the sample feed raised %+v", incidents.Items)
		}
		for _, run := range runs {
			if run.State != app.Done {
				t.Errorf("got %+v", run)
			}
			f.check(f.DeleteSource(f.ctx, user, run.SourceID))
		}
		if len(samples()) > 0 {
			t.Errorf("files are left: %v", samples())
		}

		f.check(os.WriteFile(runs[0].Path, []byte("half a fi"), 0o600))
		f.restart()
		if len(samples()) > 0 {
			t.Errorf("a file from a crash is left: %v", samples())
		}
	})
}

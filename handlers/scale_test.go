package handlers

import (
	"flag"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/dustin/go-humanize"

	"github.com/weighbridge/weighbridge/handlers/pages"
	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/static"
	"github.com/weighbridge/weighbridge/web"
	"github.com/weighbridge/weighbridge/web/export"
)

var scale = flag.Int("scale", 1, "make the benchmarks' inputs this many times larger")

// fill stores copies of a real run, each of a file of its own: rounds of one for each source. A
// further source holds all those files, so that the totals have the most to leave out.
func (a *testServer) fill(count, rounds int) {
	ctx := a.t.Context()
	a.writeLarge("large.csv", 1)
	model := must(a.store.Run(ctx, a.weigh(a.addSource("large.csv"), app.Both).ID))
	file := must(a.store.CurrentCountedFiles(ctx, model.SourceID))[0]
	file.Density = nil
	a.check(a.store.Update(ctx, func(tx app.Tx) ([]app.Event, error) {
		sources := make([]app.Source, count+1)
		for i := range sources {
			sources[i] = app.Source{
				Name: fmt.Sprintf("table %04d", i), Path: fmt.Sprintf("/dump/table_%04d.csv", i), Group: fmt.Sprint("dump ", i%25),
			}
			sources[i].ID = must(tx.AddSource(sources[i]))
		}
		files := make([]weight.FileCount, count)
		for round := range rounds {
			for i, source := range sources {
				counted := files
				if i < count {
					file.Path, file.Identity.Node = source.Path, source.Path
					file.Identity.ModifiedNS = int64(round) * int64(24*time.Hour)
					files[i] = file
					counted = files[i : i+1]
				}
				a.storeRun(tx, source, model.Weights, counted, time.Unix(0, file.Identity.ModifiedNS))
			}
		}
		return testEvent, nil
	}))
}

// storeRun stores a finished run that counted those files, with its estimate and its delivery.
func (a *testServer) storeRun(tx app.Tx, source app.Source, model app.Weights, counted []weight.FileCount, modified time.Time) {
	run := app.Run{SourceID: source.ID, Mode: app.Both, State: app.Queued, Path: source.Path, QueuedAt: time.Now()}
	run.ID = must(tx.AddRun(run))
	run.State, run.FinishedAt = app.Done, time.Now()
	a.check(tx.UpdateRun(run))

	version := fmt.Sprint(source.ID, modified.UnixNano())
	estimate := *model.Estimate
	estimate.RunID, estimate.Fingerprint = run.ID, version
	count := app.Count{Provenance: estimate.Provenance, Total: weight.SumCounts(counted)}
	files := a.store.Prepare(app.Files{Counted: counted})
	a.check(tx.AddEstimate(source.ID, estimate, app.Files{}))
	a.check(tx.AddCount(source.ID, count, files))
	a.check(tx.SetCurrentTables(source.ID, files))
	a.check(tx.SetCurrentWeights(source.ID, run.ID, run.ID))
	must(tx.SaveDelivery(source.ID, app.Delivery{
		Version: version, RunID: run.ID, ModifiedAt: modified, SeenAt: run.FinishedAt,
		Files: len(counted), Bytes: count.Total.Bytes, Records: count.Total.Records,
	}))
}

// recount stores a source's current count again, as a new run.
func (a *testServer) recount(sourceID int64) {
	ctx := a.t.Context()
	source := must(a.fs.service.SourceStatus(ctx, sourceID))
	files := must(a.store.CurrentCountedFiles(ctx, sourceID))
	a.check(a.store.Update(ctx, func(tx app.Tx) ([]app.Event, error) {
		a.storeRun(tx, source.Source, source.Weights, files, time.Unix(0, files[0].Identity.ModifiedNS))
		return testEvent, nil
	}))
}

// BenchmarkManyFiles times a run of one source of small files, until its page has the count: the
// source's first run, a later one, and the bare count that the command line makes.
func BenchmarkManyFiles(b *testing.B) {
	a, content, files := newApp(b), table("id,name", 1000), *scale*10_000
	for i := range files {
		a.write(fmt.Sprintf("many/%05d.csv", i), content)
	}
	weigh := func(id int64) {
		a.weigh(id, app.Both)
		a.page(web.SourceURL(id), humanize.Comma(int64(files)*1000))
	}
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			id := a.addSource("many")
			weigh(id)
			b.StopTimer()
			a.expect(204, "DELETE", sourcePath(id), "")
			b.StartTimer()
		}
	})
	b.Run("again", func(b *testing.B) {
		id := a.addSource("many")
		for weigh(id); b.Loop(); {
			weigh(id)
		}
	})
	b.Run("bare", func(b *testing.B) {
		for b.Loop() {
			must(measure.Count(b.Context(), []string{filepath.Join(a.dir, "many")}, measure.Options{}))
		}
	})
}

// BenchmarkPages times pages with 5,000 sources and 100,000 runs. A new run before each keeps the
// store from answering out of memory.
func BenchmarkPages(b *testing.B) {
	a := newApp(b)
	a.fill(*scale*5000, 20)
	for name, path := range map[string]string{
		"first": "/", "last": "/?page=100", "compare": "/compare?sort=-error", "source": "/sources/2500",
		"api": "/api/v1/sources?offset=4900", "sorted": "/?sort=-records&status=counted&q=table&page=50", "group": "/?group=dump+7",
		"folder": web.SourceURL(int64(*scale)*5000 + 2), "form": "/sources/new",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				a.recount(2)
				b.StartTimer()
				a.page(path)
			}
		})
	}
}

// BenchmarkManySources times Weigh all on 2,000 small files in one folder, each a source.
func BenchmarkManySources(b *testing.B) {
	a := newApp(b)
	for i := range *scale * 2000 {
		a.write(fmt.Sprintf("many/%05d.csv", i), smallCSV)
	}
	a.propose("/api/v1/sources/bulk", `{"path": "many"}`)
	for b.Loop() {
		a.weighMany("", "")
	}
}

// BenchmarkImport times the import of a list of 2,000 sources.
func BenchmarkImport(b *testing.B) {
	a, list := newApp(b), []byte("sources:\n")
	for i := range *scale * 2000 {
		list = fmt.Appendf(list, "- {path: dump/table_%d.csv, group: dump, header: yes}\n", i)
	}
	for b.Loop() {
		a.expect(200, "POST", apiImportPath, string(list))
		b.StopTimer()
		a.expect(303, "POST", "/selection/delete", "all=1&sure=1")
		b.StartTimer()
	}
}

// BenchmarkPlan times the Plan page of 3,000 weighed tables, with two foreign keys each.
func BenchmarkPlan(b *testing.B) {
	a, tables := newApp(b), min(*scale*3000, app.MaxProposed)
	a.addMany(tables)
	var schema []byte
	for i := range tables {
		schema = fmt.Appendf(schema, `create table "%05d" (a int references "%05d", b int references "%05d");`, i, i/2, i/7)
	}
	a.expect(200, "PUT", apiSchemaPath, string(schema))
	for b.Loop() {
		a.page("/plan")
	}
}

// BenchmarkReport times the freezing of a report of 5,000 weighed files, with a forecast and an earlier
// report to compare with, and each download of it.
func BenchmarkReport(b *testing.B) {
	a := newApp(b)
	a.addMany(*scale * 5000)
	a.expect(200, "PATCH", apiRoot+"/plan/pace", `{"rate": "5k records/s"}`)
	a.freeze("", "")
	address := a.freeze("", "")
	b.Run("freeze", func(b *testing.B) {
		for b.Loop() {
			a.freeze("", "")
		}
	})
	for _, format := range export.Formats {
		b.Run(format.Name, func(b *testing.B) {
			for b.Loop() {
				a.page(address + "/download?format=" + format.Name)
			}
		})
	}
}

func (a *testServer) addMany(n int) {
	for i := range n {
		a.write(fmt.Sprintf("many/%05d.csv", i), table("id,name", 1+i%500))
	}
	a.propose("/api/v1/sources/bulk", `{"path": "many"}`)
	a.weighMany("", "")
}

// BenchmarkClick times, inside Chromium, from a press of Weigh in a list of 300 sources to the frame
// that shows the new run.
func BenchmarkClick(b *testing.B) {
	a := newApp(b)
	a.addMany(300)
	browser := a.signedInBrowser()
	browser.awaitFrame("Counted")
	var waits []float64
	for b.Loop() {
		must(chromedp.Run(browser.ctx, chromedp.Evaluate[bool](`(() => {
			const seen = () => document.querySelector("#source-1 [name=seen]").value, before = seen(), started = performance.now();
			const look = () => requestAnimationFrame(() => seen() === before ? look() : window.waited = performance.now() - started);
			window.waited = 0, document.querySelector("#source-1 .lead").click(), look();
			return true;
		})()`)))
		browser.await("window.waited > 0", "true")
		waits = append(waits, must(chromedp.Run(browser.ctx, chromedp.Evaluate[float64]("window.waited"))))
		browser.see(row, "Counted")
		time.Sleep(time.Second / 2) // People pause between clicks.
	}
	slices.Sort(waits)
	b.ReportMetric(waits[len(waits)/2], "median-ms")
	b.ReportMetric(waits[len(waits)-1], "worst-ms")
	b.ReportMetric(0, "ns/op")
}

func TestTheDashboardIsLightToLoad(t *testing.T) {
	a := newApp(t)
	a.addMany(2 * pages.SourcesPerPage)
	paths := []string{"/"}
	a.check(fs.WalkDir(static.FS, ".", func(name string, entry fs.DirEntry, err error) error {
		if !entry.IsDir() {
			paths = append(paths, static.URL(name))
		}
		return err
	}))
	var sent int
	for _, path := range paths {
		sent += len(a.send("GET", path, "", "Accept-Encoding", "gzip").body)
	}
	encoding := a.send("GET", "/", "", "Accept-Encoding", "gzip").header.Get("Content-Encoding")
	if sent > 150_000 || encoding != "gzip" {
		t.Errorf("the page is sent as %q, and with all assets takes %d bytes", encoding, sent)
	}
	t.Logf("the page and all assets take %d bytes", sent)
}

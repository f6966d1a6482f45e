package app_test

import (
	"archive/zip"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/sample"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/store"
)

const (
	token    = "token-of-the-test"
	user     = app.ActorToken
	smallCSV = "id,name\n1,Ada\n2,\"Two\nlines\"\n\n3,Cy\n"
	// largeBytes is enough to be sampled, and to be counted in many chunks.
	largeBytes = 32 << 20
)

// TestMain has the store make its shared compressors. Their channels would otherwise belong to the
// first synctest bubble, and no other bubble could use them.
func TestMain(m *testing.M) {
	dir := must(os.MkdirTemp("", "app"))
	ctx := context.Background()
	database := must(store.Open(ctx, filepath.Join(dir, "test.db")))
	must(0, database.Update(ctx, func(tx app.Tx) ([]app.Event, error) {
		source := must(tx.AddSource(app.Source{Name: "a", Path: "a"}))
		run := must(tx.AddRun(app.Run{SourceID: source, Mode: app.Both, State: app.Queued}))
		count := app.Count{Provenance: app.Provenance{RunID: run, TakenAt: time.Now()}}
		return []app.Event{{Actor: user}}, tx.AddCount(source, count, app.Files{Counted: make([]weight.FileCount, 100)})
	}))
	must(database.CountedFiles(ctx, 1, app.Page{Limit: 1}))
	must(0, errors.Join(database.Close(), os.RemoveAll(dir)))
	m.Run()
}

// fixture is a Service on real files and a real database, with synctest's clock.
type fixture struct {
	*app.Service
	t      *testing.T
	ctx    context.Context
	dir    string
	config app.Config
	fs     *stallingFS
	store  *fillableStore
}

// inBubble runs a test with a new Service, whose quiet period and watch interval are the usual ones.
func inBubble(t *testing.T, test func(t *testing.T, f *fixture)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		f := &fixture{t: t, ctx: t.Context(), dir: t.TempDir()}
		f.config = app.Config{
			Pool: measure.NewPool(2), Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
			Token: token, DataDir: t.TempDir(), SampleBytes: 2 << 20,
		}
		f.start()
		defer f.stop()
		test(t, f)
	})
}

func (f *fixture) start() {
	data := storage.DataFolder{Path: f.config.DataDir, Open: app.ManagedFolders()}
	f.fs = &stallingFS{Served: must(storage.NewServed([]string{f.dir}, data)), counting: f.counting}
	f.store = &fillableStore{Store: must(store.Open(f.ctx, filepath.Join(f.config.DataDir, "test.db")))}
	f.config.FS, f.config.Store = f.fs, f.store
	f.Service = must(app.Open(f.ctx, f.config))
}

func (f *fixture) stop() {
	ctx, cancel := context.WithTimeout(f.ctx, time.Second)
	defer cancel()
	f.check(f.Close(ctx))
	f.fs.release()
	elapse(time.Minute) // A bubble must outlast its timers' goroutines.
	f.check(f.store.Close())
}

func (f *fixture) restart() {
	f.stop()
	f.start()
}

// elapse moves the clock on, and returns when no goroutine has anything left to do.
func elapse(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (f *fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func table(header string, records int) string {
	var text strings.Builder
	text.WriteString(header + "\n")
	for i := range records {
		fmt.Fprintf(&text, "%d%s\n", i, strings.Repeat(",Grace", strings.Count(header, ",")))
	}
	return text.String()
}

func (f *fixture) path(name string) string { return filepath.Join(f.dir, name) }

// write dates the file by the bubble's clock.
func (f *fixture) write(name, content string) {
	f.t.Helper()
	f.check(os.MkdirAll(filepath.Dir(f.path(name)), 0o700))
	f.check(os.WriteFile(f.path(name), []byte(content), 0o600))
	f.check(os.Chtimes(f.path(name), time.Now(), time.Now()))
}

// writeLarge returns the number of records.
func (f *fixture) writeLarge(name string, seed uint64) int64 {
	multiline := slices.IndexFunc(sample.Shapes, func(s sample.Shape) bool { return s.Name == "multiline" })
	var content strings.Builder
	records := must(sample.Write(&content, sample.Shapes[multiline], largeBytes, seed))
	f.write(name, content.String())
	return records
}

// writeZip takes names and contents in turn.
func (f *fixture) writeZip(name string, members ...string) {
	var packed strings.Builder
	archive := zip.NewWriter(&packed)
	for member := range slices.Chunk(members, 2) {
		must(io.WriteString(must(archive.Create(member[0])), member[1]))
	}
	f.check(archive.Close())
	f.write(name, packed.String())
}

func gzipped(content string) string {
	var packed strings.Builder
	w := gzip.NewWriter(&packed)
	must(io.WriteString(w, content))
	must(0, w.Close())
	return packed.String()
}

func (f *fixture) add(source app.Source) int64 { return must(f.AddSource(f.ctx, user, source)) }
func (f *fixture) addPath(path string) int64   { return f.add(app.Source{Path: path}) }

func (f *fixture) edit(id int64, change func(*app.Source)) {
	f.t.Helper()
	source := must(f.Source(f.ctx, id))
	change(&source)
	f.check(f.EditSource(f.ctx, user, source))
}

func (f *fixture) status(id int64) app.SourceStatus { return must(f.SourceStatus(f.ctx, id)) }
func (f *fixture) run(id int64) app.Run             { return must(f.Run(f.ctx, id)) }
func (f *fixture) summary() app.Summary             { return must(f.Summary(f.ctx, app.Filter{})) }

func (f *fixture) runCount(sourceID int64) int {
	return must(f.Runs(f.ctx, sourceID, app.Page{Limit: 1})).Total
}

func (f *fixture) queue(sourceID int64, mode app.Mode) int64 {
	return must(f.StartRun(f.ctx, user, sourceID, app.RunRequest{Mode: mode}))
}

// await moves the clock on until a run has ended.
func (f *fixture) await(runID int64) app.Run {
	f.t.Helper()
	for range 600 {
		elapse(time.Second)
		run := f.run(runID)
		if !run.Active() {
			return run
		}
	}
	f.t.Fatalf("the run has not ended: %+v", f.ActiveRun(runID))
	return app.Run{}
}

func (f *fixture) weigh(sourceID int64, mode app.Mode) app.Run {
	f.t.Helper()
	return f.await(f.queue(sourceID, mode))
}

// weighAll returns the runs that it started, once they have ended.
func (f *fixture) weighAll(request app.RunRequest) (runs []app.Run) {
	f.t.Helper()
	for _, id := range must(f.StartRuns(f.ctx, user, must(f.SourceIDs(f.ctx, app.Filter{})), request)) {
		runs = append(runs, f.await(id))
	}
	return runs
}

// queueStalled starts a run, and returns once its count is stalled in the middle of a large file.
func (f *fixture) queueStalled(sourceID int64, mode app.Mode) int64 {
	f.t.Helper()
	f.fs.stall()
	id := f.queue(sourceID, mode)
	elapse(20 * time.Second)
	active := f.ActiveRun(id)
	if active.Progress == nil || active.Progress.BytesDone == 0 {
		f.t.Fatalf("the count is not under way: %+v, %+v", active, f.run(id))
	}
	return id
}

func (f *fixture) counting() bool {
	for _, run := range f.Snapshot().Active {
		if run.Phase == app.PhaseCounting {
			return true
		}
	}
	return false
}

// records is the number in a count, or -1 if there is none.
func records(weights app.Weights) int64 {
	if weights.Weight() == nil {
		return -1
	}
	return weights.Weight().Records
}

// fillableStore refuses every write while full is set.
type fillableStore struct {
	*store.Store
	full atomic.Bool
}

func (s *fillableStore) Update(ctx context.Context, change func(app.Tx) ([]app.Event, error)) error {
	if s.full.Load() {
		return app.ErrDiskFull
	}
	return s.Store.Update(ctx, change)
}

func (s *fillableStore) UpdateProgress(ctx context.Context, change func(app.ProgressWriter) error) error {
	if s.full.Load() {
		return app.ErrDiskFull
	}
	return s.Store.UpdateProgress(ctx, change)
}

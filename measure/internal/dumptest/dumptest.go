// Package dumptest has the checks that the tests of dumps in archives and folders share.
package dumptest

import (
	"bytes"
	"context"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/counttest"
	"github.com/weighbridge/weighbridge/measure/landing"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// ExpectTables compares the records of each table, which is the last part of its members' names.
func ExpectTables(t *testing.T, counts measure.Counts, want map[string]int64) {
	t.Helper()
	got := map[string]int64{}
	for _, f := range counts.Files {
		if f.Weight != nil {
			got[path.Base(f.Member)] += f.Records
			if name := strings.TrimPrefix(f.Format.Schema+"."+f.Format.Table, "."); name != path.Base(f.Member) {
				t.Errorf("the format of %s names the table %q", f.Path, name)
			}
		}
	}
	if counts.Total.Failed > 0 || counts.Total.InDoubt > 0 || !maps.Equal(got, want) {
		t.Errorf("want %v, got\n%s", want, outline(counts))
	}
}

func outline(counts measure.Counts) string {
	lines := []string{counttest.Outline(counts)}
	for _, f := range counts.Files {
		if f.Error != "" {
			lines = append(lines, f.Path+": "+f.Error)
		}
	}
	return strings.Join(lines, "\n")
}

// ExpectFailure wants a failure whose path or message mentions something.
func ExpectFailure(t *testing.T, counts measure.Counts, status storage.Status, mention string) {
	t.Helper()
	if !slices.ContainsFunc(counts.Files, func(f weight.FileCount) bool {
		return f.Status == status && strings.Contains(f.Path+": "+f.Error, mention)
	}) {
		t.Errorf("want %s with %q, got\n%s", status, mention, outline(counts))
	}
}

// ExpectLanding wants a reason that mentions something or, if that is empty, that the location has landed.
func ExpectLanding(t *testing.T, location, mention string) {
	t.Helper()
	watcher := landing.NewWatcher([]string{location}, landing.Policy{QuietFor: time.Nanosecond}, measure.Options{})
	var status landing.Status
	for range 2 { // The quiet period may start only with the first look.
		var err error
		status, err = watcher.Check(t.Context())
		counttest.Must(t, err)
	}
	if status.Landed != (mention == "") || !strings.Contains(status.Reason, mention) {
		t.Errorf("want the reason %q, got %+v", mention, status)
	}
}

// ExpectReadable wants a preview of a table, and the rows and a sample of so many results.
func ExpectReadable(t *testing.T, location string, results int) {
	t.Helper()
	preview, err := measure.Preview(t.Context(), location, measure.Options{})
	if err != nil || preview.Status != storage.StatusOK || preview.Format.Dump == "" || preview.Member == "" {
		t.Errorf("the preview of %s is %+v, %v", location, preview, err)
	}
	var read int
	err = measure.Read(t.Context(), location, measure.Options{}, func(rows *format.Rows) error {
		read++
		_, err := io.Copy(io.Discard, rows.Text)
		return err
	})
	if err != nil || read != results {
		t.Errorf("read %d tables of %d in %s: %v", read, results, location, err)
	}
	wanted := counttest.WantRows(t, measure.Options{}, 64<<10, location)
	for i, sample := range counttest.MustSample(t, measure.Options{}, wanted...) {
		if records := wanted[i].Records; sample.Whole && int64(len(sample.Records)) != records || !sample.Whole && len(sample.Records) == 0 {
			t.Errorf("the sample of %s has %d records of %d", sample.Path, len(sample.Records), records)
		}
	}
}

// DDL joins that of all the results.
func DDL(counts measure.Counts) (ddl string) {
	for _, f := range counts.Files {
		ddl += f.DDL
	}
	return ddl
}

// shipped packs a folder as a zip, and as tars with its files in both orders.
func shipped(t *testing.T, dir string) (archives []string) {
	t.Helper()
	var members []counttest.Member
	for _, name := range filesIn(t, dir) {
		data, err := os.ReadFile(name)
		counttest.Must(t, err)
		members = append(members, counttest.NewMember("dump/"+filepath.Base(name), data))
	}
	to := t.TempDir()
	forward := counttest.SaveFile(t, to, "a.tar.gz", counttest.Compress(t, "gzip", counttest.TarOf(t, members...)))
	slices.Reverse(members)
	return []string{
		forward, counttest.SaveFile(t, to, "b.tar", counttest.TarOf(t, members...)),
		counttest.SaveFile(t, to, "c.zip", counttest.ZipOf(t, members...)),
	}
}

func filesIn(t *testing.T, dir string) []string {
	t.Helper()
	names, err := filepath.Glob(filepath.Join(dir, "*"))
	counttest.Must(t, err)
	return names
}

// inProcess is a cluster whose worker knows only what a task tells it.
type inProcess struct{}

func (inProcess) Run(ctx context.Context, tasks []measure.Task, _ func(int)) (results []measure.TaskResult, err error) {
	results = make([]measure.TaskResult, len(tasks))
	for i := 0; i < len(tasks) && err == nil; i++ {
		results[i], err = measure.Perform(ctx, tasks[i], measure.Options{})
	}
	return results, err
}

// ExpectFolder wants the same tables however a dump's folder is named, shipped or weighed.
func ExpectFolder(t *testing.T, dir string, want map[string]int64) {
	t.Helper()
	counts := counttest.MustCount(t, measure.Options{}, dir)
	ExpectTables(t, counts, want)
	ExpectTables(t, counttest.MustCount(t, measure.Options{}, filepath.Join(dir, "*")), want)
	ExpectTables(t, counttest.MustCount(t, measure.Options{}, filesIn(t, dir)...), want)
	ExpectTables(t, counttest.MustCount(t, measure.Options{Newest: true}, dir), want)
	ExpectTables(t, counttest.MustCount(t, measure.Options{Executor: inProcess{}}, dir), want)
	ExpectLanding(t, dir, "")
	archives := shipped(t, dir)
	for _, location := range append(archives, dir) {
		ExpectTables(t, counttest.MustCount(t, measure.Options{}, location), want)
		ExpectReadable(t, location, len(counts.Files))
		estimates, err := measure.Estimate(t.Context(), []string{location}, measure.Options{Seed: 1})
		if err != nil || estimates.Total.Failed > 0 || estimates.Total.Exact && estimates.Total.Records != counts.Total.Records {
			t.Errorf("the estimate of %s is %+v, %v", location, estimates.Total, err)
		}
	}

	// A pipe cannot be read again for the files that came before those that describe them.
	data, err := os.ReadFile(archives[0])
	counttest.Must(t, err)
	piped := counttest.MustCount(t, measure.Options{Stdin: bytes.NewReader(data)}, "-")
	if piped.Total.Failed > 0 {
		ExpectFailure(t, piped, storage.StatusUnsupported, "unpack it")
	} else {
		ExpectTables(t, piped, want)
	}
}

// ExpectBrokenBy gives a file of a dump's folder other content, or removes it if that is nil. It wants a failure
// that mentions something, also when the folder is shipped, and that the folder has not landed. It then undoes the change.
func ExpectBrokenBy(t *testing.T, file string, content []byte, status storage.Status, mention string) {
	t.Helper()
	dir, aside := filepath.Dir(file), filepath.Join(t.TempDir(), "aside")
	if os.Rename(file, aside) == nil {
		defer func() { counttest.Must(t, os.Rename(aside, file)) }()
	} else {
		defer func() { counttest.Must(t, os.Remove(file)) }()
	}
	if content != nil {
		counttest.SaveFile(t, dir, filepath.Base(file), content)
	}
	for _, location := range append(shipped(t, dir), dir) {
		ExpectFailure(t, counttest.MustCount(t, measure.Options{}, location), status, mention)
	}
	ExpectFailure(t, counttest.MustCount(t, measure.Options{}, filesIn(t, dir)...), status, mention)
	ExpectLanding(t, dir, mention)
	estimates, err := measure.Estimate(t.Context(), []string{dir}, measure.Options{Seed: 1})
	if err != nil || estimates.Total.Failed == 0 {
		t.Errorf("the estimate without a whole %s is %+v, %v", file, estimates.Total, err)
	}
}

// ExpectStaleAfterChange wants a count to be current until a file that holds no rows is touched.
func ExpectStaleAfterChange(t *testing.T, dir, file string) {
	t.Helper()
	outcomes := weight.Results{Counted: counttest.MustCount(t, measure.Options{}, dir).Files}.Outcomes()
	differs := func() bool {
		entries, err := measure.List(t.Context(), []string{dir}, measure.Options{})
		counttest.Must(t, err)
		return weight.ListingDiffers(outcomes, entries)
	}
	if differs() {
		t.Error("the count is stale at once")
	}
	counttest.Must(t, os.Chtimes(file, time.Time{}, time.Now().Add(-time.Hour)))
	if !differs() {
		t.Errorf("the count is current though %s has changed", file)
	}
}

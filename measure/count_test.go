package measure_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/internal/counttest"
	"github.com/weighbridge/weighbridge/measure/sample"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// watchedFS calls back around each read of a real file.
type watchedFS struct {
	storage.Local
	before, after func(offset int64)
}

func (fs watchedFS) Open(ctx context.Context, path string) (storage.File, error) {
	file, err := fs.Local.Open(ctx, path)
	return watchedFile{file, fs}, err
}

type watchedFile struct {
	storage.File
	fs watchedFS
}

func (f watchedFile) ReadAt(p []byte, offset int64) (int, error) {
	f.fs.before(offset)
	if f.fs.after != nil {
		defer f.fs.after(offset)
	}
	return f.File.ReadAt(p, offset)
}

func TestEveryShapeWeighsTheSameHoweverItIsRead(t *testing.T) {
	for _, shape := range sample.Shapes {
		for _, size := range []int64{30_000, 100_000, 1_500_000} {
			data, records := counttest.SampleData(t, shape, size)
			path := counttest.SaveFile(t, t.TempDir(), shape.FileName, data)
			want := counttest.MustCount(t, measure.Options{Pool: measure.NewPool(1)}, path).Files[0]
			if want.Weight == nil || want.Records != records || want.Bytes != int64(len(data)) ||
				want.Lines != int64(bytes.Count(data, []byte("\n"))) || want.Lines != records+want.OtherLines.Sum() {
				t.Fatalf("%s: got %+v %+v, want %d records", shape.Name, want.Outcome, want.Weight, records)
			}
			for name, got := range map[string]measure.Counts{
				"five threads": counttest.MustCount(t, measure.Options{Pool: measure.NewPool(5)}, path),
				"a pipe":       counttest.MustCount(t, measure.Options{Stdin: iotest.HalfReader(bytes.NewReader(data))}, "-"),
			} {
				if file := got.Files[0]; !reflect.DeepEqual(file.Weight, want.Weight) || !reflect.DeepEqual(file.Findings, want.Findings) {
					t.Errorf("%s through %s: got %+v, want %+v", shape.Name, name, file, want)
				}
			}
		}
	}
}

func TestAFailureIsNeverAZero(t *testing.T) {
	dir := t.TempDir()
	good := counttest.SaveFile(t, dir, "good.csv", []byte("id,note\n1,a\n2,b\n"))
	cut := counttest.SaveFile(t, dir, "cut.csv", []byte("id,note\n1,\"a\"\n2,\"b"))
	missing := filepath.Join(dir, "missing.csv")
	broken := io.MultiReader(strings.NewReader(strings.Repeat("1,a\n", 100_000)), iotest.ErrReader(errors.New("cable cut")))

	counts := counttest.MustCount(t, measure.Options{Stdin: broken}, missing, cut, "-", good)
	for i, want := range []storage.Status{storage.StatusMissing, storage.StatusCutOff, storage.StatusUnreadable} {
		if file := counts.Files[i]; file.Status != want || file.Error == "" || file.Weight != nil {
			t.Errorf("got %+v, want %s with a cause and no weight", file, want)
		}
	}
	if total := counts.Total; total.Files != 4 || total.Failed != 3 || total.Records != 2 {
		t.Errorf("the total is %+v, want 2 records from 1 of 4 files", total)
	}
	if total := counttest.MustCount(t, measure.Options{}, missing).Total; total.Weight != nil {
		t.Errorf("a total of no files has the weight %+v", total.Weight)
	}
}

func TestAFileThatChangesUnderTheReadHasNoCount(t *testing.T) {
	data, _ := counttest.SampleData(t, sample.Shapes[0], 2_000_000)
	for name, change := range map[string]func(path string) error{
		"shrinks":    func(path string) error { return os.Truncate(path, 1_100_000) },
		"is emptied": func(path string) error { return os.Truncate(path, 0) },
		"grows":      func(path string) error { return os.WriteFile(path, append(data, data...), 0o600) },
		"is removed": os.Remove,
	} {
		t.Run(name, func(t *testing.T) {
			path := counttest.SaveFile(t, t.TempDir(), "orders.csv", data)
			changeOnce := sync.OnceFunc(func() {
				if err := change(path); err != nil {
					t.Error(err)
				}
			})
			fs := watchedFS{before: func(offset int64) {
				if offset > 500_000 && offset < 1_000_000 {
					changeOnce()
				}
			}}
			if file := counttest.MustCount(t, measure.Options{FS: fs}, path).Files[0]; file.Status != storage.StatusChanged || file.Weight != nil {
				t.Errorf("got %+v, want changed and no weight", file)
			}
		})
	}
}

func TestCancellingDoesNotWaitForAHungRead(t *testing.T) {
	data, _ := counttest.SampleData(t, sample.Shapes[0], 1_000_000)
	path := counttest.SaveFile(t, t.TempDir(), "orders.csv", data)
	ctx, cancel := context.WithCancel(t.Context())
	hung := make(chan struct{})
	defer close(hung)
	fs := watchedFS{before: func(offset int64) {
		if offset > 0 {
			cancel()
			<-hung
		}
	}}
	if counts, err := measure.Count(ctx, []string{path}, measure.Options{FS: fs}); !errors.Is(err, context.Canceled) || counts.Files != nil {
		t.Errorf("got %+v, %v; want only context.Canceled", counts, err)
	}
}

func TestCountsThatShareAPoolStayWithinIt(t *testing.T) {
	const threads = 3
	dir := t.TempDir()
	data, records := counttest.SampleData(t, sample.Shapes[0], 1_000_000)
	for _, name := range []string{"a", "b", "c", "d"} {
		counttest.SaveFile(t, dir, name, data)
	}
	var reading atomic.Int64
	opts := measure.Options{Pool: measure.NewPool(threads), FS: watchedFS{
		before: func(int64) {
			if n := reading.Add(1); n > threads {
				t.Errorf("%d reads at once", n)
			}
		},
		after: func(int64) { reading.Add(-1) },
	}}
	var calls sync.WaitGroup
	for range 4 {
		calls.Go(func() {
			counts, err := measure.Count(t.Context(), []string{dir}, opts)
			if err != nil || counts.Total.Records != 4*records {
				t.Errorf("got %+v, %v", counts.Total, err)
			}
		})
	}
	calls.Wait()
}

func TestAFileNamedTwiceIsWeighedOnce(t *testing.T) {
	dir := t.TempDir()
	path := counttest.SaveFile(t, dir, "2026-01-02.csv", []byte("id,note\n1,a\n2,b\n"))
	if err := os.Link(path, filepath.Join(dir, "latest.csv")); err != nil {
		t.Fatal(err)
	}
	counts := counttest.MustCount(t, measure.Options{}, path, dir)
	if counts.Total.Files != 1 || counts.Total.Records != 2 {
		t.Fatalf("the total is %+v", counts.Total)
	}
	if findings := counts.Files[0].Findings; len(findings) != 1 || !strings.Contains(findings[0].Message, "latest.csv") {
		t.Errorf("the findings are %+v, want one that names the other path", findings)
	}
}

func TestProgressAndDensityCoverTheFile(t *testing.T) {
	data, records := counttest.SampleData(t, sample.Shapes[0], 3_000_000)
	path := counttest.SaveFile(t, t.TempDir(), "orders.csv", data)
	var progress measure.Progress
	file := counttest.MustCount(t, measure.Options{Progress: &progress, Density: true}, path).Files[0]

	want := measure.Position{Files: 1, FilesDone: 1, Bytes: file.Bytes, BytesDone: file.Bytes, Records: records}
	if got := progress.Position(); got != want {
		t.Errorf("progress ended at %+v, want %+v", got, want)
	}
	at, seen := int64(bytes.IndexByte(data, '\n')+1), int64(0)
	for _, stretch := range file.Density {
		if stretch.Offset != at || stretch.Records != int64(bytes.Count(data[at:at+stretch.Bytes], []byte("\n"))) {
			t.Errorf("the stretch after byte %d is %+v", at, stretch)
		}
		at, seen = at+stretch.Bytes, seen+stretch.Records
	}
	if len(file.Density) < 2 || at != file.Bytes || seen != records {
		t.Errorf("%d stretches cover %d bytes and %d records", len(file.Density), at, seen)
	}
}

func TestAHungReadHoldsUpOnlyItsOwnCount(t *testing.T) {
	data, records := counttest.SampleData(t, sample.Shapes[0], 1_000_000)
	dir, pool := t.TempDir(), measure.NewPool(1)
	stuck, healthy := counttest.SaveFile(t, dir, "stuck.csv", data), counttest.SaveFile(t, dir, "healthy.csv", data)
	reached, hung := make(chan struct{}), make(chan struct{})
	defer close(hung)
	hang := sync.OnceFunc(func() { close(reached); <-hung })
	fs := watchedFS{before: func(int64) { hang() }}
	go func() {
		_, _ = measure.Count(t.Context(), []string{stuck}, measure.Options{FS: fs, Pool: pool, Patience: time.Hour})
	}()

	<-reached
	if got := counttest.MustCount(t, measure.Options{Pool: pool}, healthy).Total; got.Weight == nil || got.Records != records {
		t.Errorf("the other count gave %+v", got)
	}
	if got := counttest.MustCount(t, measure.Options{FS: fs, Patience: 20 * time.Millisecond}, stuck).Files[0]; got.Status != storage.StatusTimedOut {
		t.Errorf("with little patience: %+v", got)
	}
}

func TestSourcesHaveTheirOwnSettings(t *testing.T) {
	dir := t.TempDir()
	for age, name := range []string{"b.csv", "c.csv", "a.csv"} {
		modified := time.Now().Add(-time.Duration(age) * time.Hour)
		counttest.Must(t, os.Chtimes(counttest.SaveFile(t, dir, name, counttest.RowsOfTable(10+age)), modified, modified))
	}
	counts := counttest.MustCount(t, measure.Options{Sources: []measure.Source{
		{Name: "Latest", Location: dir, Newest: true, Format: dialect.Settings{Header: "no"}},
		{Name: "Pasted", Location: " " + filepath.Join(dir, "a.csv")},
		{Name: "Again", Location: filepath.Join(dir, "b.csv")},
	}})
	if got := counttest.Outline(counts); got != "11 12+path_tidied" || counts.Files[0].Source != "Latest" {
		t.Errorf("got %s", got)
	}
}

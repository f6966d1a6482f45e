package measure

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

func newMaker(size int64) maker { return maker{rand.New(rand.NewPCG(1, 0)), size} }

func makeShape(name string, size int64) virtualFS {
	i := slices.IndexFunc(estimateShapes, func(s estimateShape) bool { return s.name == name })
	return estimateShapes[i].make(newMaker(size))
}

func plainFile(size int64) *virtualFile { return makeShape("plain", size)["t.csv"] }

func hasFindingCode(findings []weight.Finding, code string) bool {
	return slices.ContainsFunc(findings, func(f weight.Finding) bool { return f.Code == code })
}

func wantHolds(t *testing.T, a *weight.Approximation, records int64) {
	t.Helper()
	if a == nil || a.Interval == nil {
		t.Fatalf("%+v has no interval", a)
	}
	if records < a.Low || a.High < records {
		t.Errorf("%+v misses %d", *a.Interval, records)
	}
}

func TestEstimateCountsSmallFilesAndPipes(t *testing.T) {
	fs := virtualFS{"small.csv": plainFile(3e6), "empty.csv": new(virtualFile)}
	pipe := tableHeader + strings.Repeat("1,2024-03-01,x,2\n", 500_000)
	e := mustEstimate(t, Options{FS: fs, Stdin: strings.NewReader(pipe)}, ".", StdinPath)
	records, lines := fs.truth()
	records, bytes := records+500_000, fs["small.csv"].size+int64(len(pipe))
	want := &weight.Approximation{
		Exact: true, Bytes: bytes, BytesRead: bytes, Lines: lines + 500_001, Records: records,
		Interval: &weight.Interval{Low: records, High: records},
	}
	if !reflect.DeepEqual(e.Total.Approximation, want) {
		t.Errorf("got %+v, want %+v", e.Total.Approximation, want)
	}
}

func TestEstimateCountsWhenTheTargetWouldReadMore(t *testing.T) {
	v := plainFile(20e6)
	got := mustEstimate(t, Options{FS: virtualFS{"t.csv": v}, Within: 0.0001, Seed: 1}, ".").Files[0]
	if !got.Exact || got.Records != v.records {
		t.Errorf("got %+v, want exactly %d", got.Approximation, v.records)
	}
}

func TestEstimateGivesASmallFileBesideALargeOneItsOwnInterval(t *testing.T) {
	fs := virtualFS{"large.csv": plainFile(5e9), "small.csv": plainFile(10e6)}
	small := mustEstimate(t, Options{FS: fs, Seed: 1}, ".").Files[1]
	if wantHolds(t, small.Approximation, fs["small.csv"].records); small.Exact || small.High-small.Low > small.Records/20 {
		t.Errorf("got %d in %+v", small.Records, small.Interval)
	}
}

func TestEstimateOfEqualRowsIsNotCertain(t *testing.T) {
	v := newTable().add(newPiece("1,2024-03-01,x,2\n", 1), 5e6)
	got := mustEstimate(t, Options{FS: virtualFS{"t.csv": v}, Seed: 1}, ".").Total
	if got.Exact || got.Low >= v.records || got.High <= v.records {
		t.Errorf("got %+v, want room on both sides of %d", got.Interval, v.records)
	}
}

func TestEstimateKeepsAboveWhatItSaw(t *testing.T) {
	v := newTable().add(newPiece("1,2024-03-01,x,2\n", 1), 2000).add(newPiece(strings.Repeat("\n", 1000), 0), 100_000)
	got := mustEstimate(t, Options{FS: virtualFS{"t.csv": v}, Seed: 1, Within: 0.1}, ".").Total
	if wantHolds(t, got.Approximation, 2000); got.Low != 2000 {
		t.Errorf("the interval starts at %d, though 2000 records lie in the head", got.Low)
	}
}

func TestEstimateIsTheSameAtAnyThreadCount(t *testing.T) {
	for _, name := range []string{"quoted line breaks", "megabyte fields of prose", "40 unlike tables", "10,000 files of two formats"} {
		fs := makeShape(name, 500e6)
		estimate := func(threads int, seed uint64) Estimates {
			return mustEstimate(t, Options{FS: fs, Seed: seed, Pool: NewPool(threads), Within: 0.1}, ".")
		}
		one := estimate(1, 5)
		if many := estimate(7, 5); !reflect.DeepEqual(one, many) {
			t.Errorf("%s: %+v on one thread, %+v on seven", name, one.Total.Approximation, many.Total.Approximation)
		}
		if other := estimate(2, 6); other.Total.Records == one.Total.Records {
			t.Errorf("%s: another seed gives the same figure", name)
		}
	}
}

func TestEstimateReportsEveryByteRead(t *testing.T) {
	for _, name := range []string{"plain", "megabyte fields of prose"} {
		fs := makeShape(name, 200e6)
		if got, want := mustEstimate(t, Options{FS: fs, Seed: 1}, ".").Total.BytesRead, fs["t.csv"].read.Load(); got != want {
			t.Errorf("%s: %d bytes reported, %d read", name, got, want)
		}
	}
}

func TestEstimateNamesFailures(t *testing.T) {
	fs := virtualFS{}
	for _, name := range []string{"ok", "denied", "unreadable", "changed", "cut_off"} {
		fs[name] = plainFile(30e6)
	}
	fs["denied"].openErr = storage.Errorf(storage.StatusDenied, "permission denied")
	fs["unreadable"].readErr = errors.New("bad sector")
	fs["changed"].verifyErr = storage.Errorf(storage.StatusChanged, "was modified")
	fs["cut_off"].add(newPiece(`7,2024-03-01,"and then`, 0), 1)

	e := mustEstimate(t, Options{FS: fs, Seed: 1}, ".", "missing")
	for _, file := range e.Files {
		if string(file.Status) != file.Path || (file.Approximation != nil) != (file.Path == "ok") {
			t.Errorf("%s: %s, %+v", file.Path, file.Status, file.Approximation)
		}
		if v := fs[file.Path]; v != nil && v.opens.Load() != v.closes.Load() {
			t.Errorf("%s is left open", file.Path)
		}
	}
	if e.Total.Files != 6 || e.Total.Failed != 5 || e.Total.Bytes != fs["ok"].size {
		t.Errorf("the total is %+v, %+v", e.Total, e.Total.Approximation)
	}
	wantHolds(t, e.Total.Approximation, fs["ok"].records)

	if total := mustEstimate(t, Options{FS: fs}, "denied").Total; total.Approximation != nil {
		t.Errorf("nothing was weighed, yet the total is %+v", total.Approximation)
	}
}

func TestEstimateTellsACutFromAnEnding(t *testing.T) {
	m := newMaker(10e6)
	for name, c := range map[string]struct {
		end string
		cut bool
	}{
		"inside a short field":            {`7,x,"and then`, true},
		"inside a long field":             {`7,x,"` + m.prose(1000), true},
		"inside a field, at a line's end": {`7,x,"and` + "\n" + m.prose(9) + "\n", true},
		"after a closing quote":           {`7,x,y,"` + m.prose(1000) + `"`, false},
		"after a quote alone on its line": {`7,x,y,"` + "\n" + m.prose(1000) + "\n\"\n", false},
		"after a quote that may be text":  {m.row(`"ash`) + repeated(3, m.plainRow), false},
		"after a stray":                   {m.row(`12" pipe`), false},
	} {
		got := mustEstimate(t, Options{FS: virtualFS{"t.csv": plainFile(m.size).add(newPiece(c.end, 1), 1)}, Seed: 1}, ".").Files[0]
		if want := map[bool]storage.Status{true: storage.StatusCutOff, false: storage.StatusOK}[c.cut]; got.Status != want {
			t.Errorf("%s: got %s with %v", name, got.Status, got.Findings)
		}
	}
}

func TestEstimateOpensFewOfManyFiles(t *testing.T) {
	fs := makeShape("10,000 files of two formats", 2e9)
	e := mustEstimate(t, Options{FS: fs, Seed: 1, Within: 0.02}, ".")
	var unopened int
	var sum int64
	for _, file := range e.Files {
		if file.Unopened != (fs[file.Path].opens.Load() == 0) || file.Records == 0 && !file.Exact || (file.Interval != nil) != file.Exact {
			t.Fatalf("%s: unopened %v, %+v", file.Path, file.Unopened, file.Approximation)
		}
		if sum += file.Records; file.Unopened {
			unopened++
		}
	}
	if unopened < 9000 || e.Total.Unopened != unopened || math.Abs(float64(sum-e.Total.Records)) > 5000 {
		t.Errorf("%d unopened and %d records in the files, but the total is %+v, %+v", unopened, sum, e.Total, e.Total.Approximation)
	}

	for _, v := range fs {
		v.openErr = storage.Errorf(storage.StatusDenied, "permission denied")
	}
	if total := mustEstimate(t, Options{FS: fs, Seed: 1}, ".").Total; total.Failed != len(fs) || total.Approximation != nil {
		t.Errorf("no file opens, yet the total is %+v", total)
	}
}

func TestEstimateOwnsUpToWhatItCannotSettle(t *testing.T) {
	m := newMaker(200e6)
	rows := m.pool(40, 200, m.plainRow)

	t.Run("a field too long to trace", func(t *testing.T) {
		v := m.fill(newTable(), 0.5, rows).add(newPiece(`1,2024-03-01,"`, 1), 1).
			add(newPiece(m.prose(100)+"\n", 0), 10_000).add(newPiece("\",2\n", 0), 1)
		got := mustEstimate(t, Options{FS: virtualFS{"t.csv": m.fill(v, 1, rows)}, Seed: 1}, ".").Files[0]
		if wantHolds(t, got.Approximation, v.records); !hasFindingCode(got.Findings, "sample_unsure") {
			t.Errorf("the findings are %+v", got.Findings)
		}
	})
	for name, odd := range map[string]func() string{
		"comments from halfway":       func() string { return "# " + m.words(1, 5) + "\n" + m.plainRow() },
		"escaped quotes from halfway": func() string { return m.row(`"say \"` + m.words(1, 5) + `\"` + "\n" + m.words(1, 5) + `"`) },
	} {
		t.Run(name, func(t *testing.T) {
			late := m.pool(10, 1, odd)
			v := m.fill(m.fill(newTable(), 0.1, rows), 0.2, func() *piece {
				return newPiece(repeated(1000, m.plainRow)+strings.Repeat(late().text, 100), 1100)
			})
			got := mustEstimate(t, Options{FS: virtualFS{"t.csv": v}, Seed: 1}, ".").Files[0]
			if wantHolds(t, got.Approximation, v.records); !hasFindingCode(got.Findings, "sample_unsure") {
				t.Errorf("the findings are %+v", got.Findings)
			}
		})
	}
	t.Run("quotes that are only text", func(t *testing.T) {
		opening := m.pool(10, 100, func() string { return m.row(strings.Repeat(`"`, m.IntN(20)/19) + m.words(1, 9)) })
		v := m.fill(m.fill(newTable(), 0.5, rows), 0.9, opening)
		e := mustEstimate(t, Options{FS: virtualFS{"t.csv": m.fill(v, 1, rows)}, Seed: 1}, ".")
		if got := e.Files[0]; got.Interval != nil || e.Total.Interval != nil || !hasFindingCode(got.Findings, "sample_contradicts") {
			t.Errorf("got %+v with %+v", got.Interval, got.Findings)
		}
		if off := float64(e.Total.Records)/float64(v.records) - 1; math.Abs(off) > 0.02 {
			t.Errorf("off by %.1f%%", 100*off)
		}
	})
}

// slowFS takes a while over each read, and notes the most at once.
type slowFS struct {
	virtualFS
	now, most atomic.Int64
}

type slowFile struct {
	storage.File
	fs *slowFS
}

func (fs *slowFS) Open(ctx context.Context, path string) (storage.File, error) {
	file, err := fs.virtualFS.Open(ctx, path)
	return slowFile{file, fs}, err
}

func (f slowFile) ReadAt(p []byte, offset int64) (int, error) {
	now := f.fs.now.Add(1)
	defer f.fs.now.Add(-1)
	for most := f.fs.most.Load(); now > most && !f.fs.most.CompareAndSwap(most, now); {
		most = f.fs.most.Load()
	}
	time.Sleep(50 * time.Millisecond)
	return f.File.ReadAt(p, offset)
}

func TestEstimateOnASlowMount(t *testing.T) {
	v := plainFile(100e6)
	for name, c := range map[string]struct {
		threads, reads int
		seed           uint64
		capped         bool
	}{
		"one thread reads one window at a time": {threads: 1, reads: 1, capped: true},
		"two threads keep many reads in flight": {threads: 2, reads: maxReads, capped: true},
		"a seed lifts the time cap":             {threads: 1, reads: 1, seed: 1},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				fs, start := &slowFS{virtualFS: virtualFS{"t.csv": v}}, time.Now()
				total := mustEstimate(t, Options{FS: fs, Pool: NewPool(c.threads), Seed: c.seed, Within: 0.003}, ".").Total
				if took := time.Since(start); (took < maxSampleTime+200*time.Millisecond) != c.capped {
					t.Errorf("it took %v", took)
				}
				if most := fs.most.Load(); most != int64(c.reads) {
					t.Errorf("%d reads were in flight", most)
				}
				if total.Interval == nil || math.Abs(float64(total.Records)/float64(v.records)-1) > 0.15 {
					t.Errorf("got %+v for %d", total.Approximation, v.records)
				}
			})
		})
	}
}

func TestEstimateStopsWhenCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v := plainFile(30e6)
		ctx, cancel := context.WithTimeout(t.Context(), 320*time.Millisecond)
		defer cancel()
		if _, err := Estimate(ctx, []string{"."}, Options{FS: &slowFS{virtualFS: virtualFS{"t.csv": v}}}); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		time.Sleep(time.Second)
		if v.opens.Load() != v.closes.Load() {
			t.Error("the file is left open")
		}
	})
}

func TestEstimateRefusesATargetWithNoMeaning(t *testing.T) {
	for _, within := range []float64{-0.01, 2, math.NaN()} {
		if _, err := Estimate(t.Context(), nil, Options{Within: within}); err == nil {
			t.Errorf("%g is accepted", within)
		}
	}
}

func BenchmarkEstimate(b *testing.B) {
	for _, name := range []string{"plain", "quoted line breaks", "bursts", "10,000 files of two formats"} {
		b.Run(name, func(b *testing.B) {
			fs := makeShape(name, 10e9)
			for seed := uint64(1); b.Loop(); seed++ {
				mustEstimate(b, Options{FS: fs, Seed: seed}, ".")
			}
		})
	}
}

func TestAnEstimateSharesTheCountsDoubtAboutTheLastRow(t *testing.T) {
	file := newTable().add(newPiece(numbered(50, "%,2024-03-05,ash,7\n"), 50), 20_000).add(newPiece("x,y,z,7\n", 1), 1)
	if count := weighFile(t, "t.csv", file, dialect.Settings{}, 0); !count.InDoubt() {
		t.Fatalf("the count is not in doubt: %s", describeCount(count))
	}
	if total := mustEstimate(t, Options{FS: virtualFS{"t.csv": file}, Seed: 1}, ".").Total; total.Exact || total.InDoubt != 1 {
		t.Errorf("got %+v, want an estimate in doubt", total)
	}
}

package sampling_test

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/internal/counttest"
	"github.com/weighbridge/weighbridge/measure/internal/sampling"
	"github.com/weighbridge/weighbridge/measure/internal/virtual"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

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
	fs := virtual.FS{"small.csv": virtual.PlainFile(3e6), "empty.csv": new(virtual.File)}
	pipe := virtual.TableHeader + strings.Repeat("1,2024-03-01,x,2\n", 500_000)
	e := mustEstimate(t, measure.Options{FS: fs, Stdin: strings.NewReader(pipe)}, ".", measure.StdinPath)
	records, lines := fs.Truth()
	records, bytes := records+500_000, fs["small.csv"].Size+int64(len(pipe))
	want := &weight.Approximation{
		Exact: true, Bytes: bytes, BytesRead: bytes, Lines: lines + 500_001, Records: records,
		Interval: &weight.Interval{Low: records, High: records},
	}
	if !reflect.DeepEqual(e.Total.Approximation, want) {
		t.Errorf("got %+v, want %+v", e.Total.Approximation, want)
	}
}

func TestEstimateCountsWhenTheTargetWouldReadMore(t *testing.T) {
	v := virtual.PlainFile(20e6)
	got := mustEstimate(t, measure.Options{FS: virtual.FS{"t.csv": v}, Within: 0.0001, Seed: 1}, ".").Files[0]
	if !got.Exact || got.Records != v.Records {
		t.Errorf("got %+v, want exactly %d", got.Approximation, v.Records)
	}
}

func TestEstimateGivesASmallFileBesideALargeOneItsOwnInterval(t *testing.T) {
	fs := virtual.FS{"large.csv": virtual.PlainFile(5e9), "small.csv": virtual.PlainFile(10e6)}
	small := mustEstimate(t, measure.Options{FS: fs, Seed: 1}, ".").Files[1]
	wantHolds(t, small.Approximation, fs["small.csv"].Records)
	if small.Exact || small.High-small.Low > small.Records/20 {
		t.Errorf("got %d in %+v", small.Records, small.Interval)
	}
}

func TestEstimateOfEqualRowsIsNotCertain(t *testing.T) {
	v := virtual.NewTable().Add(virtual.NewPiece("1,2024-03-01,x,2\n", 1), 5e6)
	got := mustEstimate(t, measure.Options{FS: virtual.FS{"t.csv": v}, Seed: 1}, ".").Total
	if got.Exact || got.Low >= v.Records || got.High <= v.Records {
		t.Errorf("got %+v, want room on both sides of %d", got.Interval, v.Records)
	}
}

func TestEstimateKeepsAboveWhatItSaw(t *testing.T) {
	v := virtual.NewTable().Add(virtual.NewPiece("1,2024-03-01,x,2\n", 1), 2000).Add(virtual.NewPiece(strings.Repeat("\n", 1000), 0), 100_000)
	got := mustEstimate(t, measure.Options{FS: virtual.FS{"t.csv": v}, Seed: 1, Within: 0.1}, ".").Total
	wantHolds(t, got.Approximation, 2000)
	if got.Low != 2000 {
		t.Errorf("the interval starts at %d, though 2000 records lie in the head", got.Low)
	}
}

func TestEstimateIsTheSameAtAnyThreadCount(t *testing.T) {
	for _, name := range []string{"quoted line breaks", "megabyte fields of prose", "40 unlike tables", "10,000 files of two formats"} {
		fs := virtual.MakeShape(name, 500e6)
		estimate := func(threads int, seed uint64) measure.Estimates {
			return mustEstimate(t, measure.Options{FS: fs, Seed: seed, Pool: measure.NewPool(threads), Within: 0.1}, ".")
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
		fs := virtual.MakeShape(name, 200e6)
		got, want := mustEstimate(t, measure.Options{FS: fs, Seed: 1}, ".").Total.BytesRead, fs["t.csv"].Read.Load()
		if got != want {
			t.Errorf("%s: %d bytes reported, %d read", name, got, want)
		}
	}
}

func TestEstimateNamesFailures(t *testing.T) {
	fs := virtual.FS{}
	for _, name := range []string{"ok", "denied", "unreadable", "changed", "cut_off"} {
		fs[name] = virtual.PlainFile(30e6)
	}
	fs["denied"].OpenErr = storage.Errorf(storage.StatusDenied, "permission denied")
	fs["unreadable"].ReadErr = errors.New("bad sector")
	fs["changed"].VerifyErr = storage.Errorf(storage.StatusChanged, "was modified")
	fs["cut_off"].Add(virtual.NewPiece(`7,2024-03-01,"and then`, 0), 1)

	e := mustEstimate(t, measure.Options{FS: fs, Seed: 1}, ".", "missing")
	for _, file := range e.Files {
		if string(file.Status) != file.Path || (file.Approximation != nil) != (file.Path == "ok") {
			t.Errorf("%s: %s, %+v", file.Path, file.Status, file.Approximation)
		}
		if v := fs[file.Path]; v != nil && v.Opens.Load() != v.Closes.Load() {
			t.Errorf("%s is left open", file.Path)
		}
	}
	if e.Total.Files != 6 || e.Total.Failed != 5 || e.Total.Bytes != fs["ok"].Size {
		t.Errorf("the total is %+v, %+v", e.Total, e.Total.Approximation)
	}
	wantHolds(t, e.Total.Approximation, fs["ok"].Records)

	if total := mustEstimate(t, measure.Options{FS: fs}, "denied").Total; total.Approximation != nil {
		t.Errorf("nothing was weighed, yet the total is %+v", total.Approximation)
	}
}

func TestEstimateTellsACutFromAnEnding(t *testing.T) {
	m := virtual.NewMaker(10e6)
	for name, c := range map[string]struct {
		end string
		cut bool
	}{
		"inside a short field":            {`7,x,"and then`, true},
		"inside a long field":             {`7,x,"` + m.Prose(1000), true},
		"inside a field, at a line's end": {`7,x,"and` + "\n" + m.Prose(9) + "\n", true},
		"after a closing quote":           {`7,x,y,"` + m.Prose(1000) + `"`, false},
		"after a quote alone on its line": {`7,x,y,"` + "\n" + m.Prose(1000) + "\n\"\n", false},
		"after a quote that may be text":  {m.Row(`"ash`) + virtual.Repeated(3, m.PlainRow), false},
		"after a stray":                   {m.Row(`12" pipe`), false},
	} {
		got := mustEstimate(t, measure.Options{FS: virtual.FS{"t.csv": virtual.PlainFile(m.Size).Add(virtual.NewPiece(c.end, 1), 1)}, Seed: 1}, ".").Files[0]
		if want := map[bool]storage.Status{true: storage.StatusCutOff, false: storage.StatusOK}[c.cut]; got.Status != want {
			t.Errorf("%s: got %s with %v", name, got.Status, got.Findings)
		}
	}
}

func TestEstimateOpensFewOfManyFiles(t *testing.T) {
	fs := virtual.MakeShape("10,000 files of two formats", 2e9)
	e := mustEstimate(t, measure.Options{FS: fs, Seed: 1, Within: 0.02}, ".")
	var unopened int
	var sum int64
	for _, file := range e.Files {
		if file.Unopened != (fs[file.Path].Opens.Load() == 0) || file.Records == 0 && !file.Exact || (file.Interval != nil) != file.Exact {
			t.Fatalf("%s: unopened %v, %+v", file.Path, file.Unopened, file.Approximation)
		}
		sum += file.Records
		if file.Unopened {
			unopened++
		}
	}
	if unopened < 9000 || e.Total.Unopened != unopened || math.Abs(float64(sum-e.Total.Records)) > 5000 {
		t.Errorf("%d unopened and %d records in the files, but the total is %+v, %+v", unopened, sum, e.Total, e.Total.Approximation)
	}

	for _, v := range fs {
		v.OpenErr = storage.Errorf(storage.StatusDenied, "permission denied")
	}
	if total := mustEstimate(t, measure.Options{FS: fs, Seed: 1}, ".").Total; total.Failed != len(fs) || total.Approximation != nil {
		t.Errorf("no file opens, yet the total is %+v", total)
	}
}

func TestEstimateOwnsUpToWhatItCannotSettle(t *testing.T) {
	m := virtual.NewMaker(200e6)
	rows := m.Pool(40, 200, m.PlainRow)

	t.Run("a field too long to trace", func(t *testing.T) {
		v := m.Fill(virtual.NewTable(), 0.5, rows).Add(virtual.NewPiece(`1,2024-03-01,"`, 1), 1).
			Add(virtual.NewPiece(m.Prose(100)+"\n", 0), 10_000).Add(virtual.NewPiece("\",2\n", 0), 1)
		got := mustEstimate(t, measure.Options{FS: virtual.FS{"t.csv": m.Fill(v, 1, rows)}, Seed: 1}, ".").Files[0]
		wantHolds(t, got.Approximation, v.Records)
		if !hasFindingCode(got.Findings, "sample_unsure") {
			t.Errorf("the findings are %+v", got.Findings)
		}
	})
	for name, odd := range map[string]func() string{
		"comments from halfway":       func() string { return "# " + m.Words(1, 5) + "\n" + m.PlainRow() },
		"escaped quotes from halfway": func() string { return m.Row(`"say \"` + m.Words(1, 5) + `\"` + "\n" + m.Words(1, 5) + `"`) },
	} {
		t.Run(name, func(t *testing.T) {
			late := m.Pool(10, 1, odd)
			v := m.Fill(m.Fill(virtual.NewTable(), 0.1, rows), 0.2, func() *virtual.TextPiece {
				return virtual.NewPiece(virtual.Repeated(1000, m.PlainRow)+strings.Repeat(late().Text, 100), 1100)
			})
			got := mustEstimate(t, measure.Options{FS: virtual.FS{"t.csv": v}, Seed: 1}, ".").Files[0]
			wantHolds(t, got.Approximation, v.Records)
			if !hasFindingCode(got.Findings, "sample_unsure") {
				t.Errorf("the findings are %+v", got.Findings)
			}
		})
	}
	t.Run("quotes that are only text", func(t *testing.T) {
		opening := m.Pool(10, 100, func() string { return m.Row(strings.Repeat(`"`, m.IntN(20)/19) + m.Words(1, 9)) })
		v := m.Fill(m.Fill(virtual.NewTable(), 0.5, rows), 0.9, opening)
		e := mustEstimate(t, measure.Options{FS: virtual.FS{"t.csv": m.Fill(v, 1, rows)}, Seed: 1}, ".")
		if got := e.Files[0]; got.Interval != nil || e.Total.Interval != nil || !hasFindingCode(got.Findings, "sample_contradicts") {
			t.Errorf("got %+v with %+v", got.Interval, got.Findings)
		}
		if off := float64(e.Total.Records)/float64(v.Records) - 1; math.Abs(off) > 0.02 {
			t.Errorf("off by %.1f%%", 100*off)
		}
	})
}

// slowFS takes a while over each read, and notes the most at once.
type slowFS struct {
	virtual.FS
	now, most atomic.Int64
}

type slowFile struct {
	storage.File
	fs *slowFS
}

func (fs *slowFS) Open(ctx context.Context, path string) (storage.File, error) {
	file, err := fs.FS.Open(ctx, path)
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
	v := virtual.PlainFile(100e6)
	for name, c := range map[string]struct {
		threads, reads int
		seed           uint64
		capped         bool
	}{
		"one thread reads one window at a time": {threads: 1, reads: 1, capped: true},
		"two threads keep many reads in flight": {threads: 2, reads: 32, capped: true},
		"a seed lifts the time cap":             {threads: 1, reads: 1, seed: 1},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				fs, start := &slowFS{FS: virtual.FS{"t.csv": v}}, time.Now()
				total := mustEstimate(t, measure.Options{FS: fs, Pool: measure.NewPool(c.threads), Seed: c.seed, Within: 0.003}, ".").Total
				if took := time.Since(start); (took < sampling.MaxTime+200*time.Millisecond) != c.capped {
					t.Errorf("it took %v", took)
				}
				if most := fs.most.Load(); most != int64(c.reads) {
					t.Errorf("%d reads were in flight", most)
				}
				if total.Interval == nil || math.Abs(float64(total.Records)/float64(v.Records)-1) > 0.15 {
					t.Errorf("got %+v for %d", total.Approximation, v.Records)
				}
			})
		})
	}
}

func TestEstimateStopsWhenCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v := virtual.PlainFile(30e6)
		ctx, cancel := context.WithTimeout(t.Context(), 320*time.Millisecond)
		defer cancel()
		if _, err := measure.Estimate(ctx, []string{"."}, measure.Options{FS: &slowFS{FS: virtual.FS{"t.csv": v}}}); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		time.Sleep(time.Second)
		if v.Opens.Load() != v.Closes.Load() {
			t.Error("the file is left open")
		}
	})
}

func TestEstimateRefusesATargetWithNoMeaning(t *testing.T) {
	for _, within := range []float64{-0.01, 2, math.NaN()} {
		if _, err := measure.Estimate(t.Context(), nil, measure.Options{Within: within}); err == nil {
			t.Errorf("%g is accepted", within)
		}
	}
}

func BenchmarkEstimate(b *testing.B) {
	for _, name := range []string{"plain", "quoted line breaks", "bursts", "10,000 files of two formats"} {
		b.Run(name, func(b *testing.B) {
			fs := virtual.MakeShape(name, 10e9)
			for seed := uint64(1); b.Loop(); seed++ {
				mustEstimate(b, measure.Options{FS: fs, Seed: seed}, ".")
			}
		})
	}
}

func TestAnEstimateSharesTheCountsDoubtAboutTheLastRow(t *testing.T) {
	file := virtual.NewTable().Add(virtual.NewPiece(strings.Repeat("1,2024-03-05,ash,7\n2,2024-03-05,elm,7\n", 25), 50), 20_000).Add(virtual.NewPiece("x,y,z,7\n", 1), 1)
	count := counttest.MustCount(t, measure.Options{FS: virtual.FS{"t.csv": file}}, ".").Files[0]
	if !count.InDoubt() {
		t.Fatalf("the count is not in doubt: %+v", count)
	}
	if total := mustEstimate(t, measure.Options{FS: virtual.FS{"t.csv": file}, Seed: 1}, ".").Total; total.Exact || total.InDoubt != 1 {
		t.Errorf("got %+v, want an estimate in doubt", total)
	}
}

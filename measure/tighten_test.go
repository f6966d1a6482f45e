package measure

import (
	"reflect"
	"testing"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/virtual"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

func startProgress(t testing.TB, fs virtual.FS) (*Progress, []fileProgress) {
	t.Helper()
	j, err := newJob(Options{FS: fs})
	if err != nil {
		t.Fatal(err)
	}
	return j.Progress, j.Progress.start(j.list(t.Context(), "."))
}

// playCount moves the progress as a count would, and pauses every so many bytes.
func playCount(fs virtual.FS, files []fileProgress, every int64, pause func()) {
	var scanned, next int64
	for i := range files {
		v := fs[files[i].file.Path]
		var start, records int64
		for n, end := range v.Ends {
			records += v.Pieces[n].Records * (end - start) / int64(len(v.Pieces[n].Text))
			files[i].Reach(end, records)
			scanned, start = scanned+end-start, end
			if scanned >= next {
				next += every
				pause()
			}
		}
		files[i].finish([]format.Result{format.NewResult(weight.Outcome{}, &weight.Weight{Bytes: v.Size, Records: v.Records})})
	}
}

func TestTightenClosesOnTheCount(t *testing.T) {
	for _, name := range []string{"plain", "sorted, with steps", "40 unlike tables", "10,000 files of two formats"} {
		t.Run(name, func(t *testing.T) {
			fs := virtual.MakeShape(name, 500e6)
			records, _ := fs.Truth()
			e := mustEstimate(t, Options{FS: fs, Seed: 1}, ".")
			if got := e.Tighten(new(Progress)); !reflect.DeepEqual(got, e.Total) {
				t.Errorf("before the count starts, got %+v", got)
			}

			p, files := startProgress(t, fs)
			width, steps, held := e.Total.High-e.Total.Low, 0, 0
			if got := e.Tighten(p); got.Records != e.Total.Records || got.High-got.Low > width+width/10 {
				t.Errorf("at the start, got %d in %+v for %d in %+v", got.Records, got.Interval, e.Total.Records, e.Total.Interval)
			}
			playCount(fs, files, e.Total.Bytes/50, func() {
				got := e.Tighten(p)
				if got.Exact || got.Low < p.Position().Records || steps > 0 && got.High-got.Low > width+2 {
					t.Fatalf("step %d: %+v after a width of %d", steps, got.Interval, width)
				}
				steps, width = steps+1, got.High-got.Low
				if got.Low <= records && records <= got.High {
					held++
				}
			})
			if 10*held < 9*steps {
				t.Errorf("held at %d of %d steps", held, steps)
			}
			if got := e.Tighten(p); !got.Exact || got.Low != records || got.High != records || got.Records != records {
				t.Errorf("at the end, got %+v for %d", got.Approximation, records)
			}
		})
	}
}

func TestTightenBesideARealCount(t *testing.T) {
	fs := virtual.FS{"a.csv": virtual.PlainFile(30e6), "b.csv": virtual.PlainFile(1e6)}
	e, p := mustEstimate(t, Options{FS: fs, Seed: 1}, "."), new(Progress)
	done := make(chan error)
	go func() {
		_, err := Count(t.Context(), []string{"."}, Options{FS: fs, Progress: p})
		done <- err
	}()
	records, _ := fs.Truth()
	for got := e.Total; !got.Exact; got = e.Tighten(p) {
		if got.Records < records*98/100 || got.Records > records*102/100 {
			t.Errorf("got %d for %d", got.Records, records)
			break
		}
	}
	if err := <-done; err != nil {
		t.Fatal(err)
	}
}

func TestTightenWhenTheFilesDiffer(t *testing.T) {
	fs := virtual.FS{"a.csv": virtual.PlainFile(30e6), "gone.csv": virtual.PlainFile(30e6), "grown.csv": virtual.PlainFile(30e6), "fails.csv": virtual.PlainFile(30e6)}
	e := mustEstimate(t, Options{FS: fs, Seed: 1}, ".")
	delete(fs, "gone.csv")
	fs["grown.csv"], fs["new.csv"] = virtual.PlainFile(60e6), virtual.PlainFile(10e6)
	fs["fails.csv"].OpenErr = storage.Errorf(storage.StatusDenied, "permission denied")
	records, _ := fs.Truth()

	p, _ := startProgress(t, fs)
	if got := e.Tighten(p); got.Interval != nil || got.Files != 4 || got.Records < records*98/100 || got.Records > records*102/100 {
		t.Errorf("got %+v for %d", got.Approximation, records)
	}

	p = new(Progress)
	counts, err := Count(t.Context(), []string{"."}, Options{FS: fs, Progress: p})
	if got := e.Tighten(p); err != nil || !got.Exact || got.Failed != 1 || got.Records != counts.Total.Records || got.Bytes != counts.Total.Bytes {
		t.Errorf("got %+v, %+v, %v", got, got.Approximation, err)
	}
}

func BenchmarkTighten(b *testing.B) {
	fs := virtual.MakeShape("10,000 files of two formats", 2e9)
	e := mustEstimate(b, Options{FS: fs, Seed: 1}, ".")
	p, _ := startProgress(b, fs)
	for b.Loop() {
		e.Tighten(p)
	}
}

func mustEstimate(t testing.TB, opts Options, locations ...string) Estimates {
	t.Helper()
	e, err := Estimate(t.Context(), locations, opts)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

package sampling_test

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"math"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/internal/counttest"
	"github.com/weighbridge/weighbridge/measure/internal/sampling"
	"github.com/weighbridge/weighbridge/measure/internal/scantest"
	"github.com/weighbridge/weighbridge/measure/internal/virtual"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

const partRows = 4000

// packedPart is about 250 KB of rows. Copies of it can be joined, once packed, to make a file of any size.
var packedPart = sync.OnceValue(func() []byte { return []byte(virtual.Repeated(partRows, virtual.NewMaker(0).PlainRow)) })

func fileOf(data []byte) *virtual.File {
	return new(virtual.File).Add(virtual.NewPiece(string(data), 0), 1)
}

// withEmptyFiles adds so many that each file's prefix is the shortest.
func withEmptyFiles(fs virtual.FS) virtual.FS {
	for i := range 32 {
		fs[fmt.Sprint("zero", i)] = new(virtual.File)
	}
	return fs
}

func joinedParts(t testing.TB, copies int, program string) *virtual.File {
	return new(virtual.File).Add(virtual.NewPiece(string(scantest.Pipe(t, packedPart(), program, "-1", "-c")), partRows), copies)
}

func TestAStreamIsCountedIfThereIsTimeAndElseHasALowerBound(t *testing.T) {
	const copies = 10
	data, records := bytes.Repeat(packedPart(), copies), int64(copies*partRows)
	for name, stored := range map[string][]byte{
		"gzip":   scantest.Pipe(t, data, "gzip", "-1"),
		"zstd":   scantest.Pipe(t, data, "zstd", "-1", "--zstd=wlog=17", fmt.Sprint("--stream-size=", len(data))),
		"zip":    counttest.ZipOf(t, counttest.NewMember("a.csv", data)),
		"tar.gz": scantest.Pipe(t, counttest.TarOf(t, counttest.NewMember("a.csv", data)), "gzip", "-1"),
	} {
		t.Run(name, func(t *testing.T) {
			opts := measure.Options{FS: withEmptyFiles(virtual.FS{"data": fileOf(stored), "small.csv": fileOf(counttest.RowsOfTable(7))}), Seed: 1}
			if total := mustEstimate(t, opts, ".").Total; !total.Exact || total.Records != records+7 || total.AtLeast != 0 {
				t.Errorf("with time to count, got %+v", total.Approximation)
			}

			sampling.ScaleWork(t, 10_000)
			e := mustEstimate(t, opts, ".")
			file := e.Files[0]
			if file.Exact || file.Interval != nil || e.Total.Interval != nil || !hasFindingCode(file.Findings, "from_prefix") ||
				file.AtLeast < records/20 || file.AtLeast > records/2 || e.Total.AtLeast != file.AtLeast+7 {
				t.Errorf("got %+v in a total of %+v", file.Approximation, e.Total.Approximation)
			}
			// The size that the file states is exact, apart from a tar's headers.
			if math.Abs(float64(file.ExpandedBytes)/float64(len(data))-1) > 1e-3 || math.Abs(float64(file.Records)/float64(records)-1) > 0.02 {
				t.Errorf("got %+v, want about %d records in %d bytes", file.Approximation, records, len(data))
			}
			tightened := watchCount(t, e, opts)
			if tightened[0].AtLeast < file.AtLeast {
				t.Errorf("a count that has only begun lowers it to %+v", tightened[0].Approximation)
			}
			for _, total := range tightened {
				if total.AtLeast > records+7 || total.AtLeast > total.Records || (total.AtLeast == 0) != (total.Interval != nil) {
					t.Fatalf("during a count: %+v", total.Approximation)
				}
			}
		})
	}
}

// watchedFS calls onRead before each read.
type watchedFS struct {
	virtual.FS
	onRead func()
}

type watchedFile struct {
	storage.File
	onRead func()
}

func (fs watchedFS) Open(ctx context.Context, path string) (storage.File, error) {
	file, err := fs.FS.Open(ctx, path)
	return watchedFile{file, fs.onRead}, err
}

func (f watchedFile) ReadAt(p []byte, offset int64) (int, error) {
	f.onRead()
	return f.File.ReadAt(p, offset)
}

// watchCount counts a virtual folder, and tightens its estimate at each read.
func watchCount(t *testing.T, e measure.Estimates, opts measure.Options) (totals []weight.EstimateTotal) {
	var mu sync.Mutex
	fs, _ := opts.FS.(virtual.FS)
	opts.Progress = new(measure.Progress)
	opts.FS = watchedFS{fs, func() {
		mu.Lock()
		defer mu.Unlock()
		totals = append(totals, e.Tighten(opts.Progress))
	}}
	counttest.MustCount(t, opts, ".")
	return totals
}

func TestAnEstimateOfAnArchiveHasTheMembersOfItsCount(t *testing.T) {
	large := bytes.Repeat(packedPart(), 24)
	members := []counttest.Member{
		counttest.NewMember("replaced.csv", large), counttest.NewMember(".hidden.csv", large),
		counttest.NewMember("d/large.csv", large), counttest.NewMember("replaced.csv", counttest.RowsOfTable(5)),
		counttest.NewMember("d/packed.csv.gz", scantest.Pipe(t, large, "gzip", "-1")), counttest.NewMember("d/empty.csv", nil),
		counttest.NewMember("logo", bytes.Repeat([]byte("%PDF-1.4\n\x00\x01"), 50)),
		counttest.NewMember("MD5SUMS", []byte(strings.Repeat("a", 32)+"  d/large.csv\n")),
	}
	archive := fileOf(counttest.TarOf(t, members...))
	opts := measure.Options{FS: virtual.FS{"t.tar": archive}, Seed: 1}
	count, e := counttest.MustCount(t, opts, "."), mustEstimate(t, opts, ".")
	if len(e.Files) != len(count.Files) || e.Total.Failed != 1 || e.Total.Exact || math.Abs(float64(e.Total.Bytes-count.Total.Bytes)) > 100 ||
		math.Abs(float64(e.Total.ExpandedBytes-count.Total.ExpandedBytes)) > 100 {
		t.Fatalf("got %+v %+v, want %+v %+v", e.Total, e.Total.Approximation, count.Total, count.Total.Weight)
	}
	for i, want := range count.Files {
		got := e.Files[i]
		if got.Path != want.Path || got.Status != want.Status || !reflect.DeepEqual(got.Format, want.Format) || len(got.Findings) != len(want.Findings) {
			t.Errorf("got %+v, want %+v", got.Outcome, want.Outcome)
		}
		if want.Weight != nil {
			wantHolds(t, got.Approximation, want.Records)
		}
	}
	for _, total := range watchCount(t, e, opts) {
		if total.Interval == nil || total.High < count.Total.Records {
			t.Fatalf("during a count: %+v", total.Approximation)
		}
	}

	archive.VerifyErr = storage.Errorf(storage.StatusChanged, "was modified")
	if total := mustEstimate(t, opts, ".").Total; total.Approximation != nil || archive.Opens.Load() != archive.Closes.Load() {
		t.Errorf("a tar that changed gives %+v, or is left open", total.Approximation)
	}
}

func TestWhatIsNoTableGetsNoIntervalFromBlocks(t *testing.T) {
	sampling.ScaleWork(t, 400)
	m := virtual.NewMaker(0)
	const values = 50_000
	tuples := func() string {
		return virtual.Repeated(99, func() string { return fmt.Sprintf("(%d,'%s'),", m.IntN(1e6), m.Words(4, 9)) })
	}
	element := func() string {
		return fmt.Sprintf("{\n\"id\": %d,\n\"note\": \"%s\"\n},\n", m.IntN(1e6), m.Words(1, 5))
	}
	table := counttest.NewMember("a.csv", bytes.Repeat(packedPart(), 2))
	for name, text := range map[string]string{
		"t.sql":  virtual.Repeated(values/100, func() string { return "INSERT INTO t VALUES " + tuples() + "(1,'a');\n" }),
		"t.json": "[" + virtual.Repeated(values-1, element) + "{\"id\": 1}]",
	} {
		for packing, data := range map[string][]byte{"alone": []byte(text), "in a tar": counttest.TarOf(t, table, counttest.NewMember(name, []byte(text)))} {
			stored := scantest.Pipe(t, data, "xz", "-0", "-T2", "--block-size=30000")
			total := mustEstimate(t, measure.Options{FS: withEmptyFiles(virtual.FS{name + ".xz": fileOf(stored)}), Seed: 1}, ".").Total
			if total.Approximation == nil || total.Interval != nil || total.AtLeast == 0 {
				t.Errorf("%s %s: got %+v", name, packing, total.Approximation)
			}
		}
	}
}

// manyParts is files that each hold some copies of the part.
func manyParts(t *testing.T, program string, files, copies int) virtual.FS {
	fs, part := virtual.FS{}, joinedParts(t, 1, program).Pieces[0]
	for i := range files {
		fs[fmt.Sprintf("%04d.csv.%s", i, program)] = new(virtual.File).Add(part, copies+i%3)
	}
	return fs
}

// zipOfParts has that many deflated members, each a copy of the part.
func zipOfParts(t *testing.T, members int) *virtual.File {
	one := counttest.ZipOf(t, counttest.NewMember("a.csv", packedPart()))
	r, err := zip.NewReader(bytes.NewReader(one), int64(len(one)))
	counttest.Must(t, err)
	var many bytes.Buffer
	w := zip.NewWriter(&many)
	for i := range members {
		r.File[0].Name = fmt.Sprint(i, ".csv")
		counttest.Must(t, w.Copy(r.File[0]))
	}
	counttest.Must(t, w.Close())
	return new(virtual.File).Add(virtual.NewPiece(many.String(), members*partRows), 1)
}

func TestPackedEstimatesAreTheSameAtAnyThreadCount(t *testing.T) {
	sampling.ScaleWork(t, 40)
	mixed := manyParts(t, "gzip", 300, 1)
	mixed["large.bz2"], mixed["large.csv"] = joinedParts(t, 1000, "bzip2"), virtual.PlainFile(50e6)
	for name, fs := range map[string]virtual.FS{
		"zstd frames": {"t.zst": joinedParts(t, 100_000, "zstd")}, "many large files": manyParts(t, "gzip", 300, 2000), "a mix": mixed,
		"a zip": {"t.zip": zipOfParts(t, 500)},
	} {
		estimate := func(threads int) measure.Estimates {
			return mustEstimate(t, measure.Options{FS: fs, Seed: 5, Pool: measure.NewPool(threads)}, ".")
		}
		one := estimate(1)
		if many := estimate(7); !reflect.DeepEqual(one, many) {
			t.Errorf("%s: %+v on one thread, %+v on seven", name, one.Total.Approximation, many.Total.Approximation)
		}
		records, _ := fs.Truth()
		wantHolds(t, one.Total.Approximation, records)
		if one.Total.Exact {
			t.Errorf("%s: was counted", name)
		}
		for path, file := range fs {
			if file.Opens.Load() != file.Closes.Load() {
				t.Fatalf("%s is left open", path)
			}
		}
	}
}

func TestManyStreamsThatAreTooLargeToCountHaveALowerBound(t *testing.T) {
	sampling.ScaleWork(t, 100)
	stream := virtual.NewPiece(string(scantest.Pipe(t, bytes.Repeat(packedPart(), 20), "gzip", "-1")), 20*partRows)
	for _, files := range []int{20, 1000} {
		fs := virtual.FS{}
		for i := range files {
			fs[fmt.Sprint(i, ".gz")] = new(virtual.File).Add(stream, 1)
		}
		records, _ := fs.Truth()
		total := mustEstimate(t, measure.Options{FS: fs, Seed: 1}, ".").Total
		if total.Interval != nil || total.AtLeast == 0 || total.AtLeast > records/2 || math.Abs(float64(total.Records)/float64(records)-1) > 0.05 {
			t.Errorf("%d files: got %+v for %d", files, total.Approximation, records)
		}
	}
}

func TestAnEstimateNamesBlocksThatAreCutOff(t *testing.T) {
	for _, program := range []string{"gzip", "zstd", "bzip2", "xz"} {
		file := joinedParts(t, 20_000, program)
		file.Add(virtual.NewPiece(file.Pieces[0].Text[:5000], 0), 1)
		if got := mustEstimate(t, measure.Options{FS: virtual.FS{"t": file}, Seed: 1}, ".").Files[0]; got.Status != storage.StatusCutOff {
			t.Errorf("%s: got %+v", program, got.Outcome)
		}
	}
}

const slowFolder = "sluggish://bucket/"

var registerSlowStorage = sync.OnceFunc(func() {
	storage.Register("sluggish", storage.Driver{Name: "a slow storage", Traits: storage.Traits{Slow: true}})
})

func TestPackedEstimatesMakeFewRequests(t *testing.T) {
	registerSlowStorage()
	member := counttest.TarOf(t, counttest.NewMember("a.csv", packedPart()))
	longTar := new(virtual.File).Add(virtual.NewPiece(string(member[:len(member)-1024]), partRows), 4000)
	for name, file := range map[string]*virtual.File{
		"gzip members": joinedParts(t, 50_000, "gzip"), "zstd frames": joinedParts(t, 50_000, "zstd"),
		"bzip2": joinedParts(t, 50_000, "bzip2"), "a tar of many members": longTar.Add(virtual.NewPiece(string(make([]byte, 1024)), 0), 1),
	} {
		var requests atomic.Int64
		fs := watchedFS{virtual.FS{slowFolder + "t": file}, func() { requests.Add(1) }}
		total := mustEstimate(t, measure.Options{FS: fs, Seed: 1}, ".").Total
		wantHolds(t, total.Approximation, file.Records)
		t.Logf("%s: %d requests, %d MiB, ±%.1f%%", name, requests.Load(), total.BytesRead>>20, 50*float64(total.High-total.Low)/float64(total.Records))
		if requests.Load() >= 200 || total.BytesRead > sampling.MaxBytes || total.High-total.Low > total.Records/10 {
			t.Errorf("%s: %+v %+v in %d requests", name, total.Approximation, total.Interval, requests.Load())
		}
	}
}

func BenchmarkEstimatePacked(b *testing.B) {
	for _, program := range []string{"gzip", "zstd", "bzip2"} {
		b.Run(program, func(b *testing.B) {
			fs := virtual.FS{"t": joinedParts(b, 100_000, program)}
			for seed := uint64(1); b.Loop(); seed++ {
				mustEstimate(b, measure.Options{FS: fs, Seed: seed}, ".")
			}
		})
	}
}

func TestJoinedXzFilesAreNotJudgedByTheirStarts(t *testing.T) {
	sampling.ScaleWork(t, 10)
	// Each file starts with far shorter rows than it goes on with.
	const shortRows, parts = 20_000, 5
	day := append(bytes.Repeat([]byte("1,a,b,c,d\n"), shortRows), bytes.Repeat(packedPart(), parts)...)
	stream := virtual.NewPiece(string(scantest.Pipe(t, day, "xz", "-0", "-T1")), shortRows+parts*partRows)
	file := new(virtual.File).Add(stream, 1000)
	got := mustEstimate(t, measure.Options{FS: virtual.FS{"t.xz": file}, Seed: 1}, ".").Total
	wantHolds(t, got.Approximation, file.Records)
}

// packedPiece is a stream of its own.
func packedPiece(t *testing.T, program, text string, records int) *virtual.TextPiece {
	return virtual.NewPiece(string(scantest.Pipe(t, []byte(text), program, "-1", "-c")), records)
}

func TestRowsThatPackToAlmostNothingAreAllowedFor(t *testing.T) {
	sampling.ScaleWork(t, 10)
	const rows = 8000
	row, _, _ := strings.Cut(string(packedPart()), "\n")
	// Only xz has an index that shows them in the middle.
	for program, places := range map[string][]int{"bzip2": {0, 2}, "xz": {0, 1, 2}} {
		usual, same := joinedParts(t, 1, program).Pieces[0], packedPiece(t, program, strings.Repeat(row+"\n", rows), rows)
		for _, place := range places {
			file := new(virtual.File)
			for i := range 3 {
				if i == place {
					file.Add(same, 200)
				}
				if i < 2 {
					file.Add(usual, 1000)
				}
			}
			t.Run(fmt.Sprint(program, place), func(t *testing.T) {
				wantHolds(t, mustEstimate(t, measure.Options{FS: virtual.FS{"t": file}, Seed: 1}, ".").Total.Approximation, file.Records)
			})
		}
	}
}

func TestAnEstimateNamesContentThatIsCutOffInSoundBlocks(t *testing.T) {
	sampling.ScaleWork(t, 10)
	table := strings.Repeat("1,\"fine\nsand\",2\n", 9000)
	member := string(counttest.TarOf(t, counttest.NewMember("a.csv", packedPart())))
	member = member[:len(member)-1024]
	for _, program := range []string{"gzip", "zstd", "bzip2"} {
		for name, c := range map[string]struct{ body, end string }{
			"in quotes": {table, table[:len(table)-5]}, "in a member": {member, member[:9000]}, "between members": {member, member},
		} {
			file := new(virtual.File).Add(packedPiece(t, program, c.body, 0), 200_000).Add(packedPiece(t, program, c.end, 0), 1)
			if program == "gzip" {
				file.Add(packedPiece(t, program, "", 0), 1) // As bgzip ends.
			}
			if got := mustEstimate(t, measure.Options{FS: virtual.FS{"t": file}, Seed: 1}, ".").Files[0]; got.Status != storage.StatusCutOff {
				t.Errorf("%s, %s: got %s", program, name, got.Status)
			}
		}
	}
}

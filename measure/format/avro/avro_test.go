package avro_test

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/blocks"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/internal/counttest"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// sync is the marker of the files in testdata.
const sync = "\xc8\xc9\xca\xcb\xcc\xcd\xce\xcf\xd0\xd1\xd2\xd3\xd4\xd5\xd6\xd7"

func header(schema, codec string) []byte {
	out := []byte("Obj\x01\x04")
	for _, text := range []string{"avro.schema", schema, "avro.codec", codec} {
		out = append(binary.AppendVarint(out, int64(len(text))), text...)
	}
	return append(out, "\x00"+sync...)
}

func appendBlock(file []byte, records int64, data []byte) []byte {
	file = binary.AppendVarint(binary.AppendVarint(file, records), int64(len(data)))
	return append(append(file, data...), sync...)
}

// largeFile has blocks whose data is only filler, which a count never looks at. shape gives each by where in the file it lies.
func largeFile(size int, shape func(fraction float64) (records int64, bytes int)) (file []byte, records int64) {
	file = slices.Grow(header(`"long"`, "deflate"), size)
	filler := bytes.Repeat([]byte{1}, size)
	for len(file) < size {
		n, blockBytes := shape(float64(len(file)) / float64(size))
		file = appendBlock(file, n, filler[:blockBytes])
		records += n
	}
	return file, records
}

func blocksOf(size int) func(float64) (int64, int) {
	return func(float64) (int64, int) { return 7, size }
}

func TestFilesOfARealWriterCount(t *testing.T) {
	for name, want := range map[string]string{"cargo-null": "100", "cargo-xz": "100", "empty": "0", "long-header": "3", "types": "1"} {
		data := counttest.Testdata(t, name+".avro")
		counttest.ExpectOutline(t, "part-0", data, dialect.Settings{}, want)
		counttest.ExpectOutline(t, "a.avro.gz", counttest.Compress(t, "gzip", data), dialect.Settings{}, want)
		counttest.ExpectOutline(t, "a.zip", counttest.ZipOf(t, counttest.NewMember("a.avro", data)), dialect.Settings{}, "a.avro:"+want)
	}
	names := counttest.MustCount(t, measure.Options{Density: true}, "testdata/empty.avro").Files[0].Format.Names
	if !slices.Equal(names, []string{"id", "cargo", "kg"}) {
		t.Errorf("got the names %q", names)
	}
}

func TestHiveTextIsNotTakenForAvro(t *testing.T) {
	counttest.ExpectOutline(t, "000000_0", []byte("Obj\x011\nObj\x012\nObj\x013\n"), dialect.Settings{}, "3")
}

func TestOnlyACutBetweenBlocksPasses(t *testing.T) {
	data := counttest.Testdata(t, "cargo-null.avro")[:500]
	dir := t.TempDir()
	for n := range data {
		want := storage.StatusCutOff
		if bytes.HasSuffix(data[:n], []byte(sync)) {
			want = storage.StatusOK
		}
		path := counttest.SaveFile(t, dir, "a.avro", data[:n])
		endings, err := measure.Endings(t.Context(), []string{path}, measure.Options{})
		counttest.Must(t, err)
		if got := counttest.MustCount(t, measure.Options{}, path).Files[0]; got.Status != want || (endings[0].Err == nil) != (want == storage.StatusOK) {
			t.Errorf("the first %d bytes: got %s and at the ends %v, want %s", n, got.Status, endings[0].Err, want)
		}
	}
}

func TestEverySyncMarkerIsChecked(t *testing.T) {
	// The sizes put markers across the ends of reads, and make the count jump.
	random := rand.New(rand.NewPCG(1, 2))
	sizes := []int{0, 1, 65_400, 131_000, 262_100, 500_000}
	data, records := largeFile(6<<20, func(float64) (int64, int) { return random.Int64N(9), sizes[random.IntN(len(sizes))] + random.IntN(90) })
	counttest.ExpectOutline(t, "a.avro", data, dialect.Settings{}, strconv.FormatInt(records, 10))
	for at := len(header(`"long"`, "deflate")); at < len(data); {
		at += bytes.Index(data[at:], []byte(sync)) + len(sync)
		data[at-1]++
		counttest.ExpectOutline(t, "a.avro", data, dialect.Settings{}, "malformed")
		data[at-1]--
	}
}

func TestAMarkerAtTheEndOfARead(t *testing.T) {
	for _, readEnd := range []int{64 << 10, (64 + 256) << 10, 256 << 10} {
		for size := readEnd - 110; size < readEnd-40; size++ {
			data := appendBlock(appendBlock(header(`"long"`, "null"), 2, make([]byte, 60_000)), 3, make([]byte, size-60_020))
			counttest.ExpectOutline(t, "a.avro", appendBlock(data, 4, make([]byte, 200_000)), dialect.Settings{}, "9")
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	whole, start := counttest.Testdata(t, "cargo-deflate.avro"), slices.Clip(header(`"long"`, "null"))
	for name, c := range map[string]struct {
		data   []byte
		status storage.Status
		cause  string
	}{
		"joined":              {slices.Concat(whole, whole), storage.StatusMalformed, "joined"},
		"preallocated":        {slices.Concat(whole[:400], make([]byte, 3000)), storage.StatusCutOff, "NUL"},
		"negative records":    {appendBlock(start, -1, nil), storage.StatusMalformed, "damaged"},
		"overflowing records": {appendBlock(appendBlock(start, 1<<46, nil), 1, nil), storage.StatusMalformed, "damaged"},
		"a block of 1 TiB":    {binary.AppendVarint(append(start, 2), 1<<40), storage.StatusCutOff, "cut off"},
		"no schema":           {header("", "null"), storage.StatusMalformed, "header"},
		"a header too large":  {header(strings.Repeat(" ", 17<<20), "null"), storage.StatusTooLarge, "16 MiB"},
	} {
		got := counttest.CountData(t, "a.avro", c.data, dialect.Settings{}).Files[0]
		if got.Status != c.status || !strings.Contains(got.Error, c.cause) {
			t.Errorf("%s: got %s, %q; want %s, %q", name, got.Status, got.Error, c.status, c.cause)
		}
	}
	counttest.ExpectOutline(t, "a.avro", appendBlock(header(`{"type": "Unknown"}`, "null"), 4, nil), dialect.Settings{}, "4+schema_not_read")
	counttest.ExpectOutline(t, "a.avro", appendBlock(header(strings.Repeat(" ", 1<<20)+`"int"`, "null"), 4, nil), dialect.Settings{}, "4")
}

func TestRequestsToSlowStorage(t *testing.T) {
	for blockBytes, want := range map[int]struct{ requests, bytes int64 }{100: {2, 25 << 20}, 1 << 20: {2, 26 << 20}, 6 << 20: {5, 1 << 20}} {
		fs := counttest.NewSlowFS()
		data, records := largeFile(24<<20, blocksOf(blockBytes))
		total := counttest.MustCount(t, measure.Options{FS: fs}, fs.URL(counttest.SaveFile(t, t.TempDir(), "a.avro", data))).Total
		if total.Records != records || fs.Requests.Load() > want.requests || fs.Bytes.Load() > want.bytes {
			t.Errorf("blocks of %d: %d records of %d, in %d requests for %d bytes", blockBytes, total.Records, records, fs.Requests.Load(), fs.Bytes.Load())
		}
	}
}

func TestEstimatesHoldTheCount(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for name, shape := range map[string]func(float64) (int64, int){
		"drift":       func(at float64) (int64, int) { return int64(2000 / (1 + 9*at)), 16_000 },
		"tiny blocks": func(float64) (int64, int) { return 1, 20 + random.IntN(200) },
		"uneven":      func(float64) (int64, int) { return 100 + random.Int64N(20), 1000 + random.IntN(30_000) },
		"large late": func(at float64) (int64, int) {
			if at > 0.9 {
				return 9000, 600_000
			}
			return 100, 5000
		},
	} {
		data, records := largeFile(40<<20, shape)
		path := counttest.SaveFile(t, t.TempDir(), "a.avro", data)
		const seeds = 20
		held := 0
		for seed := range uint64(seeds) {
			total := counttest.MustEstimate(t, measure.Options{Seed: seed + 1, Within: 0.05}, path).Total
			if total.Exact || total.Interval == nil || total.Lines != 0 || total.High-total.Low > records/8 {
				t.Fatalf("%s: got %+v, %+v of %d", name, total.Approximation, total.Interval, records)
			}
			if total.Low <= records && records <= total.High {
				held++
			}
		}
		if held < seeds-3 {
			t.Errorf("%s: %d of %d intervals held the count", name, held, seeds)
		}
		counttest.Must(t, os.Truncate(path, int64(len(data)-1)))
		if got := counttest.MustEstimate(t, measure.Options{}, path).Files[0]; got.Status != storage.StatusCutOff {
			t.Errorf("%s, cut off: got %s", name, got.Status)
		}
	}
}

func TestAnEstimateOfLargeBlocksIsACheapCount(t *testing.T) {
	data, records := largeFile(20<<20, blocksOf(3<<20))
	total := counttest.MustEstimate(t, measure.Options{}, counttest.SaveFile(t, t.TempDir(), "a.avro", data)).Total
	if !total.Exact || total.Records != records || total.BytesRead > 200<<10 {
		t.Errorf("got %+v, want exactly %d", total.Approximation, records)
	}
}

func TestCuttingAndKeysAreRefusedByName(t *testing.T) {
	_, splitErr := measure.OpenIndexed(t.Context(), "testdata/types.avro", measure.Options{})
	_, keyErr := blocks.WeighKeys(t.Context(), "testdata/types.avro", "day", 5, measure.Options{})
	for _, err := range []error{splitErr, keyErr} {
		if !storage.HasStatus(err, storage.StatusUnsupported) || !strings.Contains(err.Error(), "is in Avro") {
			t.Errorf("got %v", err)
		}
	}
}

func BenchmarkCount(b *testing.B) {
	for _, blockBytes := range []int{100, 16_000, 1 << 20} {
		b.Run(strconv.Itoa(blockBytes), func(b *testing.B) {
			data, records := largeFile(64<<20, blocksOf(blockBytes))
			path := filepath.Join(b.TempDir(), "a.avro")
			counttest.Must(b, os.WriteFile(path, data, 0o600))
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				counts, err := measure.Count(b.Context(), []string{path}, measure.Options{})
				if err != nil || counts.Total.Records != records {
					b.Fatal(counts.Total, err)
				}
			}
		})
	}
}

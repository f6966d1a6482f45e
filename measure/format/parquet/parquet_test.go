package parquet_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/blocks"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/internal/counttest"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

func TestFilesOfRealWritersCount(t *testing.T) {
	for name, want := range map[string]string{
		"cargo-snappy": "300", "cargo-duckdb": "300", "cargo-delta": "300", "groups": "9", "empty": "0", "types": "2", "encrypted-column": "2",
	} {
		data := counttest.Testdata(t, name+".parquet")
		counttest.ExpectOutline(t, name+".parquet", data, dialect.Settings{}, want)
		counttest.ExpectOutline(t, "000000_0", data, dialect.Settings{}, want)
		counttest.ExpectOutline(t, "a.parquet.gz", counttest.Compress(t, "gzip", data), dialect.Settings{}, want)
		counttest.ExpectOutline(t, "a.zip", counttest.ZipOf(t, counttest.NewMember("a.parquet", data)), dialect.Settings{}, "a.parquet:"+want)
		counttest.ExpectOutline(t, "a.tar", counttest.TarOf(t, counttest.NewMember("a.parquet", data)), dialect.Settings{}, "a.parquet:"+want)
	}
}

func TestTextIsNotTakenForParquet(t *testing.T) {
	counttest.ExpectOutline(t, "a.csv", []byte("PAR1,PAR2\n1,2\n3,4\n"), dialect.Settings{}, "2")
	counttest.ExpectOutline(t, "a.parquet", counttest.RowsOfTable(9000), dialect.Settings{}, "9000")
}

func TestColumnsHaveTheSizesThatPyarrowGives(t *testing.T) {
	file := counttest.MustCount(t, measure.Options{Density: true}, "testdata/groups.parquet").Files[0]
	want := []weight.Column{
		{Name: "id", Type: "int64", Bytes: 198, ExpandedBytes: 195},
		{Name: "cargo", Type: "string", Bytes: 197, ExpandedBytes: 191},
		{Name: "kg", Type: "double", Bytes: 190, ExpandedBytes: 195},
		{Name: "wet", Type: "boolean", Bytes: 78, ExpandedBytes: 72},
	}
	if !slices.Equal(file.Columns, want) || !slices.Equal(file.Format.Names, []string{"id", "cargo", "kg", "wet"}) {
		t.Errorf("got %+v named %q, want %+v", file.Columns, file.Format.Names, want)
	}
}

func TestFaultsAreNamed(t *testing.T) {
	whole := counttest.Testdata(t, "cargo-snappy.parquet")
	large := largeFile(3, 200_000)
	deep := slices.Repeat([]fields{{4: "a", 5: 1}}, 200)
	group := func(records, offset, size int) fields { return rowGroup(records, chunkAt(offset, size)) }
	for name, c := range map[string]struct {
		data   []byte
		status storage.Status
		cause  string
	}{
		"no footer":           {whole[:3000], storage.StatusCutOff, "without its footer"},
		"large, no footer":    {large[:len(large)-1], storage.StatusCutOff, "without its footer"},
		"preallocated":        {slices.Concat(whole[:3000], make([]byte, 3000)), storage.StatusCutOff, "NUL"},
		"encrypted":           {counttest.Testdata(t, "encrypted-footer.parquet"), storage.StatusUnsupported, "encrypted footer"},
		"summary":             {counttest.Testdata(t, "summary"), storage.StatusUnsupported, "summary file"},
		"joined to itself":    {slices.Concat(whole, whole), storage.StatusMalformed, "joined"},
		"joined to an empty":  {slices.Concat(whole, counttest.Testdata(t, "empty.parquet")), storage.StatusMalformed, "joined"},
		"joined, large first": {slices.Concat(large, whole), storage.StatusMalformed, "joined"},
		"joined, large last":  {slices.Concat(whole, large), storage.StatusMalformed, "joined"},
		"a restarted copy":    {slices.Concat(whole[:1000], whole), storage.StatusMalformed, "joined"},
		"middle missing":      {slices.Concat(whole[:1000], whole[1001:]), storage.StatusMalformed, "outside the file"},
		"group before start":  {withFooter(filler(50), oneColumn, 1, group(1, -9, 50)), storage.StatusMalformed, "outside the file"},
		"group listed twice":  {withFooter(filler(50), oneColumn, 2, group(1, 4, 50), group(1, 4, 50)), storage.StatusMalformed, "outside the file"},
		"negative records":    {withFooter(filler(50), oneColumn, 1, group(-1, 4, 50)), storage.StatusMalformed, "damaged"},
		"overflowing records": {withFooter(filler(50), oneColumn, 1, group(1<<62, 4, 50)), storage.StatusMalformed, "damaged"},
		"a chunk missing":     {withFooter(filler(1), oneColumn, 1, fields{1: []fields{}, 3: 1}), storage.StatusMalformed, "damaged"},
		"footer past start":   {[]byte("PAR1\x15\x00\xff\xff\xff\x7fPAR1"), storage.StatusMalformed, "damaged"},
		"a deep schema":       {withFooter(filler(1), append(deep, oneColumn[1]), 0), storage.StatusTooLarge, "levels"},
	} {
		counttest.ExpectOutline(t, "unnamed", c.data, dialect.Settings{}, string(c.status))
		got := counttest.CountData(t, "a.parquet", c.data, dialect.Settings{}).Files[0]
		if got.Status != c.status || !strings.Contains(got.Error, c.cause) {
			t.Errorf("%s: got %s, %q; want %s, %q", name, got.Status, got.Error, c.status, c.cause)
		}
	}
}

func TestEveryCutFails(t *testing.T) {
	data := counttest.Testdata(t, "int96.parquet")
	for n := range data {
		if got := counttest.CountData(t, "a.parquet", data[:n], dialect.Settings{}).Files[0]; got.Status != storage.StatusCutOff {
			t.Errorf("the first %d bytes: got %s, %q", n, got.Status, got.Error)
		}
	}
}

func TestRowGroupsOverruleTheStatedCount(t *testing.T) {
	data := withFooter(filler(100), oneColumn, 0, rowGroup(3, chunkAt(4, 50)), rowGroup(4, chunkAt(54, 50)))
	counttest.ExpectOutline(t, "a.parquet", data, dialect.Settings{}, "7+stated_count_differs")
}

func TestBytesBeforeTheFooter(t *testing.T) {
	withFilter := chunkAt(4, 50)
	withFilter[14] = 54
	inline := fields{1: strings.Repeat("statistics", 20)}.encode(nil)
	for want, data := range map[string][][]byte{
		"3": {
			withFooter(slices.Concat(filler(50), inline), oneColumn, 3, rowGroup(3, chunkAt(4, 50))),
			withFooter(filler(50+16+1024), oneColumn, 3, rowGroup(3, withFilter)),
		},
		"3+ambiguous": {withFooter(filler(500), oneColumn, 3, rowGroup(3, chunkAt(4, 50)))},
	} {
		for _, file := range data {
			counttest.ExpectOutline(t, "a.parquet", file, dialect.Settings{}, want)
			counttest.ExpectOutline(t, "a.parquet", slices.Concat(largeFile(1, 99), file), dialect.Settings{}, "malformed")
		}
	}
}

func TestSummaryFilesAreNotData(t *testing.T) {
	members := []counttest.Member{
		counttest.NewMember("_common_metadata", counttest.Testdata(t, "common-summary")),
		counttest.NewMember("_metadata", counttest.Testdata(t, "summary")),
		counttest.NewMember("a.parquet", counttest.Testdata(t, "cargo-snappy.parquet")),
	}
	counttest.ExpectOutline(t, "a.tar", counttest.TarOf(t, members...), dialect.Settings{}, "a.parquet:300")
	dir := t.TempDir()
	for _, m := range members {
		counttest.SaveFile(t, dir, m.Name, m.Data)
	}
	for name, want := range map[string]string{".": "300", "*": "300", "_metadata": "unsupported", "_common_metadata": "unsupported"} {
		if got := counttest.Outline(counttest.MustCount(t, measure.Options{}, filepath.Join(dir, name))); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestTwoRequestsAreEnough(t *testing.T) {
	for name, groups := range map[string]int{"short-footer.parquet": 10, "long-footer.parquet": 40_000, "000000_0": 4000} {
		fs := counttest.NewSlowFS()
		data := largeFile(groups, 8_000_000/groups)
		url := fs.URL(counttest.SaveFile(t, t.TempDir(), name, data))
		opts := measure.Options{FS: fs}
		expect := func(what string, records int64) {
			if requests := fs.Requests.Swap(0); records != int64(10*groups) || requests > 2 {
				t.Errorf("%s of %s: %d records in %d requests", what, name, records, requests)
			}
		}
		estimate := counttest.MustEstimate(t, opts, url).Total
		if !estimate.Exact || estimate.BytesRead != fs.Bytes.Load() || estimate.BytesRead > int64(len(data))/5 {
			t.Errorf("%s: got %+v, having read %d bytes", name, estimate.Approximation, fs.Bytes.Load())
		}
		expect("estimate", estimate.Records)
		expect("count", counttest.MustCount(t, opts, url).Total.Records)
		endings, err := measure.Endings(t.Context(), []string{url}, opts)
		if err != nil || endings[0].Err != nil || endings[0].Sealed || fs.Requests.Load() > 2 {
			t.Errorf("the ends of %s: got %+v, %v in %d requests", name, endings, err, fs.Requests.Load())
		}
	}
}

func TestAnEstimateOfManyFilesIsExact(t *testing.T) {
	for _, suffix := range []string{".parquet", ""} {
		dir := t.TempDir()
		var want int64
		for i := range 700 {
			counttest.SaveFile(t, dir, fmt.Sprint(i, suffix), largeFile(1+i%7, 100))
			want += int64(10 + i%7*10)
		}
		total := counttest.MustEstimate(t, measure.Options{}, dir).Total
		if !total.Exact || total.Records != want || total.Unopened != 0 {
			t.Errorf("suffix %q: got %+v, %+v, want exactly %d", suffix, total, total.Approximation, want)
		}
	}
}

type fillerReader struct{}

func (fillerReader) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = 0x15
	}
	return len(p), nil
}

func TestALongPipeTakesBoundedMemory(t *testing.T) {
	// The footer straddles the place where the buffer wraps around.
	const size = 96<<20 - 30
	end := withFooter(nil, oneColumn, 5, rowGroup(5, chunkAt(4, size)))[4:]
	pipe := func() io.Reader {
		return io.MultiReader(strings.NewReader("PAR1"), io.LimitReader(fillerReader{}, size), iotest.OneByteReader(bytes.NewReader(end)))
	}
	var counts measure.Counts
	allocated := counttest.AllocatedBy(func() { counts = counttest.MustCount(t, measure.Options{Stdin: pipe()}, "-") })
	if counttest.Outline(counts) != "5" || allocated > 48<<20 {
		t.Errorf("got %s (%s) with %d bytes allocated", counttest.Outline(counts), counts.Files[0].Error, allocated)
	}
	preview, err := measure.Preview(t.Context(), "-", measure.Options{Stdin: pipe()})
	if err != nil || !strings.Contains(counttest.PreviewText(preview), "the schema comes last") {
		t.Errorf("got %+v, %v", preview, err)
	}
}

func TestCuttingAndKeysAreRefusedByName(t *testing.T) {
	_, splitErr := measure.OpenIndexed(t.Context(), "testdata/groups.parquet", measure.Options{})
	_, keyErr := blocks.WeighKeys(t.Context(), "testdata/groups.parquet", "id", 5, measure.Options{})
	for _, err := range []error{splitErr, keyErr} {
		if !storage.HasStatus(err, storage.StatusUnsupported) || !strings.Contains(err.Error(), "is in Parquet") {
			t.Errorf("got %v", err)
		}
	}
}

func BenchmarkFolder(b *testing.B) {
	dir, data := b.TempDir(), counttest.Testdata(b, "types.parquet")
	for i := range 1000 {
		counttest.Must(b, os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".parquet")), data, 0o600))
	}
	for b.Loop() {
		counts, err := measure.Count(b.Context(), []string{dir}, measure.Options{})
		if err != nil || counts.Total.Records != 2000 {
			b.Fatal(counts.Total, err)
		}
	}
}

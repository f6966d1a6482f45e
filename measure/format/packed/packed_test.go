package packed_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/internal/counttest"
	"github.com/weighbridge/weighbridge/measure/internal/scantest"
	"github.com/weighbridge/weighbridge/measure/sample"
	"github.com/weighbridge/weighbridge/measure/storage"
)

func TestCompressionChangesOnlyTheStoredSize(t *testing.T) {
	data, _ := counttest.SampleData(t, sample.Shapes[2], 600_000)
	want := counttest.CountData(t, "plain", data, dialect.Settings{}).Files[0]
	for _, program := range counttest.Compressors {
		// Three members, cut anywhere, and a name that says nothing.
		packed := slices.Concat(counttest.Compress(t, program, data[:1001]), counttest.Compress(t, program, nil), counttest.Compress(t, program, data[1001:]))
		got := counttest.CountData(t, "plain", packed, dialect.Settings{}).Files[0]
		if got.Weight == nil || got.Records != want.Records || !reflect.DeepEqual(got.LineCount, want.LineCount) ||
			got.Bytes != int64(len(packed)) || got.ExpandedBytes != want.Bytes || got.Format.Packing != program {
			t.Errorf("%s: got %+v %+v, want %+v", program, got.Outcome, got.Weight, want.Weight)
		}
	}
}

func TestNoPartOfAPackedFileHasACount(t *testing.T) {
	table := counttest.RowsOfTable(60)
	archive := counttest.TarOf(t, counttest.NewMember("a.csv", table), counttest.NewMember("b.csv", table))
	files := map[string][]byte{"t.zip": counttest.ZipOf(t, counttest.NewMember("a.csv", table)), "t.tgz": counttest.Compress(t, "gzip", archive)}
	for program, suffix := range map[string]string{"gzip": ".gz", "zstd": ".zst", "bzip2": ".bz2", "xz": ".xz"} {
		files["t.csv"+suffix] = counttest.Compress(t, program, table)
	}
	dir := t.TempDir()
	refused := func(name string, data []byte) bool {
		return counttest.MustCount(t, measure.Options{}, counttest.SaveFile(t, dir, name, data)).Total.Weight == nil
	}
	for name, whole := range files {
		if refused(name, whole) {
			t.Errorf("%s is refused though it is whole", name)
		}
		for size := range whole {
			if !refused(name, whole[:size]) {
				t.Errorf("%s has a count with %d of its %d bytes", name, size, len(whole))
			}
			if size > 20 && size < len(whole)-30 && !refused(name, slices.Concat(whole[:size], make([]byte, len(whole)-size))) {
				t.Errorf("%s has a count with NULs from byte %d", name, size)
			}
			if name != "t.zip" && size > 0 && !refused(name, slices.Concat(whole, whole[:size])) && name != "t.tgz" {
				t.Errorf("%s has a count with %d bytes of a second member", name, size)
			}
		}
		damaged := slices.Clone(whole)
		damaged[len(whole)/3] ^= 0x10
		if !refused(name, damaged) {
			t.Errorf("%s has a count with a flipped bit", name)
		}
	}
	for size := 512; size < len(archive); size += 256 {
		if !refused("t.tar", archive[:size]) {
			t.Errorf("a tar has a count with %d of its %d bytes", size, len(archive))
		}
	}
}

func TestArchives(t *testing.T) {
	three, five := counttest.RowsOfTable(3), counttest.RowsOfTable(5)
	members := []counttest.Member{
		{Name: "dump/a.csv", Data: three}, {Name: "dump/.hidden", Data: five}, {Name: "__MACOSX/dump/._a.csv", Data: []byte{0, 5, 22, 7}}, {Name: "dump/SHA256SUMS", Data: five},
		{Name: "dump/b.csv.gz", Data: counttest.Compress(t, "gzip", five)}, {Name: "dump/logo.png", Data: bytes.Repeat([]byte{0x89, 2, 3, 4}, 50)},
	}
	const all = "dump/a.csv:3 dump/b.csv.gz:5 dump/logo.png:unsupported"
	small := counttest.TarOf(t, counttest.NewMember("./a.csv", three))
	deep := three
	for range 9 {
		deep = counttest.Compress(t, "gzip", deep)
	}
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"zip":                {counttest.ZipOf(t, members...), all},
		"tar":                {counttest.TarOf(t, members...), all},
		"tar.bz2":            {counttest.Compress(t, "bzip2", counttest.TarOf(t, members...)), all},
		"zip in a tar.gz":    {counttest.Compress(t, "gzip", counttest.TarOf(t, counttest.NewMember("in.zip", counttest.ZipOf(t, members[0])))), "in.zip/dump/a.csv:3"},
		"two tars joined":    {slices.Concat(small, make([]byte, 4096), counttest.TarOf(t, counttest.NewMember("b.csv", five))), "a.csv:3 b.csv:5"},
		"padded by BSD tar":  {slices.Concat(counttest.Compress(t, "gzip", small), make([]byte, 10_000)), "a.csv:3"},
		"preallocated tar":   {slices.Concat(small[:1024], make([]byte, 5<<20)), "cut_off"},
		"nothing but litter": {counttest.ZipOf(t, members[1]), "no_match"},
		"too deep":           {deep, "too_large"},
		"gzip and rubbish":   {append(counttest.Compress(t, "gzip", three), "and then some more"...), "malformed"},
	} {
		counttest.ExpectOutline(t, name, c.data, dialect.Settings{}, c.want)
	}

	packed := counttest.Compress(t, "gzip", counttest.TarOf(t, counttest.NewMember("a.csv", three), counttest.NewMember("b.csv", five)))
	if total := counttest.CountData(t, "t.tgz", packed, dialect.Settings{}).Total; total.Bytes != int64(len(packed)) || total.ExpandedBytes != int64(len(three)+len(five)) {
		t.Errorf("the total is %+v, want the sizes of the file and of its members", total.Weight)
	}
}

// The map of the bytes that a block uses can spell the mark that starts a block.
func TestBzip2BlocksThatHoldAFalseMark(t *testing.T) {
	var alphabet []byte
	for group, used := range []uint16{0x3141, 0x5926, 0x5359} {
		for bit := range 16 {
			if used>>(15-bit)&1 != 0 {
				alphabet = append(alphabet, byte(0x40+16*group+bit))
			}
		}
	}
	var data []byte
	for i := 0; len(data) < 250_000; i++ {
		data = append(append(data, alphabet[i%len(alphabet):]...), '\n')
	}
	got := counttest.CountData(t, "t", counttest.Compress(t, "bzip2", data), dialect.Settings{Kind: "text"}).Files[0]
	if got.Weight == nil || got.Records != int64(bytes.Count(data, []byte("\n"))) {
		t.Errorf("got %+v %+v", got.Outcome, got.Weight)
	}
}

func TestABombIsRefused(t *testing.T) {
	frame := scantest.Pipe(t, bytes.Repeat([]byte("a\n"), 32<<20), "zstd", "-c")
	bomb := counttest.Compress(t, "zstd", bytes.Repeat(frame, 1000))
	if got := counttest.CountData(t, "bomb", bomb, dialect.Settings{Kind: "text"}).Files[0]; got.Status != storage.StatusTooLarge {
		t.Errorf("got %+v %+v", got.Outcome, got.Weight)
	}
}

func TestASmallZipIsCountedInAnEstimate(t *testing.T) {
	small := counttest.SaveFile(t, t.TempDir(), "small.zip", counttest.ZipOf(t, counttest.NewMember("a.csv", counttest.RowsOfTable(3)), counttest.NewMember("b.csv", counttest.RowsOfTable(5))))
	if e, err := measure.Estimate(t.Context(), []string{small}, measure.Options{}); err != nil || len(e.Files) != 2 || !e.Total.Exact || e.Total.High != 8 {
		t.Errorf("a small zip: got %+v, %v", e.Total.Approximation, err)
	}
}

func FuzzPackedFiles(f *testing.F) {
	table := counttest.RowsOfTable(4)
	f.Add(counttest.ZipOf(f, counttest.NewMember("a.csv", table)))
	f.Add(counttest.TarOf(f, counttest.NewMember("a.csv", table)))
	f.Add([]byte("\xff\xfea\x00,\x00b\x00\n\x001\x00,\x00=\xd8\x00\xde"))
	f.Add([]byte(`{"data":[{"a":1},{"a":2}],"next":null}`))
	for _, program := range counttest.Compressors {
		f.Add(counttest.Compress(f, program, table))
	}
	pool := measure.NewPool(2)
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, file := range counttest.MustCount(t, measure.Options{Stdin: bytes.NewReader(data), Pool: pool}, "-").Files {
			if ok := file.Status == storage.StatusOK; ok != (file.Weight != nil) || ok == (file.Error != "") {
				t.Fatalf("%+v has the weight %+v", file.Outcome, file.Weight)
			}
		}
		if _, err := measure.Preview(t.Context(), "-", measure.Options{Stdin: bytes.NewReader(data), Pool: pool}); err != nil {
			t.Fatal(err)
		}
	})
}

func TestXzFilters(t *testing.T) {
	table := append(counttest.RowsOfTable(5000), "5000,\xe8\xe9\xeb sand,1\n"...)
	for _, filter := range []string{"--delta=dist=4", "--x86", "--arm", "--armthumb", "--powerpc", "--sparc", "--ia64"} {
		counttest.ExpectOutline(t, filter, scantest.Pipe(t, table, "xz", filter, "--lzma2=preset=0", "--block-size=20k"), dialect.Settings{}, "5001")
	}
}

func TestAZipThatStatesTooMuchIsRefusedUnread(t *testing.T) {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, name := range []string{"a.csv", "b.csv"} {
		_, err := w.CreateRaw(&zip.FileHeader{Name: name, Method: zip.Deflate, UncompressedSize64: 3 << 30})
		counttest.Must(t, err)
	}
	counttest.Must(t, w.Close())
	counttest.ExpectOutline(t, "bomb", out.Bytes(), dialect.Settings{}, "too_large")
}

// Two of these windows fill the budget, and each file needs three at once.
func TestNestedWindowsDoNotDeadlock(t *testing.T) {
	long := func(data []byte) []byte { return scantest.Pipe(t, data, "zstd", "--long=27", "-1") }
	padding := counttest.NewMember(".padding", make([]byte, 1<<20))
	inner := long(counttest.TarOf(t, counttest.NewMember("a.zst", long(counttest.RowsOfTable(30_000))), padding))
	files := map[string][]byte{
		"t.tar.zst": long(counttest.TarOf(t, counttest.NewMember("in.tar.zst", inner), padding)),
		"t.zip":     counttest.ZipOf(t, counttest.NewMember("1.tar.zst", inner), counttest.NewMember("2.tar.zst", inner)),
	}
	dir := t.TempDir()
	for i := range 4 {
		for name, data := range files {
			counttest.SaveFile(t, dir, fmt.Sprint(i, name), data)
		}
	}
	for _, threads := range []int{1, 2, 8} {
		if got := counttest.MustCount(t, measure.Options{Pool: measure.NewPool(threads)}, dir); got.Total.Failed > 0 || got.Total.Records != 12*30_000 {
			t.Errorf("%d threads: got %s", threads, counttest.Outline(got))
		}
	}
}

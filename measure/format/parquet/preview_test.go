package parquet_test

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/counttest"
)

const cargoRows = `id | cargo | kg | wet
-5 | sand 0 | 0 | true
-4 | sand 1 | 0.25 | false
-1 | null | 0.5 | false
4 | sand 0 | 0.75 | true
11 | sand 1 | 1 | false
20 | sand 2 | 1.25 | false
31 | null | 1.5 | true
44 | sand 1 | 1.75 | false
`

func TestEveryCodecAndEncodingGivesTheSameRows(t *testing.T) {
	for _, name := range []string{
		"cargo-none", "cargo-snappy", "cargo-gzip", "cargo-brotli", "cargo-zstd", "cargo-lz4",
		"cargo-delta", "cargo-delta-length", "cargo-duckdb", "groups", "pages",
	} {
		preview, err := measure.Preview(t.Context(), "testdata/"+name+".parquet", measure.Options{})
		counttest.Must(t, err)
		if got := counttest.PreviewText(preview); got != cargoRows {
			t.Errorf("%s: got\n%s", name, got)
		}
	}
}

func TestPreviews(t *testing.T) {
	for name, want := range map[string]string{
		"empty": "id | cargo | kg | wet\n",
		"int96": "at\n2026-03-01 12:30:45.25\nnull\n",
		"encrypted-column": "id | cargo | kg | wet\n… | sand 0 | 0 | true\n… | sand 1 | 0.25 | false\n" +
			"The column \"id\" cannot be shown: the column is encrypted.\n",
		"types": "price | day | at | clock | big | blob | key | tags | grid | size | stock\n" +
			"-12.05 | 2026-03-01 | 2026-03-01 12:30:45.25 | 12:30:45.25 | 18446744073709551615 | 0x00ff | 00000000-0000-0000-0000-000000000001 | " +
			"[a, null] | [[1, 2], [], null, [3]] | {w: 1, parts: [{n: 2}]} | {sand: 4, clay: null}\n" +
			"null | 1969-12-31 | null | null | 0 | text | null | [] | null | {w: null, parts: null} | {}\n",
	} {
		if got := counttest.PreviewText(counttest.PreviewOf(t, counttest.Testdata(t, name+".parquet"))); got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, want)
		}
	}
	const types = "decimal(9, 2) | date | timestamp(ms, UTC) | time(us) | uint64 | binary | uuid | list<string> | list<list<int64>> | " +
		"struct<w: int64, parts: list<struct<n: int64>>> | map<string, int32>"
	if got := counttest.ColumnTypes(counttest.PreviewOf(t, counttest.Testdata(t, "types.parquet")).Columns); got != types {
		t.Errorf("got %s", got)
	}
}

func TestALargeFileIsPreviewedFromItsFirstPage(t *testing.T) {
	page := onePage(oneColumn, 0, fields{2: 8, 5: fields{1: 1}}, binary.LittleEndian.AppendUint64(nil, 42))
	page = page[4 : len(page)-8-int(binary.LittleEndian.Uint32(page[len(page)-8:]))]
	data := withFooter(slices.Concat(page, filler(4<<20)), oneColumn, 1, rowGroup(1, chunkAt(4, len(page)+4<<20)))
	fs := counttest.NewSlowFS()
	preview, err := measure.Preview(t.Context(), fs.URL(counttest.SaveFile(t, t.TempDir(), "a.parquet", data)), measure.Options{FS: fs})
	if got := counttest.PreviewText(preview); err != nil || got != "id\n42\n" || fs.Bytes.Load() > 1<<20 {
		t.Errorf("got %q, %v, having read %d bytes", got, err, fs.Bytes.Load())
	}
}

func TestLengthsInAPageDoNotDecideTheMemory(t *testing.T) {
	const huge = 1<<31 - 1
	run := func(length uint64, value byte) []byte {
		return append(binary.AppendUvarint(nil, length<<1), value)
	}
	sized := func(levels ...[]byte) []byte {
		all := slices.Concat(levels...)
		return append(binary.LittleEndian.AppendUint32(nil, uint32(len(all))), all...)
	}
	listOfNulls := []fields{{4: "root", 5: 1}, {3: 2, 4: "list", 5: 1}, {1: 2, 3: 1, 4: "item"}}
	endlessRow := slices.Concat(sized(run(1, 0), run(huge, 1)), sized(run(huge, 1)))
	manyDeltas := slices.Concat([]byte{0x80, 1, 4}, binary.AppendUvarint(nil, huge), []byte{14})
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"a page of 2 GiB":       {onePage(oneColumn, 7, fields{2: huge, 5: fields{1: 1}}, []byte{0}), "more than the 64 MiB"},
		"Snappy's own length":   {onePage(oneColumn, 1, fields{2: 8, 5: fields{1: 1}}, binary.AppendUvarint(nil, huge)), "cannot be shown"},
		"two billion integers":  {onePage(oneColumn, 0, fields{2: 9, 5: fields{1: huge, 2: 5}}, manyDeltas), "id\n7\n"},
		"a list without an end": {onePage(listOfNulls, 0, fields{2: len(endlessRow), 5: fields{1: huge}}, endlessRow), "more values than"},
		"LZO":                   {onePage(oneColumn, 3, fields{2: 8, 5: fields{1: 1}}, []byte{0}), "LZO"},
	} {
		var got string
		allocated := counttest.AllocatedBy(func() { got = counttest.PreviewText(counttest.PreviewOf(t, c.data)) })
		if !strings.Contains(got, c.want) || allocated > 8<<20 {
			t.Errorf("%s: got %q with %d bytes allocated", name, got, allocated)
		}
	}
}

// FuzzParquet requires that a count and a preview agree on whether a file is valid, and on its first rows being there.
func FuzzParquet(f *testing.F) {
	paths, _ := filepath.Glob("testdata/*.parquet")
	for _, path := range paths {
		data, err := os.ReadFile(path)
		counttest.Must(f, err)
		f.Add(data[len("PAR1\x15"):])
	}
	pool := measure.NewPool(1)
	f.Fuzz(func(t *testing.T, data []byte) {
		data = append([]byte("PAR1\x15"), data...)
		count := counttest.MustCount(t, measure.Options{Stdin: bytes.NewReader(data), Pool: pool}, "-").Files[0]
		preview, err := measure.Preview(t.Context(), "-", measure.Options{Stdin: bytes.NewReader(data), Pool: pool})
		counttest.Must(t, err)
		if count.Status != preview.Status {
			t.Fatalf("the count is %s (%s), and the preview %s (%s)", count.Status, count.Error, preview.Status, preview.Error)
		}
		if len(count.Columns) > 0 && int64(len(preview.Rows)) != 1+min(count.Records, format.PreviewRows) {
			t.Fatalf("%d rows for %d records", len(preview.Rows), count.Records)
		}
	})
}

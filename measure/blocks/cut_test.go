package blocks_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/blocks"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/internal/scantest"
	"github.com/weighbridge/weighbridge/measure/sample"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func save(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func open(t *testing.T, name, text string, settings dialect.Settings) *measure.IndexedFile {
	t.Helper()
	table, err := measure.OpenIndexed(t.Context(), save(t, name, text), measure.Options{Format: settings})
	must(t, err)
	t.Cleanup(func() { table.File.Close() })
	return table
}

func cut(t *testing.T, table *measure.IndexedFile, rule blocks.Rule) (all []blocks.Block) {
	t.Helper()
	for block, err := range blocks.Cut(table, rule) {
		must(t, err)
		all = append(all, block)
	}
	return all
}

// madeFile knows where each of its records ends, from how it was made.
type madeFile struct {
	text       string
	start, end int64
	ends       []int64
}

func makeFile(r *rand.Rand) (f madeFile) {
	ending := []string{"\n", "\r\n", "\r"}[r.IntN(3)]
	encode := func(s string) string { return s }
	var b strings.Builder
	if r.IntN(4) == 0 {
		b.WriteString("\xff\xfe")
		encode = func(s string) string {
			s, _ = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(s)
			return s
		}
	}
	b.WriteString(encode("Gate report" + ending + ending + "id,note,kg" + ending))
	f.start = int64(b.Len())
	rows, terminated := 5+r.IntN([]int{20, 8000}[r.IntN(2)]), r.IntN(2) == 0
	for i := range rows {
		note := []string{"sand", "é😀", `12" pipe`, `"a` + ending + `1,b,2` + ending + `""c"""`}[r.IntN(4)]
		if r.IntN(2000) == 0 {
			note = `"` + strings.Repeat("long"+ending, 9000) + `"`
		}
		if i > 0 && r.IntN(50) == 0 {
			b.WriteString(encode(ending))
		}
		b.WriteString(encode(fmt.Sprintf("%d,%s,%d", i, note, r.IntN(999))))
		if terminated || i < rows-1 {
			b.WriteString(encode(ending))
		}
		f.ends = append(f.ends, int64(b.Len()))
	}
	f.end = int64(b.Len())
	if terminated {
		b.WriteString(encode(fmt.Sprintf("(%d rows)", rows) + ending))
	}
	f.text = b.String()
	return f
}

// check expects the blocks to cover the body, and each to end where its last record does.
func (f *madeFile) check(t *testing.T, all []blocks.Block) {
	t.Helper()
	at, records := f.start, int64(0)
	for i, b := range all {
		records += b.Records
		if b.Offset != at || b.Records < 1 || b.Offset+b.Bytes != f.ends[records-1] {
			t.Fatalf("block %d is %+v, and record %d ends at %d", i, b, records, f.ends[records-1])
		}
		at += b.Bytes
	}
	if at != f.end {
		t.Fatalf("the blocks end at %d, and the body at %d", at, f.end)
	}
}

func TestCutsThatAreFoundOnManyThreads(t *testing.T) {
	const blockRecords = 70
	r := rand.New(rand.NewPCG(9, 0))
	text := []byte("id,note\r\n")
	f := madeFile{start: int64(len(text))}
	for i := range 2100 * blockRecords {
		text = fmt.Appendf(text, "%d,\"%*s\r\n\"\r\n", i, r.IntN(500), "")
		f.ends = append(f.ends, int64(len(text)))
	}
	f.end = int64(len(text))
	table, err := measure.OpenIndexed(t.Context(), save(t, "notes.csv", string(text)), measure.Options{Pool: measure.NewPool(3)})
	must(t, err)
	defer table.File.Close()
	all := cut(t, table, blocks.ByRecords(blockRecords))
	f.check(t, all)
	if len(all) != 2100 {
		t.Errorf("%d blocks", len(all))
	}
}

func TestBlocksHoldWholeRecords(t *testing.T) {
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 0))
		f := makeFile(r)
		table, total := open(t, "t.csv", f.text, dialect.Settings{}), int64(len(f.ends))

		n := 1 + r.Int64N(1+total/[]int64{1, 100}[r.IntN(2)])
		all := cut(t, table, blocks.ByRecords(n))
		f.check(t, all)
		if int64(len(all)) != (total+n-1)/n || all[0].Records != min(n, total) {
			t.Fatalf("seed %d: %d blocks of %d from %d records", seed, len(all), n, total)
		}

		size := 1 + r.Int64N(f.end/[]int64{1, 40}[r.IntN(2)])
		all = cut(t, table, blocks.ByBytes(size))
		f.check(t, all)
		var records int64
		for _, b := range all {
			records += b.Records
			if b.Bytes > size && b.Records > 1 || records < total && f.ends[records]-b.Offset <= size {
				t.Fatalf("seed %d: %+v is not filled to %d bytes", seed, b, size)
			}
		}

		parts := 1 + r.Int64N(30)
		all = cut(t, table, blocks.IntoParts(parts))
		f.check(t, all)
		if int64(len(all)) != min(parts, total) {
			t.Fatalf("seed %d: %d parts, want %d", seed, len(all), parts)
		}
	}
}

func TestPartsCountAsTheWholeDoes(t *testing.T) {
	for i, shape := range sample.Shapes {
		var file strings.Builder
		records, err := sample.Write(&file, shape, 700_000, 1)
		must(t, err)
		table, dir, gzipped := open(t, shape.FileName, file.String(), dialect.Settings{}), t.TempDir(), i%2 == 0
		parts, err := blocks.WriteParts(t.Context(), table, blocks.IntoParts(4), dir, gzipped, measure.NewPool(2))
		must(t, err)

		joined := bytes.Clone(table.Header)
		for _, part := range parts {
			data, err := os.ReadFile(part.Path)
			must(t, err)
			if gzipped {
				data = scantest.Pipe(t, data, "gzip", "-dc")
			}
			block, hasHeader := bytes.CutPrefix(data, table.Header)
			joined = append(joined, block...)
			if !hasHeader || len(block) < 170_000 || len(block) > 180_000 {
				t.Errorf("%s has %d bytes after its header", part.Path, len(block))
			}
		}
		counts, err := measure.Count(t.Context(), []string{dir}, measure.Options{})
		must(t, err)
		if string(joined) != file.String() || counts.Total.Files != 4 || counts.Total.Records != records {
			t.Errorf("%s: the parts total %+v, want %d records", shape.Name, counts.Total.Weight, records)
		}
		var manifest blocks.Manifest
		text, err := os.ReadFile(filepath.Join(dir, "_"+shape.FileName+".manifest.json"))
		must(t, err)
		must(t, json.Unmarshal(text, &manifest))
		if manifest.Records != records || manifest.Blocks[3].Path != filepath.Base(parts[3].Path) {
			t.Errorf("the manifest is %s", text)
		}
	}
}

func TestAFailedSplitLeavesNothing(t *testing.T) {
	const text = "id,kg\n1,2\n3,4\n5,6\n"
	taken := save(t, "t-0002.csv", "mine")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	changed := open(t, "t.csv", text, dialect.Settings{})
	must(t, os.WriteFile(changed.Path, []byte(text+text), 0o600))

	dir, pool := filepath.Dir(taken), measure.NewPool(2)
	_, inTheWay := blocks.WriteParts(t.Context(), open(t, "t.csv", text, dialect.Settings{}), blocks.ByRecords(1), dir, false, pool)
	_, interrupted := blocks.WriteParts(cancelled, open(t, "u.csv", text, dialect.Settings{}), blocks.ByRecords(1), dir, false, pool)
	_, stale := blocks.WriteParts(t.Context(), changed, blocks.ByRecords(9), dir, false, pool)
	left, _ := os.ReadDir(dir)
	mine, _ := os.ReadFile(taken)
	if inTheWay == nil || interrupted == nil || stale == nil || len(left) != 1 || string(mine) != "mine" {
		t.Errorf("got %v, %v and %v, and left %v", inTheWay, interrupted, stale, left)
	}
}

func TestSeparatorsStandBeforeEachBlock(t *testing.T) {
	for _, c := range []struct {
		text, want string
		settings   dialect.Settings
	}{
		{"id,n\r\n1,\"a\nb\"\r\n2,c\r\n3,d", "id,n\r\nGO\r\n1,\"a\nb\"\r\n2,c\r\nGO\r\n3,d", dialect.Settings{}},
		{"1\t\\N\n\t\n3\tx\n\\.\n\n", "GO\n1\t\\N\n\t\nGO\n3\tx\n\\.\n\n", dialect.Settings{}},
		{"{}\n{}\n{}\n", "GO\n{}\n{}\nGO\n{}\n", dialect.Settings{}},
		{"aaabbbccc", "GOaaabbbGOccc", dialect.Settings{RecordLength: "3"}},
		{"id,n\n", "id,n\n", dialect.Settings{}},
	} {
		var got strings.Builder
		must(t, blocks.WriteSeparated(t.Context(), &got, open(t, "t", c.text, c.settings), blocks.ByRecords(2), "GO"))
		if got.String() != c.want {
			t.Errorf("got %q, want %q", &got, c.want)
		}
	}
}

func TestAdviceGoesByTheLargestRecords(t *testing.T) {
	table := open(t, "t.csv", "id,note\n"+strings.Repeat("1,a\n", 500_000)+strings.Repeat("2,"+strings.Repeat("b", 997)+"\n", 3000), dialect.Settings{})
	advice := blocks.Advise(table, blocks.Budget{MemoryBytes: 4_000_000, Workers: 4, Overhead: 2})
	var largest int64
	for _, b := range cut(t, table, blocks.ByRecords(advice.Recommended.Records)) {
		largest = max(largest, b.Bytes)
	}
	if used := 4 * 2 * largest; used > 4_000_000 || used < 3_400_000 || advice.Choices[len(advice.Choices)-1].Fits {
		t.Errorf("%+v takes %d bytes, among %+v", advice.Recommended, used, advice.Choices)
	}
	if got := blocks.Advise(table, blocks.Budget{MemoryBytes: 1 << 40, Workers: 4}).Recommended; got.Blocks != 4 {
		t.Errorf("with memory to spare: %+v", got)
	}
	if got := blocks.Advise(table, blocks.Budget{MemoryBytes: 500}).Recommended; got != nil {
		t.Errorf("with too little memory: %+v", got)
	}
}

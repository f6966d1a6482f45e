package text

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
	"github.com/weighbridge/weighbridge/measure/internal/scantest"
)

func checkChunks(t *testing.T, workers *pool.Pool, syntax scan.Syntax, data string, chunkBytes int) {
	t.Helper()
	size := int64(len(data))
	s := chunkScan{job: format.NewJob(nil, workers), body: body{file: &file{reader: strings.NewReader(data), size: size}, syntax: syntax, end: size}}
	s.job.ChunkBytes = int64(chunkBytes)

	var got scan.Summary
	err := s.scan(t.Context(), func(chunk scan.Summary) bool {
		if chunk.Start != got.End {
			t.Errorf("a chunk starts at %d after one that ends at %d", chunk.Start, got.End)
		}
		got.End = chunk.End
		got.Extend(chunk.Tally)
		return true
	})
	if want := (scan.Summary{End: size, Tally: scantest.Read(syntax, data).Tally}); err != nil || got != want {
		t.Fatalf("%+v, %d threads, chunks of %d, %.2000q: %v\n got %+v\nwant %+v",
			syntax, workers.Threads(), chunkBytes, data, err, got, want)
	}
}

func TestChunksAgreeWithReference(t *testing.T) {
	pools := []*pool.Pool{pool.New(1), pool.New(2), pool.New(7)}
	scantest.ForRandomFiles(1, 30, func(r *rand.Rand, syntax scan.Syntax, data string) {
		sizes := []int{1 + r.IntN(len(data)), 1 + r.IntN(len(data))/20, 512}
		if len(data) < 2000 {
			sizes = append(sizes, 63, 64, 65)
		}
		if len(data) < 100 {
			sizes = append(sizes, 1)
		}
		for _, size := range sizes {
			checkChunks(t, pools[r.IntN(len(pools))], syntax, data, size)
		}
	})
}

func TestChunksThatGuessWrong(t *testing.T) {
	syntax := scan.Syntax{Delimiter: ",", Quote: '"', Columns: 2}
	pasted := strings.Repeat("1,looks like a record\r\n", 30_000)
	for name, data := range map[string]string{
		"a table inside a field":           "a,\"" + pasted + "\"\r\n" + pasted,
		"a closing quote that looks open":  "a,\"" + pasted + "\"\r\n" + strings.Repeat(pasted, 14),
		"a line longer than many chunks":   "a," + strings.Repeat("x", 900_000) + "\r\n" + pasted,
		"a quote that stays open":          pasted + "a,\"" + pasted,
		"CR and LF on two sides of a read": "a," + strings.Repeat("x", 50_000+rowEndReadBytes-4) + "\r\n" + pasted,
	} {
		t.Run(name, func(t *testing.T) {
			checkChunks(t, pool.New(3), syntax, data, 50_000)
			checkChunks(t, pool.New(3), syntax, data, 2*pool.BufferBytes)
		})
	}
}

func FuzzChunks(f *testing.F) {
	r := rand.New(rand.NewPCG(2, 0))
	for i, syntax := range scantest.Syntaxes {
		f.Add(scantest.RandomFile(r, syntax, 200), uint8(i), uint8(r.Uint32()), uint8(i))
	}
	pools := []*pool.Pool{pool.New(1), pool.New(2), pool.New(5)}
	f.Fuzz(func(t *testing.T, data string, which, size, threads uint8) {
		syntax := scantest.Syntaxes[int(which)%len(scantest.Syntaxes)]
		checkChunks(t, pools[int(threads)%len(pools)], syntax, data, int(size)+1)
	})
}

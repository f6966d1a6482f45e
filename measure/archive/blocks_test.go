package archive_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/internal/scantest"
	"github.com/weighbridge/weighbridge/measure/storage"
)

func blockResources(t testing.TB) archive.Resources {
	return archive.Resources{Memory: new(archive.Budget).NewAccount(t.Context(), nil), TryGo: func(func()) bool { return false }}
}

func openBlocks(t testing.TB, stored []byte) (archive.BlockFile, error) {
	limits := archive.BlockLimits{StoredBytes: 1 << 20, Streams: 64, ReadBytes: 4 << 10}
	return archive.OpenBlocks(archive.Sniff(stored), bytes.NewReader(stored), int64(len(stored)), limits, blockResources(t))
}

// allBlocks also checks that the first, the middle and the last byte of each block lead to it.
func allBlocks(t *testing.T, stored []byte) (blocks []archive.Block) {
	t.Helper()
	file, err := openBlocks(t, stored)
	if err != nil {
		t.Fatal(err)
	}
	for from := int64(0); from < int64(len(stored)); from = blocks[len(blocks)-1].To {
		block, err := file.BlockAt(from, blockResources(t))
		if err != nil || block.From != from {
			t.Fatalf("at %d: a block from %d, %v", from, block.From, err)
		}
		for _, offset := range []int64{(from + block.To) / 2, block.To - 1} {
			same, err := file.BlockAt(offset, blockResources(t))
			if err != nil || same.From != from || same.To != block.To {
				t.Fatalf("at %d: got %d to %d, %v; want %d to %d", offset, same.From, same.To, err, from, block.To)
			}
		}
		blocks = append(blocks, block)
	}
	return blocks
}

func numberedRows(size int) []byte {
	random := rand.New(rand.NewPCG(1, 2))
	var rows []byte
	for len(rows) < size {
		rows = fmt.Appendf(rows, "%d,%d\n", len(rows), random.IntN(1e6))
	}
	return rows
}

// inParts packs each of 16 parts by itself.
func inParts(t testing.TB, data []byte, program string, args ...string) (stored []byte) {
	for part := range slices.Chunk(data, len(data)/16+1) {
		stored = append(stored, scantest.Pipe(t, part, program, args...)...)
	}
	return stored
}

// withFalseMarks is random bytes, which gzip and zstd store as they are, with their magic numbers among them.
func withFalseMarks(t *testing.T) []byte {
	data := make([]byte, 800_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	marks := slices.Concat([]byte("\x1f\x8b\x08\x00 \x28\xb5\x2f\xfd "), scantest.Pipe(t, []byte("a"), "gzip"), scantest.Pipe(t, []byte("a"), "zstd"))
	for at := 1000; at < len(data); at += 20_000 {
		copy(data[at:], marks)
	}
	return data
}

// withFalseBzip2Marks uses just those bytes whose map, at the start of each block, spells the mark of a block.
func withFalseBzip2Marks() (data []byte) {
	var alphabet []byte
	for group, used := range []uint16{0x3141, 0x5926, 0x5359} {
		for bit := range 16 {
			if used>>(15-bit)&1 != 0 {
				alphabet = append(alphabet, byte(0x40+16*group+bit))
			}
		}
	}
	for i := 0; len(data) < 450_000; i++ {
		data = append(append(data, alphabet[i%len(alphabet):]...), '\n')
	}
	return data
}

func TestBlocksCoverTheFileOnce(t *testing.T) {
	rows, marked := numberedRows(900_000), withFalseMarks(t)
	for name, c := range map[string]struct{ data, stored []byte }{
		"bzip2":              {rows, scantest.Pipe(t, rows, "bzip2", "-1")},
		"lbzip2":             {rows, scantest.Pipe(t, rows, "lbzip2", "-1")},
		"bzip2 streams":      {rows, slices.Concat(inParts(t, rows, "bzip2"), scantest.Pipe(t, nil, "bzip2"))},
		"bzip2, false marks": {withFalseBzip2Marks(), scantest.Pipe(t, withFalseBzip2Marks(), "bzip2", "-1")},
		"bgzip":              {rows, scantest.Pipe(t, rows, "bgzip")},
		"gzip members":       {rows, inParts(t, rows, "gzip")},
		"gzip, false marks":  {marked, inParts(t, marked, "gzip")},
		"pzstd":              {rows, inParts(t, rows, "pzstd", "-c")},
		"zstd, false marks":  {marked, inParts(t, marked, "zstd")},
		"xz":                 {rows, scantest.Pipe(t, rows, "xz", "-0", "-T2", "--block-size=50000")},
		"xz streams, padded": {rows, slices.Concat(inParts(t, rows, "xz", "-0", "-Csha256"), make([]byte, 8))},
	} {
		t.Run(name, func(t *testing.T) {
			var data []byte
			blocks := allBlocks(t, c.stored)
			for _, block := range blocks {
				data = append(data, block.Data...)
			}
			if len(blocks) < 5 || !bytes.Equal(data, c.data) {
				t.Errorf("%d blocks give %d bytes, want the %d that were packed", len(blocks), len(data), len(c.data))
			}
		})
	}
}

func TestLargeXzBlocksAreReadInPart(t *testing.T) {
	const blockBytes = 1_100_000
	data := bytes.Repeat(numberedRows(7000), 1400)
	var expandedBytes int64
	for i, block := range allBlocks(t, scantest.Pipe(t, data, "xz", "-0", fmt.Sprint("--block-size=", blockBytes))) {
		expandedBytes += block.ExpandedBytes
		if !block.IsPartial() || !bytes.HasPrefix(data[i*blockBytes:], block.Data) {
			t.Errorf("block %d has %d bytes, which are not its start", i, len(block.Data))
		}
	}
	if expandedBytes != int64(len(data)) {
		t.Errorf("the blocks stand for %d bytes of %d", expandedBytes, len(data))
	}
}

func TestOneStreamHasNoBlocks(t *testing.T) {
	rows := numberedRows(900_000)
	for _, program := range []string{"gzip", "pigz", "zstd", "xz"} {
		if _, err := openBlocks(t, scantest.Pipe(t, rows, program, "-1")); !errors.Is(err, archive.ErrNoBlock) {
			t.Errorf("%s: got %v", program, err)
		}
	}
}

func TestBlocksThatAreCutOffOrDamaged(t *testing.T) {
	rows := numberedRows(900_000)
	status := func(err error) storage.Status {
		if cause, ok := errors.AsType[*storage.Error](err); ok {
			return cause.Status
		}
		return storage.Status(fmt.Sprint(err))
	}
	for _, program := range []string{"gzip", "zstd", "bzip2", "xz"} {
		stored := inParts(t, rows, program, "-1")
		if _, err := openBlocks(t, stored[:len(stored)-1000]); status(err) != storage.StatusCutOff {
			t.Errorf("%s, cut off: got %v", program, err)
		}
		at := len(stored) * 9 / 32
		copy(stored[at:], "damage")
		file, err := openBlocks(t, stored)
		if err == nil {
			_, err = file.BlockAt(int64(at), blockResources(t))
		}
		if status(err) != storage.StatusMalformed {
			t.Errorf("%s, damaged: got %v", program, err)
		}
	}
}

func TestExpandedSize(t *testing.T) {
	rows := numberedRows(900_000)
	size := float64(len(rows))
	gzipped := scantest.Pipe(t, rows, "gzip")
	for name, c := range map[string]struct {
		stored      []byte
		guess, want float64
	}{
		"gzip":                  {gzipped, 1.3 * size, size},
		"gzip past 4 GiB":       {gzipped, 9e9, size + 2<<32},
		"gzip of many members":  {inParts(t, rows, "gzip"), 1.3 * size, 1.3 * size},
		"gzip that is cut off":  {gzipped[:5000], 12_000, 12_000},
		"zstd":                  {scantest.Pipe(t, rows, "zstd", fmt.Sprint("--stream-size=", len(rows))), size / 3, size},
		"zstd that has no size": {scantest.Pipe(t, rows, "zstd"), 1.3 * size, 1.3 * size},
		"xz of many streams":    {inParts(t, rows, "xz", "-0"), 9 * size, size},
	} {
		if got := archive.ExpandedSize(archive.Sniff(c.stored), bytes.NewReader(c.stored), int64(len(c.stored)), c.guess); got != c.want {
			t.Errorf("%s: got %.0f, want %.0f", name, got, c.want)
		}
	}
}

func FuzzBlocks(f *testing.F) {
	for _, program := range []string{"gzip", "pzstd", "bzip2", "xz"} {
		f.Add(inParts(f, numberedRows(200), program, "-1", "-c"), uint16(300))
	}
	f.Fuzz(func(t *testing.T, stored []byte, at uint16) {
		archive.ExpandedSize(archive.Sniff(stored), bytes.NewReader(stored), int64(len(stored)), 1)
		archive.TrimTarHeaders(stored[:archive.FindTarHeader(stored)])
		file, err := openBlocks(t, stored)
		if err != nil || len(stored) == 0 {
			return
		}
		offset := int64(at) % int64(len(stored))
		block, err := file.BlockAt(offset, blockResources(t))
		if errors.Is(err, io.EOF) || err == nil && (block.From > offset || block.To <= offset || block.To > int64(len(stored))) {
			t.Errorf("at %d of %d: a block from %d to %d, %v", offset, len(stored), block.From, block.To, err)
		}
	})
}

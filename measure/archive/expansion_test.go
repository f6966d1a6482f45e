package archive

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"

	"github.com/weighbridge/weighbridge/measure/internal/scantest"
	"github.com/weighbridge/weighbridge/measure/storage"
)

var errPastLimit = storage.Errorf(storage.StatusTooLarge, "past the limit")

// decodeWithin decodes with a limit on expansion, and returns the bytes of output before the end or a refusal.
func decodeWithin(p Packing, packed []byte, limit int64) (output int64, err error) {
	resources := ownResources(never)
	resources.CheckExpansion = func(more int64) error {
		if output+more > limit {
			return errPastLimit
		}
		return nil
	}
	d := NewDecoder(p, bytes.NewReader(packed), resources)
	buffer := make([]byte, 64<<10)
	for err == nil {
		var n int
		n, err = d.Read(buffer)
		output += int64(n)
	}
	return output, err
}

func TestABombIsRefusedLongBeforeItsLimit(t *testing.T) {
	rows := bytes.Repeat([]byte("a,1\n"), 1<<20)
	size := int64(len(rows))
	var distinct []byte
	for i := range 40 {
		distinct = append(distinct, scantest.Pipe(t,
			fmt.Appendf(bytes.Repeat([]byte("a"), len(rows)-3), "%03d", i), "bzip2")...)
	}
	for name, c := range map[string]struct {
		packing Packing
		packed  []byte
		streams int64
	}{
		"bzip2":           {Bzip2, bytes.Repeat(scantest.Pipe(t, rows, "bzip2"), 1000), 1000},
		"distinct blocks": {Bzip2, bytes.Repeat(distinct, 25), 1000},
		"unsized zstd":    {Zstd, bytes.Repeat(scantest.Pipe(t, bytes.Repeat(rows, 50), "zstd"), 20), 950},
		"xz":              {Xz, bytes.Repeat(scantest.Pipe(t, rows, "xz", "-1"), 5000), 5000},
		"zstd": {Zstd, bytes.Repeat(scantest.Pipe(t, rows, "zstd", fmt.Sprint("--stream-size=", size)),
			1000), 1000},
	} {
		if output, err := decodeWithin(c.packing, c.packed, c.streams*size*98/100); !errors.Is(err, errPastLimit) ||
			output > 2*checkEveryBytes {
			t.Errorf("%s: got %v after %d bytes", name, err, output)
		}
	}
}

func TestARepetitiveStartIsNoBomb(t *testing.T) {
	repetitive := bytes.Repeat([]byte("a"), 4<<20)
	var ordinary []byte
	for i := range 100_000 {
		ordinary = fmt.Appendf(ordinary, "%d,%d\n", i, i*i*7919%100_003)
	}
	for _, p := range []Packing{Gzip, Zstd, Bzip2, Xz} {
		packed := slices.Concat(bytes.Repeat(scantest.Pipe(t, repetitive, string(p)), 15),
			bytes.Repeat(scantest.Pipe(t, ordinary, string(p), "-1"), 3))
		size := int64(15*len(repetitive) + 3*len(ordinary))
		if output, err := decodeWithin(p, packed, size); !errors.Is(err, io.EOF) || output != size {
			t.Errorf("%s: got %v after %d of %d bytes", p, err, output, size)
		}
	}
}

package archive

import (
	"bytes"
	"compress/bzip2"
	"context"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weighbridge/weighbridge/measure/internal/scantest"
)

func always(work func()) bool { go work(); return true }
func never(func()) bool       { return false }

func TestBzip2KeepsBlocksInOrder(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	var data []byte
	for len(data) < 900_000 {
		data = append(data, byte('a'+r.IntN(20)))
	}
	// A run this long makes one block expand past what is decoded ahead.
	data = slices.Concat(data, make([]byte, 3*eagerBytes), data[:1000])
	packed := scantest.Pipe(t, data, "bzip2", "-1")
	for _, tryGo := range []TryGoFunc{always, never, func(work func()) bool { return r.IntN(2) == 0 && always(work) }} {
		d := NewDecoder(Bzip2, bytes.NewReader(packed), ownResources(tryGo))
		if got, err := io.ReadAll(d); err != nil || !bytes.Equal(got, data) {
			t.Fatalf("got %d bytes and %v, want %d", len(got), err, len(data))
		}
		consumed := d.Consumed()
		if consumed < int64(len(packed))-4 || consumed > int64(len(packed)) {
			t.Errorf("consumed %d of %d bytes", consumed, len(packed))
		}
	}
}

// FuzzBzip2 compares the decoding of separate blocks with the standard decoder, which reads a stream in one piece.
func FuzzBzip2(f *testing.F) {
	one := scantest.Pipe(f, []byte("a,b\n1,2\n"), "bzip2")
	f.Add(one)
	f.Add(slices.Concat(one, scantest.Pipe(f, nil, "bzip2"), one))
	f.Fuzz(func(t *testing.T, packed []byte) {
		if Sniff(packed) != Bzip2 {
			return
		}
		const limit = 4 << 20
		want, wantErr := io.ReadAll(io.LimitReader(bzip2.NewReader(bytes.NewReader(packed)), limit))
		got, err := io.ReadAll(io.LimitReader(NewDecoder(Bzip2, bytes.NewReader(packed), ownResources(never)), limit))
		if (err == nil) != (wantErr == nil) || err == nil && !bytes.Equal(got, want) {
			t.Fatalf("got %d bytes and %v, want %d and %v", len(got), err, len(want), wantErr)
		}
	})
}

func ownResources(tryGo TryGoFunc) Resources {
	return Resources{TryGo: tryGo, Memory: new(Budget).NewAccount(context.Background(), nil)}
}

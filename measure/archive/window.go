package archive

import (
	"io"
	"math/bits"
	"slices"
	"sync"
	"weak"

	"github.com/klauspost/compress/zstd"
	"github.com/mikelolasagasti/xz"
)

// maxWindowBytes is the largest decompression window that a stream may ask for. The strongest presets of zstd and xz
// ask for 128 and 64 MiB.
const maxWindowBytes = 512 << 20

// windowDecoder is a zstd or xz decoder, which keeps its window when it is reset.
type windowDecoder struct {
	resettable
	packing     Packing
	windowBytes int64
}

type resettable interface {
	io.Reader
	Reset(io.Reader) error
}

func newWindowDecoder(p Packing) (*windowDecoder, error) {
	d := &windowDecoder{packing: p}
	var err error
	if p == Zstd {
		// With a concurrency of 1, zstd decodes these streams faster and starts no goroutine that would need closing.
		d.resettable, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindowBytes))
	} else {
		d.resettable, err = xz.NewReader(nil, maxWindowBytes)
	}
	return d, err
}

// roundWindow rounds up to a power of two, so that windows of about one size can stand in for each other.
func roundWindow(bytes int64) int64 {
	if bytes == 0 {
		return 0
	}
	return 1 << bits.Len64(uint64(bytes-1))
}

// idleDecoders keeps finished decoders so that the next file can reuse their windows. A new window has to be cleared,
// which touches all its pages however small the file. The pointers are weak, so that a decoder lasts only until the
// next garbage collection; a sync.Pool would keep one for each thread.
type idleDecoders struct {
	mu       sync.Mutex
	decoders []weak.Pointer[windowDecoder]
}

func (idle *idleDecoders) put(d *windowDecoder) {
	idle.mu.Lock()
	defer idle.mu.Unlock()
	idle.decoders = append(idle.decoders, weak.Make(d))
}

func (idle *idleDecoders) take(p Packing, windowBytes int64) (*windowDecoder, error) {
	idle.mu.Lock()
	defer idle.mu.Unlock()
	for i, pointer := range slices.Backward(idle.decoders) {
		d := pointer.Value()
		fits := d != nil && d.packing == p && d.windowBytes == windowBytes
		if d == nil || fits {
			idle.decoders = slices.Delete(idle.decoders, i, i+1)
		}
		if fits {
			return d, nil
		}
	}
	return newWindowDecoder(p)
}

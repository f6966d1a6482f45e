package unpack

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"

	"github.com/weighbridge/weighbridge/measure/input"
)

// maxWindowBytes is the most memory that a stream may ask for. The strongest presets of zstd and xz
// ask for 128 and 64 MiB.
const maxWindowBytes = 512 << 20

// errTrailing is what follows a complete stream that is not another.
var errTrailing = input.Errorf(input.StatusMalformed,
	"the compressed data is followed by bytes that are not part of it; check whether the transfer finished")

// Spare offers to run work on an idle thread, and returns false if there is none.
type Spare func(work func()) bool

// Decoder decompresses a stream through all its members or frames, and checks their checksums.
type Decoder struct {
	packing  Packing
	source   source
	buffered *bufio.Reader
	reader   io.Reader
	err      error
}

// NewDecoder takes Gzip, Zstd, Bzip2 or Xz.
func NewDecoder(p Packing, r io.Reader, spare Spare) *Decoder {
	d := &Decoder{packing: p, source: source{reader: r}}
	d.buffered = bufio.NewReaderSize(&d.source, 64<<10)
	var err error
	switch p {
	case Gzip:
		d.reader, err = gzip.NewReader(d.buffered)
	case Zstd:
		// With a concurrency of 1 it is quicker here, and starts no goroutine that would need closing.
		d.reader, err = zstd.NewReader(d.buffered, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindowBytes))
	case Bzip2:
		d.reader = newBzip2Reader(d.buffered, spare)
	case Xz:
		d.reader, err = xz.ReaderConfig{DictCap: maxWindowBytes}.NewReader(d.buffered)
	default:
		err = fmt.Errorf("%q is no compression", p)
	}
	if err != nil {
		d.err = d.source.explain(p, err)
	}
	return d
}

func (d *Decoder) Read(p []byte) (n int, err error) {
	if d.err != nil {
		return 0, d.err
	}
	n, err = d.reader.Read(p)
	_, xzWindow := errors.AsType[*lzma.ErrDictSize](err)
	switch {
	case err == nil:
	case d.source.failed != nil:
		d.err = d.source.failed
	// The xz library takes some streams that stop between two blocks for whole ones.
	case errors.Is(err, io.EOF) && (d.packing != Xz || string(d.source.last[:]) == "YZ"):
		d.err = io.EOF
	case errors.Is(err, gzip.ErrHeader), errors.Is(err, zstd.ErrMagicMismatch):
		d.err = errTrailing
	case xzWindow, errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		d.err = input.Errorf(input.StatusTooLarge,
			"needs more than %d MiB of memory to decompress; pipe it in through %s -dc", maxWindowBytes>>20, d.packing)
	default:
		d.err = named(d.packing, err)
	}
	return n, d.err
}

// Consumed is about how many compressed bytes lie behind what has been read.
func (d *Decoder) Consumed() int64 {
	if blocks, ok := d.reader.(*bzip2Reader); ok {
		return blocks.consumed()
	}
	return d.source.count - int64(d.buffered.Buffered())
}

package archive

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/mikelolasagasti/xz"

	"github.com/weighbridge/weighbridge/measure/storage"
)

// errTrailing is what follows a complete stream that is not another.
var errTrailing = storage.Errorf(storage.StatusMalformed,
	"the compressed data is followed by bytes that are not part of it; check whether the transfer finished")

// Spare offers to run work on an idle thread, and returns false if there is none.
type Spare func(work func()) bool

// Resources are what the decoders of one file may use.
type Resources struct {
	Spare  Spare
	Memory *Account
	// CheckExpansion, unless nil, returns an error if so many more bytes of output would be too many.
	CheckExpansion func(bytes int64) error
}

// Decoder decompresses a stream through all its members or frames, and checks their checksums. It holds
// its memory until the stream ends or fails, or else until the end of the account's scope.
type Decoder struct {
	packing   Packing
	resources Resources
	// The compressed bytes pass through these in order. Only zstd and xz have framed.
	source   source
	ahead    readAhead
	buffered *bufio.Reader
	framed   *framedReader

	reader io.Reader
	window *reservation
	err    error

	outputBytes  int64
	stretchStart decoded
}

// NewDecoder takes Gzip, Zstd, Bzip2 or Xz. It and Read may wait for memory.
func NewDecoder(p Packing, r io.Reader, resources Resources) *Decoder {
	d := &Decoder{packing: p, resources: resources, source: source{reader: r}}
	d.ahead.reader = &d.source
	d.buffered = bufio.NewReaderSize(&d.ahead, 64<<10)
	d.window = resources.Memory.newReservation(d.close)
	var err error
	switch p {
	case Gzip:
		d.reader, err = gzip.NewReader(d.buffered)
	case Zstd:
		err = d.openFramed(zstdFrame, math.MaxInt64)
	case Bzip2:
		d.reader = newBzip2Reader(d.buffered, resources.Spare)
		err = d.reserve(bzip2BlockBytes)
	case Xz:
		err = d.openFramed(xzStream, 512)
	default:
		err = fmt.Errorf("%q is no compression", p)
	}
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		d.stop(err)
	}
	return d
}

// openFramed looks for the first window's size, so as to take over an idle decoder that has one like it.
func (d *Decoder) openFramed(first headerParser, maxReadBytes int64) error {
	d.framed = &framedReader{reader: d.buffered, reserve: d.reserve, maxReadBytes: maxReadBytes, next: first}
	d.framed.peek(1)
	for s := range d.framed.sectionsAhead(d.framed.peek(d.buffered.Buffered())) {
		if err := d.reserve(s.windowBytes); err != nil {
			return err
		}
		if s.windowBytes > 0 {
			break
		}
	}
	decoder, err := d.resources.Memory.budget.idle.take(d.packing, d.window.bytes)
	if err != nil {
		return err
	}
	d.reader = decoder
	return decoder.Reset(d.framed)
}

func (d *Decoder) reserve(windowBytes int64) error {
	var err error
	if windowBytes > maxWindowBytes {
		err = d.tooLarge()
	} else {
		err = d.window.grow(roundWindow(windowBytes))
	}
	if err != nil {
		d.source.failed = err
	}
	return err
}

func (d *Decoder) Read(p []byte) (int, error) {
	if d.err != nil {
		return 0, d.err
	}
	n, err := d.reader.Read(p)
	if err == nil {
		err = d.watchExpansion(n)
	}
	if err != nil {
		d.stop(err)
	}
	return n, d.err
}

func (d *Decoder) stop(err error) {
	d.err = d.explain(err)
	d.window.close()
}

// close offers the window to the next file.
func (d *Decoder) close() {
	if d.err == nil {
		d.err = fs.ErrClosed
	}
	decoder, ok := d.reader.(*windowDecoder)
	if !ok {
		return
	}
	d.reader = nil
	// A failure to reserve has left the size of its window unknown.
	if d.source.failed == nil {
		decoder.windowBytes = d.window.bytes
		d.resources.Memory.budget.idle.put(decoder)
	}
}

func (d *Decoder) explain(err error) error {
	switch {
	case d.source.failed != nil:
		return d.source.failed
	case errors.Is(err, io.EOF):
		return io.EOF
	case errors.Is(err, gzip.ErrHeader), errors.Is(err, zstd.ErrMagicMismatch), errors.Is(err, xz.ErrFormat):
		return errTrailing
	case errors.Is(err, xz.ErrMemlimit), errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return d.tooLarge()
	case errors.Is(err, xz.ErrOptions), errors.Is(err, xz.ErrUnsupportedCheck):
		return storage.Errorf(storage.StatusUnsupported,
			"uses an xz filter or checksum that is not supported, such as the filter for ARM64 or RISC-V code; pipe it in through xz -dc")
	case errors.Is(err, zstd.ErrUnknownDictionary):
		return storage.Errorf(storage.StatusUnsupported, "was compressed with a zstd dictionary; pipe it in through zstd -dc -D DICTIONARY")
	case errors.Is(err, xz.ErrBuf):
		return named(d.packing, io.ErrUnexpectedEOF)
	default:
		return named(d.packing, err)
	}
}

func (d *Decoder) tooLarge() error {
	return storage.Errorf(storage.StatusTooLarge,
		"needs more than %d MiB of memory to decompress; pipe it in through %s -dc", maxWindowBytes>>20, d.packing)
}

// Consumed is about how many compressed bytes lie behind what has been read.
func (d *Decoder) Consumed() int64 {
	if blocks, ok := d.reader.(*bzip2Reader); ok {
		return blocks.consumed()
	}
	return d.source.count - int64(len(d.ahead.pending)+d.buffered.Buffered())
}

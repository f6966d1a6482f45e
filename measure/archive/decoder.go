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
	"github.com/pierrec/lz4/v4"

	"github.com/weighbridge/weighbridge/measure/storage"
)

// errTrailing reports bytes after a complete compressed stream that do not start another stream.
var errTrailing = storage.Errorf(storage.StatusMalformed,
	"the compressed data is followed by bytes that are not part of it; check whether the transfer finished")

// lz4BufferBytes holds the largest block of lz4, both as stored and as decoded.
const lz4BufferBytes = 8 << 20

// TryGoFunc runs work on an idle thread and returns true, or returns false if no thread is idle.
type TryGoFunc func(work func()) bool

// Resources are the threads, memory and output limit that the decoders of one file may use.
type Resources struct {
	TryGo  TryGoFunc
	Memory *Account
	// CheckExpansion, unless nil, returns an error if the given number of further output bytes would exceed the limit.
	CheckExpansion func(bytes int64) error
}

// Decoder decompresses a stream, including any that are concatenated to it, and verifies the checksums. It holds its
// memory until the stream ends or fails, or else until the end of the account's scope.
type Decoder struct {
	packing   Packing
	resources Resources
	// The compressed bytes pass through these readers in order. Only zstd and xz use framed.
	source   sourceReader
	ahead    readAhead
	buffered *bufio.Reader
	framed   *framedReader

	reader io.Reader
	window *reservation
	err    error

	outputBytes int64
	lastCheck   decodeProgress
}

// NewDecoder returns a decoder for Gzip, Zstd, Bzip2, Xz or Lz4. Both NewDecoder and Read may wait for memory.
func NewDecoder(p Packing, r io.Reader, resources Resources) *Decoder {
	d := &Decoder{packing: p, resources: resources, source: sourceReader{reader: r}}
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
		d.reader = newBzip2Reader(d.buffered, resources.TryGo)
		err = d.reserve(bzip2BlockBytes)
	case Xz:
		err = d.openFramed(xzStream, 512)
	case Lz4:
		d.reader = lz4.NewReader(d.buffered)
		err = d.reserve(lz4BufferBytes)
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

// openFramed starts a zstd or xz decoder. It reads the first window's size from the headers, so as to reuse an idle
// decoder with a window of that size.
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

// close stops the decoder, and keeps a zstd or xz decoder for another file to reuse.
func (d *Decoder) close() {
	if d.err == nil {
		d.err = fs.ErrClosed
	}
	decoder, ok := d.reader.(*windowDecoder)
	if !ok {
		return
	}
	d.reader = nil
	// After a failure, the reservation may not match the decoder's real window, so the decoder is not reused.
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
	case errors.Is(err, gzip.ErrHeader), errors.Is(err, zstd.ErrMagicMismatch), errors.Is(err, xz.ErrFormat),
		errors.Is(err, lz4.ErrInvalidFrame):
		return errTrailing
	case errors.Is(err, xz.ErrMemlimit), errors.Is(err, zstd.ErrWindowSizeExceeded),
		errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return d.tooLarge()
	case errors.Is(err, xz.ErrOptions), errors.Is(err, xz.ErrUnsupportedCheck):
		return storage.Errorf(storage.StatusUnsupported,
			"uses an xz filter or checksum that is not supported, such as the filter for ARM64 or RISC-V code; pipe it in through xz -dc")
	case errors.Is(err, zstd.ErrUnknownDictionary):
		return storage.Errorf(storage.StatusUnsupported,
			"was compressed with a zstd dictionary; pipe it in through zstd -dc -D DICTIONARY")
	case errors.Is(err, xz.ErrBuf):
		return withCause(d.packing, io.ErrUnexpectedEOF)
	default:
		return withCause(d.packing, err)
	}
}

func (d *Decoder) tooLarge() error {
	return storage.Errorf(storage.StatusTooLarge,
		"needs more than %d MiB of memory to decompress; pipe it in through %s -dc", maxWindowBytes>>20, d.packing)
}

// Consumed is about how many compressed bytes were needed for the output that has been read.
func (d *Decoder) Consumed() int64 {
	if blocks, ok := d.reader.(*bzip2Reader); ok {
		return blocks.consumed()
	}
	return d.source.count - int64(len(d.ahead.pending)+d.buffered.Buffered())
}

package parquet

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/storage"
)

const (
	// A file ends in its footer, the footer's length in 4 bytes, and the magic number.
	trailerBytes = 8

	// The first read takes this much of the end, which holds the footer of most files.
	tailBytes     = 16 << 10
	slowTailBytes = 64 << 10
	// Once the head has been read there is no second try to spare, so the read takes a share of the file, within these bounds.
	onlyTailShare    = 512
	minOnlyTailBytes = 256 << 10
	maxOnlyTailBytes = 4 << 20

	// startSearchBytes is more than any writer leaves before its footer.
	startSearchBytes = 4 << 20

	maxFooterBytes = 256 << 20
	// maxHeldBytes is how much is kept of the end of a stream.
	maxHeldBytes = 32 << 20
)

var (
	errCutOff = storage.Errorf(storage.StatusCutOff,
		"is a Parquet file without its footer; check whether the writer and the transfer finished")
	errEncrypted = storage.Errorf(storage.StatusUnsupported,
		"is a Parquet file with an encrypted footer; decrypt it first, or write it with a plaintext footer")
)

// ending is the last bytes of a file or a stream.
type ending struct {
	in   *format.Input
	data []byte
	size int64
	// bytesRead is what has been read of a file.
	bytesRead int
	// hasSecondStart is set for a stream in which another file seems to start.
	hasSecondStart bool
}

// readEnding reads up to the last n bytes of a file.
func readEnding(in *format.Input, n int64) (*ending, error) {
	e := &ending{in: in, size: in.File.Size}
	return e, e.extend(min(n, e.size))
}

func (e *ending) read(from, to int64) ([]byte, error) {
	data, err := format.ReadRange(e.in.File, e.size, make([]byte, to-from), from, to)
	e.bytesRead += len(data)
	return data, err
}

// extend makes data the last n bytes of a file.
func (e *ending) extend(n int64) (err error) {
	e.data, err = e.read(e.size-n, e.size)
	return err
}

func (e *ending) offset() int64 { return e.size - int64(len(e.data)) }

// between is nil unless the range is held.
func (e *ending) between(from, to int64) []byte {
	if from < e.offset() {
		return nil
	}
	return e.data[from-e.offset() : to-e.offset()]
}

// footerOffset goes by the trailer alone.
func (e *ending) footerOffset() (int64, error) {
	switch {
	case bytes.HasSuffix(e.data, []byte(encryptedMagic)):
		return 0, errEncrypted
	case bytes.HasSuffix(e.data, make([]byte, 64)):
		return 0, archive.ErrPreallocated
	case !bytes.HasSuffix(e.data, []byte(magic)) || len(e.data) < len(magic)+trailerBytes:
		return 0, errCutOff
	}
	offset := e.size - trailerBytes - int64(binary.LittleEndian.Uint32(e.data[len(e.data)-trailerBytes:]))
	if offset < int64(len(magic)) {
		return 0, errDamagedFooter
	}
	return offset, nil
}

// footer reads again if the footer starts before what is held.
func (e *ending) footer(ctx context.Context, isForPreview bool) (*footer, error) {
	offset, err := e.footerOffset()
	if err != nil {
		return nil, err
	}
	size := e.size - offset
	switch {
	case offset >= e.offset():
	case e.in.File == nil:
		return nil, storage.Errorf(storage.StatusTooLarge, "has a Parquet footer of more than %d MiB, which cannot be "+
			"read from a pipe or from inside another file; save it as a file of its own", maxHeldBytes>>20)
	case size > maxFooterBytes:
		return nil, storage.Errorf(storage.StatusTooLarge, "has a Parquet footer of more than %d MiB", maxFooterBytes>>20)
	default:
		if err := e.in.Resources(ctx).Memory.Reserve(size); err != nil {
			return nil, err
		}
		if err := e.extend(min(size+maxInlineBytes, e.size)); err != nil {
			return nil, err
		}
	}
	return parseFooter(e.between(offset, e.size-trailerBytes), offset, isForPreview)
}

// hasFileStartNear reports whether a second file starts at an offset, or a little before it.
func (e *ending) hasFileStartNear(offset int64) (found bool, err error) {
	if e.in.File == nil {
		return e.hasSecondStart, nil
	}
	from, to := max(offset-startSearchBytes, 1), offset+int64(len(fileStart))
	data := e.between(from, to)
	if data == nil {
		data, err = e.read(from, to)
	}
	return bytes.Contains(data, []byte(fileStart)), err
}

// streamEnding reads a stream and keeps its end. With onlyIfHeld, it gives nil as soon as the stream is too long to keep whole.
func streamEnding(ctx context.Context, in *format.Input, onlyIfHeld bool) (*ending, error) {
	s, err := in.NewStream(ctx)
	if err != nil {
		return nil, err
	}
	s.PrefixBytes = 0 // No prefix tells anything of the count.
	e := &ending{in: in}
	var held ring
	isReserved := false
	keep := func(data []byte) error {
		if !isReserved && len(held.data)+len(data) > minOnlyTailBytes {
			isReserved = true
			if err := in.Resources(ctx).Memory.Reserve(maxHeldBytes); err != nil {
				return err
			}
		}
		held.write(data)
		e.size += int64(len(data))
		return nil
	}
	// The bytes that stay buffered let the search see a start that straddles two reads.
	err = s.Feed(ctx, len(fileStart)-1, func(data []byte) (int64, error) {
		unsearched := s.Buffered
		if s.Offset == 0 {
			unsearched = unsearched[min(1, len(unsearched)):]
		}
		e.hasSecondStart = e.hasSecondStart || bytes.Contains(unsearched, []byte(fileStart))
		if onlyIfHeld && e.size+int64(len(s.Buffered)) > maxHeldBytes {
			return 0, errLongStream
		}
		return 0, keep(data)
	})
	if errors.Is(err, errLongStream) {
		return nil, nil
	}
	if err == nil {
		err = keep(s.Buffered)
	}
	e.data = held.bytes()
	return e, err
}

// ring keeps the last maxHeldBytes that were written to it.
type ring struct {
	data []byte
	// next is where the oldest byte is, once the ring is full.
	next int
}

func (r *ring) write(p []byte) {
	n := min(len(p), maxHeldBytes-len(r.data))
	if len(r.data)+n > cap(r.data) && len(r.data)+n > maxHeldBytes/16 {
		r.data = append(make([]byte, 0, maxHeldBytes), r.data...) // Growing step by step would leave as much again as garbage.
	}
	r.data = append(r.data, p[:n]...)
	for p = p[n:]; len(p) > 0; p = p[n:] {
		n = copy(r.data[r.next:], p)
		r.next = (r.next + n) % maxHeldBytes
	}
}

// bytes puts the content in order, in place.
func (r *ring) bytes() []byte {
	if r.next > 0 {
		slices.Reverse(r.data[:r.next])
		slices.Reverse(r.data[r.next:])
		slices.Reverse(r.data)
		r.next = 0
	}
	return r.data
}

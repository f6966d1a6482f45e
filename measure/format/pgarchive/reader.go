package pgarchive

import (
	"errors"
	"io"

	"github.com/weighbridge/weighbridge/measure/storage"
)

const readBytes = 64 << 10

var errCutOff = storage.Errorf(storage.StatusCutOff, "the pg_dump archive is cut off; check whether the dump and its transfer finished")

func errDamaged(format string, args ...any) error {
	return storage.Errorf(storage.StatusMalformed, "the pg_dump archive is damaged: "+format+"; fetch it again", args...)
}

// reader reads the numbers and strings of an archive. After a failure it gives zero values, and err has the cause.
type reader struct {
	source io.Reader
	buffer []byte
	// unread is the part of buffer that has not been consumed, and end is the archive's offset just past it.
	unread []byte
	end    int64
	// intBytes is the size of a number without its sign.
	intBytes int
	err      error
}

// newReader reads an archive from an offset on. sizeHint spares a small part a large buffer.
func newReader(source io.Reader, offset, sizeHint int64, intBytes int) *reader {
	return &reader{source: source, buffer: make([]byte, min(max(sizeHint, 64), readBytes)), end: offset, intBytes: intBytes}
}

func (r *reader) offset() int64 { return r.end - int64(len(r.unread)) }

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err, r.unread = err, nil
	}
}

// fill makes at least n bytes unread, where n is small.
func (r *reader) fill(n int) bool {
	if len(r.unread) >= n {
		return true
	}
	if r.err != nil {
		return false
	}
	kept := copy(r.buffer, r.unread)
	got, err := io.ReadAtLeast(r.source, r.buffer[kept:], n-kept)
	r.unread = r.buffer[:kept+got]
	r.end += int64(got)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errCutOff
	}
	if err != nil {
		r.fail(err)
	}
	return err == nil
}

// expectEnd fails unless the source has no more bytes. That also makes a decoder around it verify its checksum.
func (r *reader) expectEnd() {
	switch {
	case r.err != nil:
	case r.fill(1):
		r.fail(errDamaged("the bytes from %d on belong to no table", r.offset()))
	case r.err == errCutOff: //nolint:errorlint // Only the reader's own error means that the source has ended.
		r.err = nil
	}
}

// take consumes up to n bytes, and at least one unless it fails. They last until the next read.
func (r *reader) take(n int64) []byte {
	if !r.fill(1) {
		return nil
	}
	taken := r.unread[:min(n, int64(len(r.unread)))]
	r.unread = r.unread[len(taken):]
	return taken
}

func (r *reader) skip(n int64) {
	for n > 0 && r.err == nil {
		n -= int64(len(r.take(n)))
	}
}

// unsigned reads a little-endian number of up to 8 bytes.
func (r *reader) unsigned(size int) (n int64) {
	if !r.fill(size) {
		return 0
	}
	for i, b := range r.unread[:size] {
		n |= int64(b) << (8 * i)
	}
	r.unread = r.unread[size:]
	return n
}

func (r *reader) byte() byte { return byte(r.unsigned(1)) }

// int reads a byte for the sign, and then the magnitude.
func (r *reader) int() int64 {
	sign, n := r.byte(), r.unsigned(r.intBytes)
	if sign > 1 || n < 0 {
		r.fail(errDamaged("there is no number before byte %d", r.offset()))
		return 0
	}
	if sign == 1 {
		return -n
	}
	return n
}

// text reads a string, and returns its first limit bytes. length is negative for a string that is absent.
func (r *reader) text(limit int64) (start string, length int64) {
	length = r.int()
	var kept []byte
	for left := min(length, limit); left > 0 && r.err == nil; left = min(length, limit) - int64(len(kept)) {
		kept = append(kept, r.take(left)...)
	}
	r.skip(length - int64(len(kept)))
	return string(kept), length
}

// chunks reads the bytes of one table or large object, which come as chunks that each have their length first.
// A length of 0 ends them. With no compression each row is a chunk.
type chunks struct {
	*reader
	left     int64
	hasEnded bool
}

// next reads the length of the next chunk if this one is used up, and reports whether there are more bytes.
func (c *chunks) next() bool {
	if c.left == 0 && !c.hasEnded {
		c.left = c.int()
		c.hasEnded = c.left == 0
		if c.left < 0 {
			c.fail(errDamaged("a length before byte %d is negative", c.offset()))
		}
	}
	return !c.hasEnded && c.err == nil
}

func (c *chunks) Read(p []byte) (n int, err error) {
	for n < len(p) && c.next() {
		taken := copy(p[n:], c.take(min(c.left, int64(len(p)-n))))
		c.left -= int64(taken)
		n += taken
	}
	if c.err == nil && c.hasEnded {
		return n, io.EOF
	}
	return n, c.err
}

// skipRest goes past the chunks that have not been read.
func (c *chunks) skipRest() {
	for c.next() {
		c.skip(c.left)
		c.left = 0
	}
}

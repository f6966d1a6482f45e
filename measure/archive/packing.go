// Package archive reads compressed streams and archives, without writing anything to disk. Its
// errors are those of the reader it was given, or an *storage.Error that names the cause.
package archive

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"

	"github.com/weighbridge/weighbridge/measure/storage"
)

// Packing is a kind of compression or archive.
type Packing string

// The packings, as they appear in JSON.
const (
	None  Packing = ""
	Gzip  Packing = "gzip"
	Zstd  Packing = "zstd"
	Bzip2 Packing = "bzip2"
	Xz    Packing = "xz"
	Zip   Packing = "zip"
	Tar   Packing = "tar"
)

// ErrPreallocated is the cause when a file ends in NULs where data should be.
var ErrPreallocated = storage.Errorf(storage.StatusCutOff,
	"ends in NUL bytes, as a preallocated copy does until it is complete; check whether the transfer finished")

// SniffBytes is how much of a file's start Sniff needs.
const SniffBytes = 512

// Sniff tells the packing from a file's first bytes.
func Sniff(head []byte) Packing {
	at := func(offset int, magic string) bool {
		return len(head) >= offset+len(magic) && string(head[offset:offset+len(magic)]) == magic
	}
	switch {
	case at(0, "\x1f\x8b"):
		return Gzip
	case at(0, "\x28\xb5\x2f\xfd"), at(1, "\x2a\x4d\x18") && head[0]>>4 == 5: // or a skippable frame
		return Zstd
	case at(0, "BZh") && (at(4, "1AY&SY") || at(4, "\x17\x72\x45\x38\x50\x90")):
		return Bzip2
	case at(0, "\xfd7zXZ"):
		return Xz
	case at(0, "PK\x03\x04"), at(0, "PK\x05\x06"), at(0, "PK\x07\x08"):
		return Zip
	case isTar(head):
		return Tar
	default:
		return None
	}
}

// isTar goes by the header's checksum, since the oldest tars have no magic number.
func isTar(head []byte) bool {
	if len(head) < tarBlockBytes || head[0] == 0 || bytes.IndexByte(head[:tarBlockBytes], 0) < 0 {
		return false
	}
	_, err := tar.NewReader(bytes.NewReader(head[:tarBlockBytes])).Next()
	return !errors.Is(err, tar.ErrHeader)
}

// named turns a library's error into a cause.
func named(p Packing, err error) error {
	if _, ok := errors.AsType[*storage.Error](err); ok {
		return err
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return storage.Errorf(storage.StatusCutOff, "the %s data is cut off; check whether the transfer finished", p)
	}
	return storage.Errorf(storage.StatusMalformed, "the %s data is damaged (%v); fetch the file again", p, err)
}

// source counts what is read, and remembers a failure so that a library cannot pass it off as damage.
type source struct {
	reader io.Reader
	count  int64
	failed error
	// exhausted is set once more was asked for than there is.
	exhausted bool
}

func (s *source) Read(p []byte) (int, error) {
	if s.failed != nil {
		return 0, s.failed
	}
	n, err := s.reader.Read(p)
	s.count += int64(n)
	if errors.Is(err, io.EOF) {
		s.exhausted = n < len(p)
	} else if err != nil {
		s.failed = err
	}
	return n, err
}

// Seek lets a tar skip what nobody reads, if the reader can. What is skipped is not counted.
func (s *source) Seek(offset int64, whence int) (int64, error) {
	if seeker, ok := s.reader.(io.Seeker); ok {
		return seeker.Seek(offset, whence)
	}
	return 0, errors.ErrUnsupported
}

func (s *source) explain(p Packing, err error) error {
	if s.failed != nil {
		return s.failed
	}
	return named(p, err)
}

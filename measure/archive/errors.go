package archive

import (
	"errors"
	"io"

	"github.com/weighbridge/weighbridge/measure/storage"
)

// ErrPreallocated reports a file that ends in NULs where data should be.
var ErrPreallocated = storage.Errorf(storage.StatusCutOff,
	"ends in NUL bytes, as a preallocated copy does until it is complete; check whether the transfer finished")

// withCause turns a library's error into a *storage.Error that says whether the data is cut off or damaged.
func withCause(p Packing, err error) error {
	if _, ok := errors.AsType[*storage.Error](err); ok {
		return err
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return storage.Errorf(storage.StatusCutOff, "the %s data is cut off; check whether the transfer finished", p)
	}
	return storage.Errorf(storage.StatusMalformed, "the %s data is damaged (%v); fetch the file again", p, err)
}

// explainingReader passes each error of a reader, other than io.EOF, through a function that names its cause.
type explainingReader struct {
	reader  io.Reader
	explain func(error) error
}

func (r explainingReader) Read(p []byte) (int, error) {
	n, err := r.reader.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // only the bare value is a clean end
		err = r.explain(err)
	}
	return n, err
}

// sourceReader counts the bytes read, and remembers a read error so that a library cannot report it as damaged data.
type sourceReader struct {
	reader io.Reader
	// count is the bytes that were read, and skipped those that a seek passed over.
	count, skipped int64
	failed         error
	// exhausted is set once a read has asked for more bytes than were left.
	exhausted bool
}

func (s *sourceReader) Read(p []byte) (int, error) {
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

// Seek lets a tar reader skip unread content, if the underlying reader can seek.
func (s *sourceReader) Seek(offset int64, whence int) (int64, error) {
	if seeker, ok := s.reader.(io.Seeker); ok {
		at, err := seeker.Seek(offset, whence)
		if err == nil {
			s.skipped = at - s.count
		}
		return at, err
	}
	return 0, errors.ErrUnsupported
}

func (s *sourceReader) explain(p Packing, err error) error {
	if s.failed != nil {
		return s.failed
	}
	return withCause(p, err)
}

package format

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/weighbridge/weighbridge/measure/internal/pool"
)

// Stream reads an input in order, through the buffer of its worker.
type Stream struct {
	Input  *Input
	Worker *pool.Worker
	Reader io.Reader
	// Buffered has been read but not yet consumed, and starts at Offset.
	Buffered []byte
	Offset   int64
	// Ended is set once Buffered has the last byte of the input.
	Ended bool
	// PrefixBytes starts as that of the input.
	PrefixBytes int64

	// records is how many of the origin's records this stream has reported.
	records int64
}

// NewStream takes over the input's reader and its worker's buffer.
func (in *Input) NewStream(ctx context.Context) (*Stream, error) {
	w, err := in.Worker(ctx)
	if err != nil {
		return nil, err
	}
	in.head = nil
	return &Stream{Input: in, Worker: w, Reader: in.Reader(), Buffered: w.Buffer[:0], PrefixBytes: in.PrefixBytes}, nil
}

// Fill reads until n bytes are buffered or the input ends.
func (s *Stream) Fill(n int) error {
	s.Buffered = slices.Grow(s.Buffered, max(0, n-len(s.Buffered)))
	for len(s.Buffered) < n && !s.Ended {
		got, err := s.Reader.Read(s.Buffered[len(s.Buffered):cap(s.Buffered)])
		s.Buffered = s.Buffered[:len(s.Buffered)+got]
		s.Ended = errors.Is(err, io.EOF)
		if err != nil && !s.Ended {
			return err
		}
	}
	return nil
}

// Head returns the first n bytes, and whether they are all of the input. Nothing may have been dropped yet.
func (s *Stream) Head(n int) (data []byte, isWhole bool, err error) {
	err = s.Fill(max(n+1, pool.BufferBytes))
	return s.Buffered[:min(n, len(s.Buffered))], s.Ended && len(s.Buffered) <= n, err
}

// Drop consumes the first n of the buffered bytes.
func (s *Stream) Drop(n int) {
	s.Buffered = s.Buffered[:copy(s.Buffered, s.Buffered[n:])]
	s.Offset += int64(n)
}

// Feed hands consume all but the last keep bytes, which stay buffered. consume returns the number of
// records so far. If Ended is still unset afterwards, Feed stopped at the end of the prefix.
func (s *Stream) Feed(ctx context.Context, keep int, consume func([]byte) (records int64, err error)) error {
	for {
		if err := s.Fill(keep + pool.BufferBytes/2); err != nil {
			return err
		}
		n := max(0, len(s.Buffered)-keep)
		records, err := consume(s.Buffered[:n])
		s.Drop(n)
		s.Input.origin.records.Add(records - s.records)
		s.records = records
		hasPrefix := s.PrefixBytes > 0 && s.Offset >= s.PrefixBytes && records > 0
		if err != nil || s.Ended || hasPrefix {
			return err
		}
		if err := s.Worker.Yield(ctx); err != nil {
			return err
		}
	}
}

// Extrapolate scales the count of the bytes that were fed up to the whole input.
func (s *Stream) Extrapolate(prefix Result) Result {
	prefix.Bytes = s.Offset
	prefix.Extrapolate(s.Input.Size() / float64(s.Offset))
	return prefix
}

package measure

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/scan"
)

// countStream counts what can be read only once, from start to end.
func (j *job) countStream(ctx context.Context, name string, r io.Reader, progress *fileProgress) (count FileCount, err error) {
	err = j.Pool.do(ctx, func(w *worker) error {
		s := stream{reader: r, window: w.buffer[:0]}
		likeliest, err := detect(w, name, j.Format, s.head)
		if err != nil {
			return err
		}
		if s.ended {
			// All of it is at hand, so it can be read again like a file.
			count, err = j.countSmall(w, &text{name: name, size: int64(len(s.window)), whole: s.window})
			return err
		}
		count, err = decide(likeliest, false, func(reading dialect.Reading, _ func(*scan.Tally) bool) (pass, error) {
			return s.scan(ctx, w.scanner, reading, progress)
		})
		return err
	})
	return count, err
}

// stream is a reader and the part of it that has not been scanned yet.
type stream struct {
	reader io.Reader
	window []byte
	// offset is that of the window.
	offset int64
	ended  bool
}

// fill reads until the window has n bytes or the stream ends.
func (s *stream) fill(n int) error {
	s.window = slices.Grow(s.window, max(0, n-len(s.window)))
	for len(s.window) < n && !s.ended {
		got, err := s.reader.Read(s.window[len(s.window):cap(s.window)])
		s.window = s.window[:len(s.window)+got]
		if s.ended = errors.Is(err, io.EOF); err != nil && !s.ended {
			return err
		}
	}
	return nil
}

func (s *stream) head(n int) (data []byte, whole bool, err error) {
	err = s.fill(max(n+1, bufferBytes))
	return s.window[:min(n, len(s.window))], s.ended && len(s.window) <= n, err
}

func (s *stream) drop(n int) {
	s.window = s.window[:copy(s.window, s.window[n:])]
	s.offset += int64(n)
}

// scan always keeps a tail back, since any bytes may turn out to be the last.
func (s *stream) scan(ctx context.Context, scanner *scan.Scanner, reading dialect.Reading, progress *fileProgress) (pass, error) {
	s.drop(int(reading.BodyStart))
	scanner.Reset(reading.Syntax)
	for !s.ended {
		if err := errors.Join(ctx.Err(), s.fill(4*dialect.TailBytes)); err != nil {
			return pass{}, err
		}
		settled := max(0, len(s.window)-dialect.TailBytes)
		scanner.Feed(s.window[:settled])
		s.drop(settled)
		progress.reach(s.offset, scanner.Tally().Records)
	}
	tail, err := reading.Tail(scan.New(reading.Syntax), s.window, s.offset == reading.BodyStart)
	if err != nil {
		return pass{}, err
	}
	scanner.Feed(s.window[:int64(len(s.window))-tail.Bytes])
	return pass{Reading: reading, size: s.offset + int64(len(s.window)), tail: tail, tally: scanner.Finish()}, nil
}

package lex

import (
	"bytes"
	"errors"
	"io"

	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// MinBufferBytes is the smallest buffer that a Source works with.
const MinBufferBytes = 64 << 10

// ErrHole is the failure of text that has a long run of NULs.
var ErrHole = &storage.Error{Status: storage.StatusCutOff, Message: "has a long run of NUL bytes, as a part that was never written has; copy it again"}

// Source is text that is read through a buffer of a fixed size. After a failure it acts as if the text had ended.
type Source struct {
	reader io.Reader
	// buffer starts at the offset base, and is consumed up to pos.
	buffer []byte
	base   int64
	pos    int
	// breaks is the number of line breaks before buffer[counted].
	breaks  int64
	counted int
	// nuls is the length of the run of NULs that the last read ended in.
	nuls  int
	ended bool
	err   error
	// tee, if set, is owed the bytes from teeFrom to pos.
	tee     func([]byte)
	teeFrom int
}

// Err is the first failure.
func (s *Source) Err() error { return s.err }

// Fail ends the text, unless an earlier failure has.
func (s *Source) Fail(err error) {
	if s.err == nil {
		s.err, s.ended, s.buffer = err, true, s.buffer[:s.pos]
	}
}

// Rest is what has been read and not consumed.
func (s *Source) Rest() []byte { return s.buffer[s.pos:] }

// Ended reports whether Rest has all that is left.
func (s *Source) Ended() bool { return s.ended }

// Advance consumes n bytes of Rest.
func (s *Source) Advance(n int) { s.pos = min(s.pos+n, len(s.buffer)) }

// Offset is the number of bytes consumed.
func (s *Source) Offset() int64 { return s.base + int64(s.pos) }

// Line is the number of the line that the next byte is in, from 1.
func (s *Source) Line() int64 {
	s.breaks += int64(bytes.Count(s.buffer[s.counted:s.pos], []byte("\n")))
	s.counted = s.pos
	return s.breaks + 1
}

// AdvanceLines is Advance for bytes whose line breaks the caller has counted.
func (s *Source) AdvanceLines(n int, breaks int64) {
	s.Line()
	s.Advance(n)
	s.breaks, s.counted = s.breaks+breaks, s.pos
}

// Since returns what has been consumed from an offset on, or nil if it has left the buffer.
func (s *Source) Since(offset int64) []byte {
	if offset < s.base {
		return nil
	}
	return s.buffer[offset-s.base : s.pos]
}

// Fill returns Rest, with at least n bytes unless the text ends or the buffer is smaller.
func (s *Source) Fill(n int) []byte {
	if len(s.buffer)-s.pos < n && !s.ended {
		s.read(min(n, cap(s.buffer)))
	}
	return s.buffer[s.pos:]
}

func (s *Source) read(n int) {
	s.Tee(s.tee)
	if s.ended {
		return
	}
	s.Line()
	s.base += int64(s.pos)
	s.buffer = s.buffer[:copy(s.buffer, s.buffer[s.pos:])]
	s.pos, s.counted, s.teeFrom = 0, 0, 0
	for len(s.buffer) < n && !s.ended {
		free := s.buffer[len(s.buffer):cap(s.buffer)]
		got, err := s.reader.Read(free)
		s.buffer = s.buffer[:len(s.buffer)+got]
		s.nuls = TrailingNULs(s.nuls, free[:got])
		switch {
		case s.nuls >= scan.HoleBytes:
			s.Fail(ErrHole)
		case errors.Is(err, io.EOF):
			s.ended = true
		case err != nil:
			s.Fail(err)
		}
	}
}

// Jump goes on at a later offset, which is in the given line. reader reads from there.
func (s *Source) Jump(offset, line int64, reader io.Reader) {
	if s.err == nil {
		*s = Source{reader: reader, buffer: s.buffer[:0], base: offset, breaks: line - 1}
	}
}

// Tee hands all that is consumed from now on to write, which may be nil. The earlier one gets what it is owed.
func (s *Source) Tee(write func([]byte)) {
	if s.tee != nil && s.pos > s.teeFrom {
		s.tee(s.buffer[s.teeFrom:s.pos])
	}
	s.tee, s.teeFrom = write, s.pos
}

// TrailingNULs is the length of the run of NULs at the end of data, which follows a run of before. If any run
// reaches [scan.HoleBytes] it gives that one's length instead. It probes only as often as it must to find such a run.
func TrailingNULs(before int, data []byte) int {
	run := before
	for probe := 0; probe < len(data); {
		start, end := probe, probe
		for end < len(data) && data[end] == 0 {
			end++
		}
		for end > probe && start > 0 && data[start-1] == 0 {
			start--
		}
		run = end - start
		if start == 0 {
			run += before
		}
		if run >= scan.HoleBytes {
			return run
		}
		if end < len(data) {
			run = 0
		}
		probe = max(end, probe+1, min(probe+scan.HoleBytes, len(data)-1))
	}
	return run
}

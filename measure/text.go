package measure

import (
	"errors"
	"io"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/input"
)

// text is a file that can be read at any offset.
type text struct {
	name string
	file io.ReaderAt
	size int64
	// whole holds all of a small file, which is then read only once.
	whole []byte
}

// read returns the bytes from offset to end, or at least as many as fit the buffer.
func (t *text) read(buffer []byte, offset, end int64) ([]byte, error) {
	if t.whole != nil {
		return t.whole[offset:end], nil
	}
	p := buffer[:min(int64(len(buffer)), end-offset)]
	n, err := t.file.ReadAt(p, offset)
	switch {
	case n == len(p):
		return p, nil
	case errors.Is(err, io.EOF):
		return nil, input.Errorf(input.StatusChanged,
			"the file shrank from %d bytes while it was being read; weigh it again when nothing is writing to it", t.size)
	default:
		return nil, err
	}
}

// detect reads as much of the start as detection asks for.
func (t *text) detect(w *worker, settings dialect.Settings) (dialect.Reading, error) {
	return detect(w, t.name, settings, func(n int) ([]byte, bool, error) {
		buffer, end := w.buffer, min(int64(n), t.size)
		if end > bufferBytes && t.whole == nil {
			buffer = make([]byte, end)
		}
		head, err := t.read(buffer, 0, end)
		return head, end == t.size, err
	})
}

// detect offers detection longer and longer heads; head(n) gives the first n bytes.
func detect(w *worker, name string, settings dialect.Settings,
	head func(n int) (data []byte, whole bool, err error),
) (dialect.Reading, error) {
	for n := dialect.HeadBytes; ; n *= 4 {
		data, whole, err := head(n)
		if err != nil {
			return dialect.Reading{}, err
		}
		reading, err := dialect.Detect(w.scanner, dialect.Sample{Name: name, Head: data, Whole: whole}, settings)
		if !errors.Is(err, dialect.ErrShortHead) {
			return reading, err
		}
	}
}

// tail finds where the body of a reading ends.
func (t *text) tail(w *worker, reading *dialect.Reading) (dialect.Tail, error) {
	start := max(reading.BodyStart, t.size-dialect.TailBytes)
	data, err := t.read(w.buffer, start, t.size)
	if err != nil {
		return dialect.Tail{}, err
	}
	return reading.Tail(w.scanner, data, start == reading.BodyStart)
}

package measure

import (
	"errors"
	"io"
	"slices"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/detect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// text is a file that can be read at any offset.
type text struct {
	name string
	file io.ReaderAt
	size int64
	// whole holds all of a small file, which is then read only once.
	whole []byte
	// head is the start, for as long as detection needs it.
	head []byte
	// of is set if a Farm is to scan it.
	of *FileTask
	// units is set for UTF-16; file and size then describe a view with a byte for each code unit.
	units *codeUnits
	// blursHeader is set if that view cannot tell a copy of the header from rows that differ only outside
	// ASCII. Copies are then not looked for, unless seeksBlurredHeader is set.
	blursHeader, seeksBlurredHeader bool
}

// errSequential says that a file has to be read from its start: it is packed, in an encoding that
// hides where characters start, or of a kind whose records are no lines.
var errSequential = errors.New("the file is no text that can be read at any offset")

// stored converts an offset to one in the file as it is stored.
func (t *text) stored(offset int64) int64 {
	if t.units != nil {
		return t.units.stored(offset)
	}
	return offset
}

// unstored converts an offset in the file as it is stored to one in the text.
func (t *text) unstored(offset int64) int64 {
	return (offset - t.stored(0)) / (t.stored(1) - t.stored(0))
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
		return nil, storage.Errorf(storage.StatusChanged,
			"the file shrank from %d bytes while it was being read; weigh it again when nothing is writing to it", t.size)
	default:
		return nil, err
	}
}

// recognise finds the likeliest reading, from a first head of so many bytes. What it read is then
// in t.head, until w's buffer is used again.
func (t *text) recognise(w *worker, settings dialect.Settings, headBytes int64) (detect.Reading, error) {
	if err := t.extendHead(w, headBytes); err != nil {
		return detect.Reading{}, err
	}
	if archive.Sniff(t.head) != archive.None || archive.MayBeZipPart(t.name) || settings.RecordBytes() != 0 {
		return detect.Reading{}, errSequential
	}
	encoding := findEncoding(t.head, settings)
	if !encoding.countsAsBytes(settings) {
		if t.units = encoding.codeUnits(t.file, t.size, settings); t.units == nil || t.whole != nil {
			return detect.Reading{}, errSequential
		}
		t.file, t.size, t.head = t.units, t.units.count, nil
	}
	reading, err := detectReading(w, t.name, settings, func(n int) ([]byte, bool, error) {
		err := t.extendHead(w, min(int64(n)*headBytes/detect.HeadBytes, detect.MaxHeadBytes))
		return t.head, int64(len(t.head)) == t.size, err
	})
	if err == nil && reading.Format.Kind == dialect.JSON {
		err = errSequential
	}
	if reading.Format.Encoding = encoding.name; t.units != nil && reading.Syntax.ByteOrderMark != "" {
		reading.Syntax.ByteOrderMark = scan.NotASCII
		if t.blursHeader = !reading.HasOnlyASCIIHeadings(); t.blursHeader && !t.seeksBlurredHeader {
			reading.Syntax = reading.Syntax.WithoutHeadings()
		}
	}
	return reading, err
}

func (t *text) extendHead(w *worker, n int64) error {
	have, want := int64(len(t.head)), min(n, t.size)
	switch {
	case want <= have:
		return nil
	case t.whole != nil:
		t.head = t.whole[:want]
		return nil
	case t.head == nil:
		t.head = w.buffer[:0]
	}
	t.head = slices.Grow(t.head, int(want-have))[:want]
	_, err := t.read(t.head[have:], have, want)
	return err
}

// detect offers detection longer and longer heads; head(n) gives the first n bytes.
func detectReading(w *worker, name string, settings dialect.Settings,
	head func(n int) (data []byte, whole bool, err error),
) (detect.Reading, error) {
	for n := detect.HeadBytes; ; n *= 4 {
		data, whole, err := head(n)
		if err != nil {
			return detect.Reading{}, err
		}
		reading, err := detect.Detect(w.scanner, detect.Sample{Name: name, Head: data, Whole: whole}, settings)
		if !errors.Is(err, detect.ErrShortHead) {
			return reading, err
		}
	}
}

// tail finds where the body of a reading ends.
func (t *text) tail(w *worker, reading *detect.Reading) (detect.Tail, error) {
	for size := int64(detect.TailBytes); ; size = detect.MaxTailBytes {
		start := max(reading.BodyStart, t.size-size)
		data, err := t.read(w.buffer, start, t.size)
		if err != nil {
			return detect.Tail{}, err
		}
		tail, err := reading.Tail(w.scanner, data, start == reading.BodyStart)
		if !errors.Is(err, detect.ErrShortTail) {
			return tail, err
		}
	}
}

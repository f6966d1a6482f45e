package text

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text/detect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
)

// file is text that can be read at any offset. For UTF-16, its offsets count code units and not bytes.
type file struct {
	reader io.ReaderAt
	size   int64
	// whole holds all of a small file, which is then read only once.
	whole []byte
	// head is the start of the text, for as long as detection needs it.
	head []byte
	// units is set for UTF-16, and is then the reader too.
	units    *codeUnits
	encoding textEncoding
	// hasLossyHeader is set for UTF-16 with a header that is not all ASCII. In code units, a row that differs
	// from the header only outside ASCII then passes for a repeated header.
	hasLossyHeader bool
}

// newFile takes the first bytes of the input. It returns nil if their encoding hides where characters start.
func newFile(in *format.Input, head []byte) *file {
	encoding := inputEncoding(in, head)
	f := &file{reader: in.File.ReaderAt, size: in.File.Size, head: head, encoding: encoding}
	if encoding.countsAsBytes(in.Settings) {
		return f
	}
	f.units = encoding.codeUnits(f.reader, f.size, in.Settings)
	if f.units == nil {
		return nil
	}
	f.reader, f.size, f.head = f.units, f.units.count, nil
	return f
}

// openFile is newFile with the head that the input has read, and the worker whose buffer holds that.
func openFile(ctx context.Context, in *format.Input) (*file, *pool.Worker, error) {
	head, err := in.Head(ctx)
	if err != nil {
		return nil, nil, err
	}
	w, err := in.Worker(ctx)
	if err != nil {
		return nil, nil, err
	}
	return newFile(in, head), w, nil
}

// storedOffset converts an offset in the text to one in the file as it is stored.
func (f *file) storedOffset(offset int64) int64 {
	if f.units != nil {
		return f.units.storedOffset(offset)
	}
	return offset
}

// textOffset converts an offset in the file as it is stored to one in the text.
func (f *file) textOffset(offset int64) int64 {
	return (offset - f.storedOffset(0)) / (f.storedOffset(1) - f.storedOffset(0))
}

// read returns the bytes from offset to end, or at least as many as fit the buffer.
func (f *file) read(buffer []byte, offset, end int64) ([]byte, error) {
	if f.whole != nil {
		return f.whole[offset:end], nil
	}
	return format.ReadRange(f.reader, f.size, buffer, offset, end)
}

// detect finds the likeliest reading. ok is false for a JSON document, whose records are not lines.
func (f *file) detect(in *format.Input, w *pool.Worker) (reading detect.Reading, ok bool, err error) {
	headBytes := cmp.Or(in.HeadBytes, detect.HeadBytes)
	reading, err = findReading(scannerOf(w), in, func(n int) ([]byte, bool, error) {
		err := f.setHead(w, min(int64(n)*headBytes/detect.HeadBytes, detect.MaxHeadBytes))
		return f.head, int64(len(f.head)) == f.size, err
	})
	if err != nil || reading.Format.Kind == dialect.JSON {
		return reading, false, err
	}
	reading.Format.Encoding = f.encoding.name
	if f.units != nil && reading.Syntax.ByteOrderMark != "" {
		reading.Syntax.ByteOrderMark = scan.NotASCII
		f.hasLossyHeader = !reading.HasASCIIHeader()
	}
	if in.Density {
		reading.Format.Names, err = f.columnNames(scannerOf(w), &reading)
	}
	return reading, err == nil, err
}

// ignoreLossyHeader stops the search for repeated headers where it could be wrong.
func (f *file) ignoreLossyHeader(reading *detect.Reading) {
	if f.hasLossyHeader {
		reading.Syntax = reading.Syntax.WithoutHeaderRows()
	}
}

// setHead makes the head the first n bytes, and reads only those that it lacks.
func (f *file) setHead(w *pool.Worker, n int64) error {
	have, want := int64(len(f.head)), min(n, f.size)
	switch {
	case f.whole != nil:
		f.head = f.whole[:want]
		return nil
	case want <= have:
		f.head = f.head[:want]
		return nil
	case f.head == nil:
		f.head = w.Buffer[:0]
	}
	f.head = slices.Grow(f.head, int(want-have))[:want]
	_, err := f.read(f.head[have:], have, want)
	return err
}

// tail finds where the body of a reading ends. It overwrites the worker's buffer, unless the file is whole.
func (f *file) tail(w *pool.Worker, reading *detect.Reading) (detect.Tail, error) {
	f.head = nil
	return reading.ReadTail(scannerOf(w), func(n int) ([]byte, bool, error) {
		start := max(reading.BodyStart, f.size-int64(n))
		data, err := f.read(w.Buffer, start, f.size)
		return data, start == reading.BodyStart, err
	})
}

// detectFile opens a file and detects its reading on the input's worker. The file is nil if the text
// has to be read from its start.
func detectFile(ctx context.Context, in *format.Input) (*file, detect.Reading, error) {
	f, w, err := openFile(ctx, in)
	if f == nil {
		return nil, detect.Reading{}, err
	}
	reading, ok, err := f.detect(in, w)
	if !ok {
		return nil, reading, err
	}
	return f, reading, nil
}

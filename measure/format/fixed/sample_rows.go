package fixed

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/runs"
)

// SampleRows gives each record as one value, since nothing says where its fields lie. A record's Line is its number.
func (t table) SampleRows(ctx context.Context, request format.RowRequest) (format.RowSample, error) {
	length := t.format.RecordLength
	if length > format.MaxRecordBytes {
		return format.RowSample{}, runs.ErrTooLong
	}
	_, encoding := t.in.Settings.TextEncoding()
	decode := func(text []byte) ([]string, []format.Value) {
		if encoding != nil {
			text, _ = encoding.NewDecoder().Bytes(text) // A decoder replaces what it cannot read.
		}
		return nil, []format.Value{{Text: string(format.AsUTF8(text))}}
	}
	var start int64
	if t.format.Header {
		start = length
	}
	source := recordSource{file: t.in.ReaderAt(), record: make([]byte, length)}
	if source.file == nil {
		source.stream = bufio.NewReaderSize(t.in.Reader(), format.HeadBytes)
	}
	picker := runs.NewPicker(&request)
	for offset := start; ; offset += length {
		offset += picker.Skippable(offset) / length * length
		err := cmp.Or(ctx.Err(), source.readAt(offset))
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return format.RowSample{}, err
		}
		picker.Add(offset, offset/length+1, source.record, decode)
	}
	records := max(source.size-start, 0) / length
	sample := picker.Finish(start+records*length, records)
	sample.Format = t.format
	return sample, nil
}

// recordSource reads records at rising offsets, from a file or else from a stream.
type recordSource struct {
	file   *io.SectionReader
	stream io.Reader
	record []byte
	// size is that of the input once readAt has returned io.EOF.
	size int64
}

func (s *recordSource) readAt(offset int64) error {
	if s.file != nil {
		s.size = s.file.Size()
		if offset+int64(len(s.record)) > s.size {
			return io.EOF
		}
		_, err := format.ReadRange(s.file, s.size, s.record, offset, s.size)
		return err
	}
	skipped, err := io.CopyN(io.Discard, s.stream, offset-s.size)
	s.size += skipped
	if err != nil {
		return err
	}
	n, err := io.ReadFull(s.stream, s.record)
	s.size += int64(n)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return io.EOF
	}
	return err
}

package text

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/text/encoding"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/json"
	"github.com/weighbridge/weighbridge/measure/format/text/detect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/internal/runs"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// SampleRows reads the text from its start to its end.
func (t Table) SampleRows(ctx context.Context, request format.RowRequest) (format.RowSample, error) {
	s, err := t.openStream(ctx, request.Table.Format.Kind == dialect.JSON)
	if err != nil {
		return format.RowSample{}, err
	}
	var sample format.RowSample
	if cmp.Or(request.Table.Format.Kind, s.reading.Format.Kind) == dialect.JSON {
		sample, err = json.SampleRows(ctx, s.Stream, s.reading.BodyStart, &request)
	} else {
		sample, err = s.sampleRows(ctx, &request)
	}
	if err != nil {
		return format.RowSample{}, err
	}
	sample.Format.Encoding = s.reading.Format.Encoding
	if s.encoded != nil {
		decodedBytes := s.Offset + int64(len(s.Buffered))
		sample.ScaleBytes(format.Round(float64(sample.TotalBytes) * float64(s.encoded.Count) / float64(max(decodedBytes, 1))))
	}
	return sample, nil
}

func (s *stream) sampleRows(ctx context.Context, request *format.RowRequest) (format.RowSample, error) {
	reading := asWeighed(&s.reading, request.Table.Format)
	table := newRowDecoder(scannerOf(s.Worker), s.Buffered[:reading.BodyStart], &reading, s.undecoded.Encoding)
	feeder := RowFeeder{
		Picker: runs.NewPicker(request), Syntax: reading.Syntax, Decode: table.decode,
		Offset: reading.BodyStart, Line: reading.Head.Sum() + 1, SkipsHeader: reading.HeaderInBody,
	}
	feeder.Start()
	s.Drop(int(reading.BodyStart))
	// The last bytes are kept back, since they may turn out to be a footer.
	if err := s.Feed(ctx, detect.MaxTailBytes, func(data []byte) (int64, error) { return 0, feeder.Feed(data) }); err != nil {
		return format.RowSample{}, err
	}
	tail, err := reading.ReadTail(scannerOf(s.Worker), detect.InMemory(s.Buffered, s.Offset == reading.BodyStart))
	if err == nil {
		err = feeder.Feed(s.Buffered[:int64(len(s.Buffered))-tail.Bytes])
	}
	if err != nil {
		return format.RowSample{}, err
	}
	p := pass{Reading: reading, tally: feeder.Finish()}
	switch {
	case p.tally.UnclosedLine != 0:
		return format.RowSample{}, p.unclosedError()
	case p.tally.HoleLine != 0 && (!p.IsKnown || p.Syntax.HasEndMarker()):
		return format.RowSample{}, storage.Errorf(storage.StatusCutOff,
			"line %d runs into thousands of NUL bytes; check whether the transfer finished", p.Head.Sum()+p.tally.HoleLine)
	}
	sample := table.complete(feeder.Picker.Finish(feeder.Offset, p.tally.Records), s.Input.Piece)
	mayWin := func(a detect.Alternative) bool { return a.Wins }
	if !request.Counted && p.tally.Ragged.Total > 0 && slices.ContainsFunc(reading.Alternatives(&p.tally), mayWin) {
		sample.Findings = append(sample.Findings, weight.Finding{
			Code: raggedRows, Total: p.tally.Ragged.Total, Lines: p.tally.Ragged.Lines(p.Head.Sum()),
			Message: "Some rows do not have the table's number of fields as the first rows are read. A count may find a better reading.",
		})
	}
	return sample, nil
}

// asWeighed finds the reading that a count chose, which may not be the likeliest by the start of the text.
func asWeighed(likeliest *detect.Reading, weighed dialect.Format) detect.Reading {
	readings := append([]detect.Reading{*likeliest}, likeliest.PossibleAlternatives()...)
	for _, reading := range append(readings, likeliest.AsCopyText()) {
		f := &reading.Format
		if f.Kind == weighed.Kind && f.Quote == weighed.Quote && f.Escape == weighed.Escape &&
			f.Comment == weighed.Comment && f.RowEnd == weighed.RowEnd && f.Padded == weighed.Padded {
			return reading
		}
	}
	return *likeliest
}

// rowDecoder gives the records of one reading their values and names.
type rowDecoder struct {
	reading *detect.Reading
	decode  runs.Decoder
	// header is the header's lines in UTF-8.
	header string
	names  []string
}

// newRowDecoder takes the text above the body, and the encoding of that and the records if they are not decoded yet.
func newRowDecoder(scanner *scan.Scanner, above []byte, reading *detect.Reading, from encoding.Encoding) rowDecoder {
	fields := &FieldDecoder{Syntax: reading.Syntax, isDump: reading.IsKnown, encoding: from}
	headerStart, names := findHeader(scanner, above, reading.Syntax, reading.Head.Header)
	d := rowDecoder{reading: reading, decode: fields.Decode, header: fields.asText(above[headerStart:]), names: decodeNames(names, from)}
	if reading.Format.Kind == dialect.JSONLines {
		d.decode = func(text []byte) ([]string, []format.Value) {
			if from != nil {
				text = []byte(fields.asText(text))
			}
			return json.DecodeRecord(text)
		}
	}
	return d
}

func (d *rowDecoder) complete(sample format.RowSample, piece format.Piece) format.RowSample {
	sample.Format = d.reading.Format
	sample.Findings = append(sample.Findings, d.reading.Findings...)
	switch {
	case d.reading.Format.Kind == dialect.FixedWidth:
		splitAligned(&sample, d.header)
	case sample.Names == nil:
		sample.Names = d.names
	}
	stated := piece.ColumnNames()
	if sample.Names == nil && (len(sample.Records) == 0 || len(stated) == len(sample.Records[0].Values)) {
		sample.Names = stated
	}
	return sample
}

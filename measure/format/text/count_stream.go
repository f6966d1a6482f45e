package text

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/json"
	"github.com/weighbridge/weighbridge/measure/format/text/detect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// stream is text that is read from its start, with the likeliest reading of that start.
type stream struct {
	*format.Stream
	reading detect.Reading
	// encoded counts the bytes before decoding, and is nil if the text is not decoded.
	encoded *format.Meter
	// undecoded is the encoding of text that is scanned as it is stored.
	undecoded textEncoding
}

// openStream decodes the text if a count depends on that, or in any case if alwaysDecode is set.
func (t Table) openStream(ctx context.Context, alwaysDecode bool) (s stream, err error) {
	in := t.Input
	head, err := in.Peek()
	if err != nil {
		return s, err
	}
	encoding := inputEncoding(in, head)
	if encoding.Encoding != nil && (alwaysDecode || !encoding.countsAsBytes(in.Settings)) {
		in, s.encoded, err = decode(in, encoding)
		if err != nil {
			return s, err
		}
	} else {
		s.undecoded = encoding
	}
	s.Stream, err = in.NewStream(ctx)
	if err != nil {
		return s, err
	}
	s.reading, err = findReading(scannerOf(s.Worker), in, s.Head)
	s.reading.Format.Encoding = encoding.name
	return s, err
}

// decode converts the input to UTF-8. The meter counts the encoded bytes of the first pass over it.
func decode(in *format.Input, encoding textEncoding) (decoded *format.Input, firstPass *format.Meter, err error) {
	decoded, err = in.Decode(format.NewDecoder(func(r io.Reader) (io.Reader, error) {
		encoded := &format.Meter{Reader: r}
		encoded.Check = func(_ int, err error) error {
			if errors.Is(err, io.EOF) && encoding.utf16 != nil && encoded.Count%2 != 0 {
				return errHalfCharacter
			}
			return err
		}
		firstPass = cmp.Or(firstPass, encoded)
		return encoding.NewDecoder().Reader(encoded), nil
	}))
	return decoded, firstPass, err
}

// Count reads the text to its end, or to the end of its prefix.
func (t Table) Count(ctx context.Context) (format.Result, error) {
	s, err := t.openStream(ctx, false)
	if err != nil {
		return format.Result{}, err
	}
	if t.Input.Density {
		s.reading.Format.Names = columnNames(scannerOf(s.Worker), s.Buffered[:s.reading.BodyStart], &s.reading, s.undecoded.Encoding)
	}
	ends := edges{first: s.Buffered[:min(len(s.Buffered), edgeBytes)], isWhole: s.Ended && len(s.Buffered) <= edgeBytes}
	if !s.Ended {
		ends.first = slices.Clone(ends.first)
	}
	result, err := s.count(ctx)
	if err != nil {
		return format.Result{}, err
	}
	if s.Ended && wantsExcerpts(&result) {
		ends.last = s.Buffered[max(0, len(s.Buffered)-edgeBytes):]
		ends.decoded(s.undecoded).addExcerpts(&result)
	}
	result.Format.Encoding = s.reading.Format.Encoding
	switch {
	case s.encoded == nil:
	case result.IsExtrapolated:
		result.Bytes = format.Round(t.Input.Size())
	default:
		result.Bytes = s.encoded.Count
	}
	return result, nil
}

func (s *stream) count(ctx context.Context) (format.Result, error) {
	switch {
	case s.reading.Format.Kind == dialect.JSON:
		return json.Count(ctx, s.Stream, s.reading.BodyStart)
	case s.Ended:
		return countInMemory(s.Worker, &file{size: int64(len(s.Buffered)), whole: s.Buffered}, s.reading)
	}

	passes, err := s.scan(ctx, append([]detect.Reading{s.reading}, s.reading.PossibleAlternatives()...))
	if err != nil {
		return format.Result{}, err
	}
	if !s.Ended {
		prefix := passes[0].result()
		prefix.Findings = s.reading.Findings
		return s.Extrapolate(prefix), nil
	}
	return chooseReading(s.reading, func(reading detect.Reading, _ func(*scan.Tally) bool) (pass, error) {
		return passes[slices.IndexFunc(passes, func(p pass) bool { return p.Syntax == reading.Syntax })], nil
	})
}

// scan makes the passes of all readings side by side, since a stream may not be there to read again.
// It drops each reading but the first once that is ruled out.
func (s *stream) scan(ctx context.Context, readings []detect.Reading) ([]pass, error) {
	s.Drop(int(readings[0].BodyStart))
	base := scan.New(readings[0].Syntax)
	passes := make([]pass, len(readings))
	alternatives := make([]*scan.Alternative, len(readings))
	for i, reading := range readings {
		passes[i] = pass{Reading: reading, reread: rereadInput(s.Input)}
		alternatives[i] = scan.NewAlternative(base, reading.Syntax)
	}
	isPlausible := func(i int) bool { return i == 0 || !readings[i].IsRuledOut(new(alternatives[i].Tally())) }

	// The last bytes are kept back, since they may turn out to be a footer.
	err := s.Feed(ctx, detect.MaxTailBytes, func(data []byte) (int64, error) {
		for i := 1; i < len(alternatives); i++ {
			if isPlausible(i) {
				alternatives[i].Feed(data)
			}
		}
		base.Feed(data)
		return base.Tally().Records, nil
	})
	last := s.Buffered
	for i := range passes {
		p := &passes[i]
		p.tally = alternatives[i].Tally()
		if err == nil && s.Ended && isPlausible(i) {
			p.tail, err = p.ReadTail(scannerOf(s.Worker), detect.InMemory(last, s.Offset == p.BodyStart))
			p.size = s.Offset + int64(len(last))
			p.tally = alternatives[i].Finish(last[:int64(len(last))-p.tail.Bytes])
		}
	}
	return passes, err
}

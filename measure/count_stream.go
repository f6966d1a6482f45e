package measure

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/detect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// countStream counts text from its start to its end, or to the end of its prefix.
func (u *unpacking) countStream(ctx context.Context, w *worker, c *content) (weight.FileCount, error) {
	s := u.newStream(w, c)
	likeliest, err := detectReading(w, c.name, c.settings, s.head)
	if err == nil && u.Density {
		likeliest.Format.Names = columnNames(w.scanner, s.window, &likeliest)
	}
	if err == nil && u.look != nil {
		err = u.look(c, s.window, &likeliest)
	}
	switch {
	case err != nil:
		return weight.FileCount{}, err
	case likeliest.Format.Kind == dialect.JSON:
		return s.countJSON(ctx, likeliest, c.settings)
	case s.ended:
		// All of it is at hand, so it can be read again like a file.
		return countSmall(w, &text{size: int64(len(s.window)), whole: s.window}, likeliest)
	}

	passes, err := s.scan(ctx, append([]detect.Reading{likeliest}, likeliest.Contenders()...))
	if errors.Is(err, errPrefixRead) {
		prefix := passes[0].count()
		prefix.Findings = likeliest.Findings
		return s.extrapolated(prefix), nil
	} else if err != nil {
		return weight.FileCount{}, err
	}
	return decide(likeliest, func(reading detect.Reading, _ func(*scan.Tally) bool) (pass, error) {
		return passes[slices.IndexFunc(passes, func(p pass) bool { return p.Syntax == reading.Syntax })], nil
	})
}

// stream is a content and the part of it that has been read but not yet scanned.
type stream struct {
	*unpacking
	worker  *worker
	content *content
	reader  io.Reader
	window  []byte
	// offset is that of the window.
	offset int64
	ended  bool
	// counted is how many of the unpacking's records are this stream's.
	counted int64
}

func (u *unpacking) newStream(w *worker, c *content) *stream {
	return &stream{unpacking: u, worker: w, content: c, reader: c.reader, window: w.buffer[:0]}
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

// feed hands consume all but the last keep bytes, which stay in the window. consume returns the
// number of records so far, and may stop the feeding with an error.
func (s *stream) feed(ctx context.Context, keep int, consume func([]byte) (records int64, err error)) error {
	for {
		if err := s.fill(keep + bufferBytes/2); err != nil {
			return err
		}
		settled := max(0, len(s.window)-keep)
		records, err := consume(s.window[:settled])
		s.drop(settled)
		s.records.Add(records - s.counted)
		s.counted = records
		switch prefix := s.content.prefixBytes; {
		case err != nil, s.ended:
			return err
		case prefix > 0 && s.offset >= prefix && records > 0:
			return errPrefixRead
		}
		if err := s.Pool.pause(ctx, s.worker); err != nil {
			return err
		}
	}
}

// scan makes all its passes side by side, since a stream may not be there to read again. It drops
// each but the first once it is ruled out.
func (s *stream) scan(ctx context.Context, readings []detect.Reading) ([]pass, error) {
	s.drop(int(readings[0].BodyStart))
	base := scan.New(readings[0].Syntax)
	passes, rivals := make([]pass, len(readings)), make([]*scan.Rival, len(readings))
	for i, reading := range readings {
		passes[i], rivals[i] = pass{Reading: reading, reread: s.content.section()}, scan.NewRival(base, reading.Syntax)
	}
	inRunning := func(i int) bool { return i == 0 || !readings[i].IsRuledOut(new(rivals[i].Tally())) }

	// Any bytes may turn out to be the last, and so a footer.
	err := s.feed(ctx, detect.MaxTailBytes, func(data []byte) (int64, error) {
		for i := 1; i < len(rivals); i++ {
			if inRunning(i) {
				rivals[i].Feed(data)
			}
		}
		base.Feed(data)
		return base.Tally().Records, nil
	})
	for i := range passes {
		p := &passes[i]
		if p.tally = rivals[i].Tally(); err == nil && inRunning(i) {
			p.tail, err = p.Tail(s.worker.scanner, s.window, s.offset == p.BodyStart)
			p.size, p.tally = s.offset+int64(len(s.window)), rivals[i].Finish(s.window[:int64(len(s.window))-p.tail.Bytes])
		}
	}
	return passes, err
}

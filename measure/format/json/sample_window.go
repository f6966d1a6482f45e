package json

import (
	"context"
	"slices"

	"github.com/weighbridge/weighbridge/measure/format"
)

// window is a cell, and the records that end in it.
type window struct {
	from, to int64
	format.Figures
	contradicts bool
}

func (s *sample) cells() int64 { return (s.end - s.start + s.size.Cell - 1) / s.size.Cell }

func (s *sample) Read(ctx context.Context, fraction float64) (add func(), err error) {
	w := window{from: s.start + min(int64(fraction*float64(s.cells())), s.cells()-1)*s.size.Cell}
	w.to = min(w.from+s.size.Cell, s.end)
	err = s.readWindow(ctx, &w)
	return func() {
		if len(s.windows) == 0 || w.from < s.nearest[0].from {
			s.nearest[0] = w
		}
		if w.to > s.nearest[1].to {
			s.nearest[1] = w
		}
		s.windows = append(s.windows, w)
		s.isContradicted = s.isContradicted || w.contradicts
	}, err
}

// readWindow widens the margins until the commas in the cell are known to be those of records, or not.
func (s *sample) readWindow(ctx context.Context, w *window) (err error) {
	var data []byte
	offset := w.from
	for margin := s.size.Margin; ; margin = min(4*margin, s.size.Reach) {
		from, to := max(w.from-margin, s.start), min(w.to+margin, s.end)
		data, err = s.extend(ctx, data, offset, from, to)
		if err != nil {
			return err
		}
		offset = from
		e := parseExcerpt(data)
		// An array of what look like records opens or closes here: they nest, or are not all in one array.
		w.contradicts = e == nil || slices.ContainsFunc(e.inner, s.shape.isRecord)
		if e == nil {
			return nil
		}
		first, _ := slices.BinarySearch(e.commas, int(w.from-from))
		last, _ := slices.BinarySearch(e.commas, int(w.to-from))
		commas := float64(last - first)
		switch {
		case commas == 0, e.inObject:
			return nil
		case slices.ContainsFunc(e.outer, s.shape.isRecord), from == s.start, to == s.end:
			w.Records = commas
			return nil
		case margin >= s.size.Reach:
			s.judgeUnlike(w, e.outer, commas)
			return nil
		}
	}
}

// judgeUnlike takes a cell whose array goes on as far as a window reaches, and shows nothing like the first records.
func (s *sample) judgeUnlike(w *window, elements []element, commas float64) {
	isNested := len(elements) > 0 && !slices.ContainsFunc(elements, func(e element) bool { return !s.shape.isNested(e) })
	hasOwnKind := slices.ContainsFunc(elements, func(e element) bool { return s.shape.own[trait(e.kind)] })
	hasOtherIndent := s.shape.indent != 0 && !slices.ContainsFunc(elements, func(e element) bool { return e.indent == s.shape.indent })
	switch {
	case isNested && (!hasOwnKind || hasOtherIndent):
	case isNested:
		w.DoubtAbove = commas
	case s.isWrapped() && len(elements) > 0:
		// It may be another array, and a count may even take that for the records.
		w.contradicts = true
	default:
		w.Records, w.DoubtBelow = commas, commas
	}
}

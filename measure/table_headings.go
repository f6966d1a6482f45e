package measure

import (
	"cmp"
	"iter"

	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Runs divides the rows between two offsets at the copies of the header, and yields what lies between those.
// It may be called from many goroutines.
func (t *IndexedFile) Runs(whole weight.Stretch) iter.Seq2[weight.Stretch, error] {
	return func(yield func(weight.Stretch, error) bool) {
		rest, passed := whole, int64(0)
		for heading, err := range t.headings(whole.Offset, whole.Offset+whole.Bytes) {
			run := weight.Stretch{Offset: rest.Offset, Bytes: heading.Start - rest.Offset, Records: heading.Records - passed}
			if (err != nil || run.Bytes > 0) && !yield(run, err) || err != nil {
				return
			}
			passed = heading.Records
			rest = weight.Stretch{Offset: heading.End, Bytes: whole.Offset + whole.Bytes - heading.End, Records: whole.Records - passed}
		}
		if rest.Bytes > 0 {
			yield(rest, nil)
		}
	}
}

// headings yields the copies of the header between two offsets, each with its line ending.
func (t *IndexedFile) headings(from, to int64) iter.Seq2[scan.HeadingCopy, error] {
	return func(yield func(scan.HeadingCopy, error) bool) {
		if t.body == nil || t.body.headings == 0 {
			return
		}
		syntax := t.body.syntax
		from, to := t.text.unstored(from), t.text.unstored(to)
		scanner, buffer := scan.New(syntax), make([]byte, min(to-from, bufferBytes))
		var copies []scan.HeadingCopy
		for at := from; at < to; {
			p, err := t.text.read(buffer, at, to)
			if err = cmp.Or(err, t.ctx.Err()); err != nil {
				yield(scan.HeadingCopy{}, err)
				return
			}
			// The last byte is kept back to see whether it is the LF of a CRLF.
			fed := len(p) - 1
			if at+int64(len(p)) == to {
				// A last row may lack its ending.
				p = append(p, cmp.Or(syntax.RowEnd, "\n")...)
				fed = len(p)
			}
			copies = scanner.AppendHeadings(copies[:0], p[:fed])
			for _, c := range copies {
				end := min(at+int64(syntax.AfterEnding(p, int(from+c.End-at))), to)
				if !yield(scan.HeadingCopy{Start: t.text.stored(from + c.Start), End: t.text.stored(end), Records: c.Records}, nil) {
					return
				}
			}
			at += int64(fed)
		}
	}
}

package text

import (
	"cmp"
	"iter"

	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
	"github.com/weighbridge/weighbridge/measure/weight"
)

func (x *index) WithoutHeaders(whole weight.Segment) iter.Seq2[weight.Segment, error] {
	return func(yield func(weight.Segment, error) bool) {
		rest, passed := whole, int64(0)
		for header, err := range x.repeatedHeaders(whole.Offset, whole.Offset+whole.Bytes) {
			piece := weight.Segment{Offset: rest.Offset, Bytes: header.Start - rest.Offset, Records: header.Records - passed}
			if (err != nil || piece.Bytes > 0) && !yield(piece, err) || err != nil {
				return
			}
			passed = header.Records
			rest = weight.Segment{Offset: header.End, Bytes: whole.Offset + whole.Bytes - header.End, Records: whole.Records - passed}
		}
		if rest.Bytes > 0 {
			yield(rest, nil)
		}
	}
}

// repeatedHeaders yields the copies of the header between two offsets, each with its line ending.
func (x *index) repeatedHeaders(from, to int64) iter.Seq2[scan.HeaderCopy, error] {
	return func(yield func(scan.HeaderCopy, error) bool) {
		if x.layout.repeatedHeaders == 0 {
			return
		}
		syntax := x.layout.syntax
		from, to := x.file.textOffset(from), x.file.textOffset(to)
		scanner, buffer := scan.New(syntax), make([]byte, min(to-from, pool.BufferBytes))
		var copies []scan.HeaderCopy
		for at := from; at < to; {
			p, err := x.file.read(buffer, at, to)
			if err := cmp.Or(err, x.ctx.Err()); err != nil {
				yield(scan.HeaderCopy{}, err)
				return
			}
			// The last byte is kept back to see whether it is the LF of a CRLF.
			fed := len(p) - 1
			if at+int64(len(p)) == to {
				// A last row may lack its ending.
				p = append(p, cmp.Or(syntax.RowEnd, "\n")...)
				fed = len(p)
			}
			copies = scanner.AppendHeaderCopies(copies[:0], p[:fed])
			for _, c := range copies {
				end := min(at+int64(syntax.AfterEnding(p, int(from+c.End-at))), to)
				if !yield(scan.HeaderCopy{Start: x.file.storedOffset(from + c.Start), End: x.file.storedOffset(end), Records: c.Records}, nil) {
					return
				}
			}
			at += int64(fed)
		}
	}
}

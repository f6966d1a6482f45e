package measure

import (
	"fmt"
	"io"

	"github.com/weighbridge/weighbridge/measure/format/text/detect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// bodyEnd keeps the last bytes of a body as it is read, for a footer that nobody could know of before.
type bodyEnd struct {
	io.Reader
	reading *detect.Reading
	last    []byte
	dropped bool
}

func (e *bodyEnd) Read(p []byte) (int, error) {
	n, err := e.Reader.Read(p)
	e.last = append(e.last, p[:n]...)
	// Dropping seldom spares each read a second copy.
	if len(e.last) > 8*detect.MaxTailBytes {
		e.last, e.dropped = e.last[:copy(e.last, e.last[len(e.last)-detect.MaxTailBytes:])], true
	}
	return n, err
}

// FindingsAtEnd says, once a pipe has been read, whether its last rows prove to be totals or notes.
func (b *Body) FindingsAtEnd() []weight.Finding {
	if b.Records >= 0 {
		return nil
	}
	tail, err := b.end.reading.Tail(scan.New(b.Syntax), b.end.last, !b.end.dropped)
	if err != nil || tail.Lines.Footer == 0 || tail.EndMarker {
		return nil
	}
	return []weight.Finding{{Code: weight.Ambiguous, Total: tail.Lines.Footer, Message: fmt.Sprintf(
		"The pipe ended in what looks like totals or notes, and %d of the last records would not be in a count. "+
			"To leave them out, give the table as a file.", tail.Lines.Footer)}}
}

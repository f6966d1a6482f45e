package text

import (
	"bytes"
	"context"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text/detect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
)

func (t fileTable) CheckEnd(ctx context.Context) (e format.Ending, err error) {
	f, reading, err := detectFile(ctx, t.Input)
	if f == nil {
		return format.Ending{Sealed: err == nil}, err
	}
	f.ignoreLossyHeader(&reading)
	w, err := t.Input.Worker(ctx)
	if err != nil {
		return e, err
	}
	tail, err := f.tail(w, &reading)
	e.StatesCount = tail.HasCount
	// A footer that was only guessed may be the start of a row.
	if err != nil || tail.Lines.Footer > 0 && !tail.Guessed || tail.HasCount {
		return e, err
	}
	e.ShortRow, err = f.endsInShortRow(w, &reading)
	return e, err
}

func (f *file) endsInShortRow(w *pool.Worker, reading *detect.Reading) (bool, error) {
	syntax, scanner := reading.Syntax, scannerOf(w)
	start := max(reading.BodyStart, f.size-detect.HeadBytes)
	data, err := f.read(w.Buffer, start, f.size)
	data = bytes.TrimRight(data, "\x1a")
	if err != nil || len(data) == 0 {
		return false, err
	}
	isEachLineARow := syntax.Quote == 0 && !syntax.Escaped
	if isEachLineARow && scan.NextLine(data[len(data)-1:]) > 0 {
		return false, nil
	}
	if start > reading.BodyStart {
		first := scanner.GuessRowStart(syntax, data)
		if first < 0 {
			return false, nil
		}
		data = data[first:]
	}

	var last, previous scan.Row
	scanner.Reset(syntax)
	for row := range scanner.Rows(data) {
		previous, last = last, row
	}
	switch {
	case last.Unclosed:
		return true, nil
	case last.End > last.TextEnd || last.Class != scan.Record && (last.Class != scan.Empty || syntax.RowEnd != ""):
		return false, nil
	case reading.Format.Kind == dialect.FixedWidth:
		return last.TextEnd-last.Start < previous.TextEnd-previous.Start, nil
	default:
		return syntax.Delimiter != "" && last.Fields < syntax.Columns, nil
	}
}

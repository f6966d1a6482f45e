package measure

import (
	"bytes"
	"context"
	"errors"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/detect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// Ending is what the two ends of a file tell of whether it is whole.
type Ending struct {
	// Err is why it could not be read, or the cause for which [Count] would refuse it.
	Err error
	// ShortRow is set if it ends, with no line ending, in a row that lacks some of the table's fields.
	ShortRow bool
	// StatesCount is set if a trailer gives the number of records.
	StatesCount bool
	// Sealed is set if only reading all of it can tell, as with compressed files and JSON.
	Sealed bool
}

// unwrittenBytes is a longer run of NULs than the binary formats end in.
const unwrittenBytes = 4 << 10

// Endings looks at each of the files, whose paths are those of entries. Its errors are those of [Count].
func Endings(ctx context.Context, paths []string, opts Options) ([]Ending, error) {
	j, err := newJob(opts)
	if err != nil {
		return nil, err
	}
	return untilCancelled(ctx, func() []Ending {
		endings := make([]Ending, len(paths))
		inParallel(ctx, len(paths), j.Pool.threads(), func(i int) { endings[i] = j.ending(ctx, paths[i]) })
		return endings
	})
}

func (j *job) ending(ctx context.Context, path string) (e Ending) {
	if _, isPart := archive.MainZipPart(ctx, j.FS, path); isPart {
		return Ending{Sealed: true}
	}
	file, err := j.FS.Open(ctx, path)
	if err != nil {
		return Ending{Err: err}
	}
	defer file.Close()
	t := &text{name: path, file: file, size: file.Identity().SizeBytes}
	err = j.Pool.do(ctx, func(w *worker) error {
		reading, err := t.recognise(w, j.Format, detect.HeadBytes)
		if err != nil {
			return err
		}
		tail, err := t.tail(w, &reading)
		e.StatesCount = tail.States
		if err != nil || tail.Lines.Footer > 0 && !tail.Guessed || tail.States {
			return err
		}
		e.ShortRow, err = t.endsInShortRow(w, &reading)
		return err
	})
	switch cause, _ := errors.AsType[*storage.Error](err); {
	case errors.Is(err, errSequential):
		e.Sealed = true
	case cause != nil && cause.Status == storage.StatusUnsupported && endsInNULs(file, unwrittenBytes):
		e.Err = archive.ErrPreallocated
	default:
		e.Err = err
	}
	return e
}

func (t *text) endsInShortRow(w *worker, reading *detect.Reading) (bool, error) {
	// A line that was taken for a footer may be the start of a row.
	start := max(reading.BodyStart, t.size-detect.HeadBytes)
	data, err := t.read(w.buffer, start, t.size)
	if data = bytes.TrimRight(data, "\x1a"); err != nil || len(data) == 0 || reading.Syntax.Quote == 0 && !reading.Syntax.Escaped && scan.NextLine(data[len(data)-1:]) > 0 {
		return false, err
	}
	if start > reading.BodyStart {
		first := w.scanner.GuessRowStart(reading.Syntax, data)
		if first < 0 {
			return false, nil
		}
		data = data[first:]
	}

	var last, previous scan.Row
	w.scanner.Reset(reading.Syntax)
	for row := range w.scanner.Rows(data) {
		previous, last = last, row
	}
	switch {
	case last.Unclosed:
		return true, nil
	case last.End > last.TextEnd || last.Class != scan.Record && (last.Class != scan.Empty || reading.Syntax.RowEnd != ""):
		return false, nil
	case reading.Format.Kind == dialect.FixedWidth:
		return last.TextEnd-last.Start < previous.TextEnd-previous.Start, nil
	default:
		return reading.Syntax.Delimiter != "" && last.Fields < reading.Syntax.Columns, nil
	}
}

package measure

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/weighbridge/weighbridge/measure/format/text/detect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// sampledFile is what an estimate knows of one file.
type sampledFile struct {
	*target
	progress *fileProgress
	// results are set once the file has been counted, extrapolated or has failed; final is their sum.
	results []weight.FileCount
	final   *weight.FileCount
	// read is the bytes read from this file, and spent those from all.
	read  atomic.Int64
	spent *atomic.Int64

	// handle is open only while windows are being read.
	handle storage.File
	// The rest is known once body is set.
	body    *body
	reading detect.Reading
	tail    detect.Tail
	layout  layout
	// regular says that the first rows have one shape, so that another shape is evidence.
	regular bool
	// headDensity and endDensity are the records per byte at the ends, and seen is how many lie there.
	headDensity, endDensity float64
	runs                    [2]endRun
	seen                    int64
	evidence                evidence
	windows                 []*window
}

func (f *sampledFile) size() int64 { return f.Identity.SizeBytes }

// sampled says whether the file's figure rests on the sample.
func (f *sampledFile) sampled() bool { return f.final == nil }

func (f *sampledFile) failed() bool { return f.final != nil && f.final.Weight == nil }

func (f *sampledFile) fail(err error) {
	if err != nil {
		f.settle(weight.FileCount{Outcome: f.outcome(weight.Outcome{}, err)})
	}
}

func (f *sampledFile) settle(results ...weight.FileCount) {
	f.results = results
	f.final = &weight.FileCount{Outcome: results[0].Outcome, Weight: weight.SumCounts(results).Weight, Extrapolated: extrapolated(results)}
}

func (f *sampledFile) charge(bytes int64) {
	f.read.Add(bytes)
	f.spent.Add(bytes)
}

// ReadAt is the way of every read that sampling makes, so that none goes uncharged.
func (f *sampledFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.handle.ReadAt(p, offset)
	f.charge(int64(n))
	return n, err
}

// open makes a file ready for windows, unless it fails or proves quicker to count.
func (s *survey) open(ctx context.Context, f *sampledFile, allowed allowance) {
	if allowed.worthCounting(f.size()) {
		s.countWhole(ctx, f)
	}
	if !f.sampled() {
		return
	}
	handle, err := s.FS.Open(ctx, f.Path)
	if err != nil {
		f.fail(err)
		return
	}
	f.handle = handle
	if handle.Identity() != f.Identity {
		f.fail(storage.Errorf(storage.StatusChanged, "changed while it was being sampled; weigh it again once it is complete"))
	} else if f.body == nil {
		f.fail(s.readers.do(ctx, func(w *worker) error { return s.readEnds(ctx, w, f, allowed) }))
	}
}

func (f *sampledFile) close() {
	if f.handle == nil {
		return
	}
	// A change under the read explains whatever else went wrong.
	f.fail(f.handle.Verify())
	f.handle.Close()
	f.handle = nil
}

// readEnds finds the format and the body, and sizes the windows by the first rows.
func (s *survey) readEnds(ctx context.Context, w *worker, f *sampledFile, allowed allowance) error {
	t := &text{name: f.Path, file: f, size: f.size()}
	// The first read waits for the disk, and so takes no turn from those who would scan.
	if err := t.extendHead(w, allowed.headBytes); err != nil {
		return err
	}
	err := s.Pool.do(ctx, func(turn *worker) (err error) {
		if f.reading, err = t.recognise(turn, f.source.Format, allowed.headBytes); err == nil {
			f.studyHead(turn.scanner, t.head[min(f.reading.BodyStart, int64(len(t.head))):], allowed)
		}
		return err
	})
	if t.head = nil; errors.Is(err, errSequential) {
		s.countWhole(ctx, f)
		return nil
	} else if err != nil {
		return err
	}
	if f.tail, err = t.tail(w, &f.reading); err != nil {
		return err
	}
	f.body = &body{text: t, syntax: f.reading.Syntax, start: f.reading.BodyStart, end: t.size - f.tail.Bytes}
	if f.body.start >= f.body.end {
		s.countWhole(ctx, f)
		return nil
	}
	return s.checkEnd(ctx, w, f)
}

func (f *sampledFile) studyHead(scanner *scan.Scanner, head []byte, allowed allowance) {
	syntax := f.reading.Syntax
	var rows, ragged, longest, bytes int
	scanner.Reset(syntax)
	for row := range scanner.Rows(head) {
		if row.End == len(head) {
			break
		}
		rows, longest, bytes = rows+1, max(longest, row.End-row.Start), row.End
		if row.Class == scan.Record {
			f.seen++
			if row.Fields != syntax.Columns {
				ragged++
			}
		}
	}
	f.regular = syntax.Columns > 1 && 10*int64(ragged) <= f.seen
	f.headDensity = float64(max(f.seen, 1)) / float64(max(len(head), 1))
	if rows == 0 {
		rows, longest, bytes = 1, len(head), 2*len(head)
	}
	f.layout = newLayout(int64(bytes/rows), int64(longest), allowed)

	if syntax.Quote != 0 {
		start := stretch{data: head, offset: f.reading.BodyStart, atStart: true}
		f.evidence.add(f.view(scanner, &start, false).evidence)
	}
}

// checkEnd fails a file whose last bytes show it to stop inside quotes.
func (s *survey) checkEnd(ctx context.Context, reader *worker, f *sampledFile) error {
	last := window{file: f, from: max(f.body.start, f.body.end-f.layout.cell), to: f.body.end}
	if err := s.readWindow(ctx, &last); err != nil {
		return err
	}
	unclosed := last.outside.unclosed
	if last.standing >= tableLike {
		if _, err := s.trace(ctx, reader, &last, 4*minReachBytes); err != nil {
			return err
		}
		unclosed = last.searched == 0 && (last.answer == insideQuotes && last.inside.unclosed || last.answer == outsideQuotes && unclosed)
	}
	if unclosed && f.reading.Syntax.Escaped {
		return storage.Errorf(storage.StatusCutOff, "the last row ends in an escaped line break; check whether the export finished")
	}
	// A quote before whole rows of the table may be just text, which only a count can decide.
	if unclosed && (last.unterminated || last.evidence.runaway == 0) {
		return storage.Errorf(storage.StatusCutOff, "a quote near the end is never closed; check whether the export finished")
	}
	f.evidence.add(last.evidence)
	f.endDensity = last.outside.records / float64(last.to-last.from)
	f.seen = max(f.seen, min(last.outside.ended, 1))
	return nil
}

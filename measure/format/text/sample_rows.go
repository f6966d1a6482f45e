package text

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
	"github.com/weighbridge/weighbridge/measure/internal/strata"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

const (
	// minRowCells spreads even a small sample over the whole file.
	minRowCells = 64
	// Neighbouring records are often alike, so only one in this many of those in the cells is kept.
	oversampling = 4
	// maxRowReachBytes is as [format.SampleLimits.MaxRowBytes].
	maxRowReachBytes = 1 << 20
)

// SampleRows takes all the records that start in some random cells. Every record starts in exactly one
// cell, so a long one is no likelier than a short one, as it would be if offsets were drawn instead.
func (t fileTable) SampleRows(ctx context.Context, n int, random *rand.Rand) (*format.RowSample, error) {
	in := t.Input
	limits := format.SampleLimits{MaxRowBytes: maxRowReachBytes, IsSlow: in.IsSlow(), CPU: pool.New(1)}
	s, err := t.newSample(ctx, limits)
	in.ReleaseWorker()
	// Values in another encoding would need decoding.
	if s == nil || s.encoding != "" || s.reading.HeaderInBody {
		return nil, err
	}

	var records []format.Record
	points := strata.NewPoints(random.Uint64(), 0)
	isDrawn := map[int64]bool{}
	for cells := minRowCells; len(records) < oversampling*n; cells *= 2 {
		if int64(cells) > s.cells()/2 {
			return nil, nil // Reading all of so small a file is as quick.
		}
		var windows []*window
		for i := len(s.windows); len(s.windows)+len(windows) < cells; i++ {
			w := s.windowAt(points.At(i))
			if !isDrawn[w.from] {
				isDrawn[w.from] = true
				windows = append(windows, w)
			}
		}
		found, err := s.readCells(ctx, in.Pool, windows)
		if err != nil || s.evidence.quotesAreText || s.evidence.hasEarlyEndMarker {
			return nil, err
		}
		records = append(records, found...)
	}
	random.Shuffle(len(records), func(i, j int) { records[i], records[j] = records[j], records[i] })

	above, err := s.read(make([]byte, s.start), 0, s.start)
	if err != nil {
		return nil, err
	}
	rows := &format.RowSample{Records: records[:n], Names: columnNames(scan.New(s.syntax), above, &s.reading)}
	rows.Outcome = weight.Outcome{Format: s.reading.Format, Findings: s.reading.Findings}
	return rows, nil
}

// readCells first reads the windows as an estimate would, for what they show of the file's quoting.
func (s *sample) readCells(ctx context.Context, workers *pool.Pool, windows []*window) ([]format.Record, error) {
	errs := make([]error, len(windows))
	pool.Parallel(ctx, len(windows), s.threads, func(i int) { errs[i] = s.readWindow(ctx, windows[i]) })
	if err := cmp.Or(cmp.Or(errs...), ctx.Err()); err != nil {
		return nil, err
	}
	for _, w := range windows {
		s.add(w)
	}
	found := make([][]format.Record, len(windows))
	pool.Parallel(ctx, len(windows), s.threads, func(i int) {
		errs[i] = workers.Do(ctx, func(reader *pool.Worker) (err error) {
			found[i], err = s.recordsOfCell(ctx, reader, *windows[i])
			return err
		})
	})
	return slices.Concat(found...), cmp.Or(cmp.Or(errs...), ctx.Err())
}

// recordsOfCell gives the records that start in a window's cell.
func (s *sample) recordsOfCell(ctx context.Context, reader *pool.Worker, w window) ([]format.Record, error) {
	from := max(s.start, w.from-s.window.Margin)
	margin, err := s.read(reader.Buffer, from, w.from)
	if err != nil {
		return nil, err
	}
	e := excerpt{data: margin, offset: from, from: len(margin), to: len(margin), atStart: from == s.start}
	e.trim(&s.syntax)
	w.start, w.traced = e.offset, outsideQuotes
	// A tally can be right either way, but the bounds of a row need the true quoting.
	if s.syntax.Quote != 0 && !e.atStart {
		limit := s.traceBytes(&w)
		if s.isTrusted(&w) && s.evidence.longestTableField == 0 {
			limit = s.window.Reach
		}
		if _, err := s.trace(ctx, reader, &w, limit); err != nil {
			return nil, err
		}
	}

	for size := w.to - w.start + s.window.Margin; size <= 2*format.MaxRecordBytes; size *= 2 {
		end := min(w.start+size, s.end)
		data, err := s.read(make([]byte, end-w.start), w.start, end)
		if err != nil {
			return nil, err
		}
		if records, ok := s.splitCell(scannerOf(reader), &w, data, end == s.end); ok {
			return records, nil
		}
	}
	return nil, storage.Errorf(storage.StatusTooLarge, "a record near byte %d is longer than %d MiB", w.from, format.MaxRecordBytes>>20)
}

// splitCell takes data from the window's start on. ok is false if the cell's last record runs past it.
func (s *sample) splitCell(scanner *scan.Scanner, w *window, data []byte, atEnd bool) (records []format.Record, ok bool) {
	resetScanner(scanner, &s.syntax, w.traced == insideQuotes)
	for row, fields := range scanner.SplitRows(data) {
		start := w.start + int64(row.Start)
		switch {
		case start >= w.to:
			return records, true
		case start < w.from, row.Start == 0 && w.start > s.start:
		case row.End == len(data) && !atEnd:
			return nil, false
		case row.Class == scan.Record:
			records = append(records, format.NewRecord(data[row.Start:row.End], fields, s.syntax.Value))
		}
	}
	return records, true
}

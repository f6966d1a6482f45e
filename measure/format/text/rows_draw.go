package text

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
	"github.com/weighbridge/weighbridge/measure/internal/runs"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// This file samples the rows of a plain file from windows, as an estimate does. rows_stretch.go reads each one.

const (
	// A file is read in order unless it has over windowedBudgets times its budget, and over windowedBytes.
	windowedBudgets = 4
	windowedBytes   = 1 << 20
	// longBatch is how many long records are looked for at once.
	longBatch = 8
)

var (
	// errInDoubt says that only a pass over the file can tell where its records start, and
	// errOtherReading that only a count can tell how to read them.
	errInDoubt      = errors.New("a window is in doubt")
	errOtherReading = errors.New("a window speaks against the reading")
)

// SampleRows reads only windows of the file if it can be sure of the records in them.
func (t fileTable) SampleRows(ctx context.Context, request format.RowRequest) (format.RowSample, error) {
	request.UnpackedBytes = t.Input.File.Size
	if t.Input.File.Size > max(windowedBudgets*request.SampleBytes, windowedBytes) {
		sample, err := t.sampleWindows(ctx, &request)
		if errors.Is(err, errOtherReading) {
			var counted format.Result
			counted, err = t.countAtOffsets(ctx, nil)
			if err == nil && counted.Weight != nil && counted.LineCount != nil {
				request.Table, request.Counted, request.OtherLines = counted.Outcome, true, counted.OtherLines
				return t.SampleRows(ctx, request)
			}
			request.Table.Format, err = counted.Format, cmp.Or(err, errInDoubt)
		}
		if !errors.Is(err, errInDoubt) {
			return sample, err
		}
	}
	return t.Table.SampleRows(ctx, request)
}

// rowWindows is the drawing of one file's sample.
type rowWindows struct {
	*sample
	request *format.RowRequest
	pool    *pool.Pool
	cell    runs.Cell
	table   rowDecoder
	// mayPresume lets many lines with the table's shape and no telling quote pass for records.
	mayPresume bool
	bytesRead  atomic.Int64
}

func (t fileTable) sampleWindows(ctx context.Context, request *format.RowRequest) (format.RowSample, error) {
	in := t.Input
	f, likeliest, err := detectFile(ctx, in)
	if f == nil {
		return format.RowSample{}, cmp.Or(err, errInDoubt)
	}
	s := &sample{reading: asWeighed(&likeliest, request.Table.Format), storedBytes: in.File.Size}
	reading := &s.reading
	// The doubt may be of rows after the end marker, which look like any others.
	mayEndEarly := reading.Syntax.HasEndMarker() && request.Table.InDoubt()
	if reading.HeaderInBody || mayEndEarly || request.Table.Format.Kind == dialect.JSON {
		return format.RowSample{}, errInDoubt
	}
	w, err := in.Worker(ctx)
	if err != nil {
		return format.RowSample{}, err
	}
	d := &rowWindows{sample: s, request: request, pool: in.Pool, cell: runs.NewCell(request, in.IsSlow())}
	d.table, err = f.rowDecoder(scannerOf(w), s)
	if err != nil {
		return format.RowSample{}, err
	}
	s.studyHead(scannerOf(w), f.head[reading.BodyStart:], format.SampleLimits{MaxRowBytes: format.MinReachBytes, IsSlow: in.IsSlow()})
	err = s.findBody(ctx, f, w)
	in.ReleaseWorker()
	switch {
	case err != nil && !request.Counted:
		return format.RowSample{}, errOtherReading // A count gives the cause, if there is one.
	case err != nil, s.end-s.start <= request.SampleBytes:
		return format.RowSample{}, errInDoubt
	}
	if f.units != nil {
		d.cell /= 2
	}
	s.window.Cell = int64(d.cell)
	rows, err := d.draw(ctx)
	if err != nil {
		return format.RowSample{}, err
	}
	return d.table.complete(runs.NewSample(rows), in.Piece), nil
}

func (f *file) rowDecoder(scanner *scan.Scanner, s *sample) (rowDecoder, error) {
	if f.units == nil {
		return newRowDecoder(scanner, f.head[:s.reading.BodyStart], &s.reading, f.encoding.Encoding), nil
	}
	above, err := f.units.decode(0, s.reading.BodyStart)
	return newRowDecoder(scanner, above, &s.reading, nil), err
}

// draw starts again without presuming if any field turns out to hold lines like the table's.
func (d *rowWindows) draw(ctx context.Context) ([]runs.Row, error) {
	d.mayPresume = !d.request.Counted || d.request.OtherLines.Continuation == 0
	for {
		random := d.request.Random()
		found, err := d.readAll(ctx, d.drawCells(random), nearBytes+2*int64(d.cell), false)
		if err == nil {
			err = d.addLong(ctx, &found, random)
		}
		switch {
		case err != nil:
			return nil, err
		case d.evidence.hasEarlyEndMarker:
			return nil, errInDoubt
		case !found.isPresumed || d.evidence == quoteEvidence{}:
			return found.rows, nil
		}
		d.mayPresume = false
	}
}

// drawCells picks a cell in each of many equal strata.
func (d *rowWindows) drawCells(random *rand.Rand) []stretch {
	cellBytes := d.storedOffset(int64(d.cell)) - d.storedOffset(0)
	cells := make([]stretch, max(1, d.request.SampleBytes/cellBytes))
	n := float64(len(cells))
	for i := range cells {
		w := d.windowAt((float64(i) + random.Float64()) / n)
		cells[i] = stretch{from: w.from, to: w.to, weight: float64(d.cells()) / n}
	}
	return cells
}

func (d *rowWindows) readAll(ctx context.Context, stretches []stretch, reach int64, keepsLong bool) (all stretchRows, _ error) {
	found := make([]stretchRows, len(stretches))
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	pool.Parallel(ctx, len(stretches), d.pool.Threads(), func(i int) {
		err := d.pool.Do(ctx, func(w *pool.Worker) (err error) {
			r := stretchReader{rowWindows: d, stretch: stretches[i], worker: w, reach: reach, keepsLong: keepsLong}
			found[i], err = r.readRows(ctx)
			return err
		})
		if err != nil {
			fail(err)
		}
	})
	rows := make([][]runs.Row, len(found))
	for i, more := range found {
		rows[i], all.open = more.rows, append(all.open, more.open...)
		all.isPresumed = all.isPresumed || more.isPresumed
		d.evidence.add(more.evidence)
	}
	all.rows = slices.Concat(rows...)
	return all, context.Cause(ctx)
}

// addLong reads as many of the open stretches as the budget allows, and lets them stand for all. It takes them in
// an order whose every start is spread over the file.
func (d *rowWindows) addLong(ctx context.Context, found *stretchRows, random *rand.Rand) error {
	n := len(found.open)
	if n == 0 {
		return nil
	}
	step := int(float64(n) / math.Phi)
	for new(big.Int).GCD(nil, nil, big.NewInt(int64(step)), big.NewInt(int64(n))).Int64() != 1 {
		step++
	}
	var long []runs.Row
	var taken int
	var keptBytes int64
	isFull := func() bool {
		return keptBytes > runs.MaxLongBytes || keptBytes > d.request.SampleBytes && taken >= runs.MinLongRecords
	}
	for at := random.IntN(n); taken < n && !isFull(); {
		var batch []stretch
		for ; taken < n && len(batch) < longBatch; taken++ {
			batch = append(batch, found.open[at])
			at = (at + step) % n
		}
		more, err := d.readAll(ctx, batch, format.MaxRecordBytes, true)
		if err != nil || len(more.open) > 0 {
			return cmp.Or(err, errInDoubt)
		}
		found.isPresumed = found.isPresumed || more.isPresumed
		for _, row := range more.rows {
			keptBytes += int64(len(row.Text))
		}
		long = append(long, more.rows...)
	}
	for _, row := range long {
		row.Weight *= float64(n) / float64(taken)
		found.rows = append(found.rows, row)
	}
	return nil
}

// FindLines scans the file on all threads, as far as the last record.
func (t fileTable) FindLines(ctx context.Context, sampled weight.Outcome, offsets []int64) ([]int64, error) {
	f, likeliest, err := detectFile(ctx, t.Input)
	if f == nil {
		return nil, cmp.Or(err, errors.New("its records have no offsets to find lines by"))
	}
	reading := asWeighed(&likeliest, sampled.Format)
	t.Input.ReleaseWorker()
	lines := make([]int64, len(offsets))
	at, line := reading.BodyStart, reading.Head.Sum()+1
	for i, offset := range offsets {
		end := f.textOffset(offset)
		s := chunkScan{job: t.Input.Job, body: body{file: f, syntax: reading.Syntax, start: at, end: end}, isSlow: t.Input.IsSlow()}
		err := s.scan(ctx, func(chunk scan.Summary) bool {
			line += chunk.Lines
			return true
		})
		if err != nil {
			return nil, err
		}
		at, lines[i] = end, line
	}
	return lines, nil
}

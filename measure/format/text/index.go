package text

import (
	"bytes"
	"cmp"
	"context"
	"io"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/json"
	"github.com/weighbridge/weighbridge/measure/format/text/detect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// index finds a record by scanning on from the checkpoint before it. The offsets in its layout are those
// of the text; start, end and all that its methods return are those of the stored file.
type index struct {
	ctx        context.Context
	pool       *pool.Pool
	file       *file
	layout     *layout
	start, end int64
	records    int64

	cursor cursor
	// prefetched has the ends that PrefetchEnds found, by the number of the record.
	prefetched map[int64]int64
}

// newIndex takes the result of a count that noted checkpoints.
func newIndex(ctx context.Context, workers *pool.Pool, f *file, result *format.Result) *index {
	l := layoutOf(result)
	x := &index{
		ctx: ctx, pool: workers, file: f, layout: l,
		start: f.storedOffset(l.start), end: f.storedOffset(l.end), records: result.Records,
	}
	x.cursor = cursor{index: x, scanner: scan.New(l.syntax), buffer: make([]byte, format.MinCheckpointBytes+1)}
	return x
}

func (t fileTable) Index(ctx context.Context) (format.Result, format.Index, error) {
	f, reading, err := detectFile(ctx, t.Input)
	switch {
	case err == nil && reading.Format.Kind == dialect.JSON:
		return t.indexJSON(ctx)
	case f == nil:
		return format.Result{}, format.Index{}, cmp.Or(err, format.ErrCannotSplit)
	}
	result, err := t.countForIndex(ctx, f, reading)
	if err != nil {
		return format.Result{}, format.Index{}, err
	}
	l := layoutOf(&result)
	if l == nil || l.headerInBody {
		return format.Result{}, format.Index{}, format.ErrCannotSplit
	}
	x := newIndex(ctx, t.Input.Pool, f, &result)
	if l.hasRowsAfterEndMarker {
		x.end, err = x.RecordEnd(x.records)
		if err != nil {
			return format.Result{}, format.Index{}, err
		}
	}
	header, err := x.readHeader(t.Input.File)
	return result, format.Index{Start: x.start, End: x.end, Header: header, RecordLocator: x}, err
}

func (t fileTable) indexJSON(ctx context.Context) (format.Result, format.Index, error) {
	s, err := t.openStream(ctx, false)
	if err != nil || s.encoded != nil {
		return format.Result{}, format.Index{}, cmp.Or(err, format.ErrCannotSplit)
	}
	result, index, err := json.Index(ctx, s.Stream, s.reading.BodyStart)
	result.Format.Encoding = s.reading.Format.Encoding
	return result, index, err
}

func (t fileTable) countForIndex(ctx context.Context, f *file, reading detect.Reading) (format.Result, error) {
	counter := chunkedCount{in: t.Input, file: f, isIndexing: true}
	result, err := counter.count(ctx, reading)
	if err != nil || !f.mayMistakeHeader(&result) {
		return result, err
	}

	// The index can be trusted only if decoding confirms all the repeated headers, or none.
	decoded, err := t.Table.Count(ctx)
	if err != nil {
		return format.Result{}, err
	}
	switch layoutOf(&decoded).repeatedHeaders {
	case layoutOf(&result).repeatedHeaders:
	case 0:
		f.ignoreLossyHeader(&reading)
		result, err = counter.count(ctx, reading)
	default:
		err = storage.Errorf(storage.StatusUnsupported, "is UTF-16 in which the header comes again among rows much like it; convert it to UTF-8")
	}
	return result, err
}

// readHeader gives the byte order mark and the header's lines as they are stored, without any titles between them.
func (x *index) readHeader(stored io.ReaderAt) ([]byte, error) {
	l := x.layout
	above, err := x.file.read(make([]byte, l.start), 0, l.start)
	if err != nil {
		return nil, err
	}
	headerStart, _ := findHeader(scan.New(l.syntax), above, l.syntax, l.headerRows)
	markEnd := x.file.storedOffset(0)
	if bytes.HasPrefix(above, []byte(byteOrderMark)) {
		markEnd = int64(len(byteOrderMark))
	}
	from := max(x.file.storedOffset(int64(headerStart)), markEnd)
	return io.ReadAll(io.MultiReader(io.NewSectionReader(stored, 0, markEnd), io.NewSectionReader(stored, from, x.start-from)))
}

func (x *index) Checkpoints() []format.Checkpoint {
	points := []format.Checkpoint{{Offset: x.start}}
	for _, point := range x.layout.checkpoints {
		point.Offset = x.file.storedOffset(point.Offset)
		if point.Offset < x.end {
			points = append(points, point)
		}
	}
	return append(points, format.Checkpoint{Offset: x.end, Records: x.records})
}

func (x *index) EncodeLine(line string) ([]byte, error) {
	ending, err := x.lineEnding()
	if err != nil {
		return nil, err
	}
	if x.file.units != nil {
		return x.file.units.utf16.NewEncoder().Bytes([]byte(line + ending))
	}
	return []byte(line + ending), nil
}

// lineEnding is that of the first record.
func (x *index) lineEnding() (string, error) {
	rowEnd := x.layout.syntax.RowEnd
	if x.records == 0 || rowEnd != "" {
		return cmp.Or(rowEnd, "\n"), nil
	}
	end, err := x.cursor.endOf(1)
	if err != nil {
		return "", err
	}
	last, err := x.file.read(make([]byte, 2), max(end-2, 0), end)
	switch {
	case err != nil:
		return "", err
	case string(last) == "\r\n":
		return "\r\n", nil
	case last[len(last)-1] == '\r':
		return "\r", nil
	default:
		return "\n", nil
	}
}

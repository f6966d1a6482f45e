package json

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"sort"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
)

var errChanged = storage.Errorf(storage.StatusChanged, "has other records than when it was counted")

// Index is [Count] for a stream of a file, and also locates the records, which must be the elements of one array.
func Index(ctx context.Context, s *format.Stream, start int64) (format.Result, format.Index, error) {
	result, document, err := count(ctx, s, start)
	if err != nil {
		return format.Result{}, format.Index{}, err
	}
	chosen := choose(document, s.Input.Settings)
	array, err := arrayToCut(&document, chosen)
	if err != nil {
		return format.Result{}, format.Index{}, err
	}
	x := &index{
		ctx: ctx, file: s.Input.File, start: start + array.Start + 1, end: start + array.Start + array.Bytes - 1, records: result.Records,
		counter: scan.NewJSONCounter(""), buffer: make([]byte, format.HeadBytes),
	}
	header := []byte("[")
	if chosen.likeliest.header {
		header, err = x.takeHeader()
	}
	if err := cmp.Or(err, x.findCheckpoints()); err != nil {
		return format.Result{}, format.Index{}, err
	}
	if array.Key != scan.TopArray {
		result.Findings = append(result.Findings, weight.Finding{Code: "outside_array", Total: 1, Message: fmt.Sprintf(
			"The blocks hold only %s, and not the %s around them.", chosen.likeliest.describe(), wording.Plural(result.Bytes-array.Bytes, "byte"))})
	}
	return result, format.Index{Start: x.start, End: x.end, Header: header, Footer: []byte("]\n"), RecordLocator: x}, nil
}

func arrayToCut(d *scan.Document, c choice) (scan.Array, error) {
	array, found := c.onlyArray(d)
	if !found {
		return array, storage.Errorf(storage.StatusUnsupported,
			"cannot be cut, since its records are %s and do not lie in one array; set json-key to name one", c.likeliest.describe())
	}
	twin := slices.IndexFunc(d.Arrays, func(a scan.Array) bool {
		return a.Parts == 1 && a.Start != array.Start && a.Elements == array.Elements && !isInside(a, array) && !isInside(array, a)
	})
	// A short list among the fields of a wrapper may be as long by chance, but then it is small beside the rows.
	if twin >= 0 && !c.isSet && array.Elements > 0 && (!array.HoldsRows() || array.Elements >= pageRows || !array.HasUsualKey()) {
		return array, storage.Errorf(storage.StatusUnsupported, "cannot be cut, since %q and %q are of one length and may be columns of "+
			"one table; set json-key to cut one of them alone", array.Key, d.Arrays[twin].Key)
	}
	return array, nil
}

// index finds a record by the commas between two checkpoints. A record ends after its comma.
type index struct {
	ctx                 context.Context
	file                *format.File
	start, end, records int64
	// points has the start, some ends of records, and the end.
	points  []format.Checkpoint
	counter *scan.JSONCounter
	buffer  []byte
	// ends has the end of each record after points[stretch-1], up to points[stretch].
	stretch int
	ends    []int64
}

// scan gives visit the end of each record that has a comma, between the start of an element and an offset.
// It stops early once visit has returned false.
func (x *index) scan(file io.ReaderAt, from, to int64, visit func(end int64) bool) error {
	goesOn := true
	x.counter.EnterArray(from, func(comma int64) { goesOn = goesOn && visit(comma+1) })
	for from < to && goesOn {
		data, err := format.ReadRange(file, x.file.Size, x.buffer, from, to)
		if err := cmp.Or(err, x.ctx.Err()); err != nil {
			return err
		}
		if x.counter.Feed(data) != nil {
			return errChanged
		}
		from += int64(len(data))
	}
	return nil
}

// takeHeader moves the start past the first element, and returns all before it from the opening bracket on.
func (x *index) takeHeader() ([]byte, error) {
	bracket := x.start - 1
	x.start = x.end
	err := x.scan(x.file, bracket+1, x.end, func(end int64) bool {
		x.start = end
		return false
	})
	if err != nil {
		return nil, err
	}
	if x.start-bracket > format.MaxRecordBytes {
		return nil, storage.Errorf(storage.StatusTooLarge, "the header is longer than %d MiB", format.MaxRecordBytes>>20)
	}
	return format.ReadRange(x.file, x.file.Size, make([]byte, x.start-bracket), bracket, x.start)
}

func (x *index) findCheckpoints() error {
	file, done := storage.InOrder(x.ctx, x.file.ReaderAt, x.start, x.end)
	defer done()
	gap := format.CheckpointBytes(x.file.Size)
	x.points = []format.Checkpoint{{Offset: x.start}}
	var commas int64
	err := x.scan(file, x.start, x.end, func(end int64) bool {
		commas++
		if end-x.points[len(x.points)-1].Offset >= gap {
			x.points = append(x.points, format.Checkpoint{Offset: end, Records: commas})
		}
		return true
	})
	x.points = append(x.points, format.Checkpoint{Offset: x.end, Records: x.records})
	if err == nil && commas != max(x.records-1, 0) {
		return errChanged
	}
	return err
}

// load finds the ends of the records that lead up to a checkpoint.
func (x *index) load(stretch int) error {
	if stretch == x.stretch {
		return nil
	}
	from, to := x.points[stretch-1], x.points[stretch]
	x.stretch, x.ends = 0, x.ends[:0]
	err := x.scan(x.file, from.Offset, to.Offset, func(end int64) bool {
		x.ends = append(x.ends, end)
		return true
	})
	if to.Offset == x.end {
		x.ends = append(x.ends, x.end)
	}
	if err != nil || int64(len(x.ends)) != to.Records-from.Records {
		return cmp.Or(err, errChanged)
	}
	x.stretch = stretch
	return nil
}

func (x *index) RecordEnd(n int64) (int64, error) {
	if n == 0 {
		return x.start, nil
	}
	stretch := sort.Search(len(x.points), func(i int) bool { return x.points[i].Records >= n })
	if err := x.load(stretch); err != nil {
		return 0, err
	}
	return x.ends[n-x.points[stretch-1].Records-1], nil
}

func (x *index) PrefetchEnds(_, _ int64, _ int) {}

func (x *index) RecordsWithin(offset int64) (int64, error) {
	switch {
	case offset >= x.end:
		return x.records, nil
	case offset <= x.start:
		return 0, nil
	}
	stretch := sort.Search(len(x.points), func(i int) bool { return x.points[i].Offset > offset })
	err := x.load(stretch)
	within, _ := slices.BinarySearch(x.ends, offset+1)
	return x.points[stretch-1].Records + int64(within), err
}

func (x *index) Checkpoints() []format.Checkpoint { return x.points }

// WithoutHeaders drops the last comma, so that brackets around the segment make it an array.
func (x *index) WithoutHeaders(whole weight.Segment) iter.Seq2[weight.Segment, error] {
	if whole.Offset+whole.Bytes < x.end {
		whole.Bytes--
	}
	return func(yield func(weight.Segment, error) bool) { yield(whole, nil) }
}

func (x *index) EncodeLine(string) ([]byte, error) {
	return nil, errors.New("a JSON array has no place for a line between its blocks; write each as a file with --out")
}

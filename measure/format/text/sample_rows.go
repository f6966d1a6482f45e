package text

import (
	"cmp"
	"context"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// SampleRows indexes the file, and then reads the records of n random numbers. Windows at random offsets
// would read less, but cannot always tell a record from a line inside a quoted field.
func (t fileTable) SampleRows(ctx context.Context, n int, random *rand.Rand) (*format.RowSample, error) {
	f, reading, err := detectFile(ctx, t.Input)
	// Values in another encoding would need decoding.
	if f == nil || f.encoding.name != "" || reading.HeaderInBody {
		return nil, err
	}
	sample := &format.RowSample{Names: columnNames(scan.New(reading.Syntax), f.head[:reading.BodyStart], &reading, nil)}
	counter := chunkedCount{in: t.Input, file: f, isIndexing: true}
	result, err := counter.count(ctx, reading)
	// Reading the rows in order copes with a count that has overturned the kind of file.
	if err != nil || result.Format.Kind != reading.Format.Kind {
		return nil, err
	}
	sample.Outcome = result.Outcome
	x := newIndex(ctx, t.Input.Pool, f, &result)
	scanner := scan.New(x.layout.syntax)
	for _, number := range drawNumbers(int64(n), result.Records, random) {
		record, err := x.readRecord(scanner, number)
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return nil, err
		}
		sample.Records = append(sample.Records, record)
	}
	return sample, nil
}

// drawNumbers picks n different numbers from 1 to total by Floyd's algorithm, and sorts them.
func drawNumbers(n, total int64, random *rand.Rand) []int64 {
	isDrawn := map[int64]bool{}
	for limit := max(total-n, 0) + 1; limit <= total; limit++ {
		number := 1 + random.Int64N(limit)
		if isDrawn[number] {
			number = limit
		}
		isDrawn[number] = true
	}
	return slices.Sorted(maps.Keys(isDrawn))
}

// readRecord reads the record of a number, from 1, in a file that needs no decoding.
func (x *index) readRecord(scanner *scan.Scanner, number int64) (format.Record, error) {
	from, fromErr := x.RecordEnd(number - 1)
	to, toErr := x.RecordEnd(number)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return format.Record{}, err
	}
	if to-from > format.MaxRecordBytes {
		return format.Record{}, errTooLong(number)
	}
	data, err := x.file.read(make([]byte, to-from), from, to)
	if err != nil {
		return format.Record{}, err
	}
	syntax := &x.layout.syntax
	scanner.Reset(*syntax)
	// Blank lines, comments and repeated headers may come first.
	for row, fields := range scanner.SplitRows(data) {
		if row.Class == scan.Record {
			return format.NewRecord(data[row.Start:row.End], fields, syntax.Value), nil
		}
	}
	return format.Record{}, storage.Errorf(storage.StatusChanged, "has lost records since it was counted")
}

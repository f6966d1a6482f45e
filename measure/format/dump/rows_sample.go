package dump

import (
	"cmp"
	"context"
	"slices"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/dump/internal/lex"
	"github.com/weighbridge/weighbridge/measure/format/text"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/internal/runs"
	"github.com/weighbridge/weighbridge/measure/storage"
)

var (
	errNoValues = storage.Errorf(storage.StatusUnsupported, "has rows that are not written as lists of values, and can only be counted")
	errRenamed  = storage.Errorf(storage.StatusUnsupported, "is renamed after its rows, which are not sampled; load the script and dump the result")
)

// rowSampler samples the wanted tables while the parser counts them. Its methods do nothing if it is nil.
type rowSampler struct {
	// request returns nil for a table that is not wanted.
	request func(*table) *format.RowRequest
	tables  map[*table]*tableSample
	// listed is the column list of the current statement, if it has one.
	listed []string
	feeder text.RowFeeder
	row    []byte
	buffer []byte
	// copyFields is shared by all COPY statements that have the same options.
	copyFields *text.FieldDecoder
}

// tableSample has offsets that count only the table's own bytes.
type tableSample struct {
	picker *runs.Picker
	// defined are the columns from before any rows, and columns those of the latest statement.
	defined, columns []string
	// decode is for the latest statement's columns, and for strings that are written in style.
	decode runs.Decoder
	style  literalStyle
	err    error
}

func newRowSampler(request func(*table) *format.RowRequest) *rowSampler {
	return &rowSampler{request: request, tables: map[*table]*tableSample{}, buffer: make([]byte, lex.MinBufferBytes)}
}

// sampleWanted has the reading sample the members that its input wants.
func (r *reading) sampleWanted() {
	r.sampler = newRowSampler(func(t *table) *format.RowRequest {
		request := r.in.WantedRows(r.in.MemberPath(r.memberName(t)))
		if request == nil && t.name.database != "" { // A second database may yet come.
			request = r.in.WantedRows(r.in.MemberPath(t.name.database + "/" + t.name.String()))
		}
		return request
	})
}

// start is called as a statement starts to fill a table.
func (s *rowSampler) start(t *table) {
	if s == nil || t.isInternal {
		return
	}
	s.listed = nil
	if _, isKnown := s.tables[t]; isKnown {
		return
	}
	s.tables[t] = nil
	request := s.request(t)
	if request != nil {
		s.tables[t] = &tableSample{picker: runs.NewPicker(request), defined: t.columns}
	}
}

// of returns nil for a table that is not being sampled.
func (s *rowSampler) of(t *table) *tableSample {
	if s == nil {
		return nil
	}
	return s.tables[t]
}

// takeColumns reports whether the current statement has other columns than the table's last.
func (s *rowSampler) takeColumns(t *tableSample) (hasChanged bool) {
	columns := s.listed
	if columns == nil {
		columns = t.defined
	}
	hasChanged = !slices.Equal(columns, t.columns)
	if hasChanged {
		t.columns, t.decode = columns, nil
	}
	return hasChanged
}

// named gives the values the names of the present columns, if there are as many.
func (t *tableSample) named(decode func(text []byte) []format.Value) runs.Decoder {
	columns := t.columns
	return func(text []byte) ([]string, []format.Value) {
		values := decode(text)
		if len(values) != len(columns) {
			return nil, values
		}
		return columns, values
	}
}

func (p *parser) offsetIn(t *table) int64 { return t.bytes + p.Offset() - p.start }

// skippable is how many of the next n bytes may be passed without a look at their rows.
func (p *parser) skippable(t *table, n int) int {
	sample := p.sampler.of(t)
	if sample == nil {
		return n
	}
	return int(min(sample.picker.Skippable(p.offsetIn(t)), int64(n)))
}

// sampleRow consumes a row from just past its "(".
func (p *parser) sampleRow(run *insertRun, t *tableSample) {
	s, offset := p.sampler, p.offsetIn(run.table)
	s.row = s.row[:0]
	p.Tee(func(more []byte) {
		if len(s.row)+len(more) > format.MaxRecordBytes {
			t.err = runs.ErrTooLong
		} else {
			s.row = append(s.row, more...)
		}
	})
	p.skipRow(run)
	p.Tee(nil)
	style := literalStyle{p.Dialect, p.Quoting}
	if t.decode == nil || style != t.style {
		t.style = style
		t.decode = t.named(func(text []byte) []format.Value { return style.decodeRow(text, s.buffer) })
	}
	t.picker.Add(offset, p.line, s.row, t.decode)
}

// sampleUnusualRow takes DEFAULT VALUES for a row only as pg_dump writes it, for a table with no columns.
func (p *parser) sampleUnusualRow(t *table) {
	switch sample := p.sampler.of(t); {
	case sample == nil:
	case p.Is("VALUES") && len(t.columns) == 0 && sample.decode == nil:
		sample.picker.Add(p.offsetIn(t), p.line, []byte("()"), func([]byte) ([]string, []format.Value) { return nil, nil })
	default:
		sample.err = errNoValues
	}
}

// sampleCopy starts on the rows of a COPY. It returns what takes their text, and what to call after them.
func (p *parser) sampleCopy(t *table, o copyOptions, syntax scan.Syntax) (feed func([]byte), finish func()) {
	s, sample := p.sampler, p.sampler.of(t)
	s.takeColumns(sample)
	if o.isCSV && o.null == nil {
		o.null = new("")
	}
	if s.copyFields == nil || s.copyFields.Syntax != syntax || s.copyFields.Null != o.null {
		s.copyFields = &text.FieldDecoder{Syntax: syntax, Null: o.null}
	}
	fields, f := s.copyFields, &s.feeder
	f.Picker, f.Syntax, f.Offset, f.Line, f.SkipsHeader = sample.picker, syntax, p.offsetIn(t), p.Line(), o.hasHeader
	f.Decode = sample.named(func(text []byte) []format.Value {
		_, values := fields.Decode(text)
		return values
	})
	f.Start()
	take := f.FeedLines
	if o.isCSV {
		take = f.Feed
	}
	feed = func(text []byte) {
		if sample.err == nil {
			sample.err = take(text)
		}
	}
	return feed, func() { f.Finish() }
}

// finish is for a table of a dump that has been read to its end.
func (s *rowSampler) finish(t *table) (format.RowSample, error) {
	drawn := s.of(t)
	switch {
	case drawn == nil && t.records > 0:
		return format.RowSample{}, errRenamed
	case drawn == nil:
		return format.RowSample{Names: t.columns, Whole: true}, nil
	case drawn.err != nil:
		return format.RowSample{}, drawn.err
	}
	sample := drawn.picker.Finish(t.bytes, t.records)
	s.tables[t] = nil
	if len(sample.Records) == 0 {
		sample.Names = t.columns
	}
	return sample, nil
}

// SampleRows gives what was drawn as the dump was read.
func (t countedTable) SampleRows(context.Context, format.RowRequest) (format.RowSample, error) {
	sample, err := t.sampler.finish(t.table)
	sample.Format = t.result.Format
	return sample, err
}

func (t fragmentTable) SampleRows(ctx context.Context, request format.RowRequest) (format.RowSample, error) {
	r, err := openReading(ctx, t.in, 0)
	if err != nil {
		return format.RowSample{}, err
	}
	r.sampler = newRowSampler(func(*table) *format.RowRequest { return &request })
	if err := r.parseWhole(); err != nil {
		return format.RowSample{}, err
	}
	only, err := r.onlyTable()
	if err != nil {
		return format.RowSample{}, err
	}
	sample, err := r.sampler.finish(cmp.Or(only, new(table)))
	sample.Format = t.in.Known.Format
	return sample, err
}

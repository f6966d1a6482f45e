package dump

import (
	"context"
	"slices"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/dump/internal/lex"
	"github.com/weighbridge/weighbridge/measure/format/dump/internal/rowscan"
	"github.com/weighbridge/weighbridge/measure/weight"
)

const (
	// Windows have one size for all tables, since the first says nothing of the others. A row that is longer than
	// reachBytes is spread over only that much of its start.
	cellBytes   = 2 << 10
	marginBytes = 1 << 10
	reachBytes  = 32 << 10
	// maxSchemaFactor times the limit on a row is how much is read to find the first row.
	maxSchemaFactor = 16
)

// sample estimates all of a dump's tables together, since a window among rows seldom shows whose they are.
// Its offsets and lengths are in code units.
type sample struct {
	units  units
	limits format.SampleLimits
	size   format.WindowSize
	style  rowscan.Style
	// firstRows is where the schema ends. headRecords lie before headEnd.
	firstRows, headEnd, headRecords int64
	format                          dialect.Format
	findings                        []weight.Finding

	windows []window
	// seen has the rows that start in each cell that was read, by its offset.
	seen           map[int64]int64
	isContradicted bool
	// dense are the ranges that were weighed by themselves. Windows there count as having usualDensity,
	// and excess is the rest.
	dense        []span
	usualDensity float64
	excess       [2]format.Excess
}

type span struct{ from, to int64 }

// window is what one cell showed.
type window struct {
	span
	// density is the rows for each unit. If the quotes could not be paired, it may be off by as much as doubt.
	density, doubt float64
	// shares has the rows in each cellBytes of it.
	shares []float64
	// rows start in the cell. The first has this many fields, or 0 if none was seen whole.
	rows, fields   int64
	isContradicted bool
}

func (d dumpFile) NewSample(ctx context.Context, limits format.SampleLimits) (format.Sample, error) {
	r, isWhole, err := d.readStart(ctx, 1, maxSchemaFactor*limits.MaxRowBytes)
	if err != nil || isWhole {
		return nil, err
	}
	if err := r.checkTail(); err != nil {
		return nil, err
	}
	s := &sample{
		units: r.units(), limits: limits, headRecords: r.records, format: r.describe(nil), findings: r.sampleFindings(),
		size: format.WindowSize{Cell: cellBytes, Margin: marginBytes, Reach: min(reachBytes, limits.MaxRowBytes)},
		seen: map[int64]int64{}, firstRows: r.firstRows, headEnd: r.Offset(),
		style: rowscan.Style{
			IsCopy: r.hasCopy, Quote: r.inserts.pattern.Quote, Backslash: r.BackslashIn(r.inserts.pattern.Quote),
			RowsStartLines: r.marks.tool != "" && r.Dialect != lex.MySQL,
		},
	}
	isDecoded := r.stored != nil
	isUnusual := slices.ContainsFunc(r.tables, func(t *table) bool { return t.isUnusual && t.records > r.records/2 })
	if r.records == 0 || isUnusual || isDecoded && s.units.bytes == 1 && !r.in.Settings.ASCII() {
		return nil, nil
	}
	if isDecoded {
		s.firstRows = 0 // It is an offset in the decoded text.
	}
	if limits.IsSlow {
		slow := limits.WindowSize(0, 0)
		s.size.Cell, s.size.Margin = slow.Cell/s.units.bytes, min(slow.Margin, s.size.Reach)
	}
	return s, nil
}

func (s *sample) Read(_ context.Context, fraction float64) (add func(), err error) {
	at := min(int64(fraction*float64(s.units.size())), s.units.size()-1)
	w, _, err := s.readCell(at/s.size.Cell*s.size.Cell, s.size)
	return func() {
		s.windows = append(s.windows, w)
		s.isContradicted = s.isContradicted || w.isContradicted
		if w.from >= s.headEnd {
			s.seen[w.from] = w.rows
		}
	}, err
}

// readCell widens the margins until they show where the cell's first row starts and its last one ends.
// It also returns how many bytes it has read.
func (s *sample) readCell(from int64, size format.WindowSize) (w window, bytesRead int64, err error) {
	w.span = span{from, min(from+size.Cell, s.units.size())}
	if w.to <= s.firstRows {
		s.weigh(&w, from, rowscan.Rows{})
		return w, 0, nil
	}
	var data []byte
	limit := span{max(w.from-size.Reach-size.Margin, 0), min(w.to+size.Reach+size.Margin, s.units.size())}
	want := span{max(w.from-size.Margin, limit.from), min(w.to+size.Margin, limit.to)}
	for have := (span{want.from, want.from}); ; {
		before, err := s.units.read(want.from, have.from)
		if err != nil {
			return w, 0, err
		}
		after, err := s.units.read(have.to, want.to)
		if err != nil {
			return w, 0, err
		}
		data, have = slices.Concat(before, data, after), want
		found := s.style.FindRows(data)
		n := len(found.Starts)
		if n == 0 || have.from+int64(found.Starts[0].Offset) > w.from {
			want.from = max(w.from-4*(w.from-have.from), limit.from)
		}
		if n == 0 || have.from+int64(found.Starts[n-1].Offset) < w.to {
			want.to = min(w.to+4*(have.to-w.to), limit.to)
		}
		if want == have {
			s.weigh(&w, have.from, found)
			return w, int64(len(data)) * s.units.bytes, nil
		}
	}
}

// weigh spreads each row evenly over its length, so that a cell within a long row has its share of it.
func (s *sample) weigh(w *window, offset int64, found rowscan.Rows) {
	w.shares = make([]float64, (w.to-w.from+cellBytes-1)/cellBytes)
	for i, start := range found.Starts {
		from := offset + int64(start.Offset)
		to := min(from+s.size.Reach, s.units.size())
		if i+1 < len(found.Starts) {
			to = min(to, offset+int64(found.Starts[i+1].Offset))
		}
		if !start.IsRow || to <= w.from || from >= w.to || from < s.firstRows {
			continue
		}
		for at := max(from, w.from); at < min(to, w.to); at = (at/cellBytes + 1) * cellBytes {
			share := float64(min(to, (at/cellBytes+1)*cellBytes)-at) / float64(to-from)
			w.shares[(at-w.from)/cellBytes] += share
			w.density += share / float64(w.to-w.from)
		}
		if from >= w.from {
			w.rows++
		}
		if w.fields == 0 {
			w.fields = int64(start.Fields)
		}
	}
	w.isContradicted = found.IsOtherStyle
	if found.IsDoubtful {
		w.doubt, w.rows = w.density, 0
	}
}

// FollowUps are none, since a window reads what it needs at once.
func (s *sample) FollowUps() []format.FollowUp { return nil }

func (s *sample) Densities() []format.Figures {
	densities := make([]format.Figures, len(s.windows))
	for i, w := range s.windows {
		for _, d := range s.dense {
			for at := max(d.from, w.from); at < min(d.to, w.to); at += cellBytes {
				usual := s.usualDensity * float64(min(cellBytes, w.to-at))
				w.density += (usual - w.shares[(at-w.from)/cellBytes]) / float64(w.to-w.from)
			}
		}
		densities[i].Add(format.Figures{Records: w.density, DoubtBelow: w.doubt, DoubtAbove: w.doubt}, 1/float64(s.units.bytes))
	}
	return densities
}

func (s *sample) Facts() format.SampleFacts {
	unit := s.units.bytes
	return format.SampleFacts{
		Window:      format.WindowSize{Cell: s.size.Cell * unit, Margin: s.size.Margin * unit, Reach: s.size.Reach * unit},
		HeadDensity: float64(s.headRecords) / float64(max(s.headEnd-s.firstRows, 1)*unit),
		MinRecords:  s.headRecords, Excess: s.excess, IsContradicted: s.isContradicted,
	}
}

func (s *sample) SeenRecords() int64 {
	seen := s.headRecords
	for _, rows := range s.seen {
		seen += rows
	}
	return seen
}

func (s *sample) Describe(format.Figures) (dialect.Format, []weight.Finding) {
	all := findings(slices.Clone(s.findings))
	if s.isContradicted {
		all.add(weight.Ambiguous, "The dump has both COPY and INSERT statements, and the estimate covers only one kind. Count it.", 0)
	}
	return s.format, all
}

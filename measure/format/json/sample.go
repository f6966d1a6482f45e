package json

import (
	"bytes"
	"context"
	"slices"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/weight"
)

const (
	// The head is read until it has headRecords, and each end must have fewestRecords to show their shape.
	headRecords   = 64
	fewestRecords = 4
	// A cell holds about cellRecords, so that whole commas add little rounding noise.
	cellRecords = 12
	// A window grows to reachRecords times the longest of the first records, in search of a whole one.
	reachRecords = 8
	shapeBytes   = 256 << 10
	tailBytes    = 8 << 10
	// notableDoubt is the fraction of an estimate from which doubt gets a finding.
	notableDoubt = 0.001
)

// sample estimates an array by the commas between its records. A window starts at an unknown depth, so it takes
// the commas at its lowest level, and only if the elements between them have the shape of the first records.
type sample struct {
	file     *format.File
	encoding string
	// The records lie from start to end.
	start, end int64
	// chosen is the reading of the first headBytes.
	chosen    choice
	headBytes int64
	// depth is how many brackets are open around a record.
	depth int
	// mayHaveTwin is set if another array of the same shape may follow, which no window would show.
	mayHaveTwin bool
	shape       shape
	size        format.WindowSize
	// endDensities are the records per byte at the start and at the end, and headRecords were seen at the start.
	endDensities [2]float64
	headRecords  int64

	windows []window
	// nearest has the windows that are nearest to the start and to the end.
	nearest        [2]window
	isContradicted bool
}

// NewSample takes the first bytes of a file, in which a document begins at an offset. It returns nil unless
// the records are those of one array that reaches from the head to the tail, and a window can tell them.
func NewSample(ctx context.Context, in *format.Input, head []byte, start int64, limits format.SampleLimits) (format.Sample, error) {
	s := &sample{file: in.File}
	s.encoding, _ = in.Settings.TextEncoding()
	ok, err := s.readHead(ctx, in.Settings, head, start, limits)
	if ok {
		ok, err = s.readTail(ctx, limits)
	}
	if !ok {
		return nil, err
	}
	return s, nil
}

func (s *sample) isWrapped() bool { return s.depth > 1 }

// extend reads what data lacks of the range from one offset to another. data starts at offset.
func (s *sample) extend(ctx context.Context, data []byte, offset, from, to int64) ([]byte, error) {
	grown := make([]byte, to-from)
	held := int64(copy(grown[offset-from:], data))
	for _, gap := range [][2]int64{{from, offset}, {offset + held, to}} {
		if gap[0] == gap[1] {
			continue
		}
		if _, err := format.ReadRange(s.file, s.file.Size, grown[gap[0]-from:], gap[0], gap[1]); err != nil {
			return nil, err
		}
	}
	return grown, ctx.Err()
}

func (s *sample) readHead(ctx context.Context, settings dialect.Settings, head []byte, start int64, limits format.SampleLimits) (bool, error) {
	counter := scan.NewJSONCounter(settings.JSONKey)
	var document scan.Document
	for s.headBytes = start; ; {
		if counter.Feed(head[s.headBytes:]) != nil {
			return false, nil //nolint:nilerr // A count names the fault.
		}
		s.headBytes, document = int64(len(head)), counter.Document()
		s.chosen = choose(document, settings)
		more := min(4*s.headBytes, limits.MaxRowBytes, s.file.Size)
		if s.chosen.likeliest.grows && s.chosen.likeliest.records > headRecords || more <= s.headBytes {
			break
		}
		var err error
		head, err = s.extend(ctx, head, 0, 0, more)
		if err != nil {
			return false, err
		}
	}
	array, found := s.chosen.onlyArray(&document)
	if !found || !array.Open || !s.chosen.likeliest.grows || document.Values > 0 {
		return false, nil
	}
	s.start = start + array.Start + 1
	wrapper := parseFrom(head[start:s.start], 0, 0)
	// Detection may have read far more than the shape needs.
	meanBytes := array.Bytes / max(array.Elements, 1)
	records := head[s.start:min(s.headBytes, s.start+max(shapeBytes, headRecords*meanBytes))]
	first := parseFrom(records, 0, '[')
	if first != nil && s.chosen.likeliest.header && len(first.commas) > 0 {
		s.start, records = s.start+int64(first.commas[0]+1), records[first.commas[0]+1:]
		first = parseFrom(records, 0, ',')
	}
	if wrapper == nil || first == nil || len(first.commas) < fewestRecords || len(first.outer) == 0 {
		return false, nil
	}
	s.depth = wrapper.unclosed
	// GeoJSON defines one array of features. Any other wrapper is free to hold several arrays.
	isGeoJSON := array.Key == "features" && bytes.Contains(head[start:s.start], []byte(`"FeatureCollection"`))
	s.mayHaveTwin = s.isWrapped() && !isGeoJSON
	s.headRecords = s.chosen.likeliest.records
	s.sizeWindows(first.commas, limits)
	s.shape, found = learnShape(first, s.isWrapped())
	return found, nil
}

// sizeWindows takes the commas that end the first records.
func (s *sample) sizeWindows(commas []int, limits format.SampleLimits) {
	var longest, previous int64
	for _, comma := range commas {
		longest, previous = max(longest, int64(comma)-previous), int64(comma)
	}
	mean := max(previous/int64(len(commas)), 1)
	s.endDensities[0] = max(1/float64(mean), fewestRecords/float64(commas[fewestRecords-1]+1))
	s.size = limits.WindowSize(mean, longest)
	s.size.Cell = max(s.size.Cell, min(cellRecords*mean, limits.MaxRowBytes/16))
	s.size.Reach = min(max(4*s.size.Reach, reachRecords*longest), limits.MaxRowBytes)
}

// readTail finds the end of the records: a bracket that closes an array of their shape, at their depth.
func (s *sample) readTail(ctx context.Context, limits format.SampleLimits) (ok bool, err error) {
	var data []byte
	size := s.file.Size
	for n := max(tailBytes, s.size.Cell); ; n *= 4 {
		from := max(size-min(n, limits.MaxRowBytes), s.start)
		data, err = s.extend(ctx, data, size-int64(len(data)), from, size)
		if err != nil {
			return false, err
		}
		text := bytes.TrimRight(data, " \t\r\n\x1a")
		tail := parseExcerpt(text)
		switch {
		case tail == nil || len(text) == 0:
			return false, nil
		case text[len(text)-1] != ']' && text[len(text)-1] != '}', !tail.endsInString && tail.unclosed+len(tail.commas) > 0:
			return false, errUnclosed
		}
		// The array is as many brackets from the end as it was from the start.
		if len(tail.closers) >= s.depth {
			closer := tail.closers[len(tail.closers)-s.depth]
			s.end = from + int64(closer)
			if text[closer] != ']' {
				return false, nil
			}
			records := parseExcerpt(text[:closer])
			if records != nil && len(records.commas) >= fewestRecords && len(records.outer) > 0 {
				s.endDensities[1] = fewestRecords / float64(closer-records.commas[len(records.commas)-fewestRecords])
				isLike := slices.ContainsFunc(records.outer, s.shape.isRecord) && !s.shape.isOtherTable(records.outer)
				return isLike || !s.isWrapped() && !slices.ContainsFunc(records.outer, s.shape.isNested), nil
			}
		}
		if n >= limits.MaxRowBytes || from == s.start {
			return false, nil
		}
	}
}

func (s *sample) hasNoInterval() bool { return s.isContradicted || s.mayHaveTwin }

func (s *sample) Facts() format.SampleFacts {
	facts := format.SampleFacts{
		Window: s.size, HeadDensity: s.endDensities[0], MinRecords: s.headRecords, IsContradicted: s.hasNoInterval(), HasNoLines: true,
	}
	// A run of short records at either end may stop anywhere before the nearest window.
	for i, unseenBytes := range []int64{s.nearest[0].from - s.start, s.end - s.nearest[1].to} {
		w := s.nearest[i]
		density := w.Records / float64(max(w.to-w.from, 1))
		if len(s.windows) > 0 && s.endDensities[i] > 2*density {
			facts.Excess[i].DoubtAbove = (s.endDensities[i] - density) * float64(unseenBytes)
		}
	}
	return facts
}

func (s *sample) FollowUps() []format.FollowUp { return nil }

// DenseEnds has nothing to read, since Facts allows for them.
func (s *sample) DenseEnds(format.Figures, int64) []func(context.Context) error { return nil }

func (s *sample) Densities() []format.Figures {
	densities := make([]format.Figures, len(s.windows))
	for i, w := range s.windows {
		densities[i].Add(w.Figures, float64(s.cells())/float64(s.file.Size))
	}
	return densities
}

func (s *sample) SeenRecords() int64 {
	if s.hasNoInterval() {
		return s.headRecords // The windows may have counted something else.
	}
	seen := s.headRecords
	isCounted := map[int64]bool{}
	for _, w := range s.windows {
		if !isCounted[w.from] && w.from >= s.headBytes {
			isCounted[w.from] = true
			seen += int64(w.Records - w.DoubtBelow)
		}
	}
	return seen
}

func (s *sample) Describe(estimate format.Figures) (dialect.Format, []weight.Finding) {
	result := s.chosen.result(estimate.Records / float64(s.chosen.likeliest.records))
	result.Format.Encoding = s.encoding
	note := func(code, message string) {
		result.Findings = append(result.Findings, weight.Finding{Code: code, Message: message, Total: 1})
	}
	var doubt float64
	for _, density := range s.Densities() {
		doubt += (density.DoubtBelow + density.DoubtAbove) * float64(s.file.Size) / float64(len(s.windows))
	}
	switch {
	case s.isContradicted:
		note("sample_contradicts", "Parts of the JSON are not one array of records like the first, so there is no interval. Count it to be sure.")
	case s.mayHaveTwin:
		note("sample_contradicts", "Another array of like records may follow this one, and a sample cannot tell the two apart, "+
			"so there is no interval. Count it to be sure.")
	case doubt >= max(1, notableDoubt*estimate.Records):
		note("sample_unsure", "Some elements are unlike the first records, and may lie inside records, so the interval is wider. "+
			"Count the file to be sure.")
	}
	return result.Format, result.Findings
}

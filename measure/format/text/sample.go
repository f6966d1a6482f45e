package text

import (
	"context"
	"fmt"
	"slices"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/json"
	"github.com/weighbridge/weighbridge/measure/format/text/detect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// sample is what the two ends and the windows have shown of one file.
type sample struct {
	body
	reading detect.Reading
	tail    detect.Tail
	// storedBytes is the size of the file, and threads how many reads of it may be in flight.
	storedBytes int64
	threads     int
	window      format.WindowSize
	// isRegular says that the first rows have one number of fields, so that another number is evidence.
	isRegular bool
	// headDensity and endDensity are the records per byte at the two ends, where endRecords were seen.
	headDensity, endDensity float64
	endRecords              int64
	// denseEnds are those of the start and of the end.
	denseEnds [2]denseEnd
	evidence  quoteEvidence
	windows   []*window
}

// NewSample detects the reading, sizes the windows by the first rows, and finds the end of the body.
func (t fileTable) NewSample(ctx context.Context, limits format.SampleLimits) (format.Sample, error) {
	in := t.Input
	f, w, err := openFile(ctx, in)
	if f == nil {
		return nil, err
	}
	s := &sample{storedBytes: in.File.Size, threads: in.Pool.Threads()}
	reading := &s.reading
	var ok bool
	err = limits.CPU.Do(ctx, func(*pool.Worker) (err error) {
		*reading, ok, err = f.detect(in, w)
		if ok {
			f.ignoreLossyHeader(reading)
			s.studyHead(scannerOf(w), f.head[min(reading.BodyStart, int64(len(f.head))):], limits)
		}
		return err
	})
	if err == nil && reading.Format.Kind == dialect.JSON && f.units == nil {
		return json.NewSample(ctx, in, f.head, reading.BodyStart, limits)
	} else if !ok {
		return nil, err
	}
	if err := s.findBody(ctx, f, w); err != nil || s.start >= s.end {
		return nil, err
	}
	return s, nil
}

// findBody reads the end of the file.
func (s *sample) findBody(ctx context.Context, f *file, w *pool.Worker) (err error) {
	s.tail, err = f.tail(w, &s.reading)
	s.body = body{file: f, syntax: s.reading.Syntax, start: s.reading.BodyStart, end: f.size - s.tail.Bytes}
	if err != nil || s.start >= s.end {
		return err
	}
	return s.checkEnd(ctx, w)
}

func (s *sample) studyHead(scanner *scan.Scanner, head []byte, limits format.SampleLimits) {
	syntax := s.reading.Syntax
	var rows, ragged, longest, bytes int
	scanner.Reset(syntax)
	for row := range scanner.Rows(head) {
		if row.End == len(head) {
			break
		}
		rows++
		longest = max(longest, row.End-row.Start)
		bytes = row.End
		if row.Class == scan.Record {
			s.endRecords++
			if row.Fields != syntax.Columns {
				ragged++
			}
		}
	}
	s.isRegular = syntax.Columns > 1 && 10*int64(ragged) <= s.endRecords
	s.headDensity = float64(max(s.endRecords, 1)) / float64(max(len(head), 1))
	if rows == 0 {
		// The first row is longer than the head; take it to be twice as long.
		rows, longest, bytes = 1, len(head), 2*len(head)
	}
	s.window = limits.WindowSize(int64(bytes/rows), int64(longest))

	if syntax.Quote != 0 {
		start := excerpt{data: head, offset: s.reading.BodyStart, atStart: true}
		s.evidence.add(s.parse(scanner, &start, false).evidence)
	}
}

// checkEnd fails a file whose last bytes show it to stop inside quotes.
func (s *sample) checkEnd(ctx context.Context, w *pool.Worker) error {
	last := window{from: max(s.start, s.end-s.window.Cell), to: s.end}
	if err := s.readWindow(ctx, &last); err != nil {
		return err
	}
	isUnclosed := last.outside.isUnclosed
	if last.certainty.isOpen() {
		if _, err := s.trace(ctx, w, &last, 4*format.MinReachBytes); err != nil {
			return err
		}
		isUnclosed = last.searchedBytes == 0 &&
			(last.traced == insideQuotes && last.inside.isUnclosed || last.traced == outsideQuotes && isUnclosed)
	}
	if isUnclosed && s.reading.Syntax.Escaped {
		return storage.Errorf(storage.StatusCutOff, "the last row ends in an escaped line break; check whether the export finished")
	}
	// A quote before whole rows of the table may be just text, which only a count can decide.
	if isUnclosed && (last.isUnterminated || last.evidence.unclosedRow == 0) {
		return storage.Errorf(storage.StatusCutOff, "a quote near the end is never closed; check whether the export finished")
	}
	s.evidence.add(last.evidence)
	s.endDensity = last.outside.records / float64(last.to-last.from)
	s.endRecords = max(s.endRecords, min(last.outside.recordEnds, 1))
	return nil
}

func (s *sample) Facts() format.SampleFacts {
	return format.SampleFacts{
		Window: s.window, HeadDensity: s.headDensity, MinRecords: s.endRecords,
		Excess:         [2]format.Excess{s.denseEnds[0].excess, s.denseEnds[1].excess},
		IsContradicted: s.evidence.contradictsReading(),
	}
}

func (s *sample) Densities() []format.Figures {
	traces := s.countTraces()
	densities := make([]format.Figures, len(s.windows))
	linesAroundBody := float64(s.reading.Head.Sum() + s.tail.Lines.Sum())
	for i, w := range s.windows {
		densities[i].Add(s.cellFigures(w, traces[w.certainty]), float64(s.cells())/float64(s.storedBytes))
		densities[i].Lines += linesAroundBody / float64(s.storedBytes)
	}
	return densities
}

// cellFigures mixes the window's two tallies by the chance that it starts outside quotes.
func (s *sample) cellFigures(w *window, similar traceCounts) format.Figures {
	chance, in, out := s.chanceOutside(w, similar), w.inside, w.outside
	records := func(outside float64) float64 { return in.records + outside*(out.records-in.records) }
	cell := format.Figures{Records: records(chance.likeliest), Lines: in.lines + chance.likeliest*(out.lines-in.lines)}
	if w.certainty == presumedOutside {
		cell.Lines = out.lines
	}
	cell.DoubtBelow = cell.Records - min(records(chance.low), records(chance.high)) + out.doubtful*chance.low
	cell.DoubtAbove = max(records(chance.low), records(chance.high)) - cell.Records + out.doubtful*chance.low
	if s.evidence.quotesAreText {
		cell = format.Figures{Records: cell.Lines, Lines: cell.Lines}
	}
	for i := range s.denseEnds {
		if s.denseEnds[i].holds(w) {
			cell = format.Figures{}
			cell.Add(s.denseEnds[i].usual, float64(w.to-w.from))
		}
	}
	return cell
}

func (s *sample) SeenRecords() int64 {
	var seen int64
	isCounted := make(map[int64]bool, len(s.windows))
	for _, w := range s.windows {
		if !isCounted[w.from] && s.isTrusted(w) {
			isCounted[w.from] = true
			seen += w.outside.recordEnds
		}
	}
	return max(seen, s.endRecords)
}

// notableDoubt is the fraction of an estimate from which doubt gets a finding.
const notableDoubt = 0.001

func (s *sample) Describe(estimate format.Figures) (dialect.Format, []weight.Finding) {
	findings := slices.Clone(s.reading.Findings)
	for _, doubt := range s.tail.Doubts {
		doubt.Lines = nil // Only a count can number the last lines.
		findings = append(findings, doubt.RelativeFinding())
	}
	note := func(code, message string) {
		findings = append(findings, weight.Finding{Code: code, Message: message, Total: 1})
	}
	doubt := max(estimate.DoubtBelow, estimate.DoubtAbove)
	switch {
	case s.evidence.hasEarlyEndMarker:
		note("sample_contradicts", `The line \. ends the data well before the file does, so there is no interval. Count it to be sure.`)
	case s.evidence.contradictsReading():
		note("sample_contradicts", "A quote takes in lines that look like rows and was not seen to close properly, so there is "+
			"no interval. Count the file, or set quote to none if its quotes are just text.")
	case doubt >= max(1, notableDoubt*estimate.Records):
		note("sample_unsure", fmt.Sprintf("About %s may or may not be records, depending on quotes or comments "+
			"that the sample cannot settle, so the interval is wider. Count the file to be sure.", wording.Plural(weight.Roughly(doubt), "line")))
	}
	return s.reading.Format, findings
}

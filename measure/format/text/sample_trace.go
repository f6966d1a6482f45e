package text

import (
	"cmp"
	"context"
	"math"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
)

// A window that lies wholly inside one quoted field has no quote to show that. Such a window is traced:
// the file is read backwards from it until a quote tells.

const (
	maxTraceBytes   = 4 << 20
	firstTraceBytes = 16 << 10
	// When this many windows of other text trace to the same result, the rest are taken to have it too.
	agreeingTraces = 8
)

// traceResult is what a trace found of the quoting at a window's start.
type traceResult uint8

const (
	untraced traceResult = iota
	outsideQuotes
	insideQuotes
	inconclusive
)

// traceCounts counts windows by their traceResult.
type traceCounts [inconclusive + 1]int

func (c traceCounts) traced() int { return c[outsideQuotes] + c[insideQuotes] + c[inconclusive] }

func (c traceCounts) agree() bool {
	return c.traced() >= agreeingTraces && c.traced() == max(c[outsideQuotes], c[insideQuotes], c[inconclusive])
}

// countTraces counts the windows of each certainty apart.
func (s *sample) countTraces() (counts [certainties]traceCounts) {
	for _, w := range s.windows {
		counts[w.certainty][s.currentTrace(w)]++
	}
	return counts
}

// traceBytes is how far back a quote that bears on the window may lie.
func (s *sample) traceBytes(w *window) int64 {
	limit := min(maxTraceBytes, s.storedBytes)
	if s.evidence.longestTableField > 0 && w.certainty != openOtherText {
		return min(limit, 4*s.evidence.longestTableField)
	}
	return limit
}

// isTraceOutdated says that fields have since proved so long that the window's trace gave up too soon.
func (s *sample) isTraceOutdated(w *window) bool {
	return w.searchedBytes > 0 && 2*w.searchedBytes < s.traceBytes(w)
}

func (s *sample) currentTrace(w *window) traceResult {
	if s.isTraceOutdated(w) {
		return inconclusive
	}
	return w.traced
}

// probability is a best guess with its bounds.
type probability struct{ low, likeliest, high float64 }

// chanceOutside is the probability that a window starts outside quotes. Without a trace of its own, it goes
// by those of the windows with the same certainty, of which a random few were traced.
func (s *sample) chanceOutside(w *window, similar traceCounts) probability {
	guess := 1.0
	known := similar[outsideQuotes] + similar[insideQuotes]
	if known > 0 {
		guess = float64(similar[outsideQuotes]) / float64(known)
	}
	own := s.currentTrace(w)
	switch {
	case s.isTrusted(w), own == outsideQuotes:
		return probability{1, 1, 1}
	case own == insideQuotes:
		return probability{}
	case own == inconclusive, similar.traced() == 0:
		return probability{0, guess, 1}
	}
	traced := float64(similar.traced())
	slack := 1 / math.Sqrt(traced)
	if w.certainty == openOtherText && similar.agree() {
		slack = 0
	}
	return probability{
		low: max(0, float64(similar[outsideQuotes])/traced-slack), likeliest: guess,
		high: min(1, 1-float64(similar[insideQuotes])/traced+slack),
	}
}

func (s *sample) FollowUps() (followUps []format.FollowUp) {
	ask := func(maxBytes int64, read func(context.Context, *pool.Worker) (quoteEvidence, error)) {
		run := func(ctx context.Context, w *pool.Worker) (func(), error) {
			found, err := read(ctx, w)
			return func() { s.evidence.add(found) }, err
		}
		followUps = append(followUps, format.FollowUp{MaxBytes: maxBytes, Run: run})
	}
	switch {
	case s.evidence.quotesAreText:
		return nil
	case s.evidence.hasUnexplainedRow():
		ask(min(maxTraceBytes+pool.BufferBytes, s.storedBytes), s.followUnclosedRow)
		return followUps
	}

	otherText := s.countTraces()[openOtherText]
	otherTextLeft := agreeingTraces - otherText.traced()%agreeingTraces
	for _, w := range s.windows {
		switch {
		case w.certainty == presumedOutside && !s.isTrusted(w):
			ask(s.window.MaxBytes(), func(ctx context.Context, _ *pool.Worker) (quoteEvidence, error) {
				err := s.readWindow(ctx, w)
				return w.evidence, err
			})
			continue
		case w.traced != untraced && !s.isTraceOutdated(w), !w.certainty.isOpen():
			continue
		case w.certainty == openOtherText:
			otherTextLeft--
			if otherTextLeft < 0 || otherText.agree() {
				continue
			}
		}
		limit := s.traceBytes(w)
		ask(2*limit, func(ctx context.Context, reader *pool.Worker) (quoteEvidence, error) {
			return s.trace(ctx, reader, w, limit)
		})
	}
	return followUps
}

// followUnclosedRow reads on to see whether the quoted field of the evidence's unclosed row ends properly.
func (s *sample) followUnclosedRow(ctx context.Context, w *pool.Worker) (quoteEvidence, error) {
	start, scanner := s.evidence.unclosedRow-1, scannerOf(w)
	scanner.Reset(s.syntax)
	end, found, err := s.finishRow(ctx, w, start, min(start+maxTraceBytes, s.end))
	if !found || scanner.Tally().AfterQuote.Total > 0 {
		return quoteEvidence{quotesAreText: true}, err
	}
	return quoteEvidence{longestTableField: end - start}, err
}

// trace sets the window's traceResult from the limit bytes before it. If it meets a quote that may either
// open a field or close one, it reads up to as many again before that quote.
func (s *sample) trace(ctx context.Context, reader *pool.Worker, w *window, limit int64) (quoteEvidence, error) {
	first := max(s.start, w.start-limit)
	// isFlipped says that the quoting at end is the opposite of that at the window.
	var isFlipped, isInside, isDecided bool
	end := w.start
	for size, bytesLeft := int64(firstTraceBytes), 2*limit; !isDecided && bytesLeft > 0; size = min(2*size, pool.BufferBytes) {
		from := max(first, end-min(size, bytesLeft))
		data, err := s.read(reader.Buffer, from, end)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return quoteEvidence{}, err
		}
		bytesLeft -= int64(len(data))
		e := excerpt{data: data, offset: from, from: len(data), to: len(data), atStart: from == s.start}
		withScanner(func(scanner *scan.Scanner) { isInside, isDecided = s.endsInsideQuotes(scanner, &e) })
		end = e.offset
		if !isDecided && isInside {
			isFlipped, isInside = !isFlipped, false
			first = max(s.start, end-limit)
		}
		if from <= first {
			break
		}
	}

	w.searchedBytes = 0
	if !isDecided {
		w.searchedBytes = limit
	}
	switch {
	case isInside != isFlipped:
		w.traced = insideQuotes
		if w.certainty != openOtherText {
			return quoteEvidence{longestTableField: w.to - end}, nil
		}
	case isDecided || w.isTabular:
		w.traced = outsideQuotes
	default:
		w.traced = inconclusive
	}
	return quoteEvidence{}, nil
}

// endsInsideQuotes gives the quoting at the end of an excerpt. If that is not decided, isInside is what
// holds when the excerpt starts outside quotes, and the opposite holds when it starts inside.
func (s *sample) endsInsideQuotes(scanner *scan.Scanner, e *excerpt) (isInside, isDecided bool) {
	e.trim(&s.reading.Syntax)
	if !s.hasQuote(e) {
		return false, e.atStart
	}
	out := s.parse(scanner, e, false)
	if e.atStart {
		return out.isUnclosed, true
	}
	in := s.parse(scanner, e, true)
	preference := preferInside(&out, &in)
	switch {
	case out.isUnclosed == in.isUnclosed:
		return out.isUnclosed, true
	case preference == 0, in.staysInside() && s.fitsTable(&out):
		return out.isUnclosed, false
	case preference > 0:
		return in.isUnclosed, true
	default:
		return out.isUnclosed, true
	}
}

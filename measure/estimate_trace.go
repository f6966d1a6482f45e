package measure

import (
	"context"
	"math"

	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// A window that lies wholly inside one field has no quote to show it. It is traced: the file is read
// backwards from it until a quote decides.

const (
	maxTraceBytes   = 4 << 20
	firstTraceBytes = 16 << 10
	// When this many foreign windows of a file have the same answer, the others are taken to have it.
	agreeingTraces = 8
)

type answer uint8

const (
	untraced answer = iota
	outsideQuotes
	insideQuotes
	unknowable
)

// answers counts the windows of one standing by their answer.
type answers [unknowable + 1]int

func (f *sampledFile) answers() (by [foreign + 1]answers) {
	for _, w := range f.windows {
		by[w.standing][w.currentAnswer()]++
	}
	return by
}

// traceReach is how far back a quote that bears on the window may lie.
func (w *window) traceReach() int64 {
	reach := min(maxTraceBytes, w.file.size())
	if longest := w.file.evidence.lookalike; longest > 0 && w.standing != foreign {
		return min(reach, 4*longest)
	}
	return reach
}

// outdated says that fields have since proved too long for the window's trace to have been enough.
func (w *window) outdated() bool { return w.searched > 0 && 2*w.searched < w.traceReach() }

func (w *window) currentAnswer() answer {
	if w.outdated() {
		return unknowable
	}
	return w.answer
}

func (a answers) traced() int { return a[outsideQuotes] + a[insideQuotes] + a[unknowable] }

func (a answers) agree() bool {
	return a.traced() >= agreeingTraces && a.traced() == max(a[outsideQuotes], a[insideQuotes], a[unknowable])
}

// odds is the chance that a window is outside quotes, and the bounds of that chance.
type odds struct{ low, likeliest, high float64 }

// odds goes by a window's own answer, or else by those of the others of its standing, of which the
// ones traced are a random few.
func (w *window) odds(others answers) odds {
	guess := 1.0
	if known := others[outsideQuotes] + others[insideQuotes]; known > 0 {
		guess = float64(others[outsideQuotes]) / float64(known)
	}
	switch answer := w.currentAnswer(); {
	case w.standing == settled, answer == outsideQuotes, w.standing == presumed && w.file.evidence.lookalike == 0:
		return odds{1, 1, 1}
	case answer == insideQuotes:
		return odds{}
	case answer == unknowable, others.traced() == 0:
		return odds{0, guess, 1}
	}
	traced := float64(others.traced())
	slack := 1 / math.Sqrt(traced)
	if w.standing == foreign && others.agree() {
		slack = 0
	}
	return odds{
		low: max(0, float64(others[outsideQuotes])/traced-slack), likeliest: guess,
		high: min(1, 1-float64(others[insideQuotes])/traced+slack),
	}
}

// errand is further reading that would settle something, and the most that it can cost.
type errand struct {
	bytes int64
	file  *sampledFile
	run   func(*worker) (evidence, error)
}

// settle runs the errands of open files while there are any that the budget allows.
func (s *survey) settle(ctx context.Context, files []*sampledFile) {
	for ctx.Err() == nil && !s.outOfTime() {
		var errands []errand
		left := s.bytesLeft()
		for _, f := range files {
			for _, e := range s.errands(ctx, f) {
				if e.bytes <= left {
					left, errands = left-e.bytes, append(errands, e)
				}
			}
		}
		if len(errands) == 0 {
			return
		}
		found, errs := make([]evidence, len(errands)), make([]error, len(errands))
		inParallel(ctx, len(errands), s.readers.threads(), func(i int) {
			errs[i] = s.readers.do(ctx, func(w *worker) (err error) {
				found[i], err = errands[i].run(w)
				return err
			})
		})
		for i, e := range errands {
			e.file.evidence.add(found[i])
			e.file.fail(errs[i])
		}
	}
}

func (s *survey) errands(ctx context.Context, f *sampledFile) []errand {
	e := f.evidence
	if !f.sampled() || e.swallows {
		return nil
	}
	if e.runaway != 0 && e.lookalike == 0 {
		follow := func(w *worker) (evidence, error) { return f.follow(ctx, w, e.runaway-1) }
		return []errand{{min(maxTraceBytes+bufferBytes, f.size()), f, follow}}
	}

	var errands []errand
	foreignAnswers := f.answers()[foreign]
	foreignLeft := agreeingTraces - foreignAnswers.traced()%agreeingTraces
	for _, w := range f.windows {
		switch {
		case w.standing == presumed && e.lookalike > 0:
			errands = append(errands, errand{f.layout.mostBytes(), f, func(*worker) (evidence, error) {
				err := s.readWindow(ctx, w)
				return w.evidence, err
			}})
			continue
		case w.answer != untraced && !w.outdated(), w.standing < tableLike:
			continue
		case w.standing == foreign:
			if foreignLeft--; foreignLeft < 0 || foreignAnswers.agree() {
				continue
			}
		}
		reach := w.traceReach()
		errands = append(errands, errand{2 * reach, f, func(reader *worker) (evidence, error) { return s.trace(ctx, reader, w, reach) }})
	}
	return errands
}

// follow reads on to the end of a row whose quote takes in lines like the table's.
func (f *sampledFile) follow(ctx context.Context, w *worker, start int64) (evidence, error) {
	w.scanner.Reset(f.body.syntax)
	end, found, err := f.body.finishRow(ctx, w, start, min(start+maxTraceBytes, f.body.end))
	if t := w.scanner.Tally(); !found || t.AfterQuote.Total > 0 {
		return evidence{swallows: true}, err
	}
	return evidence{lookalike: end - start}, err
}

// trace answers a window's question from the limit bytes before it, and as many again before a quote
// that may open a field or close one.
func (s *survey) trace(ctx context.Context, reader *worker, w *window, limit int64) (evidence, error) {
	f := w.file
	first := max(f.body.start, w.start-limit)
	// flipped says that the state at end is the opposite of that at the window.
	var flipped, inside, decided bool
	end := w.start
	for size, spare := int64(firstTraceBytes), 2*limit; !decided && spare > 0; size = min(2*size, bufferBytes) {
		from := max(first, end-min(size, spare))
		data, err := f.body.read(reader.buffer, from, end)
		if err != nil {
			return evidence{}, err
		}
		spare -= int64(len(data))
		t := stretch{data: data, offset: from, from: len(data), to: len(data), atStart: from == f.body.start}
		if err := ctx.Err(); err != nil {
			return evidence{}, err
		}
		withScanner(func(scanner *scan.Scanner) { inside, decided = f.stateAfter(scanner, &t) })
		if end = t.offset; !decided && inside {
			flipped, inside, first = !flipped, false, max(f.body.start, end-limit)
		}
		if from <= first {
			break
		}
	}

	if w.searched = 0; !decided {
		w.searched = limit
	}
	switch {
	case inside != flipped:
		w.answer = insideQuotes
		if w.standing != foreign {
			return evidence{lookalike: w.to - end}, nil
		}
	case decided || w.tabular:
		w.answer = outsideQuotes
	default:
		w.answer = unknowable
	}
	return evidence{}, nil
}

// stateAfter says whether a stretch ends inside quotes. If that is not decided, inside is what holds
// when it starts outside, and the opposite holds when it starts inside.
func (f *sampledFile) stateAfter(scanner *scan.Scanner, t *stretch) (inside, decided bool) {
	t.trim(&f.reading.Syntax)
	if !f.hasQuote(t) {
		return false, t.atStart
	}
	out := f.view(scanner, t, false)
	if t.atStart {
		return out.unclosed, true
	}
	in := f.view(scanner, t, true)
	switch lean := lean(&out, &in); {
	case out.unclosed == in.unclosed:
		return out.unclosed, true
	case lean == 0, in.staysInside() && f.fits(&out):
		return out.unclosed, false
	case lean > 0:
		return in.unclosed, true
	default:
		return out.unclosed, true
	}
}

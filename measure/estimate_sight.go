package measure

import (
	"bytes"

	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// side is where a window needs more bytes.
type side uint8

const (
	neither side = iota
	before
	after
)

// standing is how much a window can tell of whether it starts inside quotes.
type standing uint8

const (
	// settled: its quotes decide, or it makes no difference.
	settled standing = iota
	// presumed: it has the table's rows, and nothing in the file suggests that a field could too.
	presumed
	// The rest are open questions, to be traced. tableLike has lines of the table's shape, and foreign
	// does not. reversed is tableLike with a quote that hides more rows if it opens a field than if it
	// closes one.
	tableLike
	reversed
	foreign
)

// sighting is what a window shows.
type sighting struct {
	standing standing
	// outside is the credit that holds, unless an open question is answered with inside.
	outside, inside credit
	// start is the offset that the question is about, and answer is what tracing found there.
	start  int64
	answer answer
	// searched is how far tracing looked, if it gave up without finding a quote that decides.
	searched int64
	// tabular says that its lines, whatever their shape, are like some table's.
	tabular      bool
	unterminated bool
	evidence     evidence
}

// sight reads a stretch both as outside and as inside quotes, and chooses if it can. Unless the side
// is neither, the sighting is void and the stretch must grow there.
func (f *sampledFile) sight(scanner *scan.Scanner, t *stretch) (sighting, side) {
	syntax := &f.reading.Syntax
	t.trim(syntax)
	out := f.view(scanner, t, false)
	if escaped, explains := f.escapedView(scanner, *t, &out); explains {
		return t.take(&escaped, settled)
	}
	if syntax.Quote == 0 || t.atStart {
		return t.take(&out, settled)
	}
	fits := f.fits(&out)
	mayPresume := fits && out.afterQuote == 0 && f.evidence.lookalike == 0
	if mayPresume && !f.hasQuote(t) {
		return t.take(&out, presumed)
	}

	in := f.view(scanner, t, true)
	// One misplaced quote is weak evidence for a field whose start is not in sight: `12",` closes one too.
	rowStartsInSight := in.firstEnd <= t.from
	switch lean := lean(&out, &in); {
	case in.faults() > out.faults(), rowStartsInSight && lean < 0:
		return t.take(&out, settled)
	case rowStartsInSight && (lean > 0 || in.records == out.records), in.faults() < out.faults() && !fits:
		return t.take(&in, settled)
	case mayPresume && in.staysInside():
		return t.take(&out, presumed)
	case t.mayGrowBack:
		return sighting{}, before
	case t.mayGrowOn && (in.needsAfter || out.needsAfter):
		return sighting{}, after
	}
	s := sighting{
		standing: foreign, outside: out.credit, inside: in.credit, start: t.offset,
		tabular: fits || out.fields > 1, unterminated: t.unterminated(),
	}
	switch {
	case in.records == out.records && !t.atEnd:
		s.standing = settled
	case fits && in.records > out.records:
		s.standing = reversed
	case fits:
		s.standing = tableLike
	}
	return s, neither
}

func (f *sampledFile) hasQuote(t *stretch) bool {
	return bytes.IndexByte(t.data, f.reading.Syntax.Quote) >= 0
}

// lean is positive if inside is the better view, and negative if outside is. Quotes speak first,
// since a view that swallows rows never finds them ragged.
func lean(out, in *view) int {
	if d := out.faults() - in.faults(); d != 0 {
		return d
	}
	if d := out.afterQuote - in.afterQuote; d != 0 {
		return d
	}
	return out.ragged - in.ragged
}

func (t *stretch) take(v *view, standing standing) (sighting, side) {
	switch {
	case v.needsAfter && t.mayGrowOn:
		return sighting{}, after
	case v.needsBefore && t.mayGrowBack:
		return sighting{}, before
	}
	return sighting{standing: standing, outside: v.credit, evidence: v.evidence, unterminated: t.unterminated()}, neither
}

// evidence is what windows have shown of a file's quoting as a whole.
type evidence struct {
	// lookalike is the length of the longest quoted field seen to hold lines like the table's. Once
	// there is one, the table's shape no longer proves that a window is outside quotes.
	lookalike int64
	// runaway, unless 0, is one more than the offset of a row whose quote takes in such lines and was
	// not seen to close.
	runaway int64
	// swallows is set when such a quote closes badly or never, so that it is probably just text.
	swallows bool
	// earlyEnd is set by COPY text's end marker far from the end.
	earlyEnd bool
}

func (e *evidence) add(other evidence) {
	e.lookalike = max(e.lookalike, other.lookalike)
	if e.runaway == 0 {
		e.runaway = other.runaway
	}
	e.swallows = e.swallows || other.swallows
	e.earlyEnd = e.earlyEnd || other.earlyEnd
}

// studyRow looks at the lines inside a row that has several.
func (f *sampledFile) studyRow(scanner *scan.Scanner, t *stretch, row *scan.Row) evidence {
	if f.regular {
		unquoted := f.reading.Syntax
		unquoted.Quote = 0
		scanner.Reset(unquoted)
		scanner.Feed(t.data[row.Start:row.End])
		if lines := scanner.Tally(); 2*lines.Ragged.Total >= lines.Records {
			return evidence{}
		}
	}
	started := row.Start > 0 || t.atStart
	switch {
	case row.AfterQuote > 0:
		return evidence{swallows: f.regular && started}
	case row.Unclosed && started:
		return evidence{runaway: t.offset + int64(row.Start) + 1}
	case !started:
		return evidence{}
	default:
		return evidence{lookalike: int64(row.End - row.Start)}
	}
}

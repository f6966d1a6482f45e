package text

import (
	"bytes"
	"cmp"

	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// A window starts at a random offset, which may be inside a quoted field. This file decides whether it is.

// side is where a window needs more bytes.
type side uint8

const (
	neither side = iota
	before
	after
)

// certainty is how well a window's own bytes tell whether it starts inside quotes.
type certainty uint8

const (
	// decided means that its quotes tell, or that the answer makes no difference to its tally.
	decided certainty = iota
	// presumedOutside has no telling quote, but has rows of the table, which no field has been seen to hold.
	presumedOutside
	// The last three are left open, for a trace to answer. openTableLike has lines with the table's shape.
	openTableLike
	// openReversed is table-like too, but has more records if it starts inside quotes than if it starts outside.
	openReversed
	// openOtherText has lines of another shape, such as prose.
	openOtherText

	certainties
)

func (c certainty) isOpen() bool { return c >= openTableLike }

// observation is what the bytes of one window show.
type observation struct {
	certainty certainty
	// outside is the tally to use. Only while the certainty is open is inside its alternative.
	outside, inside cellTally
	// start is the offset whose quoting is open, and traced is what a trace found there.
	start  int64
	traced traceResult
	// searchedBytes is how far back the trace went, if it gave up without finding a quote that tells.
	searchedBytes int64
	// isTabular says that the lines have the shape of some table, if not of this one.
	isTabular bool
	// isUnterminated says that the window ends the body in the middle of a line.
	isUnterminated bool
	evidence       quoteEvidence
}

// isTrusted reports whether the window's outside tally holds with no trace.
func (s *sample) isTrusted(w *window) bool {
	return w.certainty == decided || w.certainty == presumedOutside && s.evidence.longestTableField == 0
}

// observe parses an excerpt as starting outside quotes and as starting inside, and chooses if it can.
// If it returns a side, the observation is void and the excerpt must grow on that side.
func (s *sample) observe(scanner *scan.Scanner, e *excerpt) (observation, side) {
	syntax := &s.reading.Syntax
	e.trim(syntax)
	out := s.parse(scanner, e, false)
	if escaped, ok := s.parseAsEscaped(scanner, *e, &out); ok {
		return e.accept(&escaped, decided)
	}
	if syntax.Quote == 0 || e.atStart {
		return e.accept(&out, decided)
	}
	fits := s.fitsTable(&out)
	mayPresume := fits && out.afterQuote == 0 && s.evidence.longestTableField == 0
	if mayPresume && !s.hasQuote(e) {
		return e.accept(&out, presumedOutside)
	}

	in := s.parse(scanner, e, true)
	// One misplaced quote is weak evidence of a field that starts before the excerpt: `12",` looks like a field's end too.
	showsRowStart := in.firstEnd <= e.from
	preference := preferInside(&out, &in)
	switch {
	case in.faults() > out.faults(), showsRowStart && preference < 0:
		return e.accept(&out, decided)
	case showsRowStart && (preference > 0 || in.records == out.records), in.faults() < out.faults() && !fits:
		return e.accept(&in, decided)
	case mayPresume && in.staysInside():
		return e.accept(&out, presumedOutside)
	case e.canGrowBefore:
		return observation{}, before
	case e.canGrowAfter && (in.needsAfter || out.needsAfter):
		return observation{}, after
	}
	o := observation{
		certainty: openOtherText, outside: out.cellTally, inside: in.cellTally, start: e.offset,
		isTabular: fits || out.fields > 1, isUnterminated: e.isUnterminated(),
	}
	switch {
	case in.records == out.records && !e.atEnd:
		o.certainty = decided
	case fits && in.records > out.records:
		o.certainty = openReversed
	case fits:
		o.certainty = openTableLike
	}
	return o, neither
}

func (s *sample) hasQuote(e *excerpt) bool {
	return bytes.IndexByte(e.data, s.reading.Syntax.Quote) >= 0
}

// preferInside is positive if starting inside quotes explains an excerpt better, and negative if outside does.
// Misplaced quotes weigh more than ragged rows, since a parse that takes rows for one field never finds them ragged.
func preferInside(out, in *parse) int {
	return cmp.Or(out.faults()-in.faults(), out.afterQuote-in.afterQuote, out.ragged-in.ragged)
}

// accept makes the observation of a parse, unless that needs bytes which the excerpt can still get.
func (e *excerpt) accept(p *parse, c certainty) (observation, side) {
	switch {
	case p.needsAfter && e.canGrowAfter:
		return observation{}, after
	case p.needsBefore && e.canGrowBefore:
		return observation{}, before
	}
	return observation{certainty: c, outside: p.cellTally, evidence: p.evidence, isUnterminated: e.isUnterminated()}, neither
}

// quoteEvidence is what windows have shown of a file's quoting as a whole.
type quoteEvidence struct {
	// longestTableField is the length of the longest quoted field seen to hold lines like the table's rows.
	// Once there is one, such lines no longer prove that a window is outside quotes.
	longestTableField int64
	// unclosedRow, unless 0, is one more than the offset of a row whose quoted field holds such lines
	// and was not seen to close.
	unclosedRow int64
	// quotesAreText is set when such a field closes badly or never, so that its quote probably opens nothing.
	quotesAreText bool
	// hasEarlyEndMarker is set when the end marker of COPY text lies far from the end of the file.
	hasEarlyEndMarker bool
}

func (e *quoteEvidence) add(other quoteEvidence) {
	e.longestTableField = max(e.longestTableField, other.longestTableField)
	e.unclosedRow = cmp.Or(e.unclosedRow, other.unclosedRow)
	e.quotesAreText = e.quotesAreText || other.quotesAreText
	e.hasEarlyEndMarker = e.hasEarlyEndMarker || other.hasEarlyEndMarker
}

// hasUnexplainedRow reports an unclosed row in a file that is not known to have long fields.
func (e *quoteEvidence) hasUnexplainedRow() bool {
	return e.unclosedRow != 0 && e.longestTableField == 0
}

func (e *quoteEvidence) contradictsReading() bool {
	return e.quotesAreText || e.hasEarlyEndMarker || e.hasUnexplainedRow()
}

// studyRow gives the evidence of a row of several lines, if those lines look like rows of the table.
func (s *sample) studyRow(scanner *scan.Scanner, e *excerpt, row *scan.Row) quoteEvidence {
	if s.isRegular {
		unquoted := s.reading.Syntax
		unquoted.Quote = 0
		scanner.Reset(unquoted)
		scanner.Feed(e.data[row.Start:row.End])
		lines := scanner.Tally()
		if 2*lines.Ragged.Total >= lines.Records {
			return quoteEvidence{}
		}
	}
	hasStart := row.Start > 0 || e.atStart
	switch {
	case row.AfterQuote > 0:
		return quoteEvidence{quotesAreText: s.isRegular && hasStart}
	case !hasStart:
		return quoteEvidence{}
	case row.Unclosed:
		return quoteEvidence{unclosedRow: e.offset + int64(row.Start) + 1}
	default:
		return quoteEvidence{longestTableField: int64(row.End - row.Start)}
	}
}

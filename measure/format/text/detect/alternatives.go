package detect

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// syntaxChanges is a set of the ways in which an alternative reading's syntax can differ from the likeliest one.
type syntaxChanges uint8

// The changes, in the order to try them: the one that alters the reading least comes first.
const (
	// otherQuoteEscape swaps \" and "" as the way to write a quote inside quotes.
	otherQuoteEscape syntaxChanges = 1 << iota
	withPadding
	withComments
	// toggleQuoting takes quotes as text if they enclosed fields, and the reverse.
	toggleQuoting
	// toggleEscapedText does the same for backslashes before delimiters and line breaks.
	toggleEscapedText
	// oneLineEnding lets only the first record's line ending end a row.
	oneLineEnding
	singleQuotes
	afterLastChange
)

// Alternative is a reading that differs from the likeliest in one setting.
type Alternative struct {
	Reading
	// If and Setting describe and select this reading, as in a [Doubt].
	If      string
	Setting Choice
	// Instead is the setting that rules this reading out.
	Instead Choice
	// Wins is set if this reading should replace the likeliest one, provided that it gives every row the table's
	// number of fields. Otherwise it is only reported as a doubt.
	Wins bool
}

func (r *Reading) alternative(change syntaxChanges) Alternative {
	v, x := Alternative{Reading: *r}, r.Syntax
	describe := func(condition string, setting, instead Choice) {
		v.If, v.Setting, v.Instead = condition, setting, instead
	}
	switch {
	case change == otherQuoteEscape && x.Backslash:
		x.Backslash = false
		describe("a backslash before a quote is just text", Choice{Escape: "doubled"}, Choice{Escape: "backslash"})
	case change == otherQuoteEscape:
		x.Backslash = true
		describe("a backslash escapes a quote", Choice{Escape: "backslash"}, Choice{Escape: "doubled"})
	case change == withPadding:
		x.Padded = true
		describe("spaces may stand before an opening quote", Choice{Padding: "yes"}, Choice{Padding: "no"})
	case change == withComments:
		x.Comment = "#"
		describe("the lines that start with # are comments", Choice{Comment: "#"}, Choice{Comment: "none"})
	case change == toggleEscapedText && x.Escaped:
		x.Escaped, x.OnlyLF, v.toleratesRagged = false, false, true
		describe("backslashes are just text", Choice{Escape: "none"}, Choice{Escape: "backslash"})
	case change == toggleEscapedText:
		x = asEscapedText(x, r.onlyLF)
		describe("a backslash escapes a delimiter or a line break",
			Choice{Quote: "none", Escape: "backslash"}, Choice{Escape: "none"})
	case change == oneLineEnding:
		x.RowEnd = r.lineEnding
		describe(fmt.Sprintf("only %q ends a row", x.RowEnd),
			Choice{RowEnd: typedForm(x.RowEnd)}, Choice{RowEnd: "newline"})
	case change == singleQuotes:
		x.Quote = '\''
		describe("single quotes enclose fields", Choice{Quote: "single"}, Choice{Quote: "double"})
	case x.Quote == 0:
		x.Quote, x.CopyText, v.Format.Kind = '"', false, dialect.Delimited
		x.Backslash, x.Escaped, x.OnlyLF = x.Escaped, false, false
		describe("quotes enclose fields", Choice{Quote: "double"}, Choice{Quote: "none"})
	default:
		describe("quotes are just text", Choice{Quote: "none"},
			Choice{Quote: map[byte]string{'"': "double", '\'': "single"}[x.Quote]})
		x.Quote, x.Backslash, x.Padded = 0, false, false
	}
	v.setSyntax(x)
	return v
}

// findAlternatives notes which changes of syntax only the whole file can rule out. It must be the last step of
// detection, when d.data holds just the body.
func (d *detector) findAlternatives() {
	r, x := &d.reading, d.reading.Syntax
	allow := func(change syntaxChanges, ok bool) {
		if ok {
			r.openChanges |= change
		}
	}
	allow(otherQuoteEscape, x.Quote != 0 && !d.settings.Backslash.IsSet)
	allow(withPadding, x.Quote != 0 && !x.Padded && !d.settings.Padded.IsSet && x.Delimiter != " ")
	allow(withComments, x.Comment == "" && !d.settings.Comment.IsSet && x.Columns > 1 && !x.Escaped)
	allow(toggleQuoting, !d.settings.Quote.IsSet && !d.settings.WantsQuotes() && x.Delimiter != `"`)
	d.findEscapesAlternative()
	r.commentIsSet = d.settings.Comment.IsSet
	// A writer that quotes any field would quote line breaks too, and would always use the same quote.
	isUnquoted := !r.usesQuotes && x.Columns > 1 && !x.Escaped && !r.isRagged
	r.lineEnding = leadingEnding(d.data[max(0, bytes.IndexAny(d.data, "\r\n")):])
	allow(oneLineEnding, isUnquoted && !d.settings.RowEnd.IsSet && (r.lineEnding == "\n" || r.lineEnding == "\r\n"))
	allow(singleQuotes, isUnquoted && x.Quote == '"' && !d.settings.Quote.IsSet &&
		!d.isWhole && !strings.Contains(x.Delimiter, "'"))
	if x.Comment == "" && x.Columns > 1 && contains(d.data, "#") && startsLine(d.data, "# ") {
		r.tiedChanges |= withComments
	}
	if x.Quote != 0 && !r.usesQuotes {
		r.tiedChanges |= toggleQuoting
	}
	// A small file can be scanned again with each alternative, which costs no more than ruling them out here.
	if d.isWhole {
		r.tiedChanges |= toggleQuoting
		return
	}
	d.ruleOutAlternatives()
}

// ruleOutAlternatives drops the alternatives that leave ragged rows in the sample, to spare a large file further scans.
func (d *detector) ruleOutAlternatives() {
	r := &d.reading
	// The last lines of the sample may turn out to be a footer.
	const footerLines = 20
	for range footerLines {
		d.data, _ = cutLastLine(d.data)
	}
	own := d.tally(r.Syntax)
	for change := otherQuoteEscape; change < afterLastChange; change <<= 1 {
		if r.openChanges&change == 0 || own.Ragged.Total == 0 &&
			(change < toggleQuoting || change > toggleEscapedText || !contains(d.data, `"`)) {
			continue
		}
		other := r.alternative(change)
		t := d.tally(other.Syntax)
		switch {
		case other.IsRuledOut(&t):
			r.openChanges &^= change
		case change == toggleQuoting && t.Records != own.Records && t.AfterQuote.Total == 0:
			r.tiedChanges |= change
		}
	}
}

// IsRuledOut says whether an alternative reading has met so many ragged rows that its scan can stop.
func (r *Reading) IsRuledOut(t *scan.Tally) bool {
	return t.Ragged.Total > 0 && (!r.toleratesRagged || !r.MayBeChance(t))
}

// symptoms are the signs in a tally that its file may have been scanned with the wrong syntax.
type symptoms struct {
	ragged, multiLine, unclosed, afterQuote, strays bool
}

func symptomsOf(t *scan.Tally) symptoms {
	return symptoms{
		ragged: t.Ragged.Total > 0, multiLine: t.Continuations() > 0, unclosed: t.UnclosedLine != 0,
		afterQuote: t.AfterQuote.Total > 0, strays: t.Strays.Total > 0,
	}
}

// runaway says whether a quote has joined lines that are separate rows. Text after a closing quote is harmless in
// rows of one line, since every quoting then gives the same count.
func (s symptoms) runaway() bool { return s.unclosed || s.afterQuote && s.multiLine }

// PossibleAlternatives lists every reading that Alternatives might return, so that a pipe can be scanned with all
// of them in its one pass.
func (r *Reading) PossibleAlternatives() (readings []Reading) {
	for change := otherQuoteEscape; change < afterLastChange; change <<= 1 {
		if r.openChanges&change != 0 {
			readings = append(readings, r.alternative(change).Reading)
		}
	}
	return readings
}

// Alternatives lists the other readings that are worth a scan, given this reading's tally of the whole body.
func (r *Reading) Alternatives(t *scan.Tally) []Alternative {
	s := symptomsOf(t)
	var found []Alternative
	consider := func(change syntaxChanges, wins, plausible bool) {
		if r.openChanges&change != 0 && (wins || plausible) {
			v := r.alternative(change)
			v.Wins = wins
			found = append(found, v)
		}
	}
	add := func(change syntaxChanges, wins bool) { consider(change, wins, r.tiedChanges&change != 0) }
	misplaced := s.runaway() || s.ragged && (s.strays || s.afterQuote)
	add(otherQuoteEscape, misplaced)
	add(withPadding, misplaced)
	add(withComments, s.runaway() || s.ragged && !r.isRagged && !isDigit(t.RaggedStart[1]))
	switch {
	case r.Syntax.Quote == 0:
		add(toggleQuoting, s.ragged)
	case r.quotesMayBeText(t, s):
		// Quotes that are all well formed are believed however ragged the rows, except in tab-separated files.
		swallowed := s.multiLine && isOftenUnquoted(r.Syntax.Delimiter) && !r.usesQuotes
		consider(toggleQuoting, misplaced || swallowed, r.tiedChanges&toggleQuoting != 0 || s.multiLine && s.ragged)
	}
	add(singleQuotes, s.ragged && !s.multiLine)
	faulty := s.runaway() || s.ragged
	if r.Syntax.Escaped {
		consider(toggleEscapedText, faulty, s.multiLine && t.Continuations() <= maxChanceRows && r.backslashes != nullsSeen)
	} else {
		consider(toggleEscapedText, faulty && !r.backslashes.favoursText(t), faulty || r.tiedChanges&toggleEscapedText != 0)
	}
	add(oneLineEnding, s.ragged && !s.multiLine)
	return found
}

func (r *Reading) quotesMayBeText(t *scan.Tally, s symptoms) bool {
	switch {
	case s.unclosed && t.Unterminated && (r.usesQuotes || t.UnclosedLine >= t.Lines):
		// An open quote in a last line with no ending means a cut-off file, and not that quotes are text.
		return false
	case r.Syntax.Columns == 1:
		// In one column no line can be ragged, so regular lines are no evidence that quotes are text.
		return s.runaway()
	}
	return s.unclosed || s.multiLine || s.ragged && s.afterQuote
}

// LateComment returns the comment prefix that the first ragged row starts with, if the sample had
// no comments, or else "".
func (r *Reading) LateComment(t *scan.Tally) string {
	if t.Ragged.Total == 0 || r.Syntax.Comment != "" || r.isRagged || r.commentIsSet || r.Format.Kind != dialect.Delimited {
		return ""
	}
	for _, prefix := range commentPrefixes {
		if hasPrefix(t.RaggedStart[:], prefix[:min(len(prefix), len(t.RaggedStart))]) &&
			!strings.HasPrefix(prefix, r.Syntax.Delimiter) {
			return strings.TrimSpace(prefix)
		}
	}
	return ""
}

package detect

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// changes is a set of the ways in which a rival's syntax can differ.
type changes uint8

// The changes, in the order to try them: the one that explains least away comes first.
const (
	otherEscape changes = 1 << iota
	withPadding
	withComments
	otherQuoting
	otherEscaping
	oneLineEnding
	singleQuotes
	afterLastChange
)

// Rival is a reading that differs from the likeliest in one setting.
type Rival struct {
	Reading
	// If completes "N records if", and Setting completes "set"; Instead is the setting that rules it out.
	If, Setting, Instead string
	// Wins is set if the rival is to be preferred, should every row have the table's shape.
	// Otherwise it is only worth a mention.
	Wins bool
}

func (r *Reading) rival(change changes) Rival {
	v, x := Rival{Reading: *r}, r.Syntax
	describe := func(condition, setting, instead string) { v.If, v.Setting, v.Instead = condition, setting, instead }
	switch {
	case change == otherEscape && x.Backslash:
		x.Backslash = false
		describe("a backslash before a quote is just text", "escape to doubled", "escape to backslash")
	case change == otherEscape:
		x.Backslash = true
		describe("a backslash escapes a quote", "escape to backslash", "escape to doubled")
	case change == withPadding:
		x.Padded = true
		describe("spaces may stand before an opening quote", "padding to yes", "padding to no")
	case change == withComments:
		x.Comment = "#"
		describe("the lines that start with # are comments", "comment to #", "comment to none")
	case change == otherEscaping && x.Escaped:
		x.Escaped, x.OnlyLF, v.toleratesRagged = false, false, true
		describe("backslashes are just text", "escape to none", "escape to backslash")
	case change == otherEscaping:
		x = escaped(x, r.onlyLF)
		describe("a backslash escapes a delimiter or a line break", "quote to none and escape to backslash", "escape to none")
	case change == oneLineEnding:
		x.RowEnd = r.lineEnding
		describe(fmt.Sprintf("only %q ends a row", x.RowEnd), "row-end to "+typedForm(x.RowEnd), "row-end to newline")
	case change == singleQuotes:
		x.Quote = '\''
		describe("single quotes enclose fields", "quote to single", "quote to double")
	case x.Quote == 0:
		x.Quote, x.CopyText, v.Format.Kind = '"', false, dialect.Delimited
		x.Backslash, x.Escaped, x.OnlyLF = x.Escaped, false, false
		describe("quotes enclose fields", "quote to double", "quote to none")
	default:
		describe("quotes are just text", "quote to none", map[byte]string{'"': "quote to double", '\'': "quote to single"}[x.Quote])
		x.Quote, x.Backslash, x.Padded = 0, false, false
	}
	v.setSyntax(x)
	return v
}

// findRivals notes which changes are left for the whole file to decide. It is the last step:
// data holds the body.
func (d *detector) findRivals() {
	r, x := &d.reading, d.reading.Syntax
	allow := func(change changes, ok bool) {
		if ok {
			r.open |= change
		}
	}
	allow(otherEscape, x.Quote != 0 && !d.want.Backslash.IsSet)
	allow(withPadding, x.Quote != 0 && !x.Padded && !d.want.Padded.IsSet && x.Delimiter != " ")
	allow(withComments, x.Comment == "" && !d.want.Comment.IsSet && x.Columns > 1 && !x.Escaped)
	allow(otherQuoting, !d.want.Quote.IsSet && !d.want.WantsQuotes() && x.Delimiter != `"`)
	d.findEscapesRival()
	r.commentIsSet = d.want.Comment.IsSet
	// A writer that quotes would have quoted a line break, and with the same quote.
	isUnquoted := !r.usesQuotes && x.Columns > 1 && !x.Escaped && !r.isRagged
	r.lineEnding = leadingEnding(d.data[max(0, bytes.IndexAny(d.data, "\r\n")):])
	allow(oneLineEnding, isUnquoted && !d.want.RowEnd.IsSet && (r.lineEnding == "\n" || r.lineEnding == "\r\n"))
	allow(singleQuotes, isUnquoted && x.Quote == '"' && !d.want.Quote.IsSet && !d.whole && !strings.Contains(x.Delimiter, "'"))
	if x.Comment == "" && x.Columns > 1 && contains(d.data, "#") && startsLine(d.data, "# ") {
		r.tied |= withComments
	}
	if x.Quote != 0 && !r.usesQuotes {
		r.tied |= otherQuoting
	}
	// Reading a small file again costs no more than asking the sample.
	if d.whole {
		r.tied |= otherQuoting
		return
	}
	d.ruleOutRivals()
}

// ruleOutRivals spares a large file the readings that leave ragged rows in the sample.
func (d *detector) ruleOutRivals() {
	r := &d.reading
	// The last lines of the sample may turn out to be a footer.
	const footerLines = 20
	for range footerLines {
		d.data, _ = cutLastLine(d.data)
	}
	own := d.tally(r.Syntax)
	for change := otherEscape; change < afterLastChange; change <<= 1 {
		if r.open&change == 0 || own.Ragged.Total == 0 && (change < otherQuoting || change > otherEscaping || !contains(d.data, `"`)) {
			continue
		}
		rival := r.rival(change)
		switch t := d.tally(rival.Syntax); {
		case rival.IsRuledOut(&t):
			r.open &^= change
		case change == otherQuoting && t.Records != own.Records && t.AfterQuote.Total == 0:
			r.tied |= change
		}
	}
}

// IsRuledOut says whether a rival has met too many ragged rows to be worth reading on.
func (r *Reading) IsRuledOut(t *scan.Tally) bool {
	return t.Ragged.Total > 0 && (!r.toleratesRagged || !r.MayBeChance(t))
}

// symptoms is what a tally says about the reading that gave it.
type symptoms struct {
	ragged, folded, unclosed, afterQuote, strays bool
}

func symptomsOf(t *scan.Tally) symptoms {
	return symptoms{
		ragged: t.Ragged.Total > 0, folded: t.Continuations() > 0, unclosed: t.UnclosedLine != 0,
		afterQuote: t.AfterQuote.Total > 0, strays: t.Strays.Total > 0,
	}
}

// runaway says whether a quote has taken in lines that it should not have. Text after a quote is
// harmless without that: every quoting then gives the same count.
func (s symptoms) runaway() bool { return s.unclosed || s.afterQuote && s.folded }

// Contenders lists every reading that Rivals could, for a scan that cannot be made again.
func (r *Reading) Contenders() (readings []Reading) {
	for change := otherEscape; change < afterLastChange; change <<= 1 {
		if r.open&change != 0 {
			readings = append(readings, r.rival(change).Reading)
		}
	}
	return readings
}

// Rivals lists the readings worth trying, given the tally of this one over the whole body.
func (r *Reading) Rivals(t *scan.Tally) []Rival {
	s := symptomsOf(t)
	var rivals []Rival
	consider := func(change changes, wins, plausible bool) {
		if r.open&change != 0 && (wins || plausible) {
			v := r.rival(change)
			v.Wins = wins
			rivals = append(rivals, v)
		}
	}
	add := func(change changes, wins bool) { consider(change, wins, r.tied&change != 0) }
	misplaced := s.runaway() || s.ragged && (s.strays || s.afterQuote)
	add(otherEscape, misplaced)
	add(withPadding, misplaced)
	add(withComments, s.runaway() || s.ragged && !r.isRagged && !isDigit(t.RaggedStart[1]))
	switch {
	case r.Syntax.Quote == 0:
		add(otherQuoting, s.ragged)
	case r.quotesMayBeText(t, s):
		// Quotes that are well formed throughout win, however ragged the rows, unless tabs leave them in doubt.
		swallowed := s.folded && isOftenUnquoted(r.Syntax.Delimiter) && !r.usesQuotes
		consider(otherQuoting, misplaced || swallowed, r.tied&otherQuoting != 0 || s.folded && s.ragged)
	}
	add(singleQuotes, s.ragged && !s.folded)
	faulty := s.runaway() || s.ragged
	if r.Syntax.Escaped {
		consider(otherEscaping, faulty, s.folded && t.Continuations() <= chanceRows && r.backslashes != nullsSeen)
	} else {
		consider(otherEscaping, faulty && !r.backslashes.favoursText(t), faulty || r.tied&otherEscaping != 0)
	}
	add(oneLineEnding, s.ragged && !s.folded)
	return rivals
}

func (r *Reading) quotesMayBeText(t *scan.Tally, s symptoms) bool {
	switch {
	case s.unclosed && t.Unterminated && (r.usesQuotes || t.UnclosedLine >= t.Lines):
		// The file is cut off, however regular its lines are.
		return false
	case r.Syntax.Columns == 1:
		// Every line has the shape of one column, which proves nothing.
		return s.runaway()
	}
	return s.unclosed || s.folded || s.ragged && s.afterQuote
}

// LateComment gives the comment prefix that the first ragged row starts with, where the sample showed none.
func (r *Reading) LateComment(t *scan.Tally) string {
	if t.Ragged.Total == 0 || r.Syntax.Comment != "" || r.isRagged || r.commentIsSet || r.Format.Kind != dialect.Delimited {
		return ""
	}
	for _, prefix := range commentPrefixes {
		if hasPrefix(t.RaggedStart[:], prefix[:min(len(prefix), len(t.RaggedStart))]) && !strings.HasPrefix(prefix, r.Syntax.Delimiter) {
			return strings.TrimSpace(prefix)
		}
	}
	return ""
}

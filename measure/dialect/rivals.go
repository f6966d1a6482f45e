package dialect

import (
	"slices"

	"github.com/weighbridge/weighbridge/measure/scan"
)

// changes is a set of the ways in which a rival's syntax can differ.
type changes uint8

// The changes, in the order to try them: the one that explains least away comes first.
const (
	otherEscape changes = 1 << iota
	withPadding
	withComments
	otherQuoting
)

// Rival is a reading that differs from the likeliest in one setting.
type Rival struct {
	Reading
	// If completes "N records if", and Setting completes "set".
	If, Setting string
	// Contradicted is set if the scan of the likeliest reading cannot be trusted without trying this one.
	Contradicted bool
	// Wins is set if the rival is to be preferred, should every row have the table's shape.
	// Otherwise it is only worth a mention.
	Wins bool
}

func (r *Reading) rival(change changes) Rival {
	v, x := Rival{Reading: *r}, r.Syntax
	switch {
	case change == otherEscape && x.Backslash:
		x.Backslash, v.If, v.Setting = false, "a backslash before a quote is just text", "escape to doubled"
	case change == otherEscape:
		x.Backslash, v.If, v.Setting = true, "a backslash escapes a quote", "escape to backslash"
	case change == withPadding:
		x.Padded, v.If, v.Setting = true, "spaces may stand before an opening quote", "padding to yes"
	case change == withComments:
		x.Comment, v.If, v.Setting = "#", "the lines that start with # are comments", "comment to #"
	case x.Quote == 0:
		x.Quote, v.If, v.Setting = '"', "quotes enclose fields", "quote to double"
	default:
		x.Quote, x.Backslash, x.Padded = 0, false, false
		v.If, v.Setting = "quotes are just text", "quote to none"
	}
	v.setSyntax(x)
	return v
}

// findRivals notes which changes are left for the whole file to decide. It is called when data
// holds the body.
func (d *detector) findRivals(c *candidate) {
	r, x := &d.reading, c.syntax
	allow := func(change changes, ok bool) {
		if ok {
			r.open |= change
		}
	}
	allow(otherEscape, x.Quote != 0 && !d.want.backslash.set)
	allow(withPadding, x.Quote != 0 && !x.Padded && !d.want.padded.set && x.Delimiter != " ")
	allow(withComments, x.Comment == "" && !d.want.comment.set && x.Columns > 1)
	allow(otherQuoting, !d.want.quote.set && !d.want.wantsQuotes() && x.Delimiter != `"`)
	if c.folded > 0 && x.Columns > 1 || x.Quote == 0 {
		r.tied |= otherQuoting
	}
	if x.Comment == "" && contains(d.data, "\n# ") {
		r.tied |= withComments
	}
	if d.whole {
		// Reading so small a file again costs no more than asking the sample.
		r.tied |= otherQuoting
		return
	}
	// What is cut short here may turn out to be a footer.
	all := d.data
	for range maxFooterLines {
		d.data, _ = cutLastLine(d.data)
	}
	for change := otherEscape; change <= otherQuoting; change <<= 1 {
		if r.open&change != 0 && d.tally(r.rival(change).Syntax).Ragged.Total > 0 {
			r.open &^= change
		}
	}
	d.data = all
}

// Rivals lists the readings worth trying, given the tally of this one over the whole body.
func (r *Reading) Rivals(t *scan.Tally) []Rival {
	ragged, folded, unclosed := t.Ragged.Total > 0, t.Continuations() > 0, t.UnclosedLine != 0
	afterQuote, strays := t.AfterQuote.Total > 0, t.Strays.Total > 0
	// With no ragged row and no row of several lines, every quoting gives the same count.
	broken := unclosed || afterQuote && (folded || ragged) || folded && ragged
	// A quote that should have opened or closed a field leaves a ragged row that ends in a stray.
	brokenApart := slices.ContainsFunc(t.Strays.First[:], func(line int64) bool {
		return line != 0 && slices.Contains(t.Ragged.First[:], line)
	})

	var rivals []Rival
	add := func(change changes, wins, contradicted bool) {
		if r.open&change != 0 && (wins || r.tied&change != 0 && (change != otherQuoting || folded || r.Syntax.Quote == 0)) {
			v := r.rival(change)
			v.Wins, v.Contradicted = wins, wins && contradicted
			rivals = append(rivals, v)
		}
	}
	sure := unclosed || afterQuote && folded || brokenApart
	add(otherEscape, broken || ragged && strays, sure)
	add(withPadding, broken || ragged && strays, sure)
	add(withComments, broken || ragged, false)
	switch {
	case r.Syntax.Quote == 0:
		add(otherQuoting, ragged, false)
	case unclosed && t.Unterminated && (r.usesQuotes || t.UnclosedLine >= t.Lines):
		// The file is cut off, however regular its lines are.
	case r.Syntax.Columns == 1 && !unclosed && !(afterQuote && folded):
		// Every line has the shape of one column, which proves nothing.
	default:
		swallowed := folded && (ragged || r.Syntax.Delimiter == "\t" && !r.usesQuotes)
		add(otherQuoting, broken || swallowed, sure || swallowed)
	}
	return rivals
}

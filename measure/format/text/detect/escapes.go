package detect

import (
	"bytes"
	"strings"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// This file is about text that has no quoting, and a backslash before each delimiter and line break
// in a value, as MySQL's INTO OUTFILE and Redshift's UNLOAD ESCAPE write it.

// studiedBackslashes is enough to tell escapes from Windows paths.
const studiedBackslashes = 256

func escaped(x scan.Syntax, onlyLF bool) scan.Syntax {
	x.Quote, x.Backslash, x.Padded, x.Comment = 0, false, false, ""
	x.Escaped, x.OnlyLF = true, onlyLF
	return x
}

// mayEscape says whether the settings and the sample's backslashes allow escaped text.
func (d *detector) mayEscape(delimiter string) bool {
	if d.want.Quote.Value != 0 || d.want.Comment.Value != "" || d.want.RowEnd.Value != "" || strings.Contains(delimiter, `\`) {
		return false
	}
	if d.want.Backslash.IsSet {
		return d.want.Backslash.Value
	}
	// COPY text that has \t and \n needs no other escapes.
	letters := "N0bfnrtv"
	if d.reading.Format.Kind == dialect.CopyText {
		letters = "N0"
	}
	studied := 0
	for before, after := range escapesIn(d.data) {
		b := after[0]
		if isLetter(b) && endsInDrive(before) || (isLetter(b) || isDigit(b) || b == '.' || b >= 0x80) && strings.IndexByte(letters, b) < 0 {
			return false
		}
		if studied++; studied == studiedBackslashes {
			break
		}
	}
	return true
}

// endsRowsWithLF goes by the first LF of the sample.
func (d *detector) endsRowsWithLF() bool {
	at := bytes.IndexByte(d.data, '\n')
	return at == 0 || at > 0 && d.data[at-1] != '\r'
}

// tryEscapes leaves one column alone, where any reading has the table's shape.
func (c *climb) tryEscapes(seen []byte) {
	x := c.best.syntax
	if x.Delimiter == "" || !hasEscapedSeparator(seen, x.Delimiter) || !c.mayEscape(x.Delimiter) {
		return
	}
	if !c.endsRowsWithLF() {
		c.tryEscaped(escaped(x, false))
	}
	if contains(c.data, "\n") {
		c.tryEscaped(escaped(x, true))
	}
}

// tryEscaped asks for more than a better score, which paths such as C:\ can give a short file by chance.
func (c *climb) tryEscaped(x scan.Syntax) {
	next, handicap := c.score(x), doubted
	now, then := c.tally(c.best.syntax), c.tally(next.syntax)
	shaped, sameWidth := then.Records-then.Ragged.Total, next.syntax.Columns == c.best.syntax.Columns
	switch isFaulty := now.Ragged.Total+now.AfterQuote.Total+now.UnclosedLine > 0; {
	case c.want.Backslash.Value:
	case !c.best.syntax.Escaped && c.weighBackslashes(x.Delimiter).favoursText(&now):
		return
	case !isFaulty && sameWidth && shaped == now.Records && then.UnclosedLine == 0 && c.best.quoted == 0 && !c.best.syntax.Escaped:
		// A tie shows values that end in a line break.
		handicap = favoured
	case !isFaulty, shaped < 2 && (!sameWidth || then.Ragged.Total > 0), then.UnclosedLine != 0 && (shaped <= fewRows || then.Ragged.Total > 0):
		return
	}
	if next.score*handicap > c.best.score {
		c.best = next
	}
}

// findEscapesRival leaves it to the whole file whether backslashes escape.
func (d *detector) findEscapesRival() {
	r, x := &d.reading, d.reading.Syntax
	r.onlyLF = d.endsRowsWithLF()
	switch {
	case x.Escaped && d.want.Backslash.IsSet:
	case x.Escaped, x.Columns > 1 && x.Comment == "" && (!r.usesQuotes || x.Delimiter == "\t") && d.mayEscape(x.Delimiter):
		r.open |= otherEscaping
		r.backslashes = d.weighBackslashes(x.Delimiter)
	case x.Columns == 1 && !r.usesQuotes:
		d.doubtEscapes()
	}
}

// doubtEscapes is for one column, which has no shape to show whether a backslash at a line's end escapes it.
func (d *detector) doubtEscapes() {
	r := &d.reading
	if r.Syntax.Comment == "" && !d.want.Backslash.IsSet && hasEscapedSeparator(d.data, "") && d.mayEscape("") {
		r.onlyLF, r.open, r.tied = d.endsRowsWithLF(), r.open|otherEscaping, r.tied|otherEscaping
	}
}

// Escaping is the syntax to read the file by, should it prove to be escaped text after its sample.
func (r *Reading) Escaping() (x scan.Syntax, possible bool) {
	return escaped(r.Syntax, r.onlyLF), r.open&otherEscaping != 0 && !r.Syntax.Escaped
}

package detect

import (
	"bytes"
	"strings"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// This file detects escaped text, which has no quoting and puts a backslash before each delimiter and line break
// in a value. MySQL's INTO OUTFILE and Redshift's UNLOAD ESCAPE write it.

// maxCheckedBackslashes is how many backslashes of a sample are enough to tell escapes from Windows paths.
const maxCheckedBackslashes = 256

func asEscapedText(x scan.Syntax, onlyLF bool) scan.Syntax {
	x.Quote, x.Backslash, x.Padded, x.Comment = 0, false, false, ""
	x.Escaped, x.OnlyLF = true, onlyLF
	return x
}

// mayEscape says whether the settings and the sample's backslashes allow escaped text.
func (d *detector) mayEscape(delimiter string) bool {
	if d.settings.Quote.Value != 0 || d.settings.Comment.Value != "" ||
		d.settings.RowEnd.Value != "" || strings.Contains(delimiter, `\`) {
		return false
	}
	if d.settings.Backslash.IsSet {
		return d.settings.Backslash.Value
	}
	// COPY text that has \t and \n needs no other escapes.
	letters := "N0bfnrtv"
	if d.reading.Format.Kind == dialect.CopyText {
		letters = "N0"
	}
	checked := 0
	for before, after := range escapesIn(d.data) {
		b := after[0]
		if isLetter(b) && endsInDrive(before) ||
			(isLetter(b) || isDigit(b) || b == '.' || b >= 0x80) && strings.IndexByte(letters, b) < 0 {
			return false
		}
		checked++
		if checked == maxCheckedBackslashes {
			break
		}
	}
	return true
}

// endsRowsWithLF says whether the sample's first LF has no CR before it.
func (d *detector) endsRowsWithLF() bool {
	at := bytes.IndexByte(d.data, '\n')
	return at == 0 || at > 0 && d.data[at-1] != '\r'
}

// tryEscapes tries reading the sample as escaped text. It skips a single column, where field counts are no evidence.
func (c *syntaxSearch) tryEscapes(seen []byte) {
	x := c.best.syntax
	if x.Delimiter == "" || !hasEscapedSeparator(seen, x.Delimiter) || !c.mayEscape(x.Delimiter) {
		return
	}
	if !c.endsRowsWithLF() {
		c.tryEscaped(asEscapedText(x, false))
	}
	if contains(c.data, "\n") {
		c.tryEscaped(asEscapedText(x, true))
	}
}

// tryEscaped keeps an escaped syntax only if it also mends faults. In a short file, paths such as
// C:\ can raise its score by chance.
func (c *syntaxSearch) tryEscaped(x scan.Syntax) {
	next, bias := c.score(x), disfavoured
	now, then := c.tally(c.best.syntax), c.tally(next.syntax)
	hasWidth := then.Records - then.Ragged.Total
	sameWidth := next.syntax.Columns == c.best.syntax.Columns
	isFaulty := now.Ragged.Total+now.AfterQuote.Total+now.UnclosedLine > 0
	switch {
	case c.settings.Backslash.Value:
	case !c.best.syntax.Escaped && c.checkBackslashes(x.Delimiter).favoursText(&now):
		return
	case !isFaulty && sameWidth && hasWidth == now.Records && then.UnclosedLine == 0 &&
		c.best.quoted == 0 && !c.best.syntax.Escaped:
		// Both readings give the same records, so the backslashes must escape line breaks at the ends of values.
		bias = favoured
	case !isFaulty, hasWidth < 2 && (!sameWidth || then.Ragged.Total > 0),
		then.UnclosedLine != 0 && (hasWidth <= fewRows || then.Ragged.Total > 0):
		return
	}
	if next.score*bias > c.best.score {
		c.best = next
	}
}

// findEscapesAlternative leaves it open whether backslashes escape, if the sample allows both readings.
func (d *detector) findEscapesAlternative() {
	r, x := &d.reading, d.reading.Syntax
	r.onlyLF = d.endsRowsWithLF()
	switch {
	case x.Escaped && d.settings.Backslash.IsSet:
	case x.Escaped, x.Columns > 1 && x.Comment == "" && (!r.usesQuotes || x.Delimiter == "\t") && d.mayEscape(x.Delimiter):
		r.openChanges |= toggleEscapedText
		r.backslashes = d.checkBackslashes(x.Delimiter)
	case x.Columns == 1 && !r.usesQuotes && x.Comment == "" && !d.settings.Backslash.IsSet &&
		hasEscapedSeparator(d.data, "") && d.mayEscape(""):
		// In one column, no field count shows whether a backslash escapes the line break after it.
		r.openChanges |= toggleEscapedText
		r.tiedChanges |= toggleEscapedText
	}
}

// EscapedSyntax returns the syntax for reading the file as escaped text, and whether bytes after the
// sample could still call for that.
func (r *Reading) EscapedSyntax() (x scan.Syntax, possible bool) {
	return asEscapedText(r.Syntax, r.onlyLF), r.openChanges&toggleEscapedText != 0 && !r.Syntax.Escaped
}

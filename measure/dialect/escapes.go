package dialect

import (
	"bytes"
	"iter"
	"strings"

	"github.com/weighbridge/weighbridge/measure/scan"
)

// This file is about text that has no quoting, and a backslash before each delimiter and line break
// in a value, as MySQL's INTO OUTFILE and Redshift's UNLOAD ESCAPE write it.

const (
	// studiedBackslashes is enough to tell escapes from Windows paths.
	studiedBackslashes = 256
	// chanceRows is how many short rows may complete a line that ends in a backslash by chance.
	chanceRows = 4
)

func escaped(x scan.Syntax, onlyLF bool) scan.Syntax {
	return scan.Syntax{Delimiter: x.Delimiter, Columns: x.Columns, CopyText: x.CopyText, Escaped: true, OnlyLF: onlyLF}
}

// mayEscape says whether the settings and the sample's backslashes allow escaped text.
func (d *detector) mayEscape(delimiter string) bool {
	if d.want.quote.value != 0 || d.want.comment.value != "" || strings.Contains(delimiter, `\`) {
		return false
	}
	if d.want.backslash.set {
		return d.want.backslash.value
	}
	// COPY text that has \t and \n needs no other escapes.
	letters := "N0bfnrtv"
	if d.reading.Format.Kind == CopyText {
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

// escapesIn yields the text on either side of each backslash that would escape a byte.
func escapesIn(text []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(before, after []byte) bool) {
		for at := 0; ; at += 2 {
			found := bytes.IndexByte(text[at:], '\\')
			if at += found; found < 0 || at+1 == len(text) || !yield(text[:at], text[at+1:]) {
				return
			}
		}
	}
}

func endsInDrive(text []byte) bool {
	n := len(text)
	return n >= 2 && text[n-1] == ':' && isLetter(text[n-2]) && (n == 2 || !isLetter(text[n-3]))
}

// hasEscapedSeparator also takes a bare CR before an escape, which is how MySQL writes a CRLF.
func hasEscapedSeparator(text []byte, delimiter string) bool {
	for before, after := range escapesIn(text) {
		if endsLine(after[:1]) || after[0] == 'n' && bytes.HasSuffix(before, []byte("\r")) || delimiter != "" && hasPrefix(after, delimiter) {
			return true
		}
	}
	return false
}

// backslashEvidence is what the sample's backslashes show, the table's shape apart.
type backslashEvidence uint8

const (
	noEvidence backslashEvidence = iota
	// nullsSeen is a field that is just \N.
	nullsSeen
	// foldersSeen is that each backslash before a separator ends a drive, or stands above what starts like a row.
	foldersSeen
)

func (d *detector) weighBackslashes(delimiter string) backslashEvidence {
	if hasNull(d.data, delimiter) {
		return nullsSeen
	}
	evidence := noEvidence
	for before, after := range escapesIn(d.data) {
		switch atLineEnd := endsLine(after[:1]); {
		case !atLineEnd && !hasPrefix(after, delimiter):
		case endsInDrive(before) && startsField(before[:len(before)-len("C:")], delimiter),
			atLineEnd && startAlike(before, after, delimiter):
			evidence = foldersSeen
		default:
			return noEvidence
		}
	}
	return evidence
}

func startsField(before []byte, delimiter string) bool {
	return len(before) == 0 || endsLine(before) || bytes.HasSuffix(before, []byte(delimiter))
}

// startAlike says whether the last line of before and the next line in after start with values of one type.
func startAlike(before, after []byte, delimiter string) bool {
	firstType := func(text []byte) cellType {
		if end := bytes.IndexAny(text, "\r\n"+delimiter); end >= 0 {
			text = text[:end]
		}
		return typeOf(bare(text))
	}
	above := firstType(before[bytes.LastIndexAny(before, "\r\n")+1:])
	return above.isValue() && above == firstType(after[scan.NextLine(after):])
}

// mayBeChance says whether the faults of reading backslashes as text are few enough to be the file's own.
func (e backslashEvidence) mayBeChance(asText *scan.Tally) bool {
	return e != nullsSeen && asText.Ragged.Total <= chanceRows && asText.UnclosedLine == 0
}

// favoursText is mayBeChance with evidence.
func (e backslashEvidence) favoursText(asText *scan.Tally) bool {
	return e == foldersSeen && e.mayBeChance(asText)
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
	case c.want.backslash.value:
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
	case x.Escaped && d.want.backslash.set:
	case x.Escaped, x.Columns > 1 && x.Comment == "" && (!r.usesQuotes || x.Delimiter == "\t") && d.mayEscape(x.Delimiter):
		r.open |= otherEscaping
		r.backslashes = d.weighBackslashes(x.Delimiter)
	}
}

// MayBeChance says whether a reading that takes backslashes for text stays plausible beside one that
// takes them for escapes, though only that gives every row the table's shape.
func (r *Reading) MayBeChance(t *scan.Tally) bool { return r.backslashes.mayBeChance(t) }

// Escaping is the syntax to read the file by, should it prove to be escaped text after its sample.
func (r *Reading) Escaping() (x scan.Syntax, possible bool) {
	return escaped(r.Syntax, r.onlyLF), r.open&otherEscaping != 0 && !r.Syntax.Escaped
}

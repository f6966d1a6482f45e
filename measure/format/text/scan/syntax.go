// Package scan decides where records end. It does no I/O.
//
// A line ends at LF, CRLF or a lone CR, and a last line needs no ending. A row is a line, or
// several when a field holds quoted or escaped line breaks. A quote opens a field only at the field's start;
// anywhere else it is a stray, and text. A row with no bytes is blank, one with only delimiters,
// spaces and tabs is empty, and any other is a record.
//
// Bytes go through four passes, a batch at a time: classify turns them into bit masks, quotes finds
// what lies inside quotes, rows finds and classes the row ends, and shape checks the field counts.
// Each pass has a complete version in Go and vector versions, written by _generate, that hand back
// whatever they cannot settle. A change to the rules goes into both, and into the reference counter
// in the tests.
package scan

import "bytes"

// Syntax is what the scanner needs to know of a format. The zero value reads plain lines.
type Syntax struct {
	// Delimiter separates fields. It holds no line break and no Quote.
	Delimiter string
	// Quote encloses fields: a printable ASCII character, or 0 for none.
	Quote byte
	// Backslash lets \" stand for a quote and \\ for a backslash.
	Backslash bool
	// Escaped lets a backslash make text of the delimiter, line ending or backslash after it. It goes
	// with no Quote, Backslash or Comment, and no backslash in Delimiter.
	Escaped bool
	// OnlyLF, with Escaped, lets only an LF end a row. MySQL leaves the CRs in its values bare.
	OnlyLF bool
	// Padded allows spaces between a field's quotes and its delimiters.
	Padded bool
	// Comment starts a comment line. It begins with a printable ASCII character.
	Comment string
	// Headings are the header's rows, whose copies in any letter case are no records. Those that are set come first, and
	// none ends in a backslash. They do not go with CopyText.
	Headings [MaxHeadings]string
	// ByteOrderMark may stand before a copy of a heading.
	ByteOrderMark string
	// RowEnd, if set, ends each row, and line breaks are then spaces that start a further line of the row.
	// It holds no Quote, and does not go with Escaped, CopyText or Braces.
	RowEnd string
	// EveryRow makes records of blank and empty rows.
	EveryRow bool
	// Columns is the number of fields that a record should have; 0 checks nothing.
	Columns int
	// CopyText makes a record of every line before the line `\.`, which Escaped text does not have.
	CopyText bool
	// Braces, if set, is "{}" or "[]", for JSON Lines. A record is then ragged unless it starts and ends
	// with those, or if it holds the place where two values meet, as in }{". It goes with no Delimiter,
	// Quote or Headings.
	Braces string
}

// longDelimiter says whether the delimiter has to be searched for, having no place in a classTable.
func (x *Syntax) longDelimiter() bool {
	return len(x.Delimiter) > 1 || len(x.Delimiter) == 1 && (x.Delimiter[0] == 0 || x.Delimiter[0] > lastClassedByte)
}

// UsedHeadings is those of Headings that are set.
func (x *Syntax) UsedHeadings() []string {
	n := 0
	for n < MaxHeadings && x.Headings[n] != "" {
		n++
	}
	return x.Headings[:n]
}

// WithoutHeadings reads the header itself.
func (x Syntax) WithoutHeadings() Syntax {
	x.Headings, x.ByteOrderMark = [MaxHeadings]string{}, ""
	return x
}

// HasEndMarker says whether the line `\.` ends the data.
func (x *Syntax) HasEndMarker() bool { return x.CopyText && !x.Escaped }

// lookahead is how many bytes past its own it can take to tell what a byte is.
func (x *Syntax) lookahead() int { return max(x.markLookahead(), x.headingLookahead()) }

func (x *Syntax) markLookahead() int {
	n := max(len(x.Delimiter), len(x.Comment), len(x.RowEnd), 1) - 1
	if x.HasEndMarker() {
		n = max(n, len(endMarker))
	}
	if x.OnlyLF {
		n = max(n, 1)
	}
	return n
}

func (x *Syntax) headingLookahead() (n int) {
	for _, heading := range x.UsedHeadings() {
		n = max(n, len(x.ByteOrderMark)+len(heading)+len(x.RowEnd))
	}
	return n
}

// settledBytes leaves out an end of p that could still turn out to start a longer mark or a heading.
func (x *Syntax) settledBytes(p []byte) int {
	settled := x.unfinishedHeading(p)
	for at := max(0, len(p)-x.markLookahead()); at < settled; at++ {
		end := p[at:]
		if begins(end, x.Delimiter) || begins(end, x.Comment) || begins(end, x.RowEnd) ||
			x.HasEndMarker() && begins(end, endMarker) || x.OnlyLF && begins(end, "\r") {
			return at
		}
	}
	return settled
}

// unfinishedHeading finds the first line that could be a heading if p went on, or else the end of p.
func (x *Syntax) unfinishedHeading(p []byte) int {
	at := max(0, len(p)-x.headingLookahead())
	for at < len(p) {
		if (at == 0 || x.EndsLine(p[:at]) || at < len(x.RowEnd)) && x.beginsHeading(p[at:]) {
			return at
		}
		if x.RowEnd != "" {
			at++
		} else if found := indexBreak(p[at:]); found >= 0 {
			at += found + 1
		} else {
			break
		}
	}
	return len(p)
}

func (x *Syntax) beginsHeading(p []byte) bool {
	if begins(p, x.ByteOrderMark) {
		return true
	}
	p = bytes.TrimPrefix(p, []byte(x.ByteOrderMark))
	for _, heading := range x.UsedHeadings() {
		rest, isWhole := cutHeading(p, heading)
		if beginsFold(p, heading) || isWhole && len(rest) < len(x.RowEnd) && begins(rest, x.RowEnd) {
			return true
		}
	}
	return false
}

// begins says whether p is the start of a mark, or all of it.
func begins(p []byte, mark string) bool { return len(p) <= len(mark) && mark[:len(p)] == string(p) }

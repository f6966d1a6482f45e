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
	// Headings, if set, are the lines that head each page, which are tallied as comments. They go with
	// no Delimiter, Quote or Comment.
	Headings [2]string
	// Columns is the number of fields that a record should have; 0 checks nothing.
	Columns int
	// CopyText makes a record of every line before the line `\.`, which Escaped text does not have.
	CopyText bool
	// Braces, if set, is "{}" or "[]", for JSON Lines. A record is then ragged unless it starts and ends
	// with those, or if it holds the place where two values meet, as in }{". It goes with no Delimiter,
	// Quote or Comment.
	Braces string
}

// longDelimiter says whether the delimiter has to be searched for, having no place in a classTable.
func (x *Syntax) longDelimiter() bool {
	return len(x.Delimiter) > 1 || len(x.Delimiter) == 1 && (x.Delimiter[0] == 0 || x.Delimiter[0] > lastClassedByte)
}

// HasHeadings says whether the lines tallied as comments are page headings.
func (x *Syntax) HasHeadings() bool { return x.Headings[0] != "" }

// HasEndMarker says whether the line `\.` ends the data.
func (x *Syntax) HasEndMarker() bool { return x.CopyText && !x.Escaped }

// lookahead is how many bytes past its own it can take to tell what a byte is.
func (x *Syntax) lookahead() int {
	n := max(len(x.Delimiter), len(x.Comment), len(x.Headings[0])+1, len(x.Headings[1])+1) - 1
	if x.HasEndMarker() {
		n = max(n, len(endMarker))
	}
	if x.OnlyLF {
		n = max(n, 1)
	}
	return n
}

// settledBytes leaves out an end of p that could still turn out to start a longer mark.
func (x *Syntax) settledBytes(p []byte) int {
	for at := max(0, len(p)-x.lookahead()); at < len(p); at++ {
		end := p[at:]
		begins := func(mark string) bool { return len(end) <= len(mark) && mark[:len(end)] == string(end) }
		if begins(x.Delimiter) || begins(x.Comment) || begins(x.Headings[0]) || begins(x.Headings[1]) ||
			x.HasEndMarker() && begins(endMarker) || x.OnlyLF && begins("\r") {
			return at
		}
	}
	return len(p)
}

package scan

// Syntax is what the scanner needs to know of a format. The zero value reads plain lines.
type Syntax struct {
	// Delimiter separates fields. It holds no line break and no Quote.
	Delimiter string
	// Quote encloses fields: a printable ASCII character, or 0 for none.
	Quote byte
	// Backslash lets \" stand for a quote and \\ for a backslash.
	Backslash bool
	// Escaped means escaped text: a backslash makes text of the delimiter, line ending or backslash after it. It cannot
	// be combined with Quote, Backslash or Comment, or with a backslash in Delimiter.
	Escaped bool
	// OnlyLF, with Escaped, lets only an LF end a row. MySQL leaves the CRs in its values bare.
	OnlyLF bool
	// Padded allows spaces between a field's quotes and its delimiters.
	Padded bool
	// Comment starts a comment line. It begins with a printable ASCII character.
	Comment string
	// HeaderRows are the rows of the header. A copy of one, in any letter case, is not a record. Unused entries
	// come last, and no row may end in a backslash. They cannot be combined with CopyText.
	HeaderRows [MaxHeaderRows]string
	// ByteOrderMark may stand before a repeated header, as it does in files that were concatenated.
	ByteOrderMark string
	// RowEnd, if set, is the only thing that ends a row; line breaks then count as lines, but are otherwise spaces.
	// It must not hold the Quote, and cannot be used for escaped text, COPY text or JSON Lines.
	RowEnd string
	// EveryRow makes records of blank and empty rows.
	EveryRow bool
	// Columns is the number of fields that a record should have; 0 checks nothing.
	Columns int
	// CopyText makes a record of every line up to the end marker `\.`. With Escaped there is no end marker.
	CopyText bool
	// Braces, if set, is "{}" or "[]", for JSON Lines. A record is then ragged if it does not start and end with those
	// bytes, or if two values meet in it, as in }{". It cannot be combined with Delimiter, Quote or HeaderRows.
	Braces string
}

// longDelimiter says whether the delimiter has to be searched for, because it is not one byte that
// a classTable can hold.
func (x *Syntax) longDelimiter() bool {
	return len(x.Delimiter) > 1 || len(x.Delimiter) == 1 && (x.Delimiter[0] == 0 || x.Delimiter[0] > lastClassedByte)
}

// UsedHeaderRows returns the header rows that are set.
func (x *Syntax) UsedHeaderRows() []string {
	n := 0
	for n < MaxHeaderRows && x.HeaderRows[n] != "" {
		n++
	}
	return x.HeaderRows[:n]
}

// WithoutHeaderRows returns the syntax without its search for repeated headers, for reading the header itself.
func (x Syntax) WithoutHeaderRows() Syntax {
	x.HeaderRows, x.ByteOrderMark = [MaxHeaderRows]string{}, ""
	return x
}

// HasEndMarker says whether the line `\.` ends the data.
func (x *Syntax) HasEndMarker() bool { return x.CopyText && !x.Escaped }

package scan

// The generator reads this file for the offsets that the assembly uses, so it imports nothing.

const (
	blockBytes  = 64
	groupBlocks = 8
	groupBytes  = groupBlocks * blockBytes
)

// masks has one bit for each byte of a group, lowest first.
type masks [groupBlocks]uint64

// classes says what each byte is. A CR is in brk and aux, a space or tab in aux alone, and the
// further bytes of a long delimiter in delim and aux.
type classes struct {
	brk, delim, quote, aux masks
}

// group holds what the passes know of groupBytes bytes.
type group struct {
	classes

	// hidden marks the bytes that come after an opening quote or belong to a comment line.
	hidden, strays, afterQuote masks

	// An end is marked at the first byte of its line ending. filledEnds leaves out blank rows,
	// recordEnds empty ones too. separators is filledEnds and the delimiters between fields.
	lineEnds, rowEnds, filledEnds, recordEnds, separators masks

	commentEnds masks
	// rare is a second classification: backslashes in brk. Later passes borrow its masks.
	rare classes
}

// classTable assigns classes to bytes, in the form that each kernel looks them up.
type classTable struct {
	// spread has a byte's four class bits 16 apart, and then moved up by 0 to 3.
	spread [4][256]uint64
	// low and high have them in a nibble.
	low, high [128]byte
	// members has each class's bytes at their low nibble, twice over, and 0x80 elsewhere.
	members [4][32]byte
	// nibbles has bits by a byte's low nibble and by its high one. A byte is in class c if both
	// have bit c, or both have bit c+4.
	nibbles [2][16]byte
}

// quoteState carries the quotes pass from one block to the next. Its flags are 0 or 1 and describe
// the last byte seen.
type quoteState struct {
	inside, fieldStart, quote, stray uint64
	// closed follows a closing quote across padding.
	closed uint64

	strays, afterQuotes, comments uint64
}

// regularQuoteState is what the pass for regular quotes needs of it. An edge is a separator or a quote.
type regularQuoteState struct {
	inside, edge, closed uint64
}

// rowState carries the rows pass likewise.
type rowState struct {
	brk, cr, content uint64
	// everyRow is all ones when blank and empty rows are records too.
	everyRow uint64

	lines, rows, filled, records uint64
}

// outline is where a line has separators: so many bytes before its ending as up has, in every lane.
// One of the first two will do. down is what each lacks of a block.
type outline struct {
	up, down [outlinePoints]masks
	// found is left with some bit in each lane that has a line of that outline, in any group.
	found masks
}

const outlinePoints = 5

// braceState carries the braces pass.
type braceState struct {
	brk, closes, joins uint64
	faultyLine         uint64
}

// shapeState carries the shape pass. Bit j of patterns[n] is set if a row that has the table's
// shape ends at the j'th separator to come after n delimiters; wraps[n] is n modulo the columns.
type shapeState struct {
	delimiters uint64
	patterns   []uint64
	wraps      []uint32
	columns    uint64
}

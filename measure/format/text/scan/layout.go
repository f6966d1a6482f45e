package scan

// This file has the types that Go shares with the assembly. The generator reads it for field
// offsets, so it imports nothing.

// A block is the bytes that one 64-bit mask covers, and a group is the blocks that one 512-bit vector of masks covers.
const (
	blockBytes  = 64
	groupBlocks = 8
	groupBytes  = groupBlocks * blockBytes
)

// masks has one bit for each byte of a group, with the first byte in the lowest bit.
type masks [groupBlocks]uint64

// classes marks a group's line breaks (brk), delimiters and quotes. aux refines the others: a CR is in brk and aux, a
// space or tab in aux alone, and the later bytes of a long delimiter in delim and aux.
type classes struct {
	brk, delim, quote, aux masks
}

// group holds all the masks that the passes compute for groupBytes bytes of input.
type group struct {
	classes

	// hidden marks the bytes inside quotes or in a comment line, where delimiters and line breaks do not count.
	// strays marks the quotes inside unquoted fields, and afterQuote the text that follows a closing quote.
	hidden, strays, afterQuote masks

	// Each of these marks line endings at their first byte: lineEnds all of them, rowEnds those outside quotes,
	// filledEnds those of rows that are not blank, and recordEnds those of rows that are not empty either.
	// separators marks filledEnds and the delimiters between fields.
	lineEnds, rowEnds, filledEnds, recordEnds, separators masks

	commentEnds masks
	// extra holds a second classification, for syntaxes that need more classes. Backslashes are in its brk.
	extra classes
}

// classTable assigns classes to bytes, in the form that each kernel looks them up.
type classTable struct {
	// spread is the table for Go. Entry [n][b] has byte b's four class bits 16 apart, shifted up by n.
	spread [4][256]uint64
	// low and high are the tables for AVX-512, with a byte's four class bits in the low or the high nibble.
	low, high [128]byte
	// members is the table for AVX2: each class's bytes at the index of their low nibble, twice
	// over, and 0x80 elsewhere.
	members [4][32]byte
	// nibbles is the table for NEON, indexed by a byte's low nibble and by its high one. A byte is in class c if both
	// entries have bit c, or both have bit c+4.
	nibbles [2][16]byte
}

// quoteState carries the quotes pass from one block to the next. Its flags are 0 or 1 and describe
// the last byte seen.
type quoteState struct {
	inside, fieldStart, quote, stray uint64
	// closed is set after a closing quote, and stays set across any padding that follows.
	closed uint64

	strays, afterQuotes, comments uint64
}

// wellFormedQuoteState is the part of quoteState that the fast pass for well-formed quotes needs. An
// edge is a separator or a quote.
type wellFormedQuoteState struct {
	inside, edge, closed uint64
}

// rowState carries the rows pass from one block to the next: flags about the last byte seen, and the counts so far.
type rowState struct {
	brk, cr, content uint64
	// everyRow is all ones when blank and empty rows are records too.
	everyRow uint64

	lines, rows, filled, records uint64
}

// outline describes a line by where its delimiters and line breaks are. up has their distances before the line's
// ending, repeated in every lane, and down has 64 minus those. Only one of the first two distances has to match.
type outline struct {
	up, down [outlinePoints]masks
	// found is the kernel's result: a lane is not zero if its block, in any group, has a line with this outline.
	found masks
}

const outlinePoints = 5

// braceState carries the braces pass, which checks JSON Lines, from one block to the next.
type braceState struct {
	brk, closes, joins uint64
	faultyLine         uint64
}

// shapeState carries the shape pass, which checks field counts. delimiters counts those of the current row so far.
// After n delimiters, bit j of patterns[n] is set if the j'th separator to come should end a row, and wraps[n] is n
// modulo the number of columns.
type shapeState struct {
	delimiters uint64
	patterns   []uint64
	wraps      []uint32
	columns    uint64
}

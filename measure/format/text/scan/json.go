package scan

import "math/bits"

// JSONCounter counts the elements of the arrays in a stream of JSON values. It follows the grammar
// down to those elements; inside one it checks only that strings close and brackets match.
type JSONCounter struct {
	s *Scanner
	grammar
	// inString, inScalar and the Scanner's escapes describe the last byte seen.
	inString, inScalar uint64
}

// NewJSONCounter counts only the collection with that [Array.Key] if key is not empty, and otherwise
// every one that could hold the records.
func NewJSONCounter(key string) *JSONCounter {
	s := New(Syntax{})
	s.tables.common.set("\r\n", "[]", `"`, " \t\r\n")
	s.tables.rare.set(`\`, "{}", ",:", "")
	return &JSONCounter{s: s, grammar: grammar{wanted: key}}
}

// Feed scans the next bytes, and fails with a *JSONError at the first fault.
func (c *JSONCounter) Feed(p []byte) error {
	for s := c.s; len(p) > 0 && c.err == nil; p = p[s.size:] {
		s.data, s.size = p, min(len(p), batchBytes)
		s.classifyInto(&s.tables.common, func(g *group) *classes { return &g.classes })
		s.classifyInto(&s.tables.rare, func(g *group) *classes { return &g.rare })
		s.markEscaped()
		c.startBatch(p[:s.size])
		for block := 0; block < blocksIn(s.size) && c.err == nil; block++ {
			c.scanBlock(&s.groups[block/groupBlocks], block%groupBlocks, block*blockBytes)
		}
		c.endBatch()
	}
	return c.err
}

func (c *JSONCounter) scanBlock(g *group, i, offset int) {
	last := lastBit(c.s.size-offset, 0)
	quotes := g.quote[i]
	// text has each string's opening quote, and not its closing one.
	text := prefixXor(quotes) ^ -c.inString
	// A line break in a string is a fault, and would otherwise let a lost quote go unnoticed.
	brackets := (g.delim[i]|g.rare.delim[i])&^text | g.brk[i]&text
	punctuation := brackets | g.rare.quote[i]&^text | quotes
	scalars := through(last) &^ (punctuation | text | g.aux[i])
	tokens := punctuation | scalars&^(scalars<<1|c.inScalar)
	c.inString, c.inScalar = text>>last&1, scalars>>last&1

	for c.err == nil {
		next := tokens
		if len(c.skipping) > 0 {
			next &= brackets
		}
		if next == 0 {
			return
		}
		tokens &^= next ^ (next - 1)
		if at := offset + bits.TrailingZeros64(next); len(c.skipping) > 0 {
			c.skip(at)
		} else {
			c.token(at)
		}
	}
}

// Document describes what has been fed so far.
func (c *JSONCounter) Document() Document { return c.document() }

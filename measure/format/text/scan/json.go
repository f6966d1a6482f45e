package scan

import "math/bits"

// JSONCounter counts the elements of the arrays in a stream of JSON values. It follows the grammar
// down to those elements; inside one it checks only that strings close and brackets match.
type JSONCounter struct {
	s *Scanner
	jsonParser
	// inString, inScalar and the Scanner's escapes describe the last byte seen.
	inString, inScalar uint64
}

// NewJSONCounter returns a counter for the collection whose [Array.Key] is key. If key is empty, it counts every
// collection that could hold the records.
func NewJSONCounter(key string) *JSONCounter {
	s := New(Syntax{})
	s.tables.common.set("\r\n", "[]", `"`, " \t\r\n")
	s.tables.extra.set(`\`, "{}", ",:", "")
	return &JSONCounter{s: s, jsonParser: jsonParser{wanted: key}}
}

// EnterArray restarts the counter just before an element of an array, at an offset. Feed then gives onComma
// the offset of each comma between that array's elements.
func (c *JSONCounter) EnterArray(offset int64, onComma func(offset int64)) {
	c.s.Reset(Syntax{})
	c.inString, c.inScalar = 0, 0
	array := frame{closer: ']', array: Array{Key: TopArray, Skimmed: true}}
	c.jsonParser = jsonParser{offset: offset, expects: aValueOrEnd, frames: append(c.frames[:0], array), onComma: onComma}
}

// WatchRecords has Feed tell onRecord the offset at which each element of the counter's collection starts, and that at
// which the collection closes. With no key, the elements are the values at the top.
func (c *JSONCounter) WatchRecords(onRecord func(offset int64, starts bool)) { c.onRecord = onRecord }

// Feed scans the next bytes, and fails with a *JSONError at the first syntax error.
func (c *JSONCounter) Feed(p []byte) error {
	for s := c.s; len(p) > 0 && c.err == nil; p = p[s.size:] {
		s.data, s.size = p, min(len(p), batchBytes)
		s.classifyInto(&s.tables.common, func(g *group) *classes { return &g.classes })
		s.classifyInto(&s.tables.extra, func(g *group) *classes { return &g.extra })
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
	// text marks the bytes of each string, with its opening quote but without its closing one.
	text := prefixXor(quotes) ^ -c.inString
	// A line break inside a string is passed on as an error. Otherwise a missing quote would go unnoticed.
	brackets := (g.delim[i]|g.extra.delim[i])&^text | g.brk[i]&text
	punctuation := brackets | g.extra.quote[i]&^text | quotes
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
		at := offset + bits.TrailingZeros64(next)
		if len(c.skipping) > 0 {
			c.skip(at)
		} else {
			c.token(at)
		}
	}
}

// Document describes what has been fed so far.
func (c *JSONCounter) Document() Document { return c.document() }

package detect

import (
	"hash/maphash"
	"slices"
)

const maxTypedColumns = 256

// column is the profile of one column: the types of its cells in some rows.
type column struct {
	types [cellTypes]int
	// years and fractions count numbers of those forms, and empty counts the missing values that have no text at all.
	years, fractions, empty int
	// pattern is the patternOf the column's first code, and samePattern counts the codes that share it.
	pattern     uint64
	samePattern int
	// mostWords is the number of words in the column's wordiest cell.
	mostWords int
	// sameAsFirst counts the cells that equal the column's first filled cell, which has firstHash and firstLength.
	firstHash                uint64
	firstLength, sameAsFirst int
}

var cellSeed = maphash.MakeSeed()

func hashOf(cell []byte) uint64 { return maphash.Bytes(cellSeed, cell) }

// newColumns returns n empty column profiles, at most maxTypedColumns, in the memory of old.
func newColumns(old []column, n int) []column {
	n = min(n, maxTypedColumns)
	columns := slices.Grow(old[:0], n)[:n]
	clear(columns)
	return columns
}

// addRow adds a row's cells to the column profiles. The cells that a short row lacks count as empty.
func addRow(columns []column, cells [][]byte) {
	for i := range columns {
		var cell []byte
		if i < len(cells) {
			cell = trimCell(cells[i])
		}
		columns[i].add(cell)
	}
}

func (c *column) filled() (n int) {
	for _, count := range c.types[words:] {
		n += count
	}
	return n
}

// commonType is the type of at least half of a column's filled cells, or else words.
func (c *column) commonType() cellType {
	filled := c.filled()
	if filled == 0 {
		return missing
	}
	for t := cellTypes - 1; t > words; t-- {
		if 2*c.types[t] >= filled {
			return t
		}
	}
	return words
}

func (c *column) add(cell []byte) {
	t := typeOf(cell)
	c.types[t]++
	switch {
	case len(cell) == 0:
		c.empty++
	case t == words || t == code:
		c.mostWords = max(c.mostWords, wordCount(cell))
	}
	if t != missing && c.filled() == 1 {
		c.firstHash = hashOf(cell)
		c.firstLength = len(cell)
	}
	if t != missing && len(cell) == c.firstLength && hashOf(cell) == c.firstHash {
		c.sameAsFirst++
	}
	switch {
	case t == number && isYear(cell):
		c.years++
	case t == number && (contains(cell, ".") || contains(cell, ",")):
		c.fractions++
	case t == code:
		pattern := patternOf(cell)
		if c.types[code] == 1 {
			c.pattern = pattern
		}
		if pattern == c.pattern {
			c.samePattern++
		}
	}
}

func (c *column) holdsValues() bool { return c.filled() > 0 && c.types[words]+c.types[code] == 0 }

func (c *column) holdsSimilarCodes() bool {
	return c.pattern != 0 && c.samePattern > 1 && c.samePattern == c.filled()
}

// rejects says whether a cell of type t, which is not the type of column number i, is out of place there. The first
// column may hold ids of several patterns, so only words are out of place among its codes.
func (c *column) rejects(t cellType, i int) bool {
	return c.holdsValues() || t == words && (c.holdsSimilarCodes() || i == 0 && c.types[words] == 0 && c.filled() > fewRows)
}

// isRecordType says whether a column holds the same short code in every row, as the detail records of a feed do.
func (c *column) isRecordType() bool {
	return c.sameAsFirst > 1 && c.firstLength <= len("DETAIL") && c.years == 0 &&
		c.sameAsFirst == c.filled()+c.types[missing]
}

func hasValueColumn(columns []column) bool {
	return slices.ContainsFunc(columns, func(c column) bool { return c.commonType().isValue() })
}

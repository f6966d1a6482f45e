package detect

import (
	"hash/maphash"
	"slices"
)

const maxTypedColumns = 256

// column is what some rows hold in one column.
type column struct {
	types [cellTypes]int
	// years and fractions count among the numbers, and empty among the missing values.
	years, fractions, empty int
	// pattern is that of the first code, and alike counts the codes that share it.
	pattern   uint64
	alike     int
	mostWords int
	// same counts the cells that equal the first.
	firstHash         uint64
	firstLength, same int
}

var cellSeed = maphash.MakeSeed()

func hashOf(cell []byte) uint64 { return maphash.Bytes(cellSeed, cell) }

// newColumns reuses the room of old ones.
func newColumns(old []column, n int) []column {
	n = min(n, maxTypedColumns)
	columns := slices.Grow(old[:0], n)[:n]
	clear(columns)
	return columns
}

// addRow takes the cells that a short row lacks as empty.
func addRow(columns []column, cells [][]byte) {
	for i := range columns {
		var cell []byte
		if i < len(cells) {
			cell = bare(cells[i])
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

// usual is the type of at least half of the values, or else words.
func (c *column) usual() cellType {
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
		c.firstHash, c.firstLength = hashOf(cell), len(cell)
	}
	if t != missing && len(cell) == c.firstLength && hashOf(cell) == c.firstHash {
		c.same++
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
			c.alike++
		}
	}
}

func (c *column) holdsValues() bool { return c.filled() > 0 && c.types[words]+c.types[code] == 0 }

func (c *column) holdsLikeCodes() bool { return c.pattern != 0 && c.alike > 1 && c.alike == c.filled() }

// refuses says whether a cell that is no value of the column's type is out of place in it. Ids in the first
// column need not be built alike.
func (c *column) refuses(t cellType, i int) bool {
	return c.holdsValues() || t == words && (c.holdsLikeCodes() || i == 0 && c.types[words] == 0 && c.filled() > fewRows)
}

// isRecordType says whether every row has the same short code, as the detail records of a feed do.
func (c *column) isRecordType() bool {
	return c.same > 1 && c.firstLength <= len("DETAIL") && c.years == 0 && c.same == c.filled()+c.types[missing]
}

func hasValueColumn(columns []column) bool {
	return slices.ContainsFunc(columns, func(c column) bool { return c.usual().isValue() })
}

package parquet

import (
	"math/rand/v2"

	"github.com/weighbridge/weighbridge/measure/target"
)

// null is the code of a row with no value.
const null = -1

// column is one column of the sample, with a dictionary of its values.
type column struct {
	name    string
	storage storage
	// codes has each row's place in the dictionary, which is in the order of first appearance.
	codes []int32
	// entries are the dictionary's values in the PLAIN encoding, and firstRows the rows where they first appear.
	entries   [][]byte
	firstRows []int
	// misfit is a value that is not of the column's type, if there is any.
	misfit string
	// valuesPerRow is the share of the table's rows that are not NULL, and plainPerRow their mean bytes in PLAIN.
	valuesPerRow, plainPerRow float64
	// entryBytes is the mean length of an entry.
	entryBytes float64
	records    float64
}

func newColumn(t *target.Table, place int) *column {
	definition := t.Columns[place]
	c := &column{
		name: definition.Name.Text, codes: make([]int32, len(t.Rows)), records: float64(max(1, t.Records)),
	}
	var texts []string
	codes := map[string]int32{}
	for i := range t.Rows {
		value := t.Rows[i].Values[place]
		if value.Null {
			c.codes[i] = null
			continue
		}
		code, ok := codes[value.Text]
		if !ok {
			code = int32(len(texts))
			codes[value.Text] = code
			texts = append(texts, value.Text)
			c.firstRows = append(c.firstRows, i)
		}
		c.codes[i] = code
	}
	c.storage = storageOf(definition.Type, texts)
	c.encodeEntries(texts)
	c.weigh(t.Rows)
	return c
}

func (c *column) encodeEntries(texts []string) {
	random := rand.New(rand.NewPCG(1, 1))
	var plain []byte
	ends := make([]int, len(texts)+1)
	for i, text := range texts {
		var ok bool
		plain, ok = c.storage.appendPlain(plain, text)
		if !ok {
			c.misfit = max(c.misfit, text)
			plain = plain[:ends[i]]
			for range c.storage.width {
				plain = append(plain, byte(random.Uint32()))
			}
		}
		ends[i+1] = len(plain)
	}
	c.entries = make([][]byte, len(texts))
	for i := range texts {
		c.entries[i] = plain[ends[i]:ends[i+1]]
	}
}

func (c *column) weigh(rows []target.Row) {
	var entries, entryBytes float64
	for i, code := range c.codes {
		if code == null {
			continue
		}
		weight, bytes := rows[i].Weight/c.records, float64(len(c.entries[code]))
		c.valuesPerRow += weight
		c.plainPerRow += weight * bytes
		if c.firstRows[code] == i {
			entries += weight
			entryBytes += weight * bytes
		}
	}
	if entries > 0 {
		c.entryBytes = entryBytes / entries
	}
}

// share adds to each row its part of the column's bytes, by the length of its value.
func (c *column) share(rowBytes []float64, bytes float64) {
	for i, code := range c.codes {
		if code != null {
			rowBytes[i] += bytes / c.records * float64(len(c.entries[code])) / c.plainPerRow
		}
	}
}

// isCycle reports whether each value is always followed by the same other one, as the sensors are in a
// table with a row for each sensor and minute.
func (c *column) isCycle(rows []target.Row) bool {
	const minEvidence, minShare = 50, 0.99
	// Codes are kept plus 2, so that 0 is for a value not yet seen.
	successors := make([]int32, len(c.entries))
	var tried, foretold float64
	for i := 1; i < len(c.codes); i++ {
		before, code := c.codes[i-1], c.codes[i]
		if before == null || rows[i].Record.StartsRun {
			continue
		}
		if successors[before] != 0 {
			tried++
		}
		if successors[before] == code+2 && code != before {
			foretold++
		}
		successors[before] = code + 2
	}
	return tried >= minEvidence && foretold >= minShare*tried
}

package parquet

import (
	"math"
	"math/bits"
	"sync"
)

// The bytes of metadata, apart from names and statistics, as pyarrow 25 writes it.
const (
	fileBytes = 205
	// schemaBytes describe a column twice: as Parquet does, and as Arrow does in base64.
	schemaBytes         = 76
	schemaBytesPerName  = 1 + 4.0/3
	chunkBytes          = 56
	dictionaryPageBytes = 14
	dataPageBytes       = 34
	// A longer value is left out of the statistics.
	maxStatisticBytes = 4096
)

// chunks sizes a column's part of each row group. It measures each cost when it is first needed.
type chunks struct {
	*writer
	*column
	levels                      estimate
	dictionaryRatio, valueRatio func() estimate
	byWidth                     map[int]estimate
	isCycle                     bool
}

// columnSize is all that a column adds to the file.
func (w *writer) columnSize(c *column) estimate {
	schema := exactly(schemaBytes + schemaBytesPerName*float64(len(c.name)))
	if len(c.codes) == 0 {
		return schema.plus(exactly(chunkBytes), 1)
	}
	k := &chunks{writer: w, column: c, levels: w.levelsPerRow(c), byWidth: map[int]estimate{}}
	k.isCycle = !w.table.Whole && c.isCycle(w.table.Rows)
	curves := growths(w.table, c)
	k.dictionaryRatio = sync.OnceValue(func() estimate {
		isFirst := func(row int) bool { return c.firstRows[c.codes[row]] == row }
		return w.plainRatio(c, c.entryBytes*max(1, curves[0](min(c.records, groupRows))), isFirst)
	})
	k.valueRatio = sync.OnceValue(func() estimate {
		return w.plainRatio(c, c.plainPerRow*pageRows, func(int) bool { return true })
	})
	if len(c.entries) == len(c.codes) {
		k.valueRatio = k.dictionaryRatio
	}
	var size estimate
	for i, entries := range curves {
		tried := schema.plus(k.size(groupRows, entries), math.Floor(c.records/groupRows))
		tried = tried.plus(k.size(math.Mod(c.records, groupRows), entries), 1)
		if i == 0 {
			size = tried
		}
		size.low, size.high = min(size.low, tried.low), max(size.high, tried.high)
	}
	return size
}

// size is that of the column in a row group.
func (k *chunks) size(rows float64, entries growth) estimate {
	if rows == 0 || rows > k.records {
		return estimate{}
	}
	size := exactly(chunkBytes+float64(len(k.name))+k.statisticsBytes()).plus(k.levels, rows)
	header := exactly(dataPageBytes + k.statisticsBytes())
	if k.storage.isBoolean || len(k.entries) == 0 {
		return size.plus(k.booleansPerRow(k.column), rows).plus(header, math.Ceil(rows/pageRows))
	}
	coded := min(rows, batchRows)
	for coded < rows && entries(coded)*k.entryBytes < dictionaryBytes {
		coded = min(rows, coded+batchRows)
	}
	size = size.plus(exactly(dictionaryPageBytes), 1).plus(k.dictionaryRatio(), max(1, entries(coded))*k.entryBytes)
	for done := 0.0; done < coded; done += pageRows {
		end := min(coded, done+pageRows)
		size = size.plus(header, 1).plus(k.codeCost(entries(end)), end-done)
	}
	if plain := rows - coded; plain > 0 {
		pages := max(plain/pageRows, min(plain/batchRows, plain*k.plainPerRow/pageBytes))
		size = size.plus(header, math.Ceil(pages)).plus(k.valueRatio(), plain*k.plainPerRow)
	}
	return size
}

// codeCost is the bytes for each row of a page that is written when the dictionary has that many entries.
func (k *chunks) codeCost(entries float64) estimate {
	count := max(2, int(math.Round(entries)))
	width := bits.Len(uint(count - 1))
	cost, ok := k.byWidth[width]
	if ok {
		return cost
	}
	cost = k.codesPerRow(k.column, width)
	if count > 2*len(k.entries) {
		// Most of the codes were not sampled, and their bits may happen to compress.
		cost.low *= 0.9
	}
	if k.isCycle {
		// The period is most often a round number, and the sample may have missed a few of its values.
		round := cyclePerRow((count+7)/8*8, width)
		cost = estimate{min(cost.low, round*0.6), min(cost.likely, round), max(cost.high, cyclePerRow(count|1, width))}
	}
	k.byWidth[width] = cost
	return cost
}

// cyclePerRow is the cost of codes that go round and round, which short runs do not show. Snappy keeps the
// first turn that ends on a whole byte, is slower to notice the next the longer it is, and then writes three bytes for every 64.
func cyclePerRow(period, width int) float64 {
	const copyShare = 0.055
	turnBits := period * width
	turn := float64(turnBits >> min(3, bits.TrailingZeros(uint(turnBits))))
	page := pageRows * float64(width) / 8
	kept := min(page, turn*(1.25+turn/5000))
	return (kept + copyShare*(page-kept)) / pageRows
}

// statisticsBytes are those of the least and the greatest value, which each page and chunk has.
func (k *chunks) statisticsBytes() float64 {
	switch {
	case len(k.entries) == 0 || k.entryBytes > maxStatisticBytes:
		return 0
	case k.storage.width == 0:
		return 2 * (k.entryBytes - lengthBytes + 3)
	}
	// Numbers have them twice, for old readers.
	return 4 * float64(k.storage.width+2)
}

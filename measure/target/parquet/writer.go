package parquet

import (
	"cmp"
	"encoding/binary"
	"iter"
	"math"
	"slices"

	"github.com/golang/snappy"
	"github.com/parquet-go/parquet-go/encoding/rle"

	"github.com/weighbridge/weighbridge/measure/target"
)

// Snappy compresses each block of this size on its own.
const snappyBlock = 64 << 10

// writer encodes and compresses the sample's values, and measures the pages that they make.
type writer struct {
	table *target.Table
	// inOrder lists the rows. halved has the first half of every run and then the second halves.
	inOrder, halved []int
	// classes are equal for rows of about the same weight.
	classes []int
	// Buffers.
	page, packed   []byte
	numbers, group []int32
}

func newWriter(t *target.Table) *writer {
	w := &writer{table: t}
	var seconds []int
	for start, end := range runs(t.Rows) {
		for i := start; i < end; i++ {
			w.inOrder = append(w.inOrder, i)
			if i <= (start+end-1)/2 {
				w.halved = append(w.halved, i)
			} else {
				seconds = append(seconds, i)
			}
		}
	}
	w.halved = append(w.halved, seconds...)
	w.groupByWeight()
	return w
}

// groupByWeight puts rows that the sample favours after the others. A block is compressed as a whole, so
// it can have only one weight.
func (w *writer) groupByWeight() {
	rows := w.table.Rows
	usual := float64(w.table.Records) / float64(len(rows))
	w.classes = make([]int, len(rows))
	for i := range rows {
		w.classes[i] = int(math.Log2(usual / rows[i].Weight))
	}
	byClass := func(a, b int) int { return cmp.Compare(w.classes[a], w.classes[b]) }
	slices.SortStableFunc(w.inOrder, byClass)
	slices.SortStableFunc(w.halved, byClass)
}

// runs yields the start and the end of each run of neighbouring records.
func runs(rows []target.Row) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		start := 0
		for end := 1; end <= len(rows); end++ {
			if end < len(rows) && !rows[end].Record.StartsRun {
				continue
			}
			if !yield(start, end) {
				return
			}
			start = end
		}
	}
}

// withoutJumps measures a cost as if the sample's rows were all neighbours. The jump from one run to the next breaks
// repeats and matches that the table has, so it measures again with twice the jumps, and takes off the difference.
func (w *writer) withoutJumps(cost func(rows []int) float64) estimate {
	const doubt = 0.4
	measured := cost(w.inOrder)
	if w.table.Whole {
		return exactly(measured)
	}
	jumps := min(measured, max(0, cost(w.halved)-measured))
	likely := measured - jumps
	return estimate{max(0, likely-doubt*jumps), likely, likely + doubt*jumps}
}

// compressed is what Snappy makes of data at the rate of the table's pages, which have about realBytes each.
func (w *writer) compressed(data []byte, realBytes float64) float64 {
	whole, length := w.snappy(data), float64(len(data))
	block := min(realBytes, snappyBlock)
	if w.table.Whole || length >= block || length < 2 {
		return whole
	}
	// A longer page has more to match, so the rest of it goes at the rate of the data's second half.
	rate := (whole - w.snappy(data[:len(data)/2])) / (length / 2)
	return (whole + max(0, rate)*(block-length)) * length / block
}

func (w *writer) snappy(data []byte) float64 {
	w.packed = snappy.Encode(w.packed[:cap(w.packed)], data)
	return float64(len(w.packed))
}

// plainRatio is the compressed share of the PLAIN values of those rows that are kept.
func (w *writer) plainRatio(c *column, realBytes float64, keep func(row int) bool) estimate {
	var length float64
	for row, code := range c.codes {
		if code != null && keep(row) {
			length += float64(len(c.entries[code]))
		}
	}
	// Equal blocks leave no short one at the end, which would compress worse.
	block := int(length / max(1, math.Round(length/min(realBytes, snappyBlock))))
	return w.withoutJumps(func(rows []int) float64 {
		var plain, packed, weighted float64
		w.page = w.page[:0]
		for i, row := range rows {
			if code := c.codes[row]; code != null && keep(row) {
				w.page = append(w.page, c.entries[code]...)
				weighted += w.table.Rows[row].Weight * float64(len(c.entries[code]))
			}
			if len(w.page) > 0 && (len(w.page) >= block || i == len(rows)-1 || w.classes[rows[i+1]] != w.classes[row]) {
				plain += weighted
				packed += weighted * w.compressed(w.page, realBytes) / float64(len(w.page))
				w.page, weighted = w.page[:0], 0
			}
		}
		return packed / max(1, plain)
	})
}

// perRow is the compressed bytes for each row of pages that encode leaves in w.page.
func (w *writer) perRow(encode func(rows []int)) estimate {
	realRows := float64(min(pageRows, w.table.Records))
	return w.withoutJumps(func(rows []int) float64 {
		var bytes float64
		for page := range slices.Chunk(rows, pageRows) {
			encode(page)
			bytes += w.compressed(w.page, float64(len(w.page))*realRows/float64(len(page)))
		}
		return bytes / float64(len(rows))
	})
}

// encodeNumbers leaves w.numbers in w.page, as repeats and packed groups of eight. It chooses them as Arrow does, whose
// repeats may end anywhere. parquet-go's end only with a group, which can double the size of a sorted column.
func (w *writer) encodeNumbers(width int) {
	const group, maxPacked = 8, 63 * 8
	encoding := rle.Encoding{BitWidth: width}
	w.page = w.page[:0]
	for rest := w.numbers; len(rest) > 0; {
		n := repeats(rest)
		if n >= group {
			w.page = binary.AppendUvarint(w.page, uint64(n)<<1)
			w.page = binary.LittleEndian.AppendUint32(w.page, uint32(rest[0]))[:len(w.page)+(width+7)/8]
		} else {
			n = 0
			for n < min(len(rest), maxPacked) && repeats(rest[n:min(len(rest), n+group)]) < group {
				n += group
			}
			w.group = append(w.group[:0], rest[:min(n, len(rest))]...)
			w.group = append(w.group, make([]int32, n-len(w.group))...)
			w.packed, _ = encoding.EncodeInt32(w.packed, w.group) // It fails only for a width of 0 or over 32.
			w.page = append(w.page, w.packed...)
		}
		rest = rest[min(n, len(rest)):]
	}
}

// repeats is how many of the numbers at the start are equal.
func repeats(numbers []int32) (n int) {
	for n < len(numbers) && numbers[n] == numbers[0] {
		n++
	}
	return n
}

// levelsPerRow is the cost of saying which rows are NULL.
func (w *writer) levelsPerRow(c *column) estimate {
	if !slices.Contains(c.codes, null) {
		return estimate{}
	}
	return w.perRow(func(rows []int) {
		w.numbers = w.numbers[:0]
		for _, row := range rows {
			w.numbers = append(w.numbers, min(c.codes[row], 0)+1)
		}
		w.encodeNumbers(1)
	})
}

// codesPerRow is the cost of the places in a dictionary that needs that many bits.
func (w *writer) codesPerRow(c *column, width int) estimate {
	// An odd factor spreads the sample's codes over all the bits, as the table's are, and keeps them apart.
	const factor = 0x1E3779B1
	return w.perRow(func(rows []int) {
		w.numbers = w.numbers[:0]
		for _, row := range rows {
			if code := c.codes[row]; code != null {
				w.numbers = append(w.numbers, code*factor&(1<<width-1))
			}
		}
		w.encodeNumbers(width)
	})
}

// booleansPerRow is the cost of a bit for each value. Booleans have no dictionary.
func (w *writer) booleansPerRow(c *column) estimate {
	return w.perRow(func(rows []int) {
		w.page = w.page[:0]
		var bit int
		for _, row := range rows {
			if c.codes[row] == null {
				continue
			}
			if bit%8 == 0 {
				w.page = append(w.page, 0)
			}
			w.page[bit/8] |= c.entries[c.codes[row]][0] & 1 << (bit % 8)
			bit++
		}
	})
}

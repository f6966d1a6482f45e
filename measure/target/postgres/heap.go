package postgres

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/weighbridge/weighbridge/measure/ddl"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/target"
)

// storedRow is a sampled row as the server stores it.
type storedRow struct {
	length int
	// outOfLine has the bytes of each of its values in the TOAST table.
	outOfLine []int
	// guessed is the bytes of its values whose type is not known.
	guessed int
}

func (r storedRow) heapBytes() float64 { return float64(align(r.length, maxAlign) + linePointer) }

// chunks gives the length of each of the row's tuples in the TOAST table.
func (r storedRow) chunks(yield func(length int) bool) {
	for _, bytes := range r.outOfLine {
		for ; bytes > 0; bytes -= toastChunk {
			if !yield(chunkHeader + min(bytes, toastChunk)) {
				return
			}
		}
	}
}

func (r storedRow) toastBytes() (bytes float64) {
	for length := range r.chunks {
		bytes += float64(align(length, maxAlign) + linePointer)
	}
	return bytes
}

// stride is how many rows share the size of the first of them. It is 1 unless char(n) makes the sample far larger than its text.
func stride(t *target.Table) int {
	const maxPadding = 16 << 20
	var padding int
	for _, column := range t.Columns {
		if column.Type.Kind == ddl.Char {
			padding += column.Type.Length
		}
	}
	return 1 + padding*len(t.Rows)/maxPadding
}

// storeRows returns whether the table has a TOAST table.
func (l *load) storeRows(ctx context.Context) (hasToast bool, err error) {
	t := l.newTuple(l.types)
	invalid := make([]int, len(l.Columns))
	l.rows = make([]storedRow, len(l.Rows))
	var oversized int
	for i := range l.Rows {
		if i%1024 == 0 && ctx.Err() != nil {
			return false, ctx.Err()
		}
		row := &l.rows[i]
		if i%l.stride > 0 {
			*row = l.rows[i-1]
			continue
		}
		for place, value := range l.Rows[i].Values {
			if l.Columns[place].Fill == ddl.FillVirtual {
				value = format.Value{Null: true}
			}
			d := &t.datums[place]
			if !d.set(value) {
				invalid[place]++
			}
			if d.isGuessed {
				row.guessed += d.size
			}
		}
		row.length = t.heapSize()
		row.outOfLine = append(row.outOfLine, t.outOfLine...)
		if row.length > maxTuple {
			oversized++
		}
	}
	for place, column := range l.Columns {
		if l.types[place].isGuessed {
			l.note("The type %s of the column %s is not known, and its values are sized as their text.", column.Type.Written, column.Name.Text)
		}
		if invalid[place] > 0 {
			l.note("The column %s has values that are not of its type (%s), which will fail the load.", column.Name.Text, l.share(invalid[place]))
		}
	}
	if oversized > 0 {
		l.note("Some rows are too large for a page (%s), which will fail the load.", l.share(oversized))
	}
	return t.needsToastTable(), nil
}

func (l *load) share(rows int) string {
	if l.Whole {
		return fmt.Sprintf("%d of %d rows", rows, len(l.Rows))
	}
	return fmt.Sprintf("%d of %d sampled rows", rows, len(l.Rows))
}

func (l *load) newTuple(types []*columnType) *tuple {
	t := &tuple{datums: make([]datum, len(types)), compressor: &l.compressor}
	for i, columnType := range types {
		t.datums[i].columnType = columnType
	}
	return t
}

// sizeTable gives the pages that pg_table_size counts.
func (l *load) sizeTable(hasToast bool) estimate {
	heapBytes := l.Total(func(row int) float64 { return l.rows[row].heapBytes() })
	fillFactor, addRow := cmp.Or(l.FillFactor, 100), func(p *packer, row storedRow) { p.add(row.length) }
	heap := newPacker(fillFactor, 1)
	pages := l.pack(heap, heapBytes.Sum, addRow)
	l.heapPages = pages
	l.wal.addHeap(l, heap)
	size := exactly(pages + mapPages(pages))
	// From version 16, COPY adds pages in batches that double in size. It fills fewer gaps, and part of the last batch stays empty.
	const batch = 64
	size.high += max(0, l.pack(newPacker(fillFactor, batch), heapBytes.Sum, addRow)-pages) + min(pages, batch)
	if pages > 1 {
		// The visibility map comes with the first vacuum.
		size.high += math.Ceil(pages / (4 * emptyPage))
	}
	var toastPages float64
	if hasToast {
		toastBytes := l.Total(func(row int) float64 { return l.rows[row].toastBytes() })
		toastPages = l.pack(newPacker(100, 1), toastBytes.Sum, func(p *packer, row storedRow) {
			for length := range row.chunks {
				p.add(length)
			}
		})
		size = size.plus(exactly(toastPages + mapPages(toastPages) + l.sizeToastIndex()))
	}
	all := l.Total(func(row int) float64 { return l.rows[row].heapBytes() + l.rows[row].toastBytes() })
	if all.Sum == 0 {
		return size
	}
	pagesPerByte := (pages + toastPages) / all.Sum
	margin := all.Margin*pagesPerByte + compressionError*toastPages
	if !l.Whole {
		margin += 1 + packingError*(pages+toastPages)
	}
	guessed := l.Total(func(row int) float64 { return float64(l.rows[row].guessed) }).Sum * pagesPerByte
	guessed = min(guessed, pages+toastPages)
	return size.widen(margin+0.75*guessed, margin+1.5*guessed)
}

// The errors of the model, as shares of the pages.
const packingError, compressionError = 0.01, 0.01

// sizeToastIndex is exact, since the chunks arrive in the order of their keys.
func (l *load) sizeToastIndex() float64 {
	chunks := l.Total(func(row int) (n float64) {
		for range l.rows[row].chunks {
			n++
		}
		return n
	}).Sum
	const entry, perLeaf, fullLeaf = 16, 366, 407
	leaves := min(math.Ceil(chunks), 1+math.Ceil(max(0, chunks-fullLeaf)/perLeaf))
	l.wal.addInserts(chunks, entry)
	return l.indexOverhead() + leaves + innerPages(leaves, entry+linePointer)
}

// maxPackedTuples bounds the time of packing.
const maxPackedTuples = 60_000

// pack fills pages with rows like the table's, in its order, and returns the pages that the whole table needs.
func (l *load) pack(p *packer, bytes float64, add func(*packer, storedRow)) float64 {
	if l.Whole || bytes == 0 {
		for _, row := range l.rows {
			add(p, row)
		}
		return p.pages
	}
	scale := min(1, maxPackedTuples/float64(l.Records), 2*mapSlots*pageBytes/bytes)
	// The rows of a long table may change along it, and a gap is filled only by a row from nearby.
	const parts = 8
	p.reach = int(min(mapSlots, max(mapSlots*scale, bytes*scale/pageBytes/parts, 256)))
	random := rand.New(rand.NewPCG(1, 1))
	for part := range parts {
		from, to := part*len(l.Rows)/parts, (part+1)*len(l.Rows)/parts
		var passes float64
		for _, row := range l.Rows[from:to] {
			passes = max(passes, math.Ceil(row.Weight*scale))
		}
		passes = min(passes, math.Ceil(8*maxPackedTuples/float64(len(l.Rows))))
		for range int(passes) {
			for i := from; i < to; i++ {
				for due := l.Rows[i].Weight*scale/passes + random.Float64(); due >= 1; due-- {
					add(p, l.rows[i])
				}
			}
		}
	}
	return p.pagesFor(bytes)
}

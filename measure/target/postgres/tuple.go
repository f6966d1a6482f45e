package postgres

import (
	"encoding/binary"

	"github.com/weighbridge/weighbridge/measure/format"
)

const (
	pageBytes, pageHeader, linePointer = 8192, 24, 4
	maxAlign                           = 8
	tupleHeader                        = 23
	maxTuple                           = 8160
	// A varlena has a short header and no alignment if that makes it at most maxShort bytes.
	shortHeader, longHeader, maxShort = 1, 4, 127
	// compressedHeader is a long header and the raw length.
	compressedHeader = 8
	// toastThreshold is the size past which a tuple is made smaller, and the size to aim for.
	toastThreshold           = 2032
	toastPointer, toastChunk = 18, 1996
	// chunkHeader is a chunk's tuple header, the value's id, the chunk's number and a long header.
	chunkHeader = 24 + 4 + 4 + longHeader
)

func align(n, to int) int { return (n + to - 1) &^ (to - 1) }

func pad(out []byte, to int) []byte {
	return append(out, make([]byte, align(len(out), to)-len(out))...)
}

func setLongHeader(value []byte) { binary.LittleEndian.PutUint32(value, uint32(len(value))<<2) }

// datum is a value in a tuple.
type datum struct {
	*columnType
	// data is a varlena's bytes after a long header.
	data []byte
	// size includes the header, and is 0 for NULL.
	size                             int
	isAligned, isCompressed, isTried bool
}

// set reports whether the value is one of the datum's type.
func (d *datum) set(value format.Value) (isValid bool) {
	d.size, d.isAligned = d.length, true
	d.isCompressed, d.isTried = false, false
	if value.Null {
		d.size, d.isAligned = 0, false
	} else if d.length == 0 {
		d.data, isValid = d.encode(append(d.data[:0], 0, 0, 0, 0), value.Text)
		d.size = len(d.data)
		if short := d.size - longHeader + shortHeader; short <= maxShort && d.storage != plain {
			d.size, d.isAligned = short, false
		}
		return isValid
	}
	return true
}

func (d *datum) compress(c *compressor) {
	d.isTried = true
	if d.storage == external || d.storage == plain {
		return
	}
	raw := d.data[longHeader:]
	size, ok := c.size(raw)
	if ok && size+compressedHeader < len(raw)-2 {
		d.size, d.isAligned, d.isCompressed = size+compressedHeader, true, true
	}
}

// tuple is a row of a table or an entry of an index. It is used again for each row.
type tuple struct {
	datums     []datum
	compressor *compressor
	// outOfLine has the bytes of each value that was moved to the TOAST table.
	outOfLine []int
}

func (t *tuple) hasNull() bool {
	for i := range t.datums {
		if t.datums[i].size == 0 {
			return true
		}
	}
	return false
}

func (t *tuple) dataSize() (size int) {
	for i := range t.datums {
		d := &t.datums[i]
		if d.isAligned {
			size = align(size, d.align)
		}
		size += d.size
	}
	return size
}

// needsToastTable is false if no row could pass the threshold.
func (t *tuple) needsToastTable() bool {
	var size int
	var isToastable, isUnbounded bool
	for _, d := range t.datums {
		size = align(size, d.align) + d.length + d.maxLength
		isUnbounded = isUnbounded || d.length == 0 && d.maxLength == 0
		isToastable = isToastable || d.storage != plain
	}
	size = align(tupleHeader+(len(t.datums)+7)/8, maxAlign) + align(size, maxAlign)
	return isToastable && (isUnbounded || size > toastThreshold)
}

// heapSize is the tuple's length in a table, after TOAST has done its work.
func (t *tuple) heapSize() int {
	header := tupleHeader
	if t.hasNull() {
		header += (len(t.datums) + 7) / 8
	}
	header = align(header, maxAlign)
	t.outOfLine = t.outOfLine[:0]
	size := t.dataSize()
	if header+size > toastThreshold {
		t.toast(header)
		size = t.dataSize()
	}
	return header + size
}

// toast takes the server's four steps, each on the largest value first and only until the tuple is small enough.
func (t *tuple) toast(header int) {
	room := toastThreshold - header
	t.shrink(room, func(d *datum) bool { return d.storage != main && !d.isTried }, func(d *datum) {
		d.compress(t.compressor)
		if d.size > room {
			t.moveOut(d)
		}
	})
	t.shrink(room, func(d *datum) bool { return d.storage != main }, t.moveOut)
	t.shrink(room, func(d *datum) bool { return !d.isTried }, func(d *datum) { d.compress(t.compressor) })
	t.shrink(maxTuple-header, func(*datum) bool { return true }, t.moveOut)
}

func (t *tuple) shrink(room int, qualifies func(*datum) bool, step func(*datum)) {
	for t.dataSize() > room {
		var largest *datum
		size := align(toastPointer, maxAlign)
		for i := range t.datums {
			d := &t.datums[i]
			if d.size > size && d.storage != plain && qualifies(d) {
				largest, size = d, d.size
			}
		}
		if largest == nil {
			return
		}
		step(largest)
	}
}

func (t *tuple) moveOut(d *datum) {
	stored := len(d.data) - longHeader
	if d.isCompressed {
		stored = d.size - longHeader
	}
	t.outOfLine = append(t.outOfLine, stored)
	d.size, d.isAligned = toastPointer, false
}

const (
	indexTupleHeader = 8
	// A value of more than indexCompressAbove bytes is compressed in an index.
	indexCompressAbove = maxTuple / 16
)

// indexSize is the tuple's length in an index.
func (t *tuple) indexSize() int {
	for i := range t.datums {
		if t.datums[i].size > indexCompressAbove {
			t.datums[i].compress(t.compressor)
		}
	}
	header := indexTupleHeader
	if t.hasNull() {
		header += maxAlign
	}
	return align(header+t.dataSize(), maxAlign)
}

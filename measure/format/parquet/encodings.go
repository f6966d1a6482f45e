package parquet

import (
	"encoding/binary"

	"github.com/weighbridge/weighbridge/measure/format/internal/typed"
)

// The decoders here give one value at a time, so that no count in the file decides how much is allocated.

// The encodings of levels and values.
const (
	plain                = 0
	plainDictionary      = 2
	runLength            = 3
	bitPacked            = 4
	deltaBinaryPacked    = 5
	deltaLengthByteArray = 6
	deltaByteArray       = 7
	runLengthDictionary  = 8
	byteStreamSplit      = 9
)

// nextValue gives a page's next value as [fieldType.show] takes it. The bytes last until the next call.
type nextValue func() ([]byte, error)

// bitsAt reads the number of width bits at an index, where the lowest bit comes first.
func bitsAt(data []byte, index, width uint64) (n uint64, ok bool) {
	if (index+1)*width > 8*uint64(len(data)) {
		return 0, false
	}
	for i := range width {
		bit := index*width + i
		n |= uint64(data[bit/8]>>(bit%8)&1) << i
	}
	return n, true
}

// cutSized splits off bytes that follow their length.
func cutSized(data []byte) (value, rest []byte, err error) {
	if len(data) < 4 || uint64(binary.LittleEndian.Uint32(data)) > uint64(len(data)-4) {
		return nil, nil, typed.ErrDamaged
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return data[4:end], data[end:], nil
}

// runs decodes numbers that come in runs of one value, and in runs of packed bits.
type runs struct {
	rest  []byte
	width uint64
	// run is the present run's bytes, of whose length numbers index have been read.
	run           []byte
	index, length uint64
	isPacked      bool
}

func (r *runs) next() (uint64, error) {
	if r.width == 0 {
		return 0, nil
	}
	for r.index == r.length {
		header, n := binary.Uvarint(r.rest)
		if n <= 0 || header >= 1<<32 || r.width > 32 {
			return 0, typed.ErrDamaged
		}
		r.index, r.length, r.isPacked = 0, header>>1, header&1 == 1
		size := (r.width + 7) / 8
		if r.isPacked {
			size, r.length = r.length*r.width, r.length*8
		}
		end := n + int(min(size, uint64(len(r.rest)-n)))
		r.run, r.rest = r.rest[n:end], r.rest[end:]
	}
	index := r.index
	r.index++
	if !r.isPacked {
		index = 0
	}
	n, ok := bitsAt(r.run, index, r.width)
	if !ok {
		return 0, typed.ErrDamaged
	}
	return n, nil
}

// deltas decodes integers that are packed as differences, in blocks that are divided into miniblocks.
type deltas struct {
	// input is only read for its varints and its bounds.
	input                    thrift
	miniblocks, perMiniblock uint64
	// left is how many integers are still to come, and last the one before them, or the first if none has been given.
	left       uint64
	last       int64
	hasStarted bool

	minDelta int64
	// widths are those of the block's further miniblocks.
	widths       []byte
	packed       []byte
	width, index uint64
}

func newDeltas(data []byte) *deltas {
	d := &deltas{input: thrift{data: data}}
	perBlock := d.input.uvarint()
	d.miniblocks, d.left, d.last = d.input.uvarint(), d.input.uvarint(), unzigzag(d.input.uvarint())
	d.perMiniblock = perBlock / max(d.miniblocks, 1)
	if d.miniblocks == 0 || d.perMiniblock == 0 || perBlock >= 1<<32 {
		d.input.fail()
	}
	d.index = d.perMiniblock
	return d
}

func (d *deltas) nextMiniblock() {
	if len(d.widths) == 0 {
		d.minDelta = unzigzag(d.input.uvarint())
		d.widths = d.input.take(d.miniblocks)
	}
	if d.input.failed || d.widths[0] > 64 {
		d.input.fail()
		return
	}
	d.width, d.widths, d.index = uint64(d.widths[0]), d.widths[1:], 0
	// Some writers do not pad the last miniblock.
	d.packed = d.input.take(min(d.perMiniblock*d.width/8, uint64(len(d.input.data)-d.input.at)))
}

func (d *deltas) next() (int64, error) {
	if d.left == 0 || d.input.failed {
		return 0, typed.ErrDamaged
	}
	d.left--
	if !d.hasStarted {
		d.hasStarted = true
		return d.last, nil
	}
	if d.index == d.perMiniblock {
		d.nextMiniblock()
	}
	delta, ok := bitsAt(d.packed, d.index, d.width)
	if !ok || d.input.failed {
		return 0, typed.ErrDamaged
	}
	d.index++
	d.last += d.minDelta + int64(delta)
	return d.last, nil
}

// afterDeltas gives the bytes that follow the integers at the start of data.
func afterDeltas(data []byte) []byte {
	d := newDeltas(data)
	for left := max(d.left, 1) - 1; left > 0 && !d.input.failed; left -= min(left, d.perMiniblock) {
		d.nextMiniblock()
	}
	return data[d.input.at:]
}

func plainValues(data []byte, f *fieldType) nextValue {
	var index uint64
	return func() (value []byte, err error) {
		width := f.width()
		switch {
		case f.physical == booleanType:
			bit, ok := bitsAt(data, index, 1)
			index++
			if ok {
				return []byte{byte(bit)}, nil
			}
		case f.physical == byteArrayType:
			value, data, err = cutSized(data)
			return value, err
		case width > 0 && width <= len(data):
			value, data = data[:width], data[width:]
			return value, nil
		}
		return nil, typed.ErrDamaged
	}
}

func booleanRuns(data []byte) nextValue {
	encoded, _, _ := cutSized(data) // If it is damaged there are no runs, and the first read says so.
	r := runs{rest: encoded, width: 1}
	return func() ([]byte, error) {
		bit, err := r.next()
		return []byte{byte(bit)}, err
	}
}

func deltaIntegers(data []byte) nextValue {
	d := newDeltas(data)
	return func() ([]byte, error) {
		n, err := d.next()
		return binary.LittleEndian.AppendUint64(nil, uint64(n)), err
	}
}

// deltaLengthValues decodes all the lengths, followed by all the bytes.
func deltaLengthValues(data []byte) nextValue {
	lengths, rest := newDeltas(data), afterDeltas(data)
	return func() ([]byte, error) {
		n, err := lengths.next()
		length := int(int32(n))
		if err != nil || length < 0 || length > len(rest) {
			return nil, typed.ErrDamaged
		}
		value := rest[:length]
		rest = rest[length:]
		return value, nil
	}
}

// prefixedValues decodes values that each start with some of the one before.
func prefixedValues(data []byte) nextValue {
	prefixes, nextSuffix := newDeltas(data), deltaLengthValues(afterDeltas(data))
	var value []byte
	return func() ([]byte, error) {
		n, err := prefixes.next()
		shared := int(int32(n))
		if err != nil || shared < 0 || shared > len(value) {
			return nil, typed.ErrDamaged
		}
		suffix, err := nextSuffix()
		value = append(value[:shared], suffix...)
		return value, err
	}
}

// splitValues decodes the first bytes of all the values, followed by their second bytes, and so on.
func splitValues(data []byte, width int) nextValue {
	index := 0
	return func() ([]byte, error) {
		if width == 0 || index >= len(data)/width {
			return nil, typed.ErrDamaged
		}
		value := make([]byte, width)
		for i := range value {
			value[i] = data[i*(len(data)/width)+index]
		}
		index++
		return value, nil
	}
}

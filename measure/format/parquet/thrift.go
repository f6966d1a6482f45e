package parquet

import (
	"encoding/binary"
	"iter"
)

// The types of Thrift's compact protocol, in which footers and page headers are written.
const (
	thriftTrue = 1 + iota
	thriftFalse
	thriftByte
	thriftI16
	thriftI32
	thriftI64
	thriftDouble
	thriftBinary
	thriftList
	thriftSet
	thriftMap
	thriftStruct
)

const maxThriftDepth = 32

// thrift reads values in place, and allocates nothing. After a fault every read gives zero, so a caller
// checks failed once, at the end.
type thrift struct {
	data   []byte
	at     int
	failed bool
	// kind is the type of the value that comes next.
	kind byte
}

func (t *thrift) fail() { t.failed, t.at = true, len(t.data) }

func (t *thrift) byte() byte {
	if t.at == len(t.data) {
		t.failed = true
		return 0
	}
	t.at++
	return t.data[t.at-1]
}

func (t *thrift) uvarint() uint64 {
	n, size := binary.Uvarint(t.data[t.at:])
	if size <= 0 {
		t.fail()
		return 0
	}
	t.at += size
	return n
}

func unzigzag(n uint64) int64 { return int64(n>>1) ^ -int64(n&1) }

func (t *thrift) take(n uint64) []byte {
	if n > uint64(len(t.data)-t.at) {
		t.fail()
		return nil
	}
	t.at += int(n)
	return t.data[t.at-int(n) : t.at]
}

func (t *thrift) expect(kind byte) {
	if t.kind != kind {
		t.fail()
	}
}

func (t *thrift) int() int64 {
	switch t.kind {
	case thriftByte:
		return int64(int8(t.byte()))
	case thriftI16, thriftI32, thriftI64:
		return unzigzag(t.uvarint())
	}
	t.fail()
	return 0
}

func (t *thrift) bool() bool { return t.kind == thriftTrue }

func (t *thrift) bytes() []byte {
	t.expect(thriftBinary)
	return t.take(t.uvarint())
}

// nextField reads the header of the field after the one with this id. It returns false at the end of the struct.
func (t *thrift) nextField(id *int) bool {
	header := t.byte()
	if header == 0 {
		return false
	}
	t.kind = header & 0x0f
	if header>>4 == 0 {
		*id = int(unzigzag(t.uvarint()))
	} else {
		*id += int(header >> 4)
	}
	return true
}

// fields yields the id of each field of a struct, and skips the values that the caller leaves unread.
func (t *thrift) fields() iter.Seq[int] {
	return func(yield func(int) bool) {
		t.expect(thriftStruct)
		for id := 0; t.nextField(&id); {
			start := t.at
			if !yield(id) {
				return
			}
			if t.at == start {
				t.skip(t.kind, 0)
			}
		}
	}
}

// listHeader bounds the length by the bytes that are left, since every element takes at least one.
func (t *thrift) listHeader() (length int, kind byte) {
	header := t.byte()
	n := uint64(header >> 4)
	if n == 15 {
		n = t.uvarint()
	}
	if n > uint64(len(t.data)-t.at) {
		t.fail()
		return 0, 0
	}
	return int(n), header & 0x0f
}

// elements yields the index of each element of a list. The caller reads every one.
func (t *thrift) elements() iter.Seq[int] {
	return func(yield func(int) bool) {
		t.expect(thriftList)
		n, kind := t.listHeader()
		for i := 0; i < n && !t.failed; i++ {
			t.kind = kind
			if !yield(i) {
				return
			}
		}
	}
}

func (t *thrift) skip(kind byte, depth int) {
	if depth > maxThriftDepth {
		t.fail()
		return
	}
	switch kind {
	case thriftTrue, thriftFalse:
	case thriftByte:
		t.byte()
	case thriftI16, thriftI32, thriftI64:
		t.uvarint()
	case thriftDouble:
		t.take(8)
	case thriftBinary:
		t.take(t.uvarint())
	case thriftList, thriftSet:
		n, element := t.listHeader()
		for ; n > 0 && !t.failed; n-- {
			t.skipElement(element, depth)
		}
	case thriftMap:
		n := t.uvarint()
		if n == 0 {
			return
		}
		for kinds := t.byte(); n > 0 && !t.failed; n-- {
			t.skipElement(kinds>>4, depth)
			t.skipElement(kinds&0x0f, depth)
		}
	case thriftStruct:
		for id := 0; t.nextField(&id); {
			t.skip(t.kind, depth+1)
		}
	default:
		t.fail()
	}
}

// skipElement differs from skip for a boolean, which takes a byte of its own only outside a field.
func (t *thrift) skipElement(kind byte, depth int) {
	if kind == thriftFalse || kind == thriftTrue {
		kind = thriftByte
	}
	t.skip(kind, depth+1)
}

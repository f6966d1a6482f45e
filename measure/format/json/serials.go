package json

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
)

// serial is the whole number in the first member of the record at an offset. The offset is 0 if there is none.
type serial struct{ offset, number int64 }

// serialOf takes an element of data, which lies at an offset.
func serialOf(data []byte, offset int64, e element) serial {
	_, value, _ := bytes.Cut(data[e.start:e.end], []byte(":"))
	value = bytes.TrimLeft(value, ` "`)
	number, err := strconv.ParseInt(string(value[:wordLength(value)]), 10, 64)
	if err != nil || e.kind != '{' {
		return serial{}
	}
	return serial{offset + int64(e.start), number}
}

// serials follows the numbering of records along a file. Where it starts again, another array may have begun,
// which nothing else shows if its records have the same shape. A nil serials follows nothing.
type serials struct {
	byOffset []serial
	falls    int
}

// newSerials returns nil unless the numbers of the records rise.
func newSerials(data []byte, offset int64, records []element) *serials {
	s := new(serials)
	for _, e := range records {
		s.add(serialOf(data, offset, e))
	}
	if len(s.byOffset) < len(records) || s.falls > 0 {
		return nil
	}
	return s
}

func (s *serials) add(next serial) {
	if s == nil || next.offset == 0 {
		return
	}
	i, _ := slices.BinarySearchFunc(s.byOffset, next, func(a, b serial) int { return cmp.Compare(a.offset, b.offset) })
	s.falls -= s.fallAt(i)
	s.byOffset = slices.Insert(s.byOffset, i, next)
	s.falls += s.fallAt(i) + s.fallAt(i+1)
}

// fallAt is 1 if the number at an index is less than the one before it, and otherwise 0.
func (s *serials) fallAt(i int) int {
	if 0 < i && i < len(s.byOffset) && s.byOffset[i].number < s.byOffset[i-1].number {
		return 1
	}
	return 0
}

func (s *serials) alwaysRise() bool { return s != nil && s.falls == 0 }

// startAgain is false also for numbers that fall often, since those were never in order.
func (s *serials) startAgain() bool {
	const mostArrays = 8
	return s != nil && 0 < s.falls && s.falls < mostArrays
}

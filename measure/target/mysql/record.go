package mysql

import (
	"math"
	"slices"

	"github.com/weighbridge/weighbridge/measure/format"
)

// The parts of a record in the DYNAMIC row format.
const (
	headerBytes = 5
	// systemBytes are a row's transaction id and roll pointer.
	systemBytes = 6 + 7
	rowIDBytes  = 6
	// A value that is off the page leaves a pointer and two bytes of length.
	pointerBytes = 20
	// maxRecordBytes lets two records fit in a page.
	maxRecordBytes = pageSpace/2 - 1
)

// field is a column, or its first characters, in the records of an index.
type field struct {
	storage
	// column is a place in the table's columns, or -1 for a value of a fixed size that is not among them.
	column     int
	prefix     int
	isNullable bool
	// isKey is set if the value cannot go off the page.
	isKey bool
}

// layout is the fields of an index's records.
type layout []field

func hidden(bytes int) field { return field{storage: storage{fixed: bytes}, column: -1} }

// with adds the fields of which the layout does not have the whole column.
func (l layout) with(fields ...field) layout {
	l = slices.Clone(l)
	for _, f := range fields {
		if f.column < 0 || !slices.ContainsFunc(l, func(has field) bool { return has.column == f.column && has.prefix == 0 }) {
			l = append(l, f)
		}
	}
	return l
}

// timestamps counts the fields that may be a byte shorter than their storage says.
func (l layout) timestamps() (n float64) {
	for _, f := range l {
		if f.mayBeTimestamp {
			n++
		}
	}
	return n
}

// server is where MySQL and MariaDB differ.
type server struct {
	keepsJSONAsText bool
	// offPages is how many pages a value takes that is kept off its row's page.
	offPages func(bytes float64) float64
}

var (
	mySQL = server{offPages: func(bytes float64) float64 {
		// The first page also lists ten of the value's pages, and further lists have pages of their own.
		const firstBytes, laterBytes, firstListed, laterListed = 15680, 16327, 10, 272
		pages := 1 + math.Ceil(max(0, bytes-firstBytes)/laterBytes)
		return pages + math.Ceil(max(0, pages-firstListed)/laterListed)
	}}
	mariaDB = server{keepsJSONAsText: true, offPages: func(bytes float64) float64 { return math.Ceil(bytes / 16330) }}
)

// record is the size of one row's record in an index.
type record struct {
	bytes int
	// offPages and offBytes are those of its values that are kept in pages of their own.
	offPages, offBytes float64
}

// record moves the longest values off the page until the rest fits.
func (l layout) record(values []format.Value, s server) record {
	r := record{bytes: headerBytes}
	var nullable int
	movable := make([]int, 0, 16)
	for _, f := range l {
		if f.isNullable {
			nullable++
		}
		if f.column < 0 {
			r.bytes += f.fixed
			continue
		}
		if values[f.column].Null && f.isNullable {
			continue
		}
		f.isJSON = f.isJSON && !s.keepsJSONAsText
		bytes := f.bytes(values[f.column].Text, f.prefix)
		r.bytes += bytes + f.lengthBytes(bytes)
		if f.isBig && !f.isKey && bytes > 2*pointerBytes {
			movable = append(movable, bytes)
		}
	}
	r.bytes += (nullable + 7) / 8
	if r.bytes > maxRecordBytes {
		slices.Sort(movable)
	}
	for _, bytes := range slices.Backward(movable) {
		if r.bytes <= maxRecordBytes {
			break
		}
		r.bytes += pointerBytes + 2 - bytes - storage{isBig: true}.lengthBytes(bytes)
		r.offPages += s.offPages(float64(bytes))
		r.offBytes += float64(bytes)
	}
	return r
}

package parquet_test

import (
	"bytes"
	"encoding/binary"
	"maps"
	"slices"
)

// This file writes Parquet that no real writer would, and files that are too large to commit.

// fields is a Thrift struct. A value is an int, a string, fields or []fields.
type fields map[int]any

func (f fields) encode(out []byte) []byte {
	for _, id := range slices.Sorted(maps.Keys(f)) {
		header := func(kind byte) []byte { return binary.AppendVarint(append(out, kind), int64(id)) }
		switch value := f[id].(type) {
		case int:
			out = binary.AppendVarint(header(5), int64(value))
		case string:
			out = append(binary.AppendUvarint(header(8), uint64(len(value))), value...)
		case fields:
			out = value.encode(header(12))
		case []fields:
			out = binary.AppendUvarint(append(header(9), 0xfc), uint64(len(value)))
			for _, element := range value {
				out = element.encode(out)
			}
		}
	}
	return append(out, 0)
}

var oneColumn = []fields{{4: "root", 5: 1}, {1: 2, 3: 0, 4: "id"}}

func rowGroup(records int, metadata fields) fields {
	return fields{1: []fields{{3: metadata}}, 3: records}
}

func chunkAt(offset, size int) fields { return fields{6: size, 7: size, 9: offset} }

func withFooter(data []byte, schema []fields, records int, groups ...fields) []byte {
	footer := fields{1: 1, 2: schema, 3: records, 4: groups}.encode(nil)
	return append(binary.LittleEndian.AppendUint32(slices.Concat([]byte("PAR1"), data, footer), uint32(len(footer))), "PAR1"...)
}

// filler starts as a page does.
func filler(size int) []byte { return bytes.Repeat([]byte{0x15}, size) }

// largeFile has 10 records in each row group.
func largeFile(groups, groupBytes int) []byte {
	var list []fields
	for i := range groups {
		list = append(list, rowGroup(10, chunkAt(4+i*groupBytes, groupBytes)))
	}
	return withFooter(filler(groups*groupBytes), oneColumn, 10*groups, list...)
}

// onePage is a file of one record, whose only page has this header.
func onePage(schema []fields, codec int, header fields, content []byte) []byte {
	header[1], header[3] = 0, len(content)
	page := append(header.encode(nil), content...)
	page = append([]byte{0x15, 0}, page[3:]...) // The first field in its short form, as writers have it.
	chunk := chunkAt(4, len(page))
	chunk[4] = codec
	return withFooter(page, schema, 1, rowGroup(1, chunk))
}

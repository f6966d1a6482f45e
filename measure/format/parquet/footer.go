package parquet

import (
	"math"
	"slices"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/internal/typed"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

var (
	errDamagedFooter = storage.Errorf(storage.StatusMalformed, "has a Parquet footer that is damaged; fetch the file again")
	errSummary       = storage.Errorf(storage.StatusUnsupported,
		"is a Parquet summary file, which only describes the files beside it; weigh their folder")
	errOutside = storage.Errorf(storage.StatusMalformed,
		"has Parquet row groups that lie outside the file, so part of it is missing; fetch the file again")
)

// footer is what a file's FileMetaData says.
type footer struct {
	*schema
	// sized are the schema's columns with their sizes in this file.
	sized []weight.Column
	// records is the sum over the row groups, and statedRecords the file's own figure.
	records, statedRecords int64
	// groups has the first row groups, for a preview.
	groups []rowGroup

	// offset is where the footer starts, and dataEnd where the last thing that it points to ends.
	offset, dataEnd int64
	// lastFilter is the offset of the last Bloom filter, whose length old writers leave out.
	lastFilter  int64
	storedBytes int64
	// wantedRecords is how many records groups must cover.
	wantedRecords int64
	err           error
}

type rowGroup struct {
	records int64
	chunks  []chunk
}

// chunk is the pages of one leaf in one row group.
type chunk struct {
	offset, bytes, expandedBytes int64
	codec                        int64
	isEncrypted                  bool
}

// parseFooter reads the footer that starts at offset. Only for a preview does it keep any row groups.
func parseFooter(data []byte, offset int64, isForPreview bool) (*footer, error) {
	f := &footer{offset: offset, dataEnd: int64(len(magic))}
	if isForPreview {
		f.wantedRecords = format.PreviewRows
	}
	t := &thrift{data: data, kind: thriftStruct}
	hasGroups := false
	for id := range t.fields() {
		switch {
		case id == 2 && f.schema == nil:
			s, err := readSchema(t)
			if err != nil {
				return nil, err
			}
			f.schema, f.sized = s, slices.Clone(s.columns)
		case id == 3:
			f.statedRecords = t.int()
		case id == 4 && f.schema != nil:
			hasGroups = true
			for range t.elements() {
				f.readRowGroup(t)
			}
		}
	}
	// A signed footer has a nonce and a tag after it.
	const signatureBytes = 28
	switch {
	case f.err != nil:
		return nil, f.err
	case t.failed, !hasGroups, len(data)-t.at > signatureBytes && data[t.at] != 0:
		return nil, errDamagedFooter
	}
	return f, nil
}

// refuse ends the parse, with a better cause than that the footer is damaged.
func (f *footer) refuse(t *thrift, err error) {
	if !t.failed {
		f.err = err
	}
	t.fail()
}

func (f *footer) readRowGroup(t *thrift) {
	group := rowGroup{records: -1}
	isWanted := f.records < f.wantedRecords
	chunks := 0
	for id := range t.fields() {
		switch id {
		case 1:
			for range t.elements() {
				c := f.readChunk(t, chunks)
				chunks++
				if isWanted {
					group.chunks = append(group.chunks, c)
				}
			}
		case 3:
			group.records = t.int()
		}
	}
	if group.records < 0 || group.records > typed.MaxRecords-f.records || group.records > 0 && chunks != len(f.leaves) {
		t.fail()
		return
	}
	f.records += group.records
	if isWanted && group.records > 0 {
		f.groups = append(f.groups, group)
	}
}

// readChunk reads a ColumnChunk, and adds it to the sizes.
func (f *footer) readChunk(t *thrift, leaf int) (c chunk) {
	var indexOffset int64
	for id := range t.fields() {
		switch id {
		case 1:
			if len(t.bytes()) > 0 {
				f.refuse(t, errSummary)
			}
		case 3:
			f.readChunkMetadata(t, &c)
		case 4, 6:
			indexOffset = t.int()
		case 5, 7:
			f.cover(t, indexOffset, t.int())
		case 8:
			c.isEncrypted = true
		}
	}
	if leaf >= len(f.leaves) || c.expandedBytes < 0 {
		t.fail()
		return c
	}
	f.cover(t, c.offset, c.bytes)
	f.storedBytes += c.bytes
	if f.storedBytes > f.offset {
		f.refuse(t, errOutside)
	}
	column := &f.sized[f.columnOf[leaf]]
	column.Bytes += c.bytes
	column.ExpandedBytes += min(c.expandedBytes, math.MaxInt64-column.ExpandedBytes)
	return c
}

// readChunkMetadata reads a ColumnMetaData.
func (f *footer) readChunkMetadata(t *thrift, c *chunk) {
	var filterOffset int64
	for id := range t.fields() {
		switch id {
		case 4:
			c.codec = t.int()
		case 6:
			c.expandedBytes = t.int()
		case 7:
			c.bytes = t.int()
		case 9, 11:
			// The first of the data pages and the dictionary. Some writers give 0 for one that is absent.
			offset := t.int()
			if offset != 0 && (c.offset == 0 || offset < c.offset) {
				c.offset = offset
			}
		case 14:
			filterOffset = t.int()
			f.lastFilter = max(f.lastFilter, filterOffset)
		case 15:
			if t.kind == thriftI32 { // Dremio has a field of its own under this id.
				f.cover(t, filterOffset, t.int())
			}
		}
	}
}

// cover notes a range that the footer points to.
func (f *footer) cover(t *thrift, offset, bytes int64) {
	switch {
	case bytes == 0:
	case bytes < 0, offset < int64(len(magic)), bytes > f.offset-offset:
		f.refuse(t, errOutside)
	default:
		f.dataEnd = max(f.dataEnd, offset+bytes)
	}
}

package parquet

import (
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// Files that were joined, as by cat, end in the footer of the last one, which looks valid. Its offsets count
// from where that file starts, so what they point to seems to end short of the footer, by the size of the others.

const (
	// minFileBytes is less than the smallest file with a record, so a gap of this size hides none.
	minFileBytes = 64
	// maxInlineBytes is room for the copy of a chunk's metadata that some writers put after the chunk.
	maxInlineBytes = 16 << 10
)

var errJoined = storage.Errorf(storage.StatusMalformed,
	"is several Parquet files joined together, and its footer covers only the last; keep them as separate files")

// checkGap accounts for the bytes between the data and the footer. It reads more only if no known writer leaves such a gap.
func (f *footer) checkGap(e *ending) ([]weight.Finding, error) {
	gap := f.offset - f.dataEnd
	if gap <= minFileBytes || f.endsInFilter() || isOneStruct(e.between(f.dataEnd, f.offset)) {
		return nil, nil
	}
	isJoined, err := e.hasFileStartNear(gap)
	if err != nil {
		return nil, err
	}
	if isJoined {
		return nil, errJoined
	}
	return []weight.Finding{{Code: weight.Ambiguous, Total: 1, Message: fmt.Sprintf(
		"The footer does not account for %s of the file. They may be an index of the writer's own, or records that are not counted.",
		wording.Plural(gap, "byte"))}}, nil
}

// endsInFilter reports whether a Bloom filter fits exactly before the footer. It has a header, and a power of two of bytes.
func (f *footer) endsInFilter() bool {
	const headerBytesBesideSize = 14
	if f.lastFilter < f.dataEnd || f.lastFilter >= f.offset {
		return false
	}
	room := f.offset - f.lastFilter
	size := int64(1) << (bits.Len64(uint64(room)) - 1)
	return room == headerBytesBesideSize+int64(len(binary.AppendVarint(nil, size)))+size
}

func isOneStruct(data []byte) bool {
	t := thrift{data: data}
	t.skip(thriftStruct, 0)
	return !t.failed && t.at == len(data)
}

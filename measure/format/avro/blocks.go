package avro

import (
	"bytes"
	"encoding/binary"
	"errors"

	"github.com/weighbridge/weighbridge/measure/format/internal/typed"
	"github.com/weighbridge/weighbridge/measure/storage"
)

const (
	// A block is its number of records, its size, that many bytes, and the sync marker.
	maxBlockHeaderBytes = 2 * binary.MaxVarintLen64
	// jointBytes is the most that lies between the data of one block and that of the next.
	jointBytes = syncBytes + maxBlockHeaderBytes
	// maxBlockBytes keeps offsets from overflowing.
	maxBlockBytes = 1 << 50
)

// block is what a block's header says. Its data lies from dataStart to syncStart.
type block struct {
	records              int64
	dataStart, syncStart int64
}

func (b block) end() int64 { return b.syncStart + syncBytes }

// parseBlock reads the header at the start of data, which lies at offset. It fails with errShort if data ends too soon.
func parseBlock(data []byte, offset int64) (block, error) {
	in := input{rest: data}
	records, size := in.long(), in.long()
	switch {
	case errors.Is(in.err, errShort):
		return block{}, errShort
	case bytes.HasPrefix(data, []byte(magic)):
		return block{}, storage.Errorf(storage.StatusMalformed,
			"is several Avro files joined together, the second at byte %d; keep them as separate files", offset)
	case in.err != nil, records < 0, records > typed.MaxRecords, size < 0, size > maxBlockBytes:
		return block{}, errDamagedBlock(offset)
	}
	dataStart := offset + int64(len(data)-len(in.rest))
	return block{records: records, dataStart: dataStart, syncStart: dataStart + size}, nil
}

func errDamagedBlock(offset int64) error {
	return storage.Errorf(storage.StatusMalformed, "has an Avro block at byte %d whose header is damaged; fetch the file again", offset)
}

func errNoSync(offset int64) error {
	return storage.Errorf(storage.StatusMalformed, "lacks the Avro sync marker at byte %d, so a block is damaged; fetch the file again", offset)
}

// counter goes from one sync marker to the next, starting at the header's.
type counter struct {
	sync *[syncBytes]byte
	// next is the offset of the marker to check next.
	next int64
	// records includes the block that ends at next.
	records int64
	// isWhole is set once the input has ended right after a marker.
	isWhole bool
}

func newCounter(h *header) counter { return counter{sync: &h.sync, next: h.size - syncBytes} }

// scan passes the markers in data, which lies at offset and must not start after next. It leaves a marker that is
// within jointBytes of the end to a later call, unless data is the last of the input.
func (c *counter) scan(data []byte, offset int64, isLast bool) error {
	end := offset + int64(len(data))
	for !c.isWhole && (c.next+jointBytes <= end || isLast) {
		if c.next+syncBytes > end {
			return errCutOff
		}
		joint := data[c.next-offset:]
		if [syncBytes]byte(joint) != *c.sync {
			return errNoSync(c.next)
		}
		if len(joint) == syncBytes {
			c.isWhole = true
			break
		}
		b, err := parseBlock(joint[syncBytes:], c.next+syncBytes)
		switch {
		case errors.Is(err, errShort):
			return errCutOff
		case err != nil:
			return err
		case b.records > typed.MaxRecords-c.records:
			return errDamagedBlock(c.next + syncBytes)
		}
		c.records += b.records
		c.next = b.syncStart
	}
	return nil
}

package archive

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/weighbridge/weighbridge/measure/storage"
)

// The signatures and fixed sizes of a zip's records.
const (
	zipSplitMark     = "PK\x07\x08"
	zipEntryMark     = "PK\x01\x02"
	zipEntryBytes    = 46
	zipEndMark       = "PK\x05\x06"
	zipEndBytes      = 22
	zip64EndMark     = "PK\x06\x06"
	zip64EndBytes    = 56
	zip64LocatorMark = "PK\x06\x07"
	// zip64Bytes is the end record and its locator, which come before the ordinary end record.
	zip64Bytes = zip64EndBytes + 20
)

var (
	errNoZipEnd = storage.Errorf(storage.StatusCutOff, "the zip archive lacks its closing directory; check whether the transfer finished")
	errZipPart  = storage.Errorf(storage.StatusUnsupported,
		"is one part of a split zip; save all the parts in one folder, and name the one that ends in .zip")
	errJoinedZips = storage.Errorf(storage.StatusUnsupported,
		"is several zip archives joined end to end, of which unzip would extract only the last; weigh them as separate files")
)

// zipEnd is what the records at the end of a zip say. Parts are numbered from 0.
type zipEnd struct {
	// They lie from start to end.
	start, end                      int64
	lastPart, directoryPart         int
	directoryOffset, directoryBytes int64
}

// readZipEnd returns errNoZipEnd if there is none.
func readZipEnd(r io.ReaderAt, size int64) (zipEnd, error) {
	// A comment may follow it, though few zips have one.
	for _, commentBytes := range []int64{1 << 10, math.MaxUint16} {
		from := max(0, size-commentBytes-zipEndBytes-zip64Bytes)
		tail := make([]byte, size-from)
		if _, err := r.ReadAt(tail, from); err != nil && !errors.Is(err, io.EOF) {
			return zipEnd{}, err
		}
		at := bytes.LastIndex(tail[:max(0, len(tail)-zipEndBytes+len(zipEndMark))], []byte(zipEndMark))
		if at >= zip64Bytes || at >= 0 && from == 0 {
			return parseZipEnd(tail, at, from)
		}
	}
	return zipEnd{}, errNoZipEnd
}

func parseZipEnd(tail []byte, at int, tailOffset int64) (zipEnd, error) {
	le, record := binary.LittleEndian, tail[at:]
	e := zipEnd{
		start:    tailOffset + int64(at),
		lastPart: int(le.Uint16(record[4:])), directoryPart: int(le.Uint16(record[6:])),
		directoryBytes: int64(le.Uint32(record[12:])), directoryOffset: int64(le.Uint32(record[16:])),
	}
	e.end = e.start + zipEndBytes + int64(le.Uint16(record[20:]))
	if e.end > tailOffset+int64(len(tail)) {
		return zipEnd{}, errNoZipEnd
	}
	if at >= zip64Bytes && bytes.HasPrefix(tail[at-zip64Bytes:], []byte(zip64EndMark)) {
		record = tail[at-zip64Bytes:]
		e.start -= zip64Bytes
		e.lastPart, e.directoryPart = int(le.Uint32(record[16:])), int(le.Uint32(record[20:]))
		e.directoryBytes, e.directoryOffset = int64(le.Uint64(record[40:])), int64(le.Uint64(record[48:]))
	}
	return e, nil
}

// checkZipLayout refuses a file whose directory does not cover it from its start. The library would
// read the members of that directory, and pass over the rest in silence.
func checkZipLayout(r io.ReaderAt, size int64) error {
	end, err := readZipEnd(r, size)
	switch {
	case errors.Is(err, errNoZipEnd) && hasMark(r, 0, zipSplitMark):
		return storage.Errorf(storage.StatusCutOff, "is the start of a split zip, whose last part ends in .zip; that must be beside it")
	case err != nil:
		return err
	case end.lastPart > 0:
		return errZipPart
	}
	uncovered := end.start - end.directoryBytes - end.directoryOffset
	if uncovered <= 0 || uncovered > size {
		return nil
	}
	if earlier, err := readZipEnd(r, uncovered); err == nil && earlier.end == uncovered {
		return errJoinedZips
	}
	if !hasMark(r, end.directoryOffset, zipEntryMark) {
		return errNoZipEnd // it is that of a zip which is stored in this one
	}
	return nil
}

func hasMark(r io.ReaderAt, offset int64, mark string) bool {
	found := make([]byte, len(mark))
	n, _ := r.ReadAt(found, offset) // the library meets any error again
	return string(found[:n]) == mark
}

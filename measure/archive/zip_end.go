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
	zipSplitMagic     = "PK\x07\x08"
	zipEntryMagic     = "PK\x01\x02"
	zipEntryBytes     = 46
	zipEndMagic       = "PK\x05\x06"
	zipEndBytes       = 22
	zip64EndMagic     = "PK\x06\x06"
	zip64EndBytes     = 56
	zip64LocatorMagic = "PK\x06\x07"
	// zip64Bytes is the end record and its locator, which come before the ordinary end record.
	zip64Bytes = zip64EndBytes + 20
)

var (
	errNoZipEnd = storage.Errorf(storage.StatusCutOff,
		"the zip archive lacks its closing directory; check whether the transfer finished")
	errZipPart = storage.Errorf(storage.StatusUnsupported,
		"is one part of a split zip; save all the parts in one folder, and name the one that ends in .zip")
	errJoinedZips = storage.Errorf(storage.StatusUnsupported,
		"is several zip archives joined end to end, of which unzip would extract only the last; weigh them as separate files")
)

// zipEnd holds the fields of a zip's end-of-directory records. Parts are numbered from 0.
type zipEnd struct {
	// start and end are the offsets between which the end records lie.
	start, end                      int64
	lastPart, directoryPart         int
	directoryOffset, directoryBytes int64
}

// readZipEnd finds and parses a zip's end records, or returns errNoZipEnd.
func readZipEnd(r io.ReaderAt, size int64) (zipEnd, error) {
	// A comment may follow the end record. Few zips have a long one, so a short tail is tried first.
	for _, commentBytes := range []int64{1 << 10, math.MaxUint16} {
		from := max(0, size-commentBytes-zipEndBytes-zip64Bytes)
		tail := make([]byte, size-from)
		if _, err := r.ReadAt(tail, from); err != nil && !errors.Is(err, io.EOF) {
			return zipEnd{}, err
		}
		at := bytes.LastIndex(tail[:max(0, len(tail)-zipEndBytes+len(zipEndMagic))], []byte(zipEndMagic))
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
	if at >= zip64Bytes && bytes.HasPrefix(tail[at-zip64Bytes:], []byte(zip64EndMagic)) {
		record = tail[at-zip64Bytes:]
		e.start -= zip64Bytes
		e.lastPart = int(le.Uint32(record[16:]))
		e.directoryPart = int(le.Uint32(record[20:]))
		e.directoryBytes = int64(le.Uint64(record[40:]))
		e.directoryOffset = int64(le.Uint64(record[48:]))
	}
	return e, nil
}

// checkZipLayout refuses a file whose zip directory does not cover it from its start. archive/zip would read the
// members of that directory, and silently ignore the rest.
func checkZipLayout(r io.ReaderAt, size int64) error {
	end, err := readZipEnd(r, size)
	switch {
	case errors.Is(err, errNoZipEnd) && hasMagic(r, 0, zipSplitMagic):
		return storage.Errorf(storage.StatusCutOff,
			"is the start of a split zip, whose last part ends in .zip; that must be beside it")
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
	if !hasMagic(r, end.directoryOffset, zipEntryMagic) {
		return errNoZipEnd // the end record belongs to a zip that is stored inside this one
	}
	return nil
}

func hasMagic(r io.ReaderAt, offset int64, magic string) bool {
	found := make([]byte, len(magic))
	n, _ := r.ReadAt(found, offset) // archive/zip will report any read error
	return string(found[:n]) == magic
}

package text

import (
	"io"
	"sync"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
)

// codeUnits shows UTF-16 with one byte for each code unit, so that it can be cut and sampled at any
// offset like other text. All code units outside ASCII become one value, since they never end a record.
type codeUnits struct {
	textEncoding
	file  io.ReaderAt
	count int64
}

// codeUnits returns nil if the file has to be decoded from its start instead.
func (e textEncoding) codeUnits(file io.ReaderAt, size int64, settings dialect.Settings) *codeUnits {
	if e.utf16 == nil || size%2 != 0 || !settings.ASCII() {
		return nil
	}
	return &codeUnits{e, file, (size - e.bomBytes) / 2}
}

func (u *codeUnits) storedOffset(offset int64) int64 { return u.bomBytes + 2*offset }

// decode returns the code units from one offset to another as UTF-8.
func (u *codeUnits) decode(from, to int64) ([]byte, error) {
	stored, err := format.ReadRange(u.file, u.storedOffset(u.count), make([]byte, 2*(to-from)), u.storedOffset(from), u.storedOffset(to))
	if err != nil {
		return nil, err
	}
	return u.utf16.NewDecoder().Bytes(stored)
}

const unitsAtOnce = pool.BufferBytes / 2

var unitBuffers = sync.Pool{New: func() any { return new([2 * unitsAtOnce]byte) }}

func (u *codeUnits) ReadAt(p []byte, offset int64) (n int, err error) {
	buffer, _ := unitBuffers.Get().(*[2 * unitsAtOnce]byte)
	defer unitBuffers.Put(buffer)
	for n < len(p) {
		units := min(len(p)-n, unitsAtOnce)
		got, err := u.file.ReadAt(buffer[:2*units], u.storedOffset(offset+int64(n)))
		if got < 2*units {
			return n, err
		}
		scan.Narrow(p[n:n+units], buffer[:], u.name == "utf-16be")
		n += units
	}
	return n, nil
}

package archive

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"slices"

	"github.com/weighbridge/weighbridge/measure/storage"
)

const (
	// maxSplitDirectoryBytes bounds the directory of a split zip. It is far more than MaxMembers entries need.
	maxSplitDirectoryBytes = 64 << 20
	zip64Field             = 1
)

var errPartsDisagree = storage.Errorf(storage.StatusMalformed,
	"the parts of the split zip do not fit its directory; check that they are whole and from the same archive")

// absoluteDirectory returns a new directory for a split zip, to be appended after its last part. Its offsets count
// from the start of the first part, because archive/zip does not support parts.
func (z *SplitZip) absoluteDirectory() ([]byte, error) {
	end, err := readZipEnd(z, z.Size())
	switch {
	case err != nil:
		return nil, err
	case end.directoryBytes > maxSplitDirectoryBytes:
		return nil, ErrTooManyMembers
	case end.directoryBytes < 0 || end.directoryPart >= len(z.pieces):
		return nil, errPartsDisagree
	}
	old, err := io.ReadAll(io.NewSectionReader(z, z.offsets[end.directoryPart]+end.directoryOffset, end.directoryBytes))
	if err != nil {
		return nil, err
	}
	var directory []byte
	var entries uint64
	for ; len(old) > 0; entries++ {
		entry, oldBytes := z.absoluteEntry(old)
		if entry == nil {
			return nil, errPartsDisagree
		}
		directory = append(directory, entry...)
		old = old[oldBytes:]
	}
	return appendZip64End(directory, entries, uint64(z.Size())), nil
}

// absoluteEntry rewrites the first entry of a directory, or returns nil if that is damaged. The new
// offset may need 64 bits, so it goes in a Zip64 field, ahead of any that the entry had.
func (z *SplitZip) absoluteEntry(old []byte) (entry []byte, oldBytes int) {
	const storedAt, sizeAt, nameBytesAt, extraBytesAt, commentBytesAt, partAt, offsetAt = 20, 24, 28, 30, 32, 34, 42
	if len(old) < zipEntryBytes || !bytes.HasPrefix(old, []byte(zipEntryMagic)) {
		return nil, 0
	}
	le := binary.LittleEndian
	extraAt := zipEntryBytes + int(le.Uint16(old[nameBytesAt:]))
	commentAt := extraAt + int(le.Uint16(old[extraBytesAt:]))
	oldBytes = commentAt + int(le.Uint16(old[commentBytesAt:]))
	part := int(le.Uint16(old[partAt:]))
	if oldBytes > len(old) || part >= len(z.pieces) {
		return nil, 0
	}

	entry = slices.Clone(old[:extraAt])
	entry = le.AppendUint16(le.AppendUint16(entry, zip64Field), 3*8)
	wide := zipExtraField(old[extraAt:commentAt], zip64Field)
	for _, at := range []int{sizeAt, storedAt, offsetAt} {
		value := uint64(le.Uint32(old[at:]))
		if value == math.MaxUint32 && len(wide) >= 8 {
			value = le.Uint64(wide)
			wide = wide[8:]
		}
		if at == offsetAt {
			value += uint64(z.offsets[part])
		}
		le.PutUint32(entry[at:], math.MaxUint32)
		entry = le.AppendUint64(entry, value)
	}
	le.PutUint16(entry[extraBytesAt:], uint16(len(entry)-extraAt+commentAt-extraAt))
	return append(entry, old[extraAt:oldBytes]...), oldBytes
}

// appendZip64End appends the Zip64 and ordinary end records to a directory that will start at offset.
func appendZip64End(directory []byte, entries, offset uint64) []byte {
	le, size := binary.LittleEndian, uint64(len(directory))
	out := append(directory, zip64EndMagic...) //nolint:gocritic // directory is not used again
	out = le.AppendUint64(out, zip64EndBytes-12)
	out = append(out, make([]byte, 12)...) // versions and parts
	for _, number := range []uint64{entries, entries, size, offset} {
		out = le.AppendUint64(out, number)
	}
	out = le.AppendUint32(append(out, zip64LocatorMagic...), 0)
	out = le.AppendUint32(le.AppendUint64(out, offset+size), 1)
	// Part 0, and all ones for the counts, size and offset that the Zip64 record has.
	out = le.AppendUint32(append(out, zipEndMagic...), 0)
	return le.AppendUint16(append(out, bytes.Repeat([]byte{0xff}, 12)...), 0)
}

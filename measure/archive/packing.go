package archive

import (
	"archive/tar"
	"bytes"
	"errors"
)

// Packing is a kind of compression or archive.
type Packing string

// The packings, as they appear in JSON.
const (
	None  Packing = ""
	Gzip  Packing = "gzip"
	Zstd  Packing = "zstd"
	Bzip2 Packing = "bzip2"
	Xz    Packing = "xz"
	Lz4   Packing = "lz4"
	Zip   Packing = "zip"
	Tar   Packing = "tar"
)

// SniffBytes is how much of a file's start Sniff needs.
const SniffBytes = 512

// Sniff tells the packing from a file's first bytes.
func Sniff(head []byte) Packing {
	at := func(offset int, magic string) bool {
		return len(head) >= offset+len(magic) && string(head[offset:offset+len(magic)]) == magic
	}
	switch {
	case at(0, "\x1f\x8b"):
		return Gzip
	case at(0, "\x28\xb5\x2f\xfd"), at(1, "\x2a\x4d\x18") && head[0]>>4 == 5: // or a skippable frame
		return Zstd
	case at(0, "BZh") && (at(4, "1AY&SY") || at(4, "\x17\x72\x45\x38\x50\x90")):
		return Bzip2
	case at(0, "\xfd7zXZ"):
		return Xz
	case at(0, "\x04\x22\x4d\x18"):
		return Lz4
	case at(0, "PK\x03\x04"), at(0, "PK\x05\x06"), at(0, "PK\x07\x08"):
		return Zip
	case isTar(head):
		return Tar
	default:
		return None
	}
}

// isTar recognises a tar by its first header's checksum, since the oldest tars have no magic number.
func isTar(head []byte) bool {
	if len(head) < tarBlockBytes || head[0] == 0 || bytes.IndexByte(head[:tarBlockBytes], 0) < 0 {
		return false
	}
	_, err := tar.NewReader(bytes.NewReader(head[:tarBlockBytes])).Next()
	return !errors.Is(err, tar.ErrHeader)
}

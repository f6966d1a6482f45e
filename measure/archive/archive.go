package archive

import (
	"io"
	"path"
	"strings"

	"github.com/weighbridge/weighbridge/measure/storage"
)

// MaxMembers is the most data files that one archive may hold.
const MaxMembers = 100_000

// MaxLayers bounds the nesting of compression and archives. A zipped workbook inside a tar.gz has four layers.
const MaxLayers = 8

// ErrTooManyMembers refuses an archive past MaxMembers.
var ErrTooManyMembers = storage.Errorf(storage.StatusTooLarge,
	"holds more than 100,000 files; unpack it and weigh the folder")

// Member is an entry of an archive, other than a folder.
type Member struct {
	Name string
	// Index is the member's position in the archive, from 0.
	Index int
	// SizeBytes is the member's size when unpacked, and StoredBytes its size in the archive.
	SizeBytes, StoredBytes int64
	// ReadBytes is how much of a tar had been read when the member's content began.
	ReadBytes int64
	// IsSparse is set for a tar member whose runs of zeros are not stored, so that it expands when read.
	IsSparse bool
	// Open returns the member's content, and is nil unless the member is a regular file. In a tar, the content can be
	// read only until the next member is asked for.
	Open func(Resources) (io.Reader, error)
	// Location is nil unless the content can be read without that of the members before it.
	Location *Location

	// A hard link or a symbolic link has the path that it points to in one of these.
	hardTarget, symbolicTarget string
}

// Location is where and how a member's content is stored.
type Location struct {
	// Offset may read a header of the archive.
	Offset func() (int64, error)
	// Compression is None for content that is stored as it is, and Zip for deflate.
	Compression Packing
	// Unpack takes the stored bytes of compressed content.
	Unpack func(stored io.Reader, resources Resources) (io.Reader, error)
}

// cleanName gives the path at which a member is extracted.
func cleanName(name string) string { return path.Clean(strings.TrimLeft(name, "/")) }

// isFolderName says whether an entry is a folder by its name. An entry with content never is, so
// that no data is skipped in silence.
func isFolderName(name string, size int64) bool { return size == 0 && strings.HasSuffix(name, "/") }

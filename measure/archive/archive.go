package archive

import (
	"io"
	"path"
	"strings"

	"github.com/weighbridge/weighbridge/measure/storage"
)

// MaxMembers is the most data files that one archive may hold.
const MaxMembers = 100_000

// ErrTooManyMembers refuses an archive past MaxMembers.
var ErrTooManyMembers = storage.Errorf(storage.StatusTooLarge,
	"holds more than 100,000 files; unpack it and weigh the folder")

// Member is an entry of an archive, other than a folder.
type Member struct {
	Name string
	// Index is its place among the members, from 0.
	Index int
	// SizeBytes is its size when unpacked, and StoredBytes what it takes in the archive.
	SizeBytes, StoredBytes int64
	// ReadBytes is how much of a tar had been read when its content began.
	ReadBytes int64
	// IsSparse is set if its holes are not stored, so that it expands.
	IsSparse bool
	// Open gives its content, and is nil unless it is a regular file. In a tar, the content lasts
	// only until the next member is asked for.
	Open func(Resources) (io.Reader, error)

	// A link has one of these.
	hardTarget, symbolicTarget string
}

// cleanName gives the path at which a member is extracted.
func cleanName(name string) string { return path.Clean(strings.TrimLeft(name, "/")) }

// isFolderName spares an entry that has content, which must not be passed over in silence.
func isFolderName(name string, size int64) bool { return size == 0 && strings.HasSuffix(name, "/") }

// explaining names the cause of each failure of a reader.
type explaining struct {
	reader  io.Reader
	explain func(error) error
}

func (r explaining) Read(p []byte) (int, error) {
	n, err := r.reader.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // only the bare value is a clean end
		err = r.explain(err)
	}
	return n, err
}

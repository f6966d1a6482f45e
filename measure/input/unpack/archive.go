package unpack

import (
	"io"

	"github.com/weighbridge/weighbridge/measure/input"
)

// MaxMembers is the most data files that one archive may hold.
const MaxMembers = 100_000

// ErrTooManyMembers refuses an archive past MaxMembers.
var ErrTooManyMembers = input.Errorf(input.StatusTooLarge,
	"holds more than 100,000 files; unpack it and weigh the folder")

// Member is a data file in an archive.
type Member struct {
	Name string
	// SizeBytes is its size when unpacked, and StoredBytes what it takes in the archive.
	SizeBytes, StoredBytes int64
	// Open gives its content. In a tar, that lasts only until the next member is asked for.
	Open func() (io.Reader, error)
}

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

package storage

import (
	"context"
	"io"
	"path"
	"path/filepath"
	"strings"
)

// IsRemote reports whether a location is in object storage. One slash is accepted as well as two,
// since that is what cleaning a path leaves.
func IsRemote(location string) bool {
	const scheme = "s3:/"
	return len(location) >= len(scheme) && strings.EqualFold(location[:len(scheme)], scheme)
}

// Clean is filepath.Clean that leaves a URL its two slashes.
func Clean(location string) string {
	if IsRemote(location) {
		return "s3:/" + path.Clean(filepath.ToSlash(location[len("s3:"):]))
	}
	return filepath.Clean(location)
}

// Ranged is a File for which each read is a slow request, and which times out by itself.
type Ranged interface {
	File
	// Range serves reads that follow one another between two offsets from one request, and any other
	// as the File would. It is for one goroutine, and lasts until ctx ends or it is closed.
	Range(ctx context.Context, from, to int64) RangeReader
}

// RangeReader reads a [Ranged] file in order.
type RangeReader interface {
	io.ReaderAt
	io.Closer
}

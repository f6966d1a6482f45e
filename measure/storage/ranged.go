package storage

import (
	"context"
	"io"
)

// RangeFile is a File for which each read is a slow request, and which times out by itself.
type RangeFile interface {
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

package storage

import (
	"context"
	"io"
	"sync"
)

// InOrder gives a view of a file in which consecutive reads from one offset to another share one request.
// Other reads work too, at a request each. done ends the request. A file that needs no requests is returned as it is.
func InOrder(ctx context.Context, file io.ReaderAt, from, to int64) (view io.ReaderAt, done func()) {
	ranged, ok := file.(RangeFile)
	if !ok {
		return file, func() {}
	}
	o := &orderedView{file: ranged, ctx: ctx, reader: ranged.Range(ctx, from, to), next: from, end: to}
	return o, func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.reader.Close()
	}
}

// orderedView keeps one request open. When two consecutive reads come from elsewhere, as at each member
// of a zip, it moves the request there.
type orderedView struct {
	file RangeFile
	ctx  context.Context
	mu   sync.Mutex
	// next is where reader stands, and strayEnd where the last read from elsewhere ended.
	reader              RangeReader
	next, end, strayEnd int64
}

func (o *orderedView) ReadAt(p []byte, offset int64) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	end := offset + int64(len(p))
	if offset != o.next && offset == o.strayEnd && end <= o.end {
		o.reader.Close()
		o.reader, o.next = o.file.Range(o.ctx, offset, o.end), offset
	}
	if offset == o.next {
		o.next = end
	} else {
		o.strayEnd = end
	}
	return o.reader.ReadAt(p, offset)
}

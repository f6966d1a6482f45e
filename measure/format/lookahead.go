package format

import (
	"bytes"
	"errors"
	"io"
)

// LongHead returns the first n bytes, or all of a shorter input, for a format that the head which Recognize gets
// cannot rule in or out. It consumes nothing, and leaves a failure for the next read to find.
func (in *Input) LongHead(n int) []byte {
	head := make([]byte, n)
	if in.File != nil {
		got, _ := in.File.ReadAt(head[:min(int64(n), in.File.Size)], 0)
		return head[:got]
	}
	rest := io.Reader(in.Reader())
	got := 0
	var err error
	for got < n && err == nil {
		var more int
		more, err = rest.Read(head[got:])
		got += more
	}
	if err != nil && !errors.Is(err, io.EOF) {
		rest = failedReader{err}
	}
	in.reader = newPeeker(io.MultiReader(bytes.NewReader(head[:got]), rest))
	return head[:got]
}

type failedReader struct{ err error }

func (r failedReader) Read([]byte) (int, error) { return 0, r.err }

// AddProgress is for a format that reads through the input's readers but not through a [Stream]. It reports
// more records, and any bytes that it has read from File instead.
func (in *Input) AddProgress(bytes, records int64) {
	o := in.origin
	o.records.Add(records)
	_ = o.noteRead(int(bytes), nil) // The next read finds a context that has ended.
}

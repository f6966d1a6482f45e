package counttest

import (
	"context"
	"io"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/weighbridge/weighbridge/measure/storage"
)

const slowScheme = "slow://"

var registerSlow = sync.OnceFunc(func() {
	storage.Register("slow", storage.Driver{Traits: storage.Traits{Slow: true}})
})

// SlowFS shows local files as slow storage, and counts what is asked of it. Make one with NewSlowFS.
type SlowFS struct {
	storage.Local
	Requests, Bytes atomic.Int64
}

// NewSlowFS must not be called while another test is weighing.
func NewSlowFS() *SlowFS {
	registerSlow()
	return new(SlowFS)
}

// URL is the location of a local path.
func (*SlowFS) URL(path string) string { return slowScheme + path }

// List implements [storage.FS].
func (s *SlowFS) List(ctx context.Context, location string) []storage.Entry {
	entries := s.Local.List(ctx, strings.TrimPrefix(location, slowScheme))
	for i := range entries {
		entries[i].Path = s.URL(entries[i].Path)
	}
	return entries
}

// Open implements [storage.FS].
func (s *SlowFS) Open(ctx context.Context, url string) (storage.File, error) {
	file, err := s.Local.Open(ctx, strings.TrimPrefix(url, slowScheme))
	return slowFile{file, s}, err
}

type slowFile struct {
	storage.File
	fs *SlowFS
}

func (f slowFile) ReadAt(p []byte, offset int64) (int, error) {
	return (&slowRange{file: f, next: offset}).ReadAt(p, offset)
}

func (f slowFile) Range(_ context.Context, from, _ int64) storage.RangeReader {
	return &slowRange{Closer: io.NopCloser(nil), file: f, next: from}
}

// slowRange serves reads that follow one another from one request.
type slowRange struct {
	io.Closer
	file   slowFile
	next   int64
	isOpen bool
}

func (r *slowRange) ReadAt(p []byte, offset int64) (int, error) {
	if offset != r.next {
		return r.file.ReadAt(p, offset)
	}
	if !r.isOpen {
		r.isOpen = true
		r.file.fs.Requests.Add(1)
	}
	n, err := r.file.File.ReadAt(p, offset)
	r.next += int64(n)
	r.file.fs.Bytes.Add(int64(n))
	return n, err
}

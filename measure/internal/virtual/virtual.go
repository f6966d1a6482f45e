// Package virtual has files of known weight that exist only as a few repeated pieces, so that tests can
// estimate gigabytes in little memory.
package virtual

import (
	"context"
	"io"
	"maps"
	"slices"
	"sort"
	"strings"
	"sync/atomic"

	"github.com/weighbridge/weighbridge/measure/storage"
)

// TextPiece is text whose weight is known from how it was made.
type TextPiece struct {
	Text           string
	Records, Lines int64
}

// NewPiece takes text that holds that many records.
func NewPiece(text string, records int) *TextPiece {
	return &TextPiece{text, int64(records), int64(strings.Count(text, "\n"))}
}

// File is runs of repeated pieces, so that gigabytes take little memory.
type File struct {
	Pieces               []*TextPiece
	Ends                 []int64
	Size, Records, Lines int64

	// These make it fail to open, fail to read, or change under the read.
	OpenErr, ReadErr, VerifyErr error
	Read, Opens, Closes         atomic.Int64
}

// Add appends copies of a piece, and returns the file.
func (v *File) Add(p *TextPiece, times int) *File {
	v.Size += int64(len(p.Text)) * int64(times)
	v.Records += p.Records * int64(times)
	v.Lines += p.Lines * int64(times)
	v.Pieces, v.Ends = append(v.Pieces, p), append(v.Ends, v.Size)
	return v
}

// ReadAt fails with ReadErr, if that is set, a little before the middle of the file.
func (v *File) ReadAt(p []byte, offset int64) (n int, err error) {
	if v.ReadErr != nil && offset > v.Size/3 && offset < v.Size/2 {
		return 0, v.ReadErr
	}
	for i := sort.Search(len(v.Ends), func(i int) bool { return v.Ends[i] > offset }); n < len(p) && i < len(v.Ends); {
		text := v.Pieces[i].Text
		left := int((v.Ends[i]-offset-int64(n)-1)%int64(len(text))) + 1
		n += copy(p[n:], text[len(text)-left:])
		if offset+int64(n) == v.Ends[i] {
			i++
		}
	}
	v.Read.Add(int64(n))
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

// Identity has only the size.
func (v *File) Identity() storage.Identity { return storage.Identity{SizeBytes: v.Size} }

// Verify returns VerifyErr.
func (v *File) Verify() error { return v.VerifyErr }

// Close counts the call.
func (v *File) Close() error {
	v.Closes.Add(1)
	return nil
}

// FS has one folder, ".".
type FS map[string]*File

// List takes "." or the name of a file.
func (fs FS) List(_ context.Context, location string) (entries []storage.Entry) {
	names := []string{location}
	if location == "." {
		names = slices.Sorted(maps.Keys(fs))
	} else if fs[location] == nil {
		return []storage.Entry{{Path: location, Err: storage.Errorf(storage.StatusMissing, "does not exist")}}
	}
	for _, name := range names {
		entries = append(entries, storage.Entry{Path: name, Identity: fs[name].Identity()})
	}
	return entries
}

// Open counts the call, and returns the file itself.
func (fs FS) Open(_ context.Context, path string) (storage.File, error) {
	v, ok := fs[path]
	if !ok {
		return nil, storage.Errorf(storage.StatusMissing, "does not exist")
	}
	if v.OpenErr != nil {
		return nil, v.OpenErr
	}
	v.Opens.Add(1)
	return v, nil
}

// Truth is the weight of all the files.
func (fs FS) Truth() (records, lines int64) {
	for _, v := range fs {
		records, lines = records+v.Records, lines+v.Lines
	}
	return records, lines
}

// ListAll is List, since there are no companion files.
func (fs FS) ListAll(ctx context.Context, location string) []storage.Entry {
	return fs.List(ctx, location)
}

// HasFolder is false, since there are no subfolders.
func (FS) HasFolder(context.Context, string, string) (bool, error) { return false, nil }

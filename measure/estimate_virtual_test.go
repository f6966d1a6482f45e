package measure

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

// piece is text whose weight is known from how it was made.
type piece struct {
	text           string
	records, lines int64
}

func newPiece(text string, records int) *piece {
	return &piece{text, int64(records), int64(strings.Count(text, "\n"))}
}

// virtualFile is runs of repeated pieces, so that gigabytes take little memory.
type virtualFile struct {
	pieces               []*piece
	ends                 []int64
	size, records, lines int64

	// These make it fail to open, fail to read, or change under the read.
	openErr, readErr, verifyErr error
	read, opens, closes         atomic.Int64
}

func (v *virtualFile) add(p *piece, times int) *virtualFile {
	v.size += int64(len(p.text)) * int64(times)
	v.records += p.records * int64(times)
	v.lines += p.lines * int64(times)
	v.pieces, v.ends = append(v.pieces, p), append(v.ends, v.size)
	return v
}

func (v *virtualFile) ReadAt(p []byte, offset int64) (n int, err error) {
	if v.readErr != nil && offset > v.size/3 && offset < v.size/2 {
		return 0, v.readErr
	}
	for i := sort.Search(len(v.ends), func(i int) bool { return v.ends[i] > offset }); n < len(p) && i < len(v.ends); {
		text := v.pieces[i].text
		left := int((v.ends[i]-offset-int64(n)-1)%int64(len(text))) + 1
		if n += copy(p[n:], text[len(text)-left:]); offset+int64(n) == v.ends[i] {
			i++
		}
	}
	if v.read.Add(int64(n)); n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

func (v *virtualFile) Identity() storage.Identity { return storage.Identity{SizeBytes: v.size} }
func (v *virtualFile) Verify() error              { return v.verifyErr }

func (v *virtualFile) Close() error {
	v.closes.Add(1)
	return nil
}

// virtualFS has one folder, ".".
type virtualFS map[string]*virtualFile

func (fs virtualFS) List(_ context.Context, location string) (entries []storage.Entry) {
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

func (fs virtualFS) Open(_ context.Context, path string) (storage.File, error) {
	v := fs[path]
	if v.openErr != nil {
		return nil, v.openErr
	}
	v.opens.Add(1)
	return v, nil
}

func (fs virtualFS) truth() (records, lines int64) {
	for _, v := range fs {
		records, lines = records+v.records, lines+v.lines
	}
	return records, lines
}

func (fs virtualFS) ListAll(ctx context.Context, location string) []storage.Entry {
	return fs.List(ctx, location)
}

package measure

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/listing"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// IndexedFile is a counted file, open so that it can be cut between records.
type IndexedFile struct {
	weight.FileCount
	format.Index
	// File has the bytes that the index locates, and must be closed. Its Verify says whether the count and
	// the index still hold.
	File storage.File
	// Name is what File is called, or would be if it were unpacked or saved, without its folder.
	Name string
}

// OpenIndexed counts the one file that a location names. A file that cannot be weighed or cut gives
// a [*storage.Error], and so does a packed one, whose records lie at no offsets of its own.
func OpenIndexed(ctx context.Context, location string, opts Options) (*IndexedFile, error) {
	opts.Stdin = nil
	return OpenUnpacked(ctx, location, "", opts)
}

// OpenUnpacked is [OpenIndexed], and also takes a pipe, a compressed file or an archive of one table. It
// unpacks those into a file in the folder scratch, which is gone once it is closed.
func OpenUnpacked(ctx context.Context, location, scratch string, opts Options) (*IndexedFile, error) {
	j, err := newJob(opts)
	if err != nil {
		return nil, err
	}
	var failure error
	indexed, err := untilCancelled(ctx, func() (indexed *IndexedFile) {
		indexed, failure = j.openIndexed(ctx, location, scratch)
		if failure == nil && ctx.Err() != nil {
			indexed.File.Close()
		}
		return indexed
	})
	if err != nil {
		return nil, err
	}
	return indexed, failure
}

func (j *job) openIndexed(ctx context.Context, location, scratch string) (*IndexedFile, error) {
	files := j.list(ctx, location)
	f := &files[0]
	if len(files) > 1 {
		return nil, storage.Errorf(storage.StatusUnsupported, "names %d files; name one", len(files))
	} else if f.Err != nil {
		return nil, f.Err
	}
	progress := &j.Progress.start(files)[0]
	if f.IsPipe {
		return j.indexUnpacked(ctx, f, scratch, progress)
	}
	file, err := j.FS.Open(ctx, f.Path)
	if err != nil {
		return nil, err
	}
	// A failed read is reported by the count, which repeats it.
	head, _ := format.ReadRange(file, 0, make([]byte, archive.SniffBytes), 0, file.Identity().SizeBytes)
	packing := archive.Sniff(head)
	if packing == archive.None {
		return j.index(ctx, f, f.Path, file, progress)
	}
	file.Close()
	if scratch == "" {
		return nil, storage.Errorf(storage.StatusUnsupported, "cannot be cut at byte offsets, since it is packed with %s and a loader "+
			"cannot seek in that; if it holds one table of text, unpack it, or write its blocks with split --out", packing)
	}
	return j.indexUnpacked(ctx, f, scratch, progress)
}

// index counts an open file, and closes it if that fails. progress may be nil.
func (j *job) index(ctx context.Context, f *listing.File, path string, file storage.File, progress format.Progress) (*IndexedFile, error) {
	in := format.NewFileInput(ctx, j.formats, path, file, f.Source.Format, progress)
	defer in.Close()
	in.Piece = f.Piece
	indexed := &IndexedFile{File: file, Name: filepath.Base(path)}
	results, _, err := countInput(ctx, in, indexed.build)
	if err != nil {
		file.Close()
		return nil, err
	}
	indexed.FileCount = label(f, results, nil)[0].FileCount
	if path == StdinPath {
		indexed.Name = "stdin" + indexed.Format.Extension()
	}
	return indexed, nil
}

func (x *IndexedFile) build(ctx context.Context, in *format.Input) ([]format.Result, error) {
	tables, err := format.Open(ctx, in)
	splitter, ok := tables.(format.Splitter)
	if !ok {
		return nil, cmp.Or(err, format.ErrCannotSplit)
	}
	result, index, err := splitter.Index(ctx)
	x.Index = index
	return []format.Result{result}, err
}

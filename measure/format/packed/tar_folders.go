package packed

import (
	"bytes"
	"context"
	"io"
	"maps"
	"math/bits"
	"path"
	"slices"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// The files that describe a folder may come anywhere in a tar. The first pass keeps them, and the pieces that it could
// not place are read in a second. A folder whose index comes first, as in pg_dump's tar form, needs only the one.

// maxKeptBytes bounds the files that are kept.
const maxKeptBytes = 256 << 20

var (
	errPieceReadOnce = storage.Errorf(storage.StatusUnsupported, "is part of a dump that is a folder, whose tar would have to be "+
		"read twice; unpack it, or count the tar as a file of its own")
	errNotKept = storage.Errorf(storage.StatusTooLarge, "the files that describe the dump take more than 256 MiB; unpack the tar")
)

// tarFolders is what the walk of a tar knows of the folders in it.
type tarFolders struct {
	// folders has only those with an index until isComplete is set, once all the members have been seen.
	folders
	isComplete bool
	// kept has the content of members by name, which is nil for one that there was no room for.
	kept      map[string][]byte
	keptBytes int64
	// keptIn lists the kept files of each folder, and isSuspected has the folders that those show to be dumps.
	keptIn      map[string][]archive.File
	isSuspected map[string]bool
}

func newTarFolders() *tarFolders {
	return &tarFolders{folders: folders{}, kept: map[string][]byte{}, keptIn: map[string][]archive.File{}, isSuspected: map[string]bool{}}
}

// keep holds on to a member that may describe its folder. The member that it returns can still be read.
func (t *tarFolders) keep(ctx context.Context, in *format.Input, m archive.Member) (archive.Member, error) {
	prefix, name := path.Split(m.Name)
	if t.isComplete || m.Open == nil || m.IsSparse || !format.MayBeInFolder(name) {
		return m, nil
	}
	r, err := m.Open(archive.Resources{})
	var content bytes.Buffer
	if err == nil {
		_, err = content.ReadFrom(io.LimitReader(r, format.FolderHeadBytes))
	}
	m.Open = func(archive.Resources) (io.Reader, error) {
		return io.MultiReader(bytes.NewReader(content.Bytes()), r), nil
	}
	delete(t.kept, m.Name)
	mayRead := func(f format.FolderFormat) bool { return f.MayRead(name, m.SizeBytes, content.Bytes()) }
	if err != nil || !slices.ContainsFunc(format.FolderFormats(), mayRead) {
		return m, err
	}
	t.kept[m.Name] = nil
	if m.SizeBytes <= maxKeptBytes-t.keptBytes {
		_, err = content.ReadFrom(r)
		t.kept[m.Name] = append([]byte{}, content.Bytes()...)
		t.keptBytes += m.SizeBytes + format.FolderHeadBytes
	}
	file := archive.File{Name: m.Name, SizeBytes: m.SizeBytes}
	t.keptIn[prefix] = append(t.keptIn[prefix], file)
	switch {
	case slices.ContainsFunc(format.FolderFormats(), func(f format.FolderFormat) bool { return f.Index == name }):
		maps.Copy(t.folders, t.describe(ctx, in, []archive.File{file}))
	case !t.isSuspected[prefix] && bits.OnesCount(uint(len(t.keptIn[prefix]))) == 1: // Asking each time would take quadratic time.
		t.isSuspected[prefix] = len(t.describe(ctx, in, t.keptIn[prefix])) > 0
	}
	return m, err
}

// describe takes a file that was not kept to be empty, since no format wanted it.
func (t *tarFolders) describe(ctx context.Context, in *format.Input, files []archive.File) folders {
	isListed := make(map[string]bool, len(files))
	for _, file := range files {
		isListed[file.Name] = true
	}
	return describeFolders(ctx, in, files, func(name string) (io.ReadCloser, error) {
		content, isKept := t.kept[name]
		switch {
		case isKept && content == nil:
			return nil, errNotKept
		case !isKept && !isListed[name]:
			return nil, format.ErrPieceMissing
		}
		return io.NopCloser(bytes.NewReader(content)), nil
	})
}

// isPutOff says that the first pass should skip a member, which is likely to be a piece but cannot be placed yet.
func (t *tarFolders) isPutOff(in *format.Input, name string) bool {
	prefix, base := path.Split(name)
	switch {
	case t.isComplete || t.place(name).piece.Dump != "":
		return false
	case t.folders[prefix] != nil:
		return format.MayBeIndexed(base)
	default:
		return t.isSuspected[prefix] && format.MayBeInFolder(base) && in.Reopen != nil && in.PrefixBytes == 0 && !in.InOrder
	}
}

// placeFiles describes the folders now that all the files are known, and forgets what was walked under another placement.
func (t *tarWalk) placeFiles(ctx context.Context, files []archive.File) {
	t.folders.folders, t.folders.isComplete = t.folders.describe(ctx, t.in, files), true
	for _, file := range files {
		place := t.folders.place(file.Name)
		walked, wasWalked := t.walked[keyOf(file)]
		switch {
		case place.isLeftOut:
			t.walked[keyOf(file)] = walkedMember{placement: place}
		case wasWalked && walked.placement == place, place.piece.Dump == "" && !wasWalked:
		case t.in.Reopen == nil, wasWalked && t.in.InOrder: // Rows that have been handed to a reader cannot be taken back.
			t.walked[keyOf(file)] = walkedMember{results: []format.Result{format.Failure(t.in.MemberPath(file.Name), errPieceReadOnce, 0)}}
		default:
			delete(t.walked, keyOf(file))
		}
	}
}

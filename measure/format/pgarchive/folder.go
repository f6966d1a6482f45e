package pgarchive

import (
	"bytes"
	"cmp"
	"context"
	"strings"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/storage"
)

const (
	tocFile = "toc.dat"
	// restoreScript is the plain SQL that the tar form has as well.
	restoreScript = "restore.sql"
	// maxOrphanBytes is the most that is read of a data file to see whether pg_dump wrote it.
	maxOrphanBytes = 1 << 20
	// maxListBytes is room for a list of two million large objects.
	maxListBytes = 64 << 20
)

// FolderFormat is the directory form, and the tar form whether or not it has been extracted. A table's
// file is named by a number, so only the table of contents tells which it is.
var FolderFormat = format.FolderFormat{
	Name: dumpName,
	Clues: func(name string) []string {
		name = format.PlainName(name)
		if name == tocFile || name == restoreScript || isTableFile(name) || isLargeObjectFile(name) {
			return []string{tocFile}
		}
		return nil
	},
	MayRead: func(name string, sizeBytes int64, _ []byte) bool {
		return name == tocFile || isLargeObjectList(name) || isTableFile(format.PlainName(name)) && sizeBytes <= maxOrphanBytes/256
	},
	Index:    tocFile,
	Describe: describe,
	Open:     openPiece,
}

func isNumbered(name, prefix, suffix string) bool {
	name, hasPrefix := strings.CutPrefix(name, prefix)
	number, hasSuffix := strings.CutSuffix(name, suffix)
	return hasPrefix && hasSuffix && number != "" && strings.Trim(number, "0123456789") == ""
}

func isTableFile(name string) bool { return isNumbered(name, "", ".dat") }

func isLargeObjectList(name string) bool {
	return name == "blobs.toc" || isNumbered(name, "blobs_", ".toc")
}

func isLargeObjectFile(name string) bool {
	return isLargeObjectList(name) || isNumbered(name, "blob_", ".dat")
}

func describe(ctx context.Context, f *format.Folder) *format.Contents {
	if _, hasTOC := f.Sizes[tocFile]; !hasTOC {
		return describeOrphans(ctx, f)
	}
	head, err := f.Read(ctx, tocFile, int64(len(magic)))
	if err == nil && !strings.HasPrefix(magic, string(head)) {
		return nil
	}
	t, err := readFolderTOC(f)
	switch {
	case err != nil:
		return unreadable(f, err)
	case t.form == customForm:
		return nil
	case t.tables == 0:
		return unreadable(f, errNoTables)
	}
	c := &format.Contents{Pieces: map[string]format.Piece{tocFile: {}}, Findings: t.findings(), DDL: t.schema()}
	for name := range f.Sizes {
		if name == restoreScript || isLargeObjectFile(format.PlainName(name)) {
			c.Pieces[format.PlainName(name)] = format.Piece{}
		}
	}
	for _, b := range t.blocks {
		name := format.PlainName(b.file)
		_, isRepeat := c.Pieces[name]
		switch {
		case b.table == "" && isLargeObjectFile(name):
			c.Pieces[name] = format.Piece{}
		case b.table == "": // The tar form gives large objects the name of a file that it does not have.
		case !isTableFile(name) || isRepeat:
			return unreadable(f, errDamaged("it names the file %.80q", b.file))
		default:
			c.Pieces[name] = b.piece()
		}
	}
	addLargeObjects(ctx, f, c)
	return c
}

// addLargeObjects calls for the file of each large object. Their lists have a line for each, with its OID and its file.
func addLargeObjects(ctx context.Context, f *format.Folder, c *format.Contents) {
	for name := range f.Sizes {
		if !isLargeObjectList(name) {
			continue
		}
		list, err := f.Read(ctx, name, maxListBytes)
		c.Err = cmp.Or(c.Err, err)
		for line := range strings.Lines(string(list)) {
			_, file, _ := strings.Cut(strings.TrimSpace(line), " ")
			if isLargeObjectFile(format.PlainName(file)) {
				c.Pieces[format.PlainName(file)] = format.Piece{}
			}
		}
	}
}

func readFolderTOC(f *format.Folder) (*toc, error) {
	file, err := f.Open(tocFile)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readTOC(newReader(file, 0, f.Sizes[tocFile], 0), f.DDL)
}

// unreadable is a dump whose tables cannot be named, so that it fails as a whole.
func unreadable(f *format.Folder, err error) *format.Contents {
	c := &format.Contents{Pieces: map[string]format.Piece{}, Err: err, ErrFile: tocFile}
	for name := range f.Sizes {
		name = format.PlainName(name)
		if name == tocFile || name == restoreScript || isTableFile(name) || isLargeObjectFile(name) {
			c.Pieces[name] = format.Piece{}
		}
	}
	return c
}

// describeOrphans finds a dump that lacks its table of contents. Other files have such names too, so the
// smallest must end as pg_dump ends a table.
func describeOrphans(ctx context.Context, f *format.Folder) *format.Contents {
	var smallest string
	var files int
	for name, size := range f.Sizes {
		if isTableFile(format.PlainName(name)) {
			files++
			if smallest == "" || cmp.Or(cmp.Compare(size, f.Sizes[smallest]), cmp.Compare(name, smallest)) < 0 {
				smallest = name
			}
		}
	}
	if files < 2 {
		return nil
	}
	rows, _ := f.Read(ctx, smallest, maxOrphanBytes) // Its count will report a file that cannot be read.
	if !bytes.HasSuffix(rows, []byte("\\.\n\n\n")) {
		return nil
	}
	return unreadable(f, storage.Errorf(storage.StatusMissing,
		"is not there, and the pg_dump folder cannot be read without it; check whether the transfer finished"))
}

func openPiece(in *format.Input) format.Tables {
	if in.Piece.Kind == framedKind {
		return framedBlock{in}
	}
	return openRows(in, in.Piece.Kind)
}

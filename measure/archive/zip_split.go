package archive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/weighbridge/weighbridge/measure/storage"
)

// A split zip comes in two forms. Info-ZIP and WinZip write x.z01, x.z02 and so on, and last x.zip,
// whose directory gives each member's offset within its part. 7-Zip cuts an ordinary zip into
// x.zip.001, x.zip.002 and so on. The main part, which stands for all, is x.zip or x.zip.001.

const maxZipParts = 4096

// zipPartName is the name of a file that may be part of a split zip.
type zipPartName struct {
	// A numbered part is named by stem and its number, padded to digits.
	stem   string
	digits int
	// number is 0 in a name that ends in .zip.
	number int
	main   string
}

func parseZipPartName(path string) (name zipPartName, ok bool) {
	suffix := filepath.Ext(path)
	base := strings.TrimSuffix(path, suffix)
	if strings.EqualFold(suffix, ".zip") {
		return zipPartName{stem: base + suffix[:2], digits: 2, main: path}, true
	}
	letters := strings.TrimRight(suffix, "0123456789")
	digits := suffix[len(letters):]
	name = zipPartName{stem: base + letters, digits: 2}
	switch {
	case letters == ".z":
		name.main = base + ".zip"
	case letters == ".Z":
		name.main = base + ".ZIP"
	case letters == "." && strings.EqualFold(filepath.Ext(base), ".zip"):
		name.main = base + ".001"
		name.digits = 3
	default:
		return name, false
	}
	name.number, _ = strconv.Atoi(digits) // 0 if there are none
	return name, name.number > 0 && name.part(name.number) == path
}

func (n zipPartName) part(number int) string { return fmt.Sprintf("%s%0*d", n.stem, n.digits, number) }

// isCut says whether the name has 7-Zip's form, x.zip.001, in which an ordinary zip was simply cut into pieces.
func (n zipPartName) isCut() bool { return n.digits == 3 }

// MayBeZipPart says whether a path is named like a part of a split zip. A part's content cannot
// tell, since it may begin with any bytes.
func MayBeZipPart(path string) bool {
	_, ok := parseZipPartName(path)
	return ok
}

// MainZipPart returns the path of the part that stands for a split zip, if path is another of its parts.
func MainZipPart(ctx context.Context, fs storage.FS, path string) (main string, isPart bool) {
	name, ok := parseZipPartName(path)
	if !ok || name.main == path {
		return "", false
	}
	if name.isCut() {
		return name.main, true
	}
	last, err := fs.Open(ctx, name.main)
	if err != nil {
		return "", false
	}
	defer last.Close()
	end, err := readZipEnd(last, last.Identity().SizeBytes)
	return name.main, err == nil && name.number <= end.lastPart
}

// SplitZip reads the parts of a split zip as one ordinary zip.
type SplitZip struct {
	// StoredBytes is the size of all the parts.
	StoredBytes int64
	// others are the parts that the SplitZip opened itself, and must close.
	others []storage.File
	pieces []io.ReaderAt
	// offsets has the start of each piece, and then the end of the last.
	offsets []int64
}

// OpenSplitZip opens the other parts of the split zip whose main part is file, which stays the caller's to close. It
// returns nil if file is not part of a split zip, and an error if it is a part other than the main one.
func OpenSplitZip(ctx context.Context, fs storage.FS, path string, file storage.File) (*SplitZip, error) {
	main, isPart := MainZipPart(ctx, fs, path)
	if isPart {
		return nil, storage.Errorf(storage.StatusUnsupported,
			"is one part of a split zip; name %s to weigh all of it", filepath.Base(main))
	}
	name, ok := parseZipPartName(path)
	if !ok || name.main != path {
		return nil, nil
	}
	z := &SplitZip{offsets: []int64{0}}
	open := func(number int) error { return z.openPart(ctx, fs, name.part(number)) }
	var err error
	if name.isCut() {
		err = z.joinCut(file, open)
	} else {
		err = z.joinSpanned(file, open)
	}
	if err != nil || len(z.others) == 0 {
		z.Close()
		return nil, err
	}
	return z, nil
}

// joinCut joins the parts of 7-Zip's form, adding one after another until they make a whole zip.
func (z *SplitZip) joinCut(first storage.File, open func(number int) error) error {
	z.addPart(first)
	for checkZipLayout(z, z.Size()) != nil {
		if err := open(len(z.pieces) + 1); err != nil {
			return err
		}
	}
	if open(len(z.pieces)+1) == nil {
		return errPartsDisagree // a further part must be left over from another archive
	}
	return nil
}

func (z *SplitZip) joinSpanned(last storage.File, open func(number int) error) error {
	end, err := readZipEnd(last, last.Identity().SizeBytes)
	if err != nil || end.lastPart == 0 {
		return nil //nolint:nilerr // the file is then read as an ordinary zip, which reports the error
	}
	for i := range end.lastPart {
		if err := open(i + 1); err != nil {
			return err
		}
	}
	z.addPart(last)
	directory, err := z.absoluteDirectory()
	if err != nil {
		return err
	}
	z.add(bytes.NewReader(directory), int64(len(directory)))
	return nil
}

func (z *SplitZip) openPart(ctx context.Context, fs storage.FS, path string) error {
	if len(z.pieces) == maxZipParts {
		return storage.Errorf(storage.StatusTooLarge, "is a zip that is split into more than 4,096 parts; join them first")
	}
	part, err := fs.Open(ctx, path)
	cause, hasCause := errors.AsType[*storage.Error](err)
	switch {
	case hasCause && cause.Status == storage.StatusMissing:
		return storage.Errorf(storage.StatusCutOff,
			"is a split zip that lacks its part %s; check whether the transfer finished", filepath.Base(path))
	case hasCause:
		return storage.Errorf(cause.Status, "is a split zip; its part %s: %v", filepath.Base(path), cause)
	case err != nil:
		return err
	}
	z.others = append(z.others, part)
	z.addPart(part)
	return nil
}

func (z *SplitZip) addPart(part storage.File) {
	z.add(part, part.Identity().SizeBytes)
	z.StoredBytes = z.Size()
}

func (z *SplitZip) add(piece io.ReaderAt, size int64) {
	z.pieces = append(z.pieces, piece)
	z.offsets = append(z.offsets, z.Size()+size)
}

// ReadThrough replaces the reader of each part with the wrapper that view returns for it.
func (z *SplitZip) ReadThrough(view func(part io.ReaderAt, size int64) io.ReaderAt) {
	for i, piece := range z.pieces {
		z.pieces[i] = view(piece, z.offsets[i+1]-z.offsets[i])
	}
}

// Size is the size of the ordinary zip that the parts are read as.
func (z *SplitZip) Size() int64 { return z.offsets[len(z.offsets)-1] }

// ReadAt may be called from many goroutines.
func (z *SplitZip) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		at := offset + int64(n)
		next, _ := slices.BinarySearch(z.offsets, at+1)
		if next == 0 || next == len(z.offsets) {
			return n, io.EOF
		}
		want := int(min(int64(len(p)-n), z.offsets[next]-at))
		got, err := z.pieces[next-1].ReadAt(p[n:n+want], at-z.offsets[next-1])
		n += got
		if got < want {
			return n, err
		}
	}
	return n, nil
}

// Verify fails if any part other than the main one has changed since it was opened.
func (z *SplitZip) Verify() error {
	for _, part := range z.others {
		if err := part.Verify(); err != nil {
			return err
		}
	}
	return nil
}

// Close closes every part but the main one.
func (z *SplitZip) Close() {
	for _, part := range z.others {
		part.Close()
	}
}

package unpack

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"iter"
	"path"

	"github.com/weighbridge/weighbridge/measure/input"
)

const (
	tarBlockBytes = 512
	// MaxTarPadding is far above the 10 KiB to which tar pads. More NULs were never written over.
	MaxTarPadding = 4 << 20
)

// TarMembers yields the data files of a tar, or of several joined end to end. An error comes last,
// and means that the archive is not whole.
func TarMembers(r io.Reader) iter.Seq2[Member, error] {
	return func(yield func(Member, error) bool) {
		s := &source{reader: r}
		for rest := io.Reader(s); rest != nil; {
			more, err := yieldTar(s, tar.NewReader(rest), yield)
			if err == nil && more {
				rest, err = skipPadding(s)
			}
			if err != nil {
				yield(Member{}, s.explain(Tar, err))
			}
			if err != nil || !more {
				return
			}
		}
	}
}

func yieldTar(s *source, archive *tar.Reader, yield func(Member, error) bool) (more bool, err error) {
	content := explaining{archive, func(err error) error { return s.explain(Tar, err) }}
	for end := int64(0); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			// The library also takes an archive that just stops between two members for a whole one.
			if s.count < end+2*tarBlockBytes {
				return false, io.ErrUnexpectedEOF
			}
			return true, nil
		}
		// No member is written anywhere, so no name is unsafe.
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return false, err
		}
		isFile := header.Typeflag != tar.TypeLink && header.Typeflag != tar.TypeXGlobalHeader && header.FileInfo().Mode().IsRegular()
		if name := path.Clean(header.Name); isFile && input.IsData(name) {
			open := func() (io.Reader, error) { return content, nil }
			if !yield(Member{Name: name, SizeBytes: header.Size, StoredBytes: header.Size, Open: open}, nil) {
				return false, nil
			}
		}
		if _, err := io.Copy(io.Discard, archive); err != nil {
			return false, err
		}
		end = s.count
	}
}

// skipPadding reads on after an end marker, which also makes a decompressor check its checksum. It
// returns the next archive, if one follows.
func skipPadding(s *source) (io.Reader, error) {
	var zeros, block [tarBlockBytes]byte
	for skipped := 0; skipped < MaxTarPadding; skipped += tarBlockBytes {
		n, err := io.ReadFull(s, block[:])
		switch {
		case !bytes.Equal(block[:n], zeros[:n]):
			return io.MultiReader(bytes.NewReader(block[:n]), s), nil
		case errors.Is(err, errTrailing):
			// BSD tar pads its output after compressing it.
			s.failed = nil
			return nil, nil
		case err != nil:
			return nil, s.failed
		}
	}
	return nil, ErrPreallocated
}

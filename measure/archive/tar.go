package archive

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"iter"

	"github.com/weighbridge/weighbridge/measure/storage"
)

const (
	tarBlockBytes = 512
	// MaxTarPadding is the most NULs that may follow a tar's end. tar pads to 10 KiB; far more
	// means a preallocated file.
	MaxTarPadding = 4 << 20
)

// GNU tar's own types of entry.
const (
	// tarDumpFolder is a folder's listing in an incremental backup.
	tarDumpFolder  = 'D'
	tarVolumeLabel = 'V'
	// tarContinued is the rest of a file that began in an earlier volume.
	tarContinued = 'M'
)

var errLaterVolume = storage.Errorf(storage.StatusUnsupported,
	"is a later volume of a multi-volume tar; extract all the volumes with tar -xM and weigh the folder")

// TarMembers yields the members of a tar, or of several joined end to end. An error comes last, and
// means that the archive is not whole. If r is an io.Seeker, content that is not asked for is not read.
func TarMembers(r io.Reader) iter.Seq2[Member, error] {
	return func(yield func(Member, error) bool) {
		s := &sourceReader{reader: r}
		var count int
		yieldNext := func(m Member) bool {
			m.Index, m.ReadBytes = count, s.count
			count++
			if m.Open != nil && !m.IsSparse {
				offset := s.count + s.skipped
				m.Location = &Location{Offset: func() (int64, error) { return offset, nil }}
			}
			return yield(m, nil)
		}
		for rest := io.Reader(s); rest != nil; {
			more, err := yieldTar(s, tar.NewReader(rest), yieldNext)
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

func yieldTar(s *sourceReader, archive *tar.Reader, yield func(Member) bool) (more bool, err error) {
	content := explainingReader{archive, func(err error) error { return s.explain(Tar, err) }}
	for {
		header, err := archive.Next()
		switch {
		// archive/tar also returns io.EOF for an archive that stops between two members, with no end marker.
		case errors.Is(err, io.EOF) && s.exhausted:
			return false, io.ErrUnexpectedEOF
		case errors.Is(err, io.EOF):
			return true, nil
		// No member is written anywhere, so no name is unsafe.
		case err != nil && !errors.Is(err, tar.ErrInsecurePath):
			return false, err
		case header.Typeflag == tarContinued, header.PAXRecords["GNU.volume.offset"] != "":
			return false, errLaterVolume
		}
		m, isMember := tarMember(header, content)
		if isMember && !yield(m) {
			return false, nil
		}
	}
}

// tarMember converts a header to a member. As in GNU tar, an entry of an unknown type is a regular file.
func tarMember(header *tar.Header, content io.Reader) (m Member, isMember bool) {
	m.Name = cleanName(header.Name)
	switch header.Typeflag {
	case tar.TypeDir, tar.TypeXGlobalHeader, tarDumpFolder, tarVolumeLabel:
		return m, false
	case tar.TypeLink:
		m.hardTarget = cleanName(header.Linkname)
	case tar.TypeSymlink:
		m.symbolicTarget = header.Linkname
	case tar.TypeFifo, tar.TypeChar, tar.TypeBlock:
	default:
		m.SizeBytes, m.StoredBytes = header.Size, header.Size
		m.IsSparse = header.Typeflag == tar.TypeGNUSparse ||
			header.PAXRecords["GNU.sparse.size"] != "" || header.PAXRecords["GNU.sparse.realsize"] != ""
		m.Open = func(Resources) (io.Reader, error) { return content, nil }
	}
	return m, !isFolderName(header.Name, header.Size)
}

// skipPadding reads past the NULs after a tar's end marker, which also makes a decompressor verify its checksum. It
// returns a reader for the next archive if one follows.
func skipPadding(s *sourceReader) (io.Reader, error) {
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

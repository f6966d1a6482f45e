package archive

import (
	"archive/zip"
	"errors"
	"hash"
	"hash/crc32"
	"io"
	"io/fs"

	"github.com/klauspost/compress/flate"

	"github.com/weighbridge/weighbridge/measure/storage"
)

const (
	zipEncrypted     = 1
	zipHasDescriptor = 8
	// maxLinkBytes is the longest target of a symbolic link, as on Linux.
	maxLinkBytes = 4096
)

// ZipMembers lists the members of a zip, data or not. They may be read at the same time. The resources
// are for reading the targets of symbolic links.
func ZipMembers(r io.ReaderAt, size int64, resources Resources) ([]Member, error) {
	if err := checkZipLayout(r, size); err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(r, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, withCause(Zip, err)
	}

	var members []Member
	for _, file := range archive.File {
		name, size := zipName(file), int64(file.UncompressedSize64)
		if isFolderName(name, size) || size == 0 && file.Mode().IsDir() {
			continue
		}
		if len(members) == MaxMembers {
			return nil, ErrTooManyMembers
		}
		// A mode such as "pipe" only tells what the content was read from. unzip makes a regular file of it.
		m := Member{
			Name: cleanName(name), Index: len(members), SizeBytes: size, StoredBytes: int64(file.CompressedSize64),
			Open: func(resources Resources) (io.Reader, error) { return openZipped(file, resources) },
		}
		m.Location = zipLocation(file)
		if file.Mode()&fs.ModeSymlink != 0 && size <= maxLinkBytes {
			m.symbolicTarget = readLink(m, resources)
		}
		members = append(members, m)
	}
	return members, nil
}

// readLink returns the target of a symbolic link in a zip, or "" on an error. The member then counts as a file, and
// reading it reports the error.
func readLink(m Member, resources Resources) string {
	defer resources.Memory.Scope()()
	r, err := m.Open(resources)
	if err != nil {
		return ""
	}
	target, err := io.ReadAll(r)
	if err != nil {
		return ""
	}
	return string(target)
}

// zipCompression names the compression of a member. ok is false for one that cannot be read.
func zipCompression(file *zip.File) (p Packing, ok bool) {
	p, ok = map[uint16]Packing{zip.Store: None, zip.Deflate: Zip, 12: Bzip2, 93: Zstd, 95: Xz}[file.Method]
	return p, ok && file.Flags&zipEncrypted == 0
}

func zipLocation(file *zip.File) *Location {
	compression, ok := zipCompression(file)
	if !ok || compression == None && file.CompressedSize64 != file.UncompressedSize64 {
		return nil
	}
	return &Location{
		Compression: compression,
		Offset: func() (int64, error) {
			offset, err := file.DataOffset()
			if err != nil {
				return 0, withCause(Zip, err)
			}
			return offset, nil
		},
		Unpack: func(stored io.Reader, resources Resources) (io.Reader, error) {
			return unpackZipped(file, stored, resources)
		},
	}
}

// openZipped opens a member's content. It avoids zip.File.Open, whose decompressors cannot be given Resources.
func openZipped(file *zip.File, resources Resources) (io.Reader, error) {
	r, err := file.OpenRaw()
	if err != nil {
		return nil, withCause(Zip, err)
	}
	return unpackZipped(file, r, resources)
}

func unpackZipped(file *zip.File, r io.Reader, resources Resources) (io.Reader, error) {
	const advice = "pipe it in through unzip -p"
	compression, ok := zipCompression(file)
	switch {
	case file.Flags&zipEncrypted != 0:
		return nil, storage.Errorf(storage.StatusUnsupported, "is encrypted; %s", advice)
	case !ok:
		return nil, storage.Errorf(storage.StatusUnsupported,
			"is compressed by zip method %d, such as Deflate64 (9) or LZMA (14); %s", file.Method, advice)
	case compression == Zip:
		r = flate.NewReader(r)
	case compression != None:
		r = NewDecoder(compression, r, resources)
	}
	checked := &checkedZipReader{reader: r, file: file, checksum: crc32.NewIEEE()}
	return explainingReader{checked, func(err error) error { return withCause(Zip, err) }}, nil
}

// checkedZipReader fails if a member's content does not have the size and checksum that the zip's directory states.
type checkedZipReader struct {
	reader   io.Reader
	file     *zip.File
	checksum hash.Hash32
	count    uint64
}

func (r *checkedZipReader) Read(p []byte) (int, error) {
	n, err := r.reader.Read(p)
	r.checksum.Write(p[:n])
	r.count += uint64(n)
	switch {
	case r.count > r.file.UncompressedSize64:
		return 0, zip.ErrFormat
	case !errors.Is(err, io.EOF):
		return n, err
	case r.count < r.file.UncompressedSize64:
		return n, io.ErrUnexpectedEOF
	// Some writers leave the checksum 0, though none that add a data descriptor.
	case r.checksum.Sum32() != r.file.CRC32 && (r.file.CRC32 != 0 || r.file.Flags&zipHasDescriptor != 0):
		return n, zip.ErrChecksum
	default:
		return n, io.EOF
	}
}

package archive

import (
	"errors"
	"io"
)

// Block is a part of a compressed file that can be decoded without what comes before it: a block of bzip2 or xz,
// a frame of zstd or a member of gzip.
type Block struct {
	// From and To are the stored bytes that the block stands for. Each byte of the file belongs to one block.
	// For xz they are a share of the file, and not where the block lies.
	From, To int64
	Data     []byte
	// ExpandedBytes is what those stored bytes unpack to. It differs from the length of Data for a large
	// block of xz, of which only the start is decoded.
	ExpandedBytes int64
}

// IsPartial reports whether Data only stands in for the block's content.
func (b *Block) IsPartial() bool { return int64(len(b.Data)) != b.ExpandedBytes }

// ErrNoBlock says that a file cannot be entered at some offset, since no block of a useful size holds it.
var ErrNoBlock = errors.New("no block was found there")

const (
	// maxBlockBytes bounds what one block is decoded to. A bzip2 block can reach 46 MB, and pzstd -19 writes 32 MiB.
	maxBlockBytes = 64 << 20
	// minBlocks is how many blocks a file must have for a sample of them to be of use.
	minBlocks = 8
	// plainBlockBytes is the size of the blocks that bytes with no compression are divided into.
	plainBlockBytes = 256 << 10
)

// BlockFile is a compressed file that can be entered in the middle. Its methods may be called from several goroutines.
type BlockFile interface {
	// BlockAt decodes the block that holds a stored offset.
	BlockAt(offset int64, resources Resources) (Block, error)
}

// BlockLimits bound the search for a file's blocks.
type BlockLimits struct {
	// StoredBytes is the largest block, as it is stored, that has to be found.
	StoredBytes int64
	// Streams is how many concatenated xz streams are followed, at two reads each.
	Streams int
	// ReadBytes is how much to read at a time where the end of what is needed is not known.
	ReadBytes int64
}

// OpenBlocks checks that a file ends properly, and returns ErrNoBlock if it has too few blocks. For a packing
// that is no compression, the blocks are equal ranges of the bytes as they are.
func OpenBlocks(p Packing, r io.ReaderAt, size int64, limits BlockLimits, resources Resources) (BlockFile, error) {
	file := storedFile{r, size}
	limits.StoredBytes = min(limits.StoredBytes, size/minBlocks)
	switch p {
	case Gzip:
		return openMarked(file, gzipMembers, limits, resources)
	case Zstd:
		return openMarked(file, zstdFrames, limits, resources)
	case Bzip2:
		return openBzip2Blocks(file, limits.ReadBytes)
	case Xz:
		return openXzBlocks(file, limits)
	case Lz4: // Its blocks have no mark to search for.
		return nil, ErrNoBlock
	default:
		return plainBlocks{file}, nil
	}
}

// storedFile is bytes of a known size.
type storedFile struct {
	io.ReaderAt
	size int64
}

// read returns those of the bytes between two offsets that lie in the file.
func (f storedFile) read(from, to int64) ([]byte, error) {
	from, to = max(from, 0), min(to, f.size)
	data := make([]byte, max(to-from, 0))
	n, err := f.ReadAt(data, from)
	if n == len(data) {
		return data, nil
	}
	return nil, err
}

type plainBlocks struct{ storedFile }

func (f plainBlocks) BlockAt(offset int64, _ Resources) (Block, error) {
	from := offset - offset%plainBlockBytes
	data, err := f.read(from, from+plainBlockBytes)
	return Block{From: from, To: from + int64(len(data)), Data: data, ExpandedBytes: int64(len(data))}, err
}

// span is the stored bytes around an offset. It grows on either side, since the ends of a block are not known.
type span struct {
	file storedFile
	data []byte
	from int64
	// step is the least by which it grows, and it stays between first and last.
	step, first, last int64
	// failed is the error of a read, which says nothing about the data.
	failed error
}

func newSpan(file storedFile, offset, step, reach int64) *span {
	s := &span{file: file, step: step, first: max(offset-reach, 0), last: min(offset+reach, file.size)}
	s.from = max(offset-step, s.first)
	s.data, s.failed = file.read(s.from, min(offset+step, s.last))
	return s
}

func (s *span) to() int64 { return s.from + int64(len(s.data)) }

func (s *span) growth() int64 { return max(s.step, int64(len(s.data))/2) }

// growBefore reports whether there was more to read.
func (s *span) growBefore() bool {
	if s.from == s.first || s.failed != nil {
		return false
	}
	from := max(s.from-s.growth(), s.first)
	var more []byte
	more, s.failed = s.file.read(from, s.from)
	if s.failed == nil {
		s.data, s.from = append(more, s.data...), from
	}
	return s.failed == nil
}

// bytesAt returns the bytes from an offset on: at least n of them, unless the span cannot grow that far.
func (s *span) bytesAt(offset int64, n int) []byte {
	if end := offset + int64(n); end > s.to() && s.to() < s.last && s.failed == nil {
		var more []byte
		more, s.failed = s.file.read(s.to(), min(max(s.to()+s.growth(), end), s.last))
		s.data = append(s.data, more...)
	}
	return s.data[min(offset, s.to())-s.from:]
}

// spanReader reads a span in order.
type spanReader struct {
	span   *span
	offset int64
}

func (r *spanReader) Read(p []byte) (int, error) {
	n := copy(p, r.span.bytesAt(r.offset, 1))
	r.offset += int64(n)
	if n == 0 && len(p) > 0 {
		return 0, io.EOF
	}
	return n, nil
}

// readBlock decodes to the end of r. sizeHint is about how much that will give.
func readBlock(r io.Reader, sizeHint int64) ([]byte, error) {
	data := make([]byte, 0, min(sizeHint+sizeHint/8, maxBlockBytes)+1)
	for len(data) <= maxBlockBytes {
		if len(data) == cap(data) {
			data = append(make([]byte, 0, min(max(4*len(data), 64<<10), maxBlockBytes+1)), data...)
		}
		n, err := r.Read(data[len(data):cap(data)])
		data = data[:len(data)+n]
		if errors.Is(err, io.EOF) {
			return data, nil
		} else if err != nil {
			return nil, err
		}
	}
	return nil, ErrNoBlock
}

package archive

import (
	"bytes"
	"cmp"
	"compress/bzip2"
	"io"
	"slices"
)

const (
	// bzip2TrailerBytes holds a stream's last magic number and its checksum at any alignment.
	bzip2TrailerBytes = (magicBits+checksumBits)/8 + 1
	magicBytes        = magicBits/8 + 1
)

type bzip2Blocks struct {
	file storedFile
	step int64
}

// bzip2Mark is a magic number at an offset in bits.
type bzip2Mark struct {
	bit     int64
	isBlock bool
}

// bzip2Marks finds the magic numbers that lie wholly in data, which starts at an offset in bytes.
func bzip2Marks(data []byte, offset int64) (marks []bzip2Mark) {
	for _, magic := range [...]uint64{blockMagic, endMagic} {
		for shift := range 8 {
			// Whatever the shift, the five bytes after the first are all of the magic number.
			var middle [5]byte
			for i := range middle {
				middle[i] = byte(magic << (8 - shift) >> (40 - 8*i))
			}
			for at := 1; at < len(data); at++ {
				found := bytes.Index(data[at:], middle[:])
				if found < 0 {
					break
				}
				at += found
				bits := bitString{data[at-1:], shift, 8 * len(data[at-1:])}
				if bits.bits() >= magicBits && bits.magic() == magic {
					marks = append(marks, bzip2Mark{8*(offset+int64(at)-1) + int64(shift), magic == blockMagic})
				}
			}
		}
	}
	slices.SortFunc(marks, func(a, b bzip2Mark) int { return cmp.Compare(a.bit, b.bit) })
	return marks
}

func openBzip2Blocks(file storedFile, step int64) (BlockFile, error) {
	tail, err := file.read(file.size-bzip2TrailerBytes, file.size)
	switch {
	case err != nil:
		return nil, err
	case slices.ContainsFunc(bzip2Marks(tail, 0), func(m bzip2Mark) bool { return !m.isBlock }):
		return bzip2Blocks{file, step}, nil
	case isPadding(tail):
		return nil, ErrNoBlock
	default:
		return nil, withCause(Bzip2, io.ErrUnexpectedEOF)
	}
}

// isPadding says that a file ends in NULs, which only a read from its start can judge.
func isPadding(tail []byte) bool { return len(bytes.Trim(tail, "\x00")) == 0 }

// BlockAt tries the nearest marks on both sides first. Since a mark can occur by chance, it then tries further ones.
func (f bzip2Blocks) BlockAt(offset int64, _ Resources) (Block, error) {
	offset = max(offset, int64(len("BZh9")))
	s := newSpan(f.file, offset, f.step, maxPieceBytes)
	var cause error
	for extra := 0; extra <= maxJoins; extra++ {
		starts, ends := f.marksAround(s, offset, extra+1)
		for i, start := range starts {
			end := slices.IndexFunc(ends, func(m bzip2Mark) bool { return m.bit > start.bit }) + extra - i
			if s.failed != nil || end < 0 || end >= len(ends) || ends[end].bit <= start.bit {
				continue
			}
			block, err := f.decode(s, start, ends[end:])
			if err == nil && block.To > offset {
				return block, nil
			}
			if err != nil && cause == nil {
				cause = withCause(Bzip2, err)
			}
		}
	}
	return Block{}, cmp.Or(s.failed, cause, ErrNoBlock)
}

// marksAround grows the span until it has n marks of blocks on each side of an offset. It returns those that start
// at or before the offset, nearest first, and all marks that follow the nearest.
func (f bzip2Blocks) marksAround(s *span, offset int64, n int) (starts, ends []bzip2Mark) {
	for {
		starts, ends = nil, nil
		var later int
		for _, m := range bzip2Marks(s.data, s.from) {
			if m.isBlock && m.bit/8 <= offset {
				starts, ends = append(starts, m), nil
				continue
			}
			ends = append(ends, m)
			if m.isBlock {
				later++
			}
		}
		grew := len(starts) < n && s.growBefore()
		if end := s.to(); later < n && len(s.bytesAt(end, magicBytes)) > 0 {
			grew = true
		}
		if !grew {
			slices.Reverse(starts)
			return starts[:min(n, len(starts))], ends
		}
	}
}

// decode takes a block to end at the first of some marks. The trailers that follow are counted as its bytes.
func (f bzip2Blocks) decode(s *span, start bzip2Mark, following []bzip2Mark) (Block, error) {
	block := Block{From: start.bit / 8, To: f.file.size}
	bits := bitString{s.data[block.From-s.from:], int(start.bit % 8), int(following[0].bit - 8*block.From)}
	if bits.bits() < magicBits+checksumBits {
		return Block{}, bzip2.StructuralError("a block is too short")
	}
	if block.From == int64(len("BZh9")) {
		block.From = 0
	}
	if next := slices.IndexFunc(following, func(m bzip2Mark) bool { return m.isBlock }); next >= 0 {
		block.To = following[next].bit / 8
	} else if s.to() < f.file.size {
		return Block{}, bzip2.StructuralError("a block does not end")
	}
	data, err := readBlock(bzip2.NewReader(bytes.NewReader(bits.asStream())), eagerBytes)
	block.Data, block.ExpandedBytes = data, int64(len(data))
	return block, err
}

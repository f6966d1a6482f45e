package archive

import (
	"bufio"
	"compress/bzip2"
	"errors"
	"io"
	"slices"
)

// A bzip2 stream is "BZh9", then blocks, then a trailer. Each block and the trailer start with a magic number and a
// checksum, which need not be aligned to a byte.
const (
	blockMagic   = 0x314159265359
	endMagic     = 0x177245385090
	magicBits    = 48
	checksumBits = 32
	// maxPieceBytes bounds a compressed block, which holds at most 900,000 symbols of at most 20 bits.
	maxPieceBytes = 3 << 20
)

// bitString is the bits of data from the bit offset start up to end, with the highest bit of each byte first.
type bitString struct {
	data       []byte
	start, end int
}

func (s bitString) bits() int { return s.end - s.start }

// number reads n bits from an offset in s.
func (s bitString) number(offset, n int) (value uint64) {
	for at := s.start + offset; at < s.start+offset+n; at++ {
		value = value<<1 | uint64(s.data[at/8]>>(7-at%8)&1)
	}
	return value
}

func (s bitString) magic() uint64    { return s.number(0, min(magicBits, s.bits())) }
func (s bitString) checksum() uint32 { return uint32(s.number(magicBits, checksumBits)) }

// bytesAfter returns the whole bytes that follow the given number of bits.
func (s bitString) bytesAfter(bits int) []byte {
	from := (s.start + bits + 7) / 8
	return s.data[min(from, s.end/8) : s.end/8]
}

// join appends next, which must be the piece that was cut right after s.
func (s bitString) join(next bitString) bitString {
	return bitString{slices.Concat(s.data[:s.end/8], next.data), s.start, s.end + next.bits()}
}

// asStream wraps one block in a header and a trailer, to make a complete bzip2 stream.
func (s bitString) asStream() []byte {
	whole := s.bits() / 8
	stream := append(make([]byte, 0, whole+16), "BZh9"...)
	for i := range whole {
		b := s.data[i] << s.start
		if s.start > 0 {
			b |= s.data[i+1] >> (8 - s.start)
		}
		stream = append(stream, b)
	}
	pending, held := s.number(8*whole, s.bits()%8), s.bits()%8
	for _, field := range [][2]uint64{{endMagic, magicBits}, {uint64(s.checksum()), checksumBits}, {0, 7}} {
		pending = pending<<field[1] | field[0]
		for held += int(field[1]); held >= 8; held -= 8 {
			stream = append(stream, byte(pending>>(held-8)))
		}
	}
	return stream
}

// bzip2Cutter cuts a bzip2 stream into pieces at every magic number of a block or a trailer.
type bzip2Cutter struct {
	reader *bufio.Reader
	// piece has the bytes since the last magic number; its end is not yet known.
	piece      bitString
	recent     uint64
	hasStarted bool
}

// cut returns the bits from one magic number to the next. The last piece comes with an error, which
// is io.EOF at a clean end.
func (c *bzip2Cutter) cut() (bitString, error) {
	for len(c.piece.data) < maxPieceBytes {
		b, err := c.reader.ReadByte()
		if err != nil {
			return c.finish(err)
		}
		c.piece.data = append(c.piece.data, b)
		c.recent = c.recent<<8 | uint64(b)
		for spare := range 8 {
			magic := c.recent >> spare & (1<<magicBits - 1)
			if magic != blockMagic && magic != endMagic {
				continue
			}
			done, at := c.piece, 8*len(c.piece.data)-spare-magicBits
			done.end = at
			c.piece = bitString{data: slices.Clone(done.data[at/8:]), start: at % 8}
			if c.hasStarted {
				return done, nil
			}
			c.hasStarted = true
		}
	}
	return c.finish(bzip2.StructuralError("a block does not end"))
}

// finish returns the last piece if that is a stream's trailer. A block with no magic number after it has been cut off.
func (c *bzip2Cutter) finish(err error) (bitString, error) {
	c.piece.end = 8 * len(c.piece.data)
	switch {
	case c.hasStarted && c.piece.magic() == endMagic:
		return c.piece, err
	case errors.Is(err, io.EOF):
		return bitString{}, io.ErrUnexpectedEOF
	default:
		return bitString{}, err
	}
}

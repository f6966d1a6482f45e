package archive

import (
	"bufio"
	"compress/bzip2"
	"errors"
	"io"
	"slices"
)

// A bzip2 stream is "BZh9", then blocks, then an end. Each of these starts with a mark and a
// checksum, at any bit.
const (
	blockMark    = 0x314159265359
	endMark      = 0x177245385090
	markBits     = 48
	checksumBits = 32
	// maxPieceBytes is above the 900,000 symbols of at most 20 bits that a block can hold.
	maxPieceBytes = 3 << 20
)

// bitString is the bits of data from start to end, highest first.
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

func (s bitString) mark() uint64     { return s.number(0, min(markBits, s.bits())) }
func (s bitString) checksum() uint32 { return uint32(s.number(markBits, checksumBits)) }

// bytesAfter gives the whole bytes that follow so many bits.
func (s bitString) bytesAfter(bits int) []byte {
	from := (s.start + bits + 7) / 8
	return s.data[min(from, s.end/8) : s.end/8]
}

// join adds the piece that was cut next.
func (s bitString) join(next bitString) bitString {
	return bitString{slices.Concat(s.data[:s.end/8], next.data), s.start, s.end + next.bits()}
}

// asStream makes a stream of one block.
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
	for _, field := range [][2]uint64{{endMark, markBits}, {uint64(s.checksum()), checksumBits}, {0, 7}} {
		pending = pending<<field[1] | field[0]
		for held += int(field[1]); held >= 8; held -= 8 {
			stream = append(stream, byte(pending>>(held-8)))
		}
	}
	return stream
}

// bzip2Cutter cuts its input at every mark.
type bzip2Cutter struct {
	reader *bufio.Reader
	// piece has the bytes since the last mark; its end is not yet known.
	piece  bitString
	recent uint64
	marked bool
}

// cut returns the bits from one mark to the next. The last piece comes with an error, io.EOF at best.
func (c *bzip2Cutter) cut() (bitString, error) {
	for len(c.piece.data) < maxPieceBytes {
		b, err := c.reader.ReadByte()
		if err != nil {
			return c.finish(err)
		}
		c.piece.data, c.recent = append(c.piece.data, b), c.recent<<8|uint64(b)
		for spare := range 8 {
			if mark := c.recent >> spare & (1<<markBits - 1); mark != blockMark && mark != endMark {
				continue
			}
			done, at := c.piece, 8*len(c.piece.data)-spare-markBits
			done.end = at
			c.piece = bitString{data: slices.Clone(done.data[at/8:]), start: at % 8}
			if c.marked {
				return done, nil
			}
			c.marked = true
		}
	}
	return c.finish(bzip2.StructuralError("a block does not end"))
}

// finish gives up what is left if it is the end of a stream; a block with no mark after it is cut off.
func (c *bzip2Cutter) finish(err error) (bitString, error) {
	c.piece.end = 8 * len(c.piece.data)
	switch {
	case c.marked && c.piece.mark() == endMark:
		return c.piece, err
	case errors.Is(err, io.EOF):
		return bitString{}, io.ErrUnexpectedEOF
	default:
		return bitString{}, err
	}
}

package archive

import (
	"bufio"
	"encoding/binary"
	"iter"
	"math"

	"github.com/klauspost/compress/zstd"
)

// This file follows the headers of zstd and xz streams without decoding them, to learn how much memory a decoder will
// need before the library allocates it. Finding damage is left to the library.

// section is one header of a zstd or xz stream, with the bytes up to the next header.
type section struct {
	storedBytes int64
	// expandedBytes is the least that the section adds to the output.
	expandedBytes int64
	// isUnsized is set if only decoding could tell how much output the section gives.
	isUnsized bool
	// windowBytes is the window size that the section asks for, or 0 if it starts no frame or block
	// with its own window.
	windowBytes int64
	next        headerParser
}

// headerParser reads one header. peek gives the next n bytes, or fewer if the input ends.
type headerParser func(peek func(n int) []byte) section

// unparsed is the parser for a stream that is cut off or damaged: it makes one section of all the rest.
func unparsed(func(int) []byte) section { return section{storedBytes: math.MaxInt64, next: unparsed} }

// framedReader passes a stream on, and calls reserve before each header that asks for a window.
type framedReader struct {
	reader  *bufio.Reader
	reserve func(windowBytes int64) error
	// maxReadBytes keeps a library from reading far ahead of its output, which would mislead an estimate.
	maxReadBytes int64
	// leftBytes is what remains of the current section, and next parses the header after it.
	leftBytes int64
	next      headerParser
	// sections counts the sections begun so far.
	sections int64
}

func (r *framedReader) Read(p []byte) (int, error) {
	if r.leftBytes == 0 {
		s := r.next(r.peek)
		if err := r.reserve(s.windowBytes); err != nil {
			return 0, err
		}
		r.leftBytes, r.next = s.storedBytes, s.next
		r.sections++
	}
	n, err := r.reader.Read(p[:min(int64(len(p)), r.leftBytes, r.maxReadBytes)])
	r.leftBytes -= int64(n)
	return n, err
}

func (r *framedReader) peek(n int) []byte {
	data, _ := r.reader.Peek(n) // the next read meets the error again
	return data
}

// sectionsAhead yields the sections that start in data, which must be the bytes that r will read next.
func (r *framedReader) sectionsAhead(data []byte) iter.Seq[section] {
	return func(yield func(section) bool) {
		peek := func(n int) []byte { return data[:min(n, len(data))] }
		for s := (section{storedBytes: r.leftBytes, next: r.next}); s.storedBytes < int64(len(data)); {
			data = data[s.storedBytes:]
			s = s.next(peek)
			if !yield(s) {
				return
			}
		}
	}
}

// zstdHeaderBytes is the longest header of a frame, with its magic number.
const zstdHeaderBytes = 18

func zstdFrame(peek func(int) []byte) section {
	var h zstd.Header
	if h.Decode(peek(zstdHeaderBytes)) != nil {
		return unparsed(peek)
	}
	if h.Skippable {
		return section{storedBytes: int64(h.HeaderSize) + int64(h.SkippableSize), next: zstdFrame}
	}
	window := h.WindowSize
	if h.SingleSegment {
		window = h.FrameContentSize
	}
	return section{
		storedBytes: int64(h.HeaderSize), windowBytes: int64(min(max(window, zstd.MinWindowSize), 2*maxWindowBytes)),
		next: zstdBlock(h.HasCheckSum, int64(min(h.FrameContentSize, maxStatedBytes))),
	}
}

// maxStatedBytes keeps a sum of the sizes that headers state from overflowing.
const maxStatedBytes = 1 << 40

// zstdBlock returns the parser for a block of a frame that has statedBytes of output still to give. A compressed
// block does not state its own size, so the frame's last block is credited with the remainder.
func zstdBlock(hasChecksum bool, statedBytes int64) headerParser {
	const headerBytes, checksumBytes, repeated, compressed = 3, 4, 1, 2
	return func(peek func(int) []byte) section {
		head := peek(headerBytes)
		if len(head) < headerBytes {
			return unparsed(peek)
		}
		fields := int64(head[0]) | int64(head[1])<<8 | int64(head[2])<<16
		isLast, kind, size := fields&1 != 0, fields>>1&3, fields>>3
		s := section{storedBytes: headerBytes + size, expandedBytes: size}
		switch kind {
		case repeated:
			s.storedBytes = headerBytes + 1
		case compressed:
			s.expandedBytes = 0
			s.isUnsized = statedBytes <= 0 && !isLast
		}
		if !isLast {
			s.next = zstdBlock(hasChecksum, statedBytes-s.expandedBytes)
			return s
		}
		if hasChecksum {
			s.storedBytes += checksumBytes
		}
		s.expandedBytes = max(s.expandedBytes, statedBytes)
		s.next = zstdFrame
		return s
	}
}

// An xz stream is a header, blocks of LZMA2 chunks, an index and a footer. Each of these, and the
// padding between two streams, takes a multiple of four bytes.
const (
	xzHeaderBytes = 12
	xzFooterBytes = 12
	xzCRCBytes    = 4
)

func xzPadding(size int64) int64 { return -size & 3 }

func xzStream(peek func(int) []byte) section {
	head := peek(xzHeaderBytes)
	switch {
	case len(head) < xzHeaderBytes:
		return unparsed(peek)
	case head[0] == 0:
		return section{storedBytes: 4, next: xzStream}
	}
	var checkBytes int64
	check := head[7] & 0x0f
	if check > 0 {
		checkBytes = 4 << ((check - 1) / 3)
	}
	return section{storedBytes: xzHeaderBytes, next: xzBlock(checkBytes)}
}

func xzBlock(checkBytes int64) headerParser {
	return func(peek func(int) []byte) section {
		head := peek(1)
		if len(head) == 0 {
			return unparsed(peek)
		}
		if head[0] == 0 {
			return xzIndex(peek)
		}
		size := 4 * (int(head[0]) + 1)
		head = peek(size)
		if len(head) < size {
			return unparsed(peek)
		}
		return section{storedBytes: int64(size), windowBytes: xzDictionary(head), next: xzChunk(checkBytes, 0)}
	}
}

// xzDictionary reads the window size from a block's header, where it is the property of the last filter, LZMA2.
func xzDictionary(header []byte) int64 {
	flags, rest := header[1], header[2:]
	number := func() uint64 {
		value, n := binary.Uvarint(rest)
		rest = rest[max(n, 0):]
		return value
	}
	for _, hasSize := range []byte{0x40, 0x80} {
		if flags&hasSize != 0 {
			number()
		}
	}
	var properties []byte
	for range flags&3 + 1 {
		number() // the filter's ID
		size := min(number(), uint64(len(rest)))
		properties, rest = rest[:size], rest[size:]
	}
	if len(properties) != 1 {
		return 0
	}
	return int64(2+properties[0]&1) << (min(properties[0], 40)/2 + 11)
}

// xzChunk returns the parser for an LZMA2 chunk. blockBytes is the stored size of the block's earlier chunks.
func xzChunk(checkBytes, blockBytes int64) headerParser {
	const end, firstCompressed, firstWithProperties = 0x00, 0x80, 0xc0
	return func(peek func(int) []byte) section {
		head := peek(5)
		if len(head) < 5 {
			return unparsed(peek)
		}
		control := head[0]
		if control == end {
			return section{storedBytes: 1 + xzPadding(blockBytes+1) + checkBytes, next: xzBlock(checkBytes)}
		}
		s := section{expandedBytes: int64(binary.BigEndian.Uint16(head[1:])) + 1}
		s.storedBytes = 3 + s.expandedBytes
		if control >= firstCompressed {
			s.expandedBytes += int64(control&0x1f) << 16
			s.storedBytes = 5 + int64(binary.BigEndian.Uint16(head[3:])) + 1
		}
		if control >= firstWithProperties {
			s.storedBytes++
		}
		s.next = xzChunk(checkBytes, blockBytes+s.storedBytes)
		return s
	}
}

// xzIndex parses the start of an xz index, which is a zero, the number of blocks, and then two numbers for each block.
func xzIndex(peek func(int) []byte) section {
	blocks, n := binary.Uvarint(peek(1 + binary.MaxVarintLen64)[1:])
	if n <= 0 {
		return unparsed(peek)
	}
	return section{storedBytes: int64(1 + n), next: xzIndexNumbers(2*blocks, int64(1+n))}
}

func xzIndexNumbers(left uint64, indexBytes int64) headerParser {
	return func(peek func(int) []byte) section {
		if left == 0 {
			return section{storedBytes: xzPadding(indexBytes) + xzCRCBytes + xzFooterBytes, next: xzStream}
		}
		_, n := binary.Uvarint(peek(binary.MaxVarintLen64))
		if n <= 0 {
			return unparsed(peek)
		}
		return section{storedBytes: int64(n), next: xzIndexNumbers(left-1, indexBytes+int64(n))}
	}
}

package archive

import (
	"encoding/binary"
	"io"
	"math"

	"github.com/klauspost/compress/zstd"
)

const (
	// A size that may be only that of one member or frame is believed within this factor of the guess.
	maxStatedError = 1.7
	// maxStatedStreams is how many concatenated xz streams are followed for their sizes.
	maxStatedStreams = 16
)

// ExpandedSize is what a compressed file unpacks to, by its index, header or trailer. It returns the guess, which
// comes from decoding the start, if the file states no size or one that cannot be that of all its content.
func ExpandedSize(p Packing, r io.ReaderAt, size int64, guess float64) float64 {
	file := storedFile{r, size}
	var stated float64
	// A read that fails leaves the guess, and is reported if a decoder meets it.
	switch p {
	case Xz:
		entries, err := readXzIndexes(file, maxStatedStreams)
		if err != nil {
			return guess
		}
		for _, entry := range entries {
			stated += float64(entry.expandedBytes)
		}
		return min(stated, maxStatedBytes<<10)
	case Zstd:
		var header zstd.Header
		if head, _ := file.read(0, zstdHeaderBytes); header.Decode(head) == nil {
			stated = float64(header.FrameContentSize)
		}
	case Gzip:
		// The trailer has only the low 32 bits.
		if tail, _ := file.read(size-4, size); len(tail) == 4 {
			stated = float64(binary.LittleEndian.Uint32(tail))
			stated += max(math.Round((guess-stated)/(1<<32)), 0) * (1 << 32)
		}
	default:
	}
	// No member holds more than all of them, so only a small size is suspect, or one from a file that is cut off.
	if stated*maxStatedError < guess || p == Gzip && stated > guess*maxStatedError {
		return guess
	}
	return min(stated, maxStatedBytes<<10)
}

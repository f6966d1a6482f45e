package archive

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/bzip2"
	"io"
	"maps"
	"slices"
)

// This file detects decompression bombs early. Waiting for the output to pass the limit would take bzip2 and xz many
// seconds. A bomb has few compressed bytes, so a decoder whose output has become very repetitive reads those ahead,
// and estimates their expanded size without decoding them all.

const (
	// Expansion is checked after each checkEveryBytes of output, and is suspect if its ratio exceeds suspectRatio.
	checkEveryBytes = 32 << 20
	suspectRatio    = 500
	// The read-ahead grows from minAheadBytes to maxAheadBytes for as long as all of it looks like a bomb.
	minAheadBytes = 512 << 10
	maxAheadBytes = 32 << 20
)

// readAhead is a reader that can buffer input before it is needed. Read returns the pending bytes first.
type readAhead struct {
	reader  io.Reader
	pending []byte
	// checkedBytes is the offset up to which the input has been checked for a bomb.
	checkedBytes int64
}

func (r *readAhead) Read(p []byte) (int, error) {
	if len(r.pending) == 0 {
		r.pending = nil
		return r.reader.Read(p)
	}
	n := copy(p, r.pending)
	r.pending = r.pending[n:]
	return n, nil
}

// fill reads ahead until size bytes are pending. It ignores errors, which the source returns again on the next read.
func (r *readAhead) fill(size int) {
	pending := bytes.NewBuffer(r.pending)
	_, _ = io.CopyN(pending, r.reader, int64(size-len(r.pending)))
	r.pending = pending.Bytes()
}

// decodeProgress counts a decoder's output, input and sections, either from the start or between two checks.
type decodeProgress struct{ outputBytes, inputBytes, sections int64 }

// watchExpansion counts n more bytes of output, and fails if the input ahead would expand past the limit.
func (d *Decoder) watchExpansion(n int) error {
	d.outputBytes += int64(n)
	start := d.lastCheck
	if d.outputBytes < start.outputBytes+checkEveryBytes {
		return nil
	}
	now := decodeProgress{outputBytes: d.outputBytes, inputBytes: d.Consumed()}
	if d.framed != nil {
		now.sections = d.framed.sections
	}
	d.lastCheck = now
	recent := decodeProgress{now.outputBytes - start.outputBytes,
		now.inputBytes - start.inputBytes, now.sections - start.sections}
	isSuspect := recent.outputBytes > suspectRatio*recent.inputBytes
	// gzip does not state its sizes, but it is quick to decode and cannot expand much more than 1,000 times.
	if !isSuspect || now.inputBytes < d.ahead.checkedBytes || d.packing == Gzip || d.resources.CheckExpansion == nil {
		return nil
	}
	return d.checkAhead(recent)
}

func (d *Decoder) checkAhead(recent decodeProgress) error {
	a := &d.ahead
	for size := minAheadBytes; size <= maxAheadBytes; size *= 4 {
		a.fill(size)
		a.checkedBytes = d.source.count
		buffered, _ := d.buffered.Peek(d.buffered.Buffered()) // peeking at buffered bytes cannot fail
		expanded := d.sizeAhead(slices.Concat(buffered, a.pending), recent)
		if err := d.resources.CheckExpansion(expanded); err != nil {
			return err
		}
		if len(a.pending) < size || expanded < suspectRatio*int64(size) {
			break
		}
	}
	return nil
}

// maxRepeatBytes is the largest stored size of a zstd block that only repeats earlier output.
const maxRepeatBytes = 16

// sizeAhead estimates the expanded size of the next compressed bytes, erring on the low side.
func (d *Decoder) sizeAhead(data []byte, last decodeProgress) (size int64) {
	if d.packing == Bzip2 {
		return bzip2Size(data, func(size int64) bool { return d.resources.CheckExpansion(size) != nil })
	}
	for s := range d.framed.sectionsAhead(data) {
		size += s.expandedBytes
		if s.isUnsized && s.storedBytes <= maxRepeatBytes {
			size += last.outputBytes / (last.sections + 1)
		}
	}
	return size
}

const (
	// A bzip2 block holds 900,000 bytes, of which any five may stand for a run of 259.
	maxBzip2BlockOutput = 900_000 / 5 * 259
	// A block that is stored in more than maxSuspectBlockBytes is ordinary data.
	maxSuspectBlockBytes = 8 << 10
	// bzip2Size stops decoding after sampleBlocks blocks or sampleBytes of output.
	sampleBlocks = 16
	sampleBytes  = 256 << 20
)

// bzip2Size estimates the expanded size of bzip2 data, whose blocks do not state their sizes. It decodes the most often
// repeated blocks, and assumes that the others are as small as the smallest of those. It returns 0 at once if even the
// largest possible size is allowed.
func bzip2Size(data []byte, isTooLarge func(int64) bool) (size int64) {
	type repeatedBlock struct {
		bitString
		times int64
	}
	byChecksum := map[uint32]repeatedBlock{}
	var left int64
	cutter := bzip2Cutter{reader: bufio.NewReader(bytes.NewReader(data))}
	for piece, err := cutter.cut(); err == nil; piece, err = cutter.cut() {
		if piece.magic() == blockMagic && piece.bits() > magicBits+checksumBits && len(piece.data) <= maxSuspectBlockBytes {
			byChecksum[piece.checksum()] = repeatedBlock{piece, byChecksum[piece.checksum()].times + 1}
			left++
		}
	}
	if !isTooLarge(left * maxBzip2BlockOutput) {
		return 0
	}

	// The order of checksums is as good as random, and the same on every run.
	blocks := slices.SortedFunc(maps.Values(byChecksum), func(a, b repeatedBlock) int {
		return cmp.Or(cmp.Compare(b.times, a.times), cmp.Compare(a.checksum(), b.checksum()))
	})
	var sampled int64
	smallest := int64(maxBzip2BlockOutput)
	for _, block := range blocks[:min(len(blocks), sampleBlocks)] {
		// Damage makes the size smaller, and is reported when the decoder reaches it.
		n, _ := io.Copy(io.Discard, bzip2.NewReader(bytes.NewReader(block.asStream())))
		size += n * block.times
		left -= block.times
		smallest = min(smallest, n)
		sampled += n
		if sampled >= sampleBytes || isTooLarge(size) {
			break
		}
	}
	return size + left*smallest
}

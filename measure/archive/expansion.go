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

// A bomb could be refused once it has expanded past the limit, but bzip2 and xz take many seconds to
// get that far. Its compressed bytes are few, though. So a decoder whose output has become very
// repetitive reads them ahead, and works out what they hold without decoding them all.

const (
	// Each stretch of so much output is suspect if it expanded suspectRatio times.
	stretchBytes = 32 << 20
	suspectRatio = 500
	// The reading ahead grows from the first of these to the second while all of it is suspect.
	minAheadBytes = 512 << 10
	maxAheadBytes = 32 << 20
)

// readAhead gives what is pending before it reads on.
type readAhead struct {
	reader  io.Reader
	pending []byte
	// checkedBytes is the offset up to which the input has been looked at.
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

// fill leaves any error for the source to give again.
func (r *readAhead) fill(size int) {
	pending := bytes.NewBuffer(r.pending)
	_, _ = io.CopyN(pending, r.reader, int64(size-len(r.pending)))
	r.pending = pending.Bytes()
}

// decoded is how far a decoder has come, or how far it came in a stretch.
type decoded struct{ outputBytes, inputBytes, sections int64 }

// watchExpansion is told of each n bytes of output.
func (d *Decoder) watchExpansion(n int) error {
	d.outputBytes += int64(n)
	start := d.stretchStart
	if d.outputBytes < start.outputBytes+stretchBytes {
		return nil
	}
	now := decoded{outputBytes: d.outputBytes, inputBytes: d.Consumed()}
	if d.framed != nil {
		now.sections = d.framed.sections
	}
	d.stretchStart = now
	stretch := decoded{now.outputBytes - start.outputBytes, now.inputBytes - start.inputBytes, now.sections - start.sections}
	isSuspect := stretch.outputBytes > suspectRatio*stretch.inputBytes
	// Deflate tells no sizes, but is quick and cannot expand much more than 1,000 times.
	if !isSuspect || now.inputBytes < d.ahead.checkedBytes || d.packing == Gzip || d.resources.CheckExpansion == nil {
		return nil
	}
	return d.checkAhead(stretch)
}

func (d *Decoder) checkAhead(stretch decoded) error {
	a := &d.ahead
	for size := minAheadBytes; size <= maxAheadBytes; size *= 4 {
		a.fill(size)
		a.checkedBytes = d.source.count
		buffered, _ := d.buffered.Peek(d.buffered.Buffered()) // they are there
		expanded := d.sizeAhead(slices.Concat(buffered, a.pending), stretch)
		if err := d.resources.CheckExpansion(expanded); err != nil {
			return err
		}
		if len(a.pending) < size || expanded < suspectRatio*int64(size) {
			break
		}
	}
	return nil
}

// maxRepeatBytes is the room that a zstd block takes if it only repeats what came before.
const maxRepeatBytes = 16

// sizeAhead is what the next compressed bytes expand to, erring low.
func (d *Decoder) sizeAhead(data []byte, last decoded) (size int64) {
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
	// The sample of blocks ends at either of these.
	sampleBlocks = 16
	sampleBytes  = 256 << 20
)

// bzip2Size has to decode blocks, as they do not tell their sizes. It decodes a sample, the most often
// repeated first, and takes each of the others to be as small as the smallest of those. It returns 0
// at once if the size could not be too large.
func bzip2Size(data []byte, isTooLarge func(int64) bool) (size int64) {
	type repeatedBlock struct {
		bitString
		times int64
	}
	byChecksum := map[uint32]repeatedBlock{}
	var left int64
	cutter := bzip2Cutter{reader: bufio.NewReader(bytes.NewReader(data))}
	for piece, err := cutter.cut(); err == nil; piece, err = cutter.cut() {
		if piece.mark() == blockMark && piece.bits() > markBits+checksumBits && len(piece.data) <= maxSuspectBlockBytes {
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

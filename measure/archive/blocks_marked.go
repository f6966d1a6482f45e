package archive

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
)

// Members of gzip and frames of zstd start with a magic number on a byte. The same bytes occur by chance, so a
// block is one that also decodes, and is followed by another or by the end of the file.

const (
	// firstStepBytes is read on each side of an offset while the size of the blocks is unknown. It holds any member of bgzip.
	firstStepBytes = 64 << 10
	// maxFalseMarks bounds the work on data that is full of magic numbers, as when compressed files are stored in it.
	maxFalseMarks = 32
)

// marking is how one compression marks and decodes its blocks.
type marking struct {
	packing Packing
	magic   string
	// decode returns the block that starts at an offset, and where it ends.
	decode func(s *span, from, sizeHint int64, resources Resources) (data []byte, to int64, err error)
}

var (
	gzipMembers = marking{Gzip, "\x1f\x8b\x08", decodeGzipMember}
	zstdFrames  = marking{Zstd, "\x28\xb5\x2f\xfd", decodeZstdFrame}
)

type markedBlocks struct {
	marking
	file storedFile
	// step is how far to read around an offset at first, and reach how far at most.
	step, reach int64
	sizeHint    int64
}

func openMarked(file storedFile, m marking, limits BlockLimits, resources Resources) (BlockFile, error) {
	f := &markedBlocks{marking: m, file: file, step: firstStepBytes, reach: limits.StoredBytes}
	// In the usual file of one block, looking in the middle fails soonest, with nothing decoded.
	middle, err := f.BlockAt(file.size/2, resources)
	if err != nil {
		return nil, err
	}
	f.step, f.sizeHint = max((middle.To-middle.From)*2/3, firstStepBytes/2), middle.ExpandedBytes
	_, err = f.BlockAt(file.size-1, resources)
	return f, err
}

func (f *markedBlocks) BlockAt(offset int64, resources Resources) (Block, error) {
	s := newSpan(f.file, offset, f.step, f.reach)
	// faults has the errors of the marks that did not decode.
	faults := map[int64]error{}
	for before := offset + 1; len(faults) < maxFalseMarks; {
		from, found := f.markBefore(s, before)
		if !found {
			break
		}
		data, to, err := f.decode(s, from, f.sizeHint, resources)
		isFollowed := err == nil && (to == f.file.size || bytes.HasPrefix(s.bytesAt(to, len(f.magic)), []byte(f.magic)))
		switch {
		case s.failed != nil:
			return Block{}, s.failed
		case isFollowed && to > offset:
			return Block{From: from, To: to, Data: data, ExpandedBytes: int64(len(data))}, nil
		case isFollowed && faults[to] != nil && !errors.Is(faults[to], ErrNoBlock):
			// A mark that a sound block leads up to is no accident.
			return Block{}, withCause(f.packing, faults[to])
		case errors.Is(err, io.ErrUnexpectedEOF) && s.last < f.file.size:
			err = ErrNoBlock
		}
		faults[from] = cmp.Or(err, ErrNoBlock)
		before = from
	}
	return Block{}, cmp.Or(s.failed, ErrNoBlock)
}

// markBefore finds the last place before an offset where a block may start.
func (f *markedBlocks) markBefore(s *span, before int64) (offset int64, found bool) {
	s.bytesAt(before, len(f.magic))
	for {
		at := bytes.LastIndex(s.data[:min(before+int64(len(f.magic))-1, s.to())-s.from], []byte(f.magic))
		if at >= 0 {
			return s.from + int64(at), true
		}
		searchedFrom := s.from
		if !s.growBefore() {
			// A file of zstd may start with a skippable frame.
			return 0, s.from == 0 && before > 0 && s.failed == nil
		}
		before = min(before, searchedFrom)
	}
}

func decodeGzipMember(s *span, from, sizeHint int64, _ Resources) (data []byte, to int64, err error) {
	stored := &spanReader{s, from}
	buffered := bufio.NewReader(stored)
	r, err := gzip.NewReader(buffered)
	if err != nil {
		return nil, 0, err
	}
	r.Multistream(false)
	data, err = readBlock(r, sizeHint)
	return data, stored.offset - int64(buffered.Buffered()), err
}

// decodeZstdFrame takes in the skippable frames that follow, such as those in which pzstd gives each frame's size.
func decodeZstdFrame(s *span, from, sizeHint int64, resources Resources) (data []byte, to int64, err error) {
	to = from
	peek := func(n int) []byte {
		head := s.bytesAt(to, n)
		return head[:min(n, len(head))]
	}
	for next := headerParser(zstdFrame); to < s.file.size; {
		section := next(peek)
		if to > from && section.windowBytes > 0 {
			break
		}
		if section.storedBytes > s.last-to {
			// Only where the file ends in a header that can be read is it known to be cut off.
			if section.storedBytes > maxStatedBytes && to+zstdHeaderBytes < s.file.size {
				return nil, 0, ErrNoBlock
			}
			return nil, 0, io.ErrUnexpectedEOF
		}
		to, next = to+section.storedBytes, section.next
	}
	defer resources.Memory.Scope()()
	data, err = readBlock(NewDecoder(Zstd, io.LimitReader(&spanReader{s, from}, to-from), resources), sizeHint)
	return data, to, err
}

package archive

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"io"
	"slices"
)

const (
	// A block of more than xzWholeBytes is judged by its first xzStartBytes. xz -T writes blocks of 24 MiB,
	// of which an estimate has the time to decode only a few.
	xzWholeBytes = 1 << 20
	xzStartBytes = 256 << 10
	// maxXzIndexBytes allows about a million blocks.
	maxXzIndexBytes = 8 << 20
	// xzTailBytes is read from the end of a stream, and holds the index of most.
	xzTailBytes = 16 << 10
)

// xzEntry is what an index says of one block.
type xzEntry struct {
	offset, storedBytes, expandedBytes int64
	// from and to are the bytes of the file that would be the block's if all blocks packed equally well.
	from, to int64
	// flags are those of the block's stream, and name the kind of its checksums.
	flags [2]byte
	// followsFullBlock is set unless the block is the first of its stream, or the one before it is smaller than that.
	followsFullBlock bool
}

// readXzIndexes lists the blocks of the file's streams, from the indexes at their ends.
func readXzIndexes(file storedFile, maxStreams int) ([]xzEntry, error) {
	var streams [][]xzEntry
	var indexBytes int64
	for end := file.size; end > 0; {
		if len(streams) == maxStreams {
			return nil, ErrNoBlock
		}
		tail, err := file.read(end-xzTailBytes, end)
		if err != nil {
			return nil, err
		}
		unpadded := bytes.TrimRight(tail, "\x00")
		end -= int64(len(tail) - len(unpadded))
		if len(unpadded) < xzFooterBytes {
			return nil, ErrNoBlock
		}
		footer := unpadded[len(unpadded)-xzFooterBytes:]
		if string(footer[10:]) != "YZ" || crc32.ChecksumIEEE(footer[4:10]) != binary.LittleEndian.Uint32(footer) {
			if end == file.size {
				return nil, withCause(Xz, io.ErrUnexpectedEOF)
			}
			return nil, ErrNoBlock
		}
		size := 4 * (int64(binary.LittleEndian.Uint32(footer[4:])) + 1)
		indexBytes += size
		end -= xzFooterBytes + size
		if indexBytes > maxXzIndexBytes || end < xzHeaderBytes {
			return nil, ErrNoBlock
		}
		index := unpadded[max(int64(len(unpadded))-xzFooterBytes-size, 0) : len(unpadded)-xzFooterBytes]
		if int64(len(index)) < size {
			index, err = file.read(end, end+size)
			if err != nil {
				return nil, err
			}
		}
		entries, start, ok := parseXzIndex(index, end, [2]byte(footer[8:10]))
		if !ok {
			return nil, ErrNoBlock
		}
		streams, end = append(streams, entries), start
	}
	slices.Reverse(streams)
	return slices.Concat(streams...), nil
}

// parseXzIndex takes an index that lies at an offset. It also returns where its stream starts.
func parseXzIndex(index []byte, offset int64, flags [2]byte) (entries []xzEntry, start int64, ok bool) {
	body := index[:len(index)-xzCRCBytes]
	if len(body) == 0 || body[0] != 0 || crc32.ChecksumIEEE(body) != binary.LittleEndian.Uint32(index[len(body):]) {
		return nil, 0, false
	}
	body, ok = body[1:], true
	number := func() int64 {
		value, n := binary.Uvarint(body)
		ok = ok && n > 0 && value <= maxStatedBytes
		body = body[max(n, 0):]
		return int64(value)
	}
	var storedBytes int64
	for left := number(); ok && left > 0; left-- {
		stored := number()
		entry := xzEntry{offset: storedBytes, storedBytes: stored + xzPadding(stored), expandedBytes: number(), flags: flags}
		entries, storedBytes = append(entries, entry), storedBytes+entry.storedBytes
		ok = ok && stored > 0 && storedBytes <= offset-xzHeaderBytes
	}
	for i := range entries {
		entries[i].offset += offset - storedBytes
		entries[i].followsFullBlock = i > 0 && entries[i-1].expandedBytes == entries[0].expandedBytes
	}
	return entries, offset - storedBytes - xzHeaderBytes, ok
}

// xzBlocks has the blocks that hold anything. With readsStarts, only the start of each is decoded, and stands for
// the bytes that are nearer to it than to any other start. Standing for its own block would misjudge rows that grow.
type xzBlocks struct {
	file        storedFile
	entries     []xzEntry
	readsStarts bool
	readBytes   int64
}

func openXzBlocks(file storedFile, limits BlockLimits) (BlockFile, error) {
	entries, err := readXzIndexes(file, limits.Streams)
	entries = slices.DeleteFunc(entries, func(e xzEntry) bool { return e.expandedBytes == 0 })
	if err != nil || len(entries) < minBlocks {
		return nil, cmp.Or(err, ErrNoBlock)
	}
	readsStarts := slices.ContainsFunc(entries, func(e xzEntry) bool { return e.expandedBytes > xzWholeBytes })
	if readsStarts && !startAnywhere(entries) {
		readsStarts = false
		isTooLarge := func(e xzEntry) bool { return e.storedBytes > limits.StoredBytes || e.expandedBytes > maxBlockBytes }
		if slices.ContainsFunc(entries, isTooLarge) {
			return nil, ErrNoBlock
		}
	}
	placeByContent(entries, file.size)
	return &xzBlocks{file, entries, readsStarts, limits.ReadBytes}, nil
}

// placeByContent shares the file among the blocks by what they unpack to, so that a sample cannot miss much
// content that packs to little. Each gets at least one byte.
func placeByContent(entries []xzEntry, size int64) {
	var total, before float64
	for _, e := range entries {
		total += float64(e.expandedBytes)
	}
	var from int64
	for i := range entries {
		e := &entries[i]
		before += float64(e.expandedBytes)
		e.from, e.to = from, int64(i+1)+int64(before/total*float64(size-int64(len(entries))))
		from = e.to
	}
}

// startAnywhere reports whether most blocks were cut by size alone. Where files were joined, a block starts with
// a file's first rows, and those cannot stand for the rest.
func startAnywhere(entries []xzEntry) bool {
	var cutBySize int
	for _, e := range entries {
		if e.followsFullBlock {
			cutBySize++
		}
	}
	return 4*cutBySize >= 3*len(entries)
}

// edge is where the bytes that block i stands for begin, and how much of the block before unpacks from them.
func (f *xzBlocks) edge(i int) (offset, expandedBytes int64) {
	switch {
	case i == 0:
		return 0, 0
	case i == len(f.entries):
		return f.file.size, 0
	case f.readsStarts:
		before := f.entries[i-1]
		share := max(1-xzStartBytes/float64(before.expandedBytes), 0) / 2
		return f.entries[i].from - int64(share*float64(before.to-before.from)), int64(share * float64(before.expandedBytes))
	default:
		return f.entries[i].from, 0
	}
}

func (f *xzBlocks) BlockAt(offset int64, resources Resources) (Block, error) {
	i, _ := slices.BinarySearchFunc(f.entries, offset+1, func(e xzEntry, end int64) int { return cmp.Compare(e.from, end) })
	if next, _ := f.edge(i); offset < next {
		i--
	}
	entry := f.entries[i]
	from, gained := f.edge(i)
	to, lost := f.edge(i + 1)
	block := Block{From: from, To: to, ExpandedBytes: entry.expandedBytes + gained - lost}
	size := entry.expandedBytes
	if f.readsStarts {
		size = min(size, xzStartBytes)
	}

	header := append([]byte("\xfd7zXZ\x00"), entry.flags[:]...)
	header = binary.LittleEndian.AppendUint32(header, crc32.ChecksumIEEE(entry.flags[:]))
	stored := bufio.NewReaderSize(io.NewSectionReader(f.file, entry.offset, entry.storedBytes), int(f.readBytes))
	defer resources.Memory.Scope()()
	block.Data = make([]byte, size)
	n, err := io.ReadFull(NewDecoder(Xz, io.MultiReader(bytes.NewReader(header), stored), resources), block.Data)
	if int64(n) < size {
		return Block{}, withCause(Xz, err)
	}
	return block, nil
}

package postgres

import (
	"encoding/binary"
	"math/bits"
)

// The format of pglz, and the default settings of its compressor.
const (
	minCompressInput = 32
	window           = 4094
	// A match takes 2 bytes up to shortMatch, and 3 up to maxMatch. Each match or literal also takes one control bit.
	minMatch, shortMatch, maxMatch = 3, 17, 273
	// The search ends at a match of goodMatch bytes, and is content with a tenth less after each candidate.
	goodMatch = 128
	// The compressor gives up if it has written this much and found no match.
	firstMatchBy = 1024
	// maxCandidates bounds our time. The server has no such limit.
	maxCandidates = 256
)

// compressor finds how small pglz makes a value, without writing it.
type compressor struct {
	// latest has the last position of each hash of four bytes, and earlier the one before each position.
	latest  [1 << 13]int
	earlier [1 << 12]int
	// origin is the position of the value's first byte. It moves a window past each value, so the tables need no clearing.
	origin int
}

// size is false if PostgreSQL would leave the value as it is, which it does unless a quarter is saved.
func (c *compressor) size(data []byte) (int, bool) {
	if len(data) < minCompressInput {
		return 0, false
	}
	c.origin += window + 1
	defer func() { c.origin += len(data) }()
	limit := len(data) * 3 / 4
	var payload, items, size int
	for at := 0; at < len(data); {
		length := c.longestMatch(data, at)
		switch {
		case length > shortMatch:
			payload += 3
		case length >= minMatch:
			payload += 2
		default:
			payload++
			length = 1
		}
		for end := at + length; at < end; at++ {
			c.remember(data, at)
		}
		items++
		size = payload + (items+7)/8
		if size >= limit || items == at && size >= firstMatchBy {
			return 0, false
		}
	}
	return size, true
}

func hashAt(data []byte, at int) uint32 {
	return binary.LittleEndian.Uint32(data[at:]) * 2654435761 >> 19
}

func (c *compressor) remember(data []byte, at int) {
	if at+4 <= len(data) {
		hash, position := hashAt(data, at), c.origin+at
		c.earlier[uint(position)%uint(len(c.earlier))], c.latest[hash] = c.latest[hash], position
	}
}

func (c *compressor) longestMatch(data []byte, at int) (longest int) {
	if at+4 > len(data) {
		return 0
	}
	ahead := data[at:min(len(data), at+maxMatch)]
	good := goodMatch
	candidate := c.latest[hashAt(data, at)]
	for range maxCandidates {
		if c.origin+at-candidate > window {
			break
		}
		longest = max(longest, commonPrefix(data[candidate-c.origin:], ahead))
		if longest >= good {
			break
		}
		good -= good / 10
		candidate = c.earlier[uint(candidate)%uint(len(c.earlier))]
	}
	return longest
}

// commonPrefix needs a to be at least as long as b.
func commonPrefix(a, b []byte) (n int) {
	for ; n+8 <= len(b); n += 8 {
		if differ := binary.LittleEndian.Uint64(a[n:]) ^ binary.LittleEndian.Uint64(b[n:]); differ != 0 {
			return n + bits.TrailingZeros64(differ)/8
		}
	}
	for n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

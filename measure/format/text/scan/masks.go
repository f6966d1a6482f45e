package scan

import "math/bits"

// lastBit is the position of the last byte in the given block of a group of size bytes.
func lastBit(size, block int) uint {
	return uint(min(size-block*blockBytes, blockBytes)-1) % blockBytes
}

// through returns a mask of the bits from 0 to last.
func through(last uint) uint64 { return 2<<last - 1 }

// prefixXor sets each bit that has an odd number of bits of m at or below it.
func prefixXor(m uint64) uint64 {
	m ^= m << 1
	m ^= m << 2
	m ^= m << 4
	m ^= m << 8
	m ^= m << 16
	return m ^ m<<32
}

// latch carries a flag through the bytes of a block: a byte in set turns it on, a byte in keep leaves it unchanged, and
// any other turns it off. It returns masks of the flag's value before and after each byte.
func latch(set, keep, initial uint64) (before, after uint64) {
	either := set | keep
	before = (either + set + initial) ^ either ^ set
	return before, set | keep&before
}

func blocksIn(size int) int { return (size + blockBytes - 1) / blockBytes }

func (m *masks) count(blocks int) (n uint64) {
	for _, block := range m[:blocks] {
		n += uint64(bits.OnesCount64(block))
	}
	return n
}

func (m *masks) isEmpty() bool { return m[0]|m[1]|m[2]|m[3]|m[4]|m[5]|m[6]|m[7] == 0 }

func groupsIn(size int) int { return (size + groupBytes - 1) / groupBytes }

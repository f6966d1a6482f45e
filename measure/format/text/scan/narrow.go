package scan

import "encoding/binary"

// NotASCII is the byte that Narrow writes for a character outside ASCII.
const NotASCII = "\xff"

// Narrow writes a byte for each code unit of UTF-16: the character if it is ASCII, and otherwise NotASCII.
// stored is twice as long as into.
func Narrow(into, stored []byte, bigEndian bool) { chosenKernel().narrowAll(into, stored, bigEndian) }

func (k *kernel) narrowAll(into, stored []byte, bigEndian bool) {
	stored = stored[:2*len(into)]
	notASCII, done := uint16(0xFF80), 0
	if bigEndian {
		notASCII = 0x80FF
	}
	whole := len(into) / blockBytes
	if whole > 0 && k.narrow != nil {
		k.narrow(&into[0], &stored[0], whole, uint64(notASCII))
		done = whole * blockBytes
	}
	for i := done; i < len(into); i++ {
		unit := binary.LittleEndian.Uint16(stored[2*i:])
		if unit&notASCII != 0 {
			unit = 0xFF
		}
		into[i] = byte(unit | unit>>8)
	}
}

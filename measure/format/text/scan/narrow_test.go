package scan

import (
	"bytes"
	"encoding/binary"
	"testing"
	"unicode/utf8"
)

func TestOnlyASCIICodeUnitsNarrowToASCII(t *testing.T) {
	for bigEndian, order := range map[bool]binary.AppendByteOrder{false: binary.LittleEndian, true: binary.BigEndian} {
		var stored, want []byte
		for i := range 3<<16 + 70 {
			unit := uint16(i % (1<<16 + 1)) // so that each comes in several lanes
			stored, want = order.AppendUint16(stored, unit), append(want, 0xFF)
			if unit < utf8.RuneSelf {
				want[i] = byte(unit)
			}
		}
		for _, k := range supportedKernels() {
			got := make([]byte, len(want))
			k.narrowAll(got, stored, bigEndian)
			if !bytes.Equal(got, want) {
				t.Errorf("%s, %v: the bytes differ", k.name, order)
			}
		}
	}
}

package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// classifier takes two blocks at a time. NEON has no instruction that gathers a mask, so it looks up
// each byte's four class bits and transposes those.
func (x *neon) classifier(classes pointer) func(reg.Register, pointer, vector) {
	tables := x.halves[x.load(classes.field("nibbles"))]
	lowNibbles, stay := x.everyByte(0x0F), map[int]*register{}
	stay[1], stay[2] = x.everyByte(0x55), x.everyByte(0x33)

	lookUp := func(bytes *register) *register {
		const format = "VTBL V%d.B16, [V%d.B16], V%d.B16"
		byLow := x.compute(format, x.bytewise("VAND", lowNibbles, bytes), tables[0])
		return x.bytewise("VAND", x.compute(format, x.bytewise("VUSHR $4,", bytes), tables[1]), byLow)
	}
	// pack ORs the two nibbles of each byte together, and puts a's result in the low nibble and b's in the high one.
	pack := func(a, b *register) *register {
		lows := x.bytewise("VMOV", a)
		x.bytewiseInto("VSLI $4,", b, lows)
		x.bytewiseInto("VSRI $4,", a, b)
		return x.bytewise("VORR", b, lows)
	}
	// swap is one step of transposing the nibbles of four registers.
	swap := func(rows []*register, row, distance int) {
		up := x.bytewise(fmt.Sprintf("VSHL $%d,", distance), rows[row+distance])
		down := x.bytewise(fmt.Sprintf("VUSHR $%d,", distance), rows[row])
		x.bytewiseInto("VBIF", stay[distance], up, rows[row])
		x.bytewiseInto("VBIT", stay[distance], down, rows[row+distance])
	}

	return func(data reg.Register, into pointer, seen vector) {
		for block := 0; block < groupBlocks; block += 2 {
			first := x.loadFour(Mem{Base: data, Disp: block * blockBytes})
			second := x.loadFour(Mem{Base: data, Disp: (block + 1) * blockBytes})
			// Byte i of row k has the classes of bytes 8i+k and 8i+k+4.
			rows := make([]*register, len(classNames))
			for k := range rows {
				rows[k] = pack(lookUp(x.bytewise("VUZP1", second[k], first[k])),
					lookUp(x.bytewise("VUZP2", second[k], first[k])))
			}
			swap(rows, 0, 2)
			swap(rows, 1, 2)
			swap(rows, 0, 1)
			swap(rows, 2, 1)
			for class, name := range classNames {
				x.emit("FMOVQ F%d, "+at(into.field(name).Offset(8*block)), rows[class], x.r(into.base))
				quotes := x.halves[seen][0]
				if name == "quote" {
					x.bytewiseInto("VORR", rows[class], quotes, quotes)
				}
			}
		}
	}
}

package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// narrowPass writes the assembly version of narrowAll. prepare returns a function that emits the code for one block.
func (e emitter) narrowPass(prepare func(notASCII reg.Register) func(into, stored Mem)) {
	e.function("narrow"+e.name(), "func(into, stored *byte, blocks int, notASCII uint64)",
		"writes one byte for each code unit of UTF-16, as Narrow does; blocks is at least 1.")
	into, stored, block := e.param("into"), e.param("stored"), prepare(e.param("notASCII"))
	e.loop(e.param("blocks"), func() {
		block(Mem{Base: into}, Mem{Base: stored})
		e.scalar(opAdd, U32(blockBytes), into)
		e.scalar(opAdd, U32(2*blockBytes), stored)
	})
	e.finish(nil)
}

func (x *avx2) narrower(notASCII reg.Register) func(into, stored Mem) {
	mask, ones := YMM(), x.allOnes().VecVirtual
	VMOVQ(notASCII, mask.AsX())
	VPBROADCASTW(mask.AsX(), mask)
	// units loads UTF-16 code units as signed numbers: the character if it is ASCII, and otherwise -1.
	units := func(from Mem) reg.VecVirtual {
		v, high, other := x.load(from).VecVirtual, YMM(), YMM()
		VPAND(mask, v, other)
		VPCMPEQW(x.zeros, other, other)
		VPSRLW(U8(8), v, high)
		VPOR(high, v, v)
		VPSLLW(U8(8), v, v)
		VPSRLW(U8(8), v, v)
		VPXOR(ones, other, other)
		VPOR(other, v, v)
		return v
	}
	return func(into, stored Mem) {
		for at := 0; at < blockBytes; at += 32 {
			bytes := units(stored.Offset(2 * at))
			VPACKSSWB(units(stored.Offset(2*at+32)), bytes, bytes)
			VPERMQ(U8(0xD8), bytes, bytes)
			VMOVDQU(bytes, into.Offset(at))
		}
	}
}

func (x *neon) narrower(notASCII reg.Register) func(into, stored Mem) {
	firstMask := x.compute("VDUP R%d, V%d.B16", x.r(notASCII))
	x.scalar(opShiftRight, U8(8), notASCII)
	secondMask := x.compute("VDUP R%d, V%d.B16", x.r(notASCII))
	return func(into, stored Mem) {
		for offset := 0; offset < blockBytes; offset += 16 {
			units := x.halves[x.load(stored.Offset(2*offset))]
			first, second := x.bytewise("VUZP1", units[1], units[0]), x.bytewise("VUZP2", units[1], units[0])
			other := x.bytewise("VORR", x.bytewise("VCMTST", firstMask, first), x.bytewise("VCMTST", secondMask, second))
			x.emit("FMOVQ F%d, "+at(into.Offset(offset)),
				x.bytewise("VORR", x.bytewise("VORR", second, first), other), x.r(into.Base))
		}
	}
}

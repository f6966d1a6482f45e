package main

import (
	"math/bits"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// avx2 implements instructionSet for AVX2. That has only sixteen registers, so the constants stay in memory.
type avx2 struct {
	x86
	lowNibbles, nibbleCounts, zeros, laneMasks Mem
}

func newAVX2(file *amd64) *avx2 {
	base := x86{file, YMM, func(from, to Op) { VMOVDQU(from, to) }}
	return &avx2{
		x86:          base,
		lowNibbles:   base.constant(table{"lowNibbles", 32, func(int) int { return 0x0F }}),
		nibbleCounts: base.constant(table{"nibbleCounts", 32, func(i int) int { return bits.OnesCount(uint(i % 16)) }}),
		zeros:        base.constant(table{"zeros", 32, func(int) int { return 0 }}),
		laneMasks:    base.constant(fourLaneMasks),
	}
}

func (*avx2) name() string { return "AVX2" }
func (*avx2) lanes() int   { return 4 }

// classifier looks up each byte by its low nibble in a class's table. The byte is in the class if it equals the entry.
func (x *avx2) classifier(classes pointer) func(reg.Register, pointer, vector) {
	members := make([]vector, len(classNames))
	for class := range classNames {
		members[class] = x.load(classes.field("members").Offset(32 * class))
	}
	return func(data reg.Register, into pointer, seen vector) {
		for half := range 2 * groupBlocks {
			bytes := x.load(Mem{Base: data, Disp: 32 * half}).VecVirtual
			for class, name := range classNames {
				found, mask := YMM(), GP32()
				VPSHUFB(bytes, members[class].VecVirtual, found)
				VPCMPEQB(bytes, found, found)
				VPMOVMSKB(found, mask)
				MOVL(mask, into.field(name).Offset(4*half))
				if name == "quote" {
					VPOR(found, seen.VecVirtual, seen.VecVirtual)
				}
			}
		}
	}
}

func (x *avx2) eval(e expr) vector {
	out := vector{YMM()}
	switch e := e.(type) {
	case binary:
		e.op.emit([4]instruction{VPAND, VPOR, VPXOR, VPANDN}, x.eval(e.a), x.eval(e.b), out)
	case inverse:
		VPXOR(x.constant(onesTable), x.eval(e.expr).VecVirtual, out.VecVirtual)
	case vector:
		return e
	}
	return out
}

func (x *avx2) lanesBelow(v, prior vector) vector {
	return x.result(func(out reg.VecVirtual) {
		VPERM2I128(U8(0x21), v.VecVirtual, prior.VecVirtual, out)
		VPALIGNR(U8(8), out, v.VecVirtual, out)
	})
}

func (x *avx2) previous(v, prior vector) vector {
	return x.result(func(out reg.VecVirtual) {
		tops := x.lanesBelow(v, prior).VecVirtual
		VPSRLQ(U8(63), tops, tops)
		VPADDQ(v.VecVirtual, v.VecVirtual, out)
		VPOR(tops, out, out)
	})
}

func (x *avx2) shiftUp(up, down Mem) func(v, below vector) vector {
	return func(v, below vector) vector {
		high := x.result(func(out reg.VecVirtual) { VPSLLVQ(up, v.VecVirtual, out) })
		low := x.result(func(out reg.VecVirtual) { VPSRLVQ(down, below.VecVirtual, out) })
		return x.eval(or(high, low))
	}
}

func (x *avx2) prefixXor(v vector) vector {
	for shift := 1; shift < 64; shift *= 2 {
		v = x.eval(xor(v, x.result(func(out reg.VecVirtual) { VPSLLQ(U8(shift), v.VecVirtual, out) })))
	}
	return v
}

func (x *avx2) countBits(v, total vector) {
	low, high, table := YMM(), YMM(), YMM()
	VMOVDQU(x.nibbleCounts, table)
	VPSRLQ(U8(4), v.VecVirtual, high)
	VPAND(x.lowNibbles, v.VecVirtual, low)
	VPAND(x.lowNibbles, high, high)
	VPSHUFB(low, table, low)
	VPSHUFB(high, table, high)
	VPADDB(high, low, low)
	VPSADBW(x.zeros, low, low)
	VPADDQ(low, total.VecVirtual, total.VecVirtual)
}

func (*avx2) topBits(v vector) reg.GPVirtual {
	tops := GP64()
	VMOVMSKPD(v.VecVirtual, tops.As32())
	return tops
}

func (x *avx2) nonzero(v vector) reg.GPVirtual {
	lanes := x.topBits(x.result(func(out reg.VecVirtual) { VPCMPEQQ(x.zeros, v.VecVirtual, out) }))
	XORQ(U8(0xF), lanes)
	return lanes
}

// laneMask returns the address of a constant vector that is all ones in the given lanes.
func (x *avx2) laneMask(lanes reg.GPVirtual) Mem {
	table, offset := GP64(), GP64()
	LEAQ(x.laneMasks, table)
	LEAQ(Mem{Base: lanes, Index: lanes, Scale: 1}, offset)
	ANDQ(U8(2*0xF), offset)
	ADDQ(offset, offset)
	return Mem{Base: table, Index: offset, Scale: 8}
}

func (x *avx2) flipIn(lanes reg.GPVirtual, v, bits vector) {
	chosen := YMM()
	VPAND(x.laneMask(lanes), bits.VecVirtual, chosen)
	VPXOR(chosen, v.VecVirtual, v.VecVirtual)
}

func (x *avx2) incrementIn(lanes reg.GPVirtual, v vector) {
	VPSUBQ(x.laneMask(lanes), v.VecVirtual, v.VecVirtual)
}

func (x *avx2) allOnes() vector { return x.load(x.constant(onesTable)) }

func (*avx2) sum(total vector) reg.GPVirtual { return sumOfFour(total.VecVirtual) }

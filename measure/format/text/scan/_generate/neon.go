package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// neon implements instructionSet for NEON. A vector is a pair of registers, so that each slow move to a general
// register serves four lanes.
type neon struct {
	*arm64
	halves map[vector][2]*register
}

func newNEON(m *arm64) *neon { return &neon{m, map[vector][2]*register{}} }

func (*neon) name() string { return "NEON" }
func (*neon) lanes() int   { return 4 }

func (x *neon) pair(low, high *register) vector {
	v := vector{YMM()}
	x.halves[v] = [2]*register{low, high}
	return v
}

// each emits an instruction twice: for the low halves of the source vectors, and for the high halves.
func (x *neon) each(emit func(mnemonic string, sources ...*register) *register, mnemonic string, sources ...vector) vector {
	var low, high []*register
	for _, v := range sources {
		low, high = append(low, x.halves[v][0]), append(high, x.halves[v][1])
	}
	return x.pair(emit(mnemonic, low...), emit(mnemonic, high...))
}

func (x *neon) load(from Mem) vector {
	low, high := &register{isVector: true}, &register{isVector: true}
	x.emit("FLDPQ "+at(from)+", (F%d, F%d)", x.r(from.Base), low, high)
	return x.pair(low, high)
}

func (x *neon) store(v vector, to Mem) {
	x.emit("FSTPQ (F%d, F%d), "+at(to), x.halves[v][0], x.halves[v][1], x.r(to.Base))
}

func (x *neon) copyInto(to, from vector) {
	for i, half := range x.halves[to] {
		x.bytewiseInto("VMOV", x.halves[from][i], half)
	}
}

// broadcast and allOnes use one register for both halves, so their results must not be changed in place.
func (x *neon) broadcast(from Mem) vector {
	both := x.compute("VDUP R%d, V%d.D2", x.r(emitter{x}.copyOf(from)))
	return x.pair(both, both)
}

func (x *neon) allOnes() vector {
	both := x.everyByte(0xFF)
	return x.pair(both, both)
}

func (x *neon) zero() vector { return x.pair(x.everyByte(0), x.everyByte(0)) }

func (x *neon) eval(e expr) vector {
	switch e := e.(type) {
	case binary:
		a, b := x.eval(e.a), x.eval(e.b)
		return x.each(x.bytewise, [...]string{opAnd: "VAND", opOr: "VORR", opXor: "VEOR", opAndNot: "VBIC"}[e.op], b, a)
	case inverse:
		return x.each(x.bytewise, "VNOT", x.eval(e.expr))
	default:
		return e.(vector)
	}
}

func (x *neon) add(a, b vector) vector { return x.each(x.lanewise, "VADD", b, a) }
func (x *neon) toTop(v vector) vector  { return x.each(x.lanewise, "VSHL $63,", v) }

func (x *neon) lanesBelow(v, prior vector) vector {
	return x.each(x.bytewise, "VEXT $8,", v, x.pair(x.halves[prior][1], x.halves[v][0]))
}

// shiftUp uses USHL for both directions, since a negative count makes it shift right.
func (x *neon) shiftUp(up, down Mem) func(v, below vector) vector {
	const shift = "USHL(%d, %d, %d)"
	return func(v, below vector) vector {
		back := x.each(x.lanewise, "VSUB", x.load(down), x.zero())
		return x.eval(or(x.each(x.compute, shift, x.load(up), v), x.each(x.compute, shift, back, below)))
	}
}

func (x *neon) previous(v, prior vector) vector {
	below := x.lanesBelow(v, prior)
	out := x.add(v, v)
	for i, half := range x.halves[out] {
		x.update(onVectors("VSRI $63,", "D2", 2), x.halves[below][i], half)
	}
	return out
}

func (x *neon) prefixXor(v vector) vector {
	ones := x.allOnes()
	return x.each(x.lanewise, "VZIP1",
		x.each(x.compute, "VPMULL2 V%d.D2, V%d.D2, V%d.Q1", ones, v),
		x.each(x.compute, "VPMULL V%d.D1, V%d.D1, V%d.Q1", ones, v))
}

// countBits keeps 16-bit totals, which are enough for 1,023 groups.
func (x *neon) countBits(v, total vector) {
	counts := x.halves[x.each(x.bytewise, "VCNT", v)]
	x.update("VUADALP V%d.B16, V%d.H8", x.bytewise("VADD", counts[1], counts[0]), x.halves[total][0])
}

func (x *neon) sum(total vector) reg.GPVirtual { return x.sumOf(x.halves[total][0], "H8") }

func (x *neon) topBits(v vector) reg.GPVirtual {
	words := x.compute(onVectors("VUZP2", "S4", 3), x.halves[v][1], x.halves[v][0])
	tops := x.lowLane(x.compute(onVectors("VUZP2", "H8", 3), words, words))
	// The four bits are 16 apart; two shifts bring them together at the top.
	r := x.r(tops)
	x.emit("AND $0x8000800080008000, R%d", r)
	x.emit("ORR R%d<<15, R%d", r, r)
	x.emit("ORR R%d<<30, R%d", r, r)
	x.emit("LSR $60, R%d", r)
	return tops
}

func (x *neon) nonzero(v vector) reg.GPVirtual { return x.topBits(x.each(x.lanewise, "VCMTST", v, v)) }

// laneMask loads a vector that is all ones in the given lanes.
func (x *neon) laneMask(lanes reg.GPVirtual) vector {
	entry, index := x.addressOf(fourLaneMasks), new(register)
	x.emit("AND $15, R%d, R%d", x.r(lanes), index)
	x.emit("ADD R%d<<5, R%d", index, x.r(entry))
	return x.load(Mem{Base: entry})
}

func (x *neon) flipIn(lanes reg.GPVirtual, v, bits vector) {
	chosen := x.eval(and(bits, x.laneMask(lanes)))
	for i, half := range x.halves[v] {
		x.bytewiseInto("VEOR", x.halves[chosen][i], half, half)
	}
}

func (x *neon) incrementIn(lanes reg.GPVirtual, v vector) {
	minusOnes := x.laneMask(lanes)
	for i, half := range x.halves[v] {
		x.update(onVectors("VSUB", "D2", 3), x.halves[minusOnes][i], half, half)
	}
}

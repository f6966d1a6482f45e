package main

import (
	"sync"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var onesTable = sync.OnceValue(func() Mem { return constant("ones", 32, func(int) int { return 0xFF }) })

// emitter adds what is the same in every instruction set.
type emitter struct{ instructionSet }

// result emits an instruction into a new register.
func result(set instructionSet, emit func(into reg.VecVirtual)) vector {
	v := set.newVector()
	emit(v)
	return vector{v}
}

func (e emitter) load(from Mem) vector {
	return result(e, func(v reg.VecVirtual) { e.move(from, v) })
}

func (e emitter) store(v vector, to Mem) { e.move(v.VecVirtual, to) }

func (e emitter) assign(v vector, value expr) { e.move(e.eval(value).VecVirtual, v.VecVirtual) }

func (e emitter) broadcast(from Mem) vector {
	return result(e, func(v reg.VecVirtual) { VPBROADCASTQ(from, v) })
}

func (e emitter) zero() vector {
	return result(e, func(v reg.VecVirtual) { VPSUBQ(v, v, v) })
}

func (e emitter) add(a, b vector) vector {
	return result(e, func(v reg.VecVirtual) { VPADDQ(a.VecVirtual, b.VecVirtual, v) })
}

func (e emitter) everyLane() int { return 1<<e.lanes() - 1 }

// forEachVector emits body for each vector of each group.
func (e emitter) forEachVector(g pointer, body func(field func(name string) Mem)) {
	forEachGroup(g, func() {
		for block := 0; block < groupBlocks; block += e.lanes() {
			body(func(name string) Mem { return g.field(name).Offset(8 * block) })
		}
	})
}

// latch is the Go function of that name, over lanes; it returns the flag as each lane finds it, and
// above those as the last leaves it. It overwrites keep.
func (e emitter) latch(set, keep, initial reg.GPVirtual) reg.GPVirtual {
	before := GP64()
	ORQ(set, keep)
	LEAQ(Mem{Base: keep, Index: set, Scale: 1}, before)
	XORQ(set, keep)
	ADDQ(initial, before)
	XORQ(keep, before)
	return before
}

func (e emitter) carryOut(flags, carry reg.GPVirtual) {
	MOVQ(flags, carry)
	SHRQ(U8(e.lanes()), carry)
	if e.lanes() < groupBlocks {
		ANDQ(U8(1), carry)
	}
}

func (e emitter) returnAny(v vector) {
	lanes, found := e.nonzero(v), GP8()
	TESTQ(lanes, lanes)
	SETNE(found)
	Store(found, ReturnIndex(0))
	VZEROUPPER()
	RET()
}

// save writes back state that a loop kept in registers.
func save(kept ...interface{ save() }) {
	for _, k := range kept {
		k.save()
	}
}

// shifter moves a mask up by one byte, carrying across vectors and calls.
type shifter struct {
	emitter
	prior vector
	flag  Mem
}

func (e emitter) shifter(state pointer, flag string) shifter {
	prior := e.broadcast(state.field(flag))
	VPSLLQ(U8(63), prior.VecVirtual, prior.VecVirtual)
	return shifter{e, prior, state.field(flag)}
}

func (s shifter) shift(v vector) vector {
	shifted := s.previous(v, s.prior)
	s.assign(s.prior, v)
	return shifted
}

func (s shifter) save() {
	tops := s.topBits(s.prior)
	SHRQ(U8(s.lanes()-1), tops)
	MOVQ(tops, s.flag)
}

// counter stores masks, and adds up their bits.
type counter struct {
	emitter
	lanesTotal vector
	total      Mem
}

func (e emitter) counter(state pointer, total string) counter {
	return counter{e, e.zero(), state.field(total)}
}

func (c counter) add(v vector, to Mem) {
	c.store(v, to)
	c.countBits(v, c.lanesTotal)
}

func (c counter) save() {
	four, two, sum := c.halve(c.lanesTotal), XMM(), GP64()
	low := four.(reg.Vec).AsX()
	VEXTRACTI128(U8(1), four, two)
	VPADDQ(low, two, two)
	VPSRLDQ(U8(8), two, low)
	VPADDQ(low, two, two)
	VMOVQ(two, sum)
	ADDQ(sum, c.total)
}

package main

import (
	"go/types"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// emitter builds the loops and helpers that are the same for every instruction set.
type emitter struct{ instructionSet }

func (e emitter) pointer(param, typeName string) pointer {
	return pointer{e.param(param), sharedType(typeName).Underlying().(*types.Struct)}
}

func (e emitter) copyOf(from Op) reg.GPVirtual {
	into := GP64()
	e.scalar(opMove, from, into)
	return into
}

func (e emitter) assign(v vector, value expr) { e.copyInto(v, e.eval(value)) }

// forEachGroup emits a loop that runs body and advances g for each group; there must be at least one. It returns the
// register that counts the groups not yet done.
func (e emitter) forEachGroup(g pointer, body func()) (left reg.Register) {
	left = e.param("groups")
	e.loop(left, func() {
		body()
		e.scalar(opAdd, U32(sizes.Sizeof(sharedType("group"))), g.base)
	})
	return left
}

func (e emitter) everyLane() int { return 1<<e.lanes() - 1 }

// forEachVector emits body for each vector of each group.
func (e emitter) forEachVector(g pointer, body func(field func(name string) Mem)) {
	e.forEachGroup(g, func() {
		for block := 0; block < groupBlocks; block += e.lanes() {
			body(func(name string) Mem { return g.field(name).Offset(8 * block) })
		}
	})
}

// latch emits the scanner's latch function with one bit for each lane. The result has the flag's value before each
// lane, and in the next bit its value after the last. It overwrites keep.
func (e emitter) latch(set, keep, initial reg.GPVirtual) reg.GPVirtual {
	e.scalar(opOr, set, keep)
	before := e.copyOf(keep)
	e.scalar(opAdd, set, before)
	e.scalar(opXor, set, keep)
	e.scalar(opAdd, initial, before)
	e.scalar(opXor, keep, before)
	return before
}

func (e emitter) carryOut(flags, carry reg.GPVirtual) {
	e.scalar(opMove, flags, carry)
	e.scalar(opShiftRight, U8(e.lanes()), carry)
	if e.lanes() < groupBlocks {
		e.scalar(opAnd, U8(1), carry)
	}
}

// save writes back state that a loop kept in registers.
func save(kept ...interface{ save() }) {
	for _, k := range kept {
		k.save()
	}
}

// shifter moves each bit of a mask to the next byte's position, and carries the last bit across vectors and calls.
type shifter struct {
	emitter
	prior vector
	flag  Mem
}

func (e emitter) shifter(state pointer, flag string) shifter {
	return shifter{e, e.toTop(e.broadcast(state.field(flag))), state.field(flag)}
}

func (s shifter) shift(v vector) vector {
	shifted := s.previous(v, s.prior)
	s.assign(s.prior, v)
	return shifted
}

func (s shifter) save() {
	tops := s.topBits(s.prior)
	s.scalar(opShiftRight, U8(s.lanes()-1), tops)
	s.scalar(opMove, tops, s.flag)
}

// counter stores masks to memory, and keeps a total of their set bits.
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
	sum := c.sum(c.lanesTotal)
	c.scalar(opAdd, c.copyOf(c.total), sum)
	c.scalar(opMove, sum, c.total)
}

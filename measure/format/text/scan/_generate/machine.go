package main

import (
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// machine is the scalar code and control flow that the passes need from an architecture. Every architecture uses avo's
// virtual registers and operands as names, though avo itself writes only amd64.
type machine interface {
	function(name, signature, doc string)
	param(name string) reg.Register
	// finish ends the function. If flag is a register, the result is whether it has any bit set.
	finish(flag reg.GPVirtual)
	// loop emits a loop that runs body and decrements left until that is 0.
	loop(left reg.Register, body func())

	// scalar applies op to into, in place. Only opMove takes memory.
	scalar(op operator, from, into Op)
	addressOf(t table) reg.Register
	// halfword loads one of a table's 16-bit entries.
	halfword(table, index reg.Register) reg.GPVirtual
}

// instructionSet does mask logic on vectors whose lanes hold the masks of consecutive blocks.
// Methods that return a register leave their arguments as they were.
type instructionSet interface {
	machine
	name() string
	lanes() int

	// classifier loads the class tables, and returns a function that emits the classification of
	// one group and ORs its quotes into seen.
	classifier(classes pointer) func(data reg.Register, into pointer, seen vector)

	load(from Mem) vector
	store(v vector, to Mem)
	copyInto(to, from vector)
	broadcast(from Mem) vector
	zero() vector
	allOnes() vector

	eval(e expr) vector
	add(a, b vector) vector
	// toTop moves the lowest bit of each lane to its highest.
	toTop(v vector) vector
	// previous moves every bit up by one, across lanes, taking the lowest from the top of prior.
	previous(v, prior vector) vector
	// lanesBelow moves every lane up by one, taking the lowest from the top of prior.
	lanesBelow(v, prior vector) vector
	// shiftUp returns a function that shifts each lane left by up bits, and fills in from the top
	// of below. down is 64 minus up.
	shiftUp(up, down Mem) func(v, below vector) vector
	prefixXor(v vector) vector
	// countBits adds the number of set bits in v to total, whose layout only sum understands.
	countBits(v, total vector)
	sum(total vector) reg.GPVirtual

	// topBits and nonzero return one bit for each lane; flipIn and incrementIn take such bits.
	topBits(v vector) reg.GPVirtual
	nonzero(v vector) reg.GPVirtual
	flipIn(lanes reg.GPVirtual, v, bits vector)
	incrementIn(lanes reg.GPVirtual, v vector)
}

package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// instructionSet does mask logic on vectors whose lanes hold the masks of consecutive blocks.
// Methods that return a register leave their arguments as they were.
type instructionSet interface {
	name() string
	lanes() int
	newVector() reg.VecVirtual

	// classifier loads its tables, and returns what classifies one group and ORs its quotes into seen.
	classifier(table pointer) func(data reg.Register, into pointer, seen vector)

	move(from, to Op)
	eval(e expr) vector
	// previous moves every bit up by one, across lanes, taking the lowest from the top of prior.
	previous(v, prior vector) vector
	prefixXor(v vector) vector
	// countBits adds each lane's number of bits to the same lane of total.
	countBits(v, total vector)

	// topBits and nonzero return one bit for each lane; flipIn and incrementIn take such bits.
	topBits(v vector) reg.GPVirtual
	nonzero(v vector) reg.GPVirtual
	flipIn(lanes reg.GPVirtual, v, bits vector)
	incrementIn(lanes reg.GPVirtual, v vector)

	allOnes() vector
	// halve adds the lanes of v into 256 bits.
	halve(v vector) reg.Register
}

// vector is a register, and the simplest expr.
type vector struct{ reg.VecVirtual }

// expr is a bitwise function of at most three vectors, which AVX-512 does in one instruction.
type expr interface {
	inputs() []vector
	// apply works out the function for the given values of its inputs.
	apply(values map[vector]uint8) uint8
}

func (v vector) inputs() []vector                    { return []vector{v} }
func (v vector) apply(values map[vector]uint8) uint8 { return values[v] }

type operator int

const (
	opAnd operator = iota
	opOr
	opXor
	opAndNot
)

type binary struct {
	op   operator
	a, b expr
}

func and(a, b expr) expr    { return binary{opAnd, a, b} }
func or(a, b expr) expr     { return binary{opOr, a, b} }
func xor(a, b expr) expr    { return binary{opXor, a, b} }
func andNot(a, b expr) expr { return binary{opAndNot, a, b} }

func (e binary) inputs() []vector {
	inputs := e.a.inputs()
	for _, v := range e.b.inputs() {
		if !slices.Contains(inputs, v) {
			inputs = append(inputs, v)
		}
	}
	return inputs
}

func (e binary) apply(values map[vector]uint8) uint8 {
	a, b := e.a.apply(values), e.b.apply(values)
	return [...]uint8{opAnd: a & b, opOr: a | b, opXor: a ^ b, opAndNot: a &^ b}[e.op]
}

type inverse struct{ expr }

func not(e expr) expr { return inverse{e} }

func (e inverse) apply(values map[vector]uint8) uint8 { return ^e.expr.apply(values) }

// instruction has two sources and a destination, in Go's order.
type instruction func(b, a, result Op)

func variadic(f func(...Op)) instruction { return func(b, a, result Op) { f(b, a, result) } }

// emit does one operator with the instructions for and, or, xor and and-not.
func (op operator) emit(instructions [4]instruction, a, b, result vector) {
	if op == opAndNot {
		a, b = b, a
	}
	instructions[op](b.VecVirtual, a.VecVirtual, result.VecVirtual)
}

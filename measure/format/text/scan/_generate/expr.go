package main

import (
	"slices"

	"github.com/mmcloughlin/avo/reg"
)

// vector is a vector register, and the simplest expr.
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

	// The operators from here on are for general registers only.
	opMove
	opAdd
	opSubtract
	opShiftRight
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

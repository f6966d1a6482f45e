package main

import (
	"slices"
	"strings"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var onesTable = table{"ones", 32, func(int) int { return 0xFF }}

// amd64 implements machine by calling avo, which writes the amd64 assembly.
type amd64 struct{ constants map[string]Mem }

func (*amd64) function(name, signature, doc string) {
	TEXT(name, NOSPLIT, signature)
	Pragma("noescape")
	Doc(name + " " + doc)
}

func (*amd64) param(name string) reg.Register { return Load(Param(name), GP64()) }

func (*amd64) finish(flag reg.GPVirtual) {
	if flag != nil {
		found := GP8()
		TESTQ(flag, flag)
		SETNE(found)
		Store(found, ReturnIndex(0))
	}
	VZEROUPPER()
	RET()
}

func (*amd64) loop(left reg.Register, body func()) {
	Label("loop")
	body()
	DECQ(left)
	JNZ(LabelRef("loop"))
}

func (*amd64) scalar(op operator, from, into Op) {
	shiftRight := func(by, into Op) { SHRQ(by, into) }
	map[operator]func(from, into Op){
		opMove: MOVQ, opAnd: ANDQ, opOr: ORQ, opXor: XORQ, opAdd: ADDQ, opSubtract: SUBQ, opShiftRight: shiftRight,
	}[op](from, into)
}

func (m *amd64) constant(t table) Mem {
	_, written := m.constants[t.name]
	if !written {
		m.constants[t.name] = GLOBL(t.name, RODATA|NOPTR)
		for i, word := range t.words() {
			DATA(8*i, U64(word))
		}
	}
	return m.constants[t.name]
}

func (m *amd64) addressOf(t table) reg.Register {
	address := GP64()
	LEAQ(m.constant(t), address)
	return address
}

func (*amd64) halfword(table, index reg.Register) reg.GPVirtual {
	entry := GP64()
	MOVWQZX(Mem{Base: table, Index: index, Scale: 2}, entry)
	return entry
}

// x86 has the vector operations that are the same in AVX2 and AVX-512, apart from the width of the registers.
type x86 struct {
	*amd64
	newVector func() reg.VecVirtual
	move      func(from, to Op)
}

// result allocates a vector register, and has emit write an instruction's result into it.
func (x x86) result(emit func(into reg.VecVirtual)) vector {
	v := x.newVector()
	emit(v)
	return vector{v}
}

func (x x86) load(from Mem) vector     { return x.result(func(v reg.VecVirtual) { x.move(from, v) }) }
func (x x86) store(v vector, to Mem)   { x.move(v.VecVirtual, to) }
func (x x86) copyInto(to, from vector) { x.move(from.VecVirtual, to.VecVirtual) }
func (x x86) zero() vector             { return x.result(func(v reg.VecVirtual) { VPSUBQ(v, v, v) }) }

func (x x86) broadcast(from Mem) vector {
	return x.result(func(v reg.VecVirtual) { VPBROADCASTQ(from, v) })
}

func (x x86) add(a, b vector) vector {
	return x.result(func(v reg.VecVirtual) { VPADDQ(a.VecVirtual, b.VecVirtual, v) })
}

func (x x86) toTop(a vector) vector {
	return x.result(func(v reg.VecVirtual) { VPSLLQ(U8(63), a.VecVirtual, v) })
}

// sumOfFour adds the lanes of a 256-bit register, which it overwrites.
func sumOfFour(four reg.VecVirtual) reg.GPVirtual {
	low, two, sum := four.AsX(), XMM(), GP64()
	VEXTRACTI128(U8(1), four, two)
	VPADDQ(low, two, two)
	VPSRLDQ(U8(8), two, low)
	VPADDQ(low, two, two)
	VMOVQ(two, sum)
	return sum
}

// instruction emits an instruction with two sources and a destination, in the operand order of Go's assembler.
type instruction func(b, a, result Op)

func variadic(f func(...Op)) instruction { return func(b, a, result Op) { f(b, a, result) } }

// emit emits a bitwise operator, given an instruction set's instructions for and, or, xor and and-not.
func (op operator) emit(instructions [4]instruction, a, b, result vector) {
	if op == opAndNot {
		a, b = b, a
	}
	instructions[op](b.VecVirtual, a.VecVirtual, result.VecVirtual)
}

// pruneVectorSelfMoves drops the moves from a vector register to itself, which avo does only for general registers.
func pruneVectorSelfMoves(f *ir.Function) error {
	f.Nodes = slices.DeleteFunc(f.Nodes, func(node ir.Node) bool {
		i, ok := node.(*ir.Instruction)
		return ok && strings.HasPrefix(i.Opcode, "VMOVDQ") && i.Operands[0].Asm() == i.Operands[1].Asm()
	})
	return nil
}

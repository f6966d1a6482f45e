package main

import (
	"log"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// avx512 implements instructionSet with the AVX-512 extensions that came with Ice Lake and Zen 4.
type avx512 struct {
	x86
	ascii, reverse, diagonal Mem
	gather                   [2]Mem
}

func newAVX512(file *amd64) *avx512 {
	base := x86{file, ZMM, func(from, to Op) { VMOVDQU64(from, to) }}
	x := &avx512{
		x86:      base,
		ascii:    base.constant(table{"lastASCII", 8, func(int) int { return 0x7F }}),
		reverse:  base.constant(table{"reverseQwords", 64, func(i int) int { return i%16 ^ 7 }}),
		diagonal: base.constant(table{"diagonal", 8, func(i int) int { return 1 << i }}),
	}
	// From two registers of two blocks each, gather two classes' masks of the four blocks.
	for pair, name := range []string{"gatherLowClasses", "gatherHighClasses"} {
		x.gather[pair] = x.constant(table{name, 64, func(i int) int {
			class, block, eighth := 2*pair+i/32, i/8%4, i%8
			return block/2*64 + eighth*8 + block%2*4 + class
		}})
	}
	return x
}

func (*avx512) name() string { return "AVX512" }
func (*avx512) lanes() int   { return 8 }

// classifier looks up each byte's four class bits, packs two blocks into one register, and turns
// bits into masks by transposing, which costs less than a comparison for each class.
func (x *avx512) classifier(classes pointer) func(reg.Register, pointer, vector) {
	load := func(from Mem) reg.VecVirtual { return x.load(from).VecVirtual }
	var tables [2][2]reg.VecVirtual
	for i, name := range []string{"low", "high"} {
		tables[i] = [2]reg.VecVirtual{load(classes.field(name)), load(classes.field(name).Offset(64))}
	}
	ascii, diagonal := x.broadcast(x.ascii).VecVirtual, x.broadcast(x.diagonal).VecVirtual
	reverse, gather := load(x.reverse), [2]reg.VecVirtual{load(x.gather[0]), load(x.gather[1])}

	return func(data reg.Register, into pointer, seen vector) {
		var pairs [groupBlocks / 2]reg.VecVirtual
		for pair := range pairs {
			nibbles := [2]reg.VecVirtual{ZMM(), ZMM()}
			for i, v := range nibbles {
				VPMINUB(Mem{Base: data, Disp: (2*pair + i) * blockBytes}, ascii, v)
				VPERMI2B(tables[i][1], tables[i][0], v)
			}
			v := nibbles[0]
			VPORQ(nibbles[1], v, v)
			VPSHUFB(reverse, v, v)
			VGF2P8AFFINEQB(U8(0), v, diagonal, v)
			pairs[pair] = v
		}
		for i, names := range [][2]string{{"brk", "delim"}, {"quote", "aux"}} {
			halves := [2]reg.VecVirtual{ZMM(), ZMM()}
			for half, v := range halves {
				VMOVDQA64(gather[i], v)
				VPERMI2B(pairs[2*half+1], pairs[2*half], v)
			}
			for j, name := range names {
				masks := ZMM()
				VSHUFI64X2(U8([]int{0x44, 0xEE}[j]), halves[1], halves[0], masks)
				VMOVDQU64(masks, into.field(name))
				if name == "quote" {
					VPORQ(masks, seen.VecVirtual, seen.VecVirtual)
				}
			}
		}
	}
}

func (x *avx512) eval(e expr) vector {
	if v, ok := e.(vector); ok {
		return v
	}
	inputs, out := e.inputs(), vector{ZMM()}
	if b, ok := e.(binary); ok {
		left, leftPlain := b.a.(vector)
		right, rightPlain := b.b.(vector)
		if leftPlain && rightPlain {
			b.op.emit([4]instruction{variadic(VPANDQ), variadic(VPORQ), variadic(VPXORQ), variadic(VPANDNQ)},
				left, right, out)
			return out
		}
	}
	if len(inputs) > 3 {
		log.Fatalf("an expression has %d inputs", len(inputs))
	}
	values := map[vector]uint8{}
	for i, v := range inputs {
		values[v] = []uint8{0xF0, 0xCC, 0xAA}[i]
	}
	inputs = append(inputs, inputs[0], inputs[0])
	VMOVDQA64(inputs[0].VecVirtual, out.VecVirtual)
	VPTERNLOGQ(U8(e.apply(values)), inputs[2].VecVirtual, inputs[1].VecVirtual, out.VecVirtual)
	return out
}

func (x *avx512) lanesBelow(v, prior vector) vector {
	return x.result(func(out reg.VecVirtual) { VALIGNQ(U8(7), prior.VecVirtual, v.VecVirtual, out) })
}

func (x *avx512) previous(v, prior vector) vector {
	out := x.lanesBelow(v, prior)
	VPSHLDQ(U8(1), out.VecVirtual, v.VecVirtual, out.VecVirtual)
	return out
}

func (x *avx512) shiftUp(up, _ Mem) func(v, below vector) vector {
	by := x.load(up)
	return func(v, below vector) vector {
		return x.result(func(out reg.VecVirtual) {
			VMOVDQA64(v.VecVirtual, out)
			VPSHLDVQ(by.VecVirtual, below.VecVirtual, out)
		})
	}
}

func (x *avx512) prefixXor(v vector) vector {
	return x.result(func(even reg.VecVirtual) {
		odd, ones := ZMM(), x.allOnes().VecVirtual
		VPCLMULQDQ(U8(0), ones, v.VecVirtual, even)
		VPCLMULQDQ(U8(1), ones, v.VecVirtual, odd)
		VPUNPCKLQDQ(odd, even, even)
	})
}

func (*avx512) countBits(v, total vector) {
	counts := ZMM()
	VPOPCNTQ(v.VecVirtual, counts)
	VPADDQ(counts, total.VecVirtual, total.VecVirtual)
}

func fromMask(emit func(reg.OpmaskVirtual)) reg.GPVirtual {
	k, bits := K(), GP64()
	emit(k)
	KMOVB(k, bits.As32())
	return bits
}

func toMask(bits reg.GPVirtual) reg.OpmaskVirtual {
	k := K()
	KMOVB(bits.As32(), k)
	return k
}

func (*avx512) topBits(v vector) reg.GPVirtual {
	return fromMask(func(k reg.OpmaskVirtual) { VPMOVQ2M(v.VecVirtual, k) })
}

func (*avx512) nonzero(v vector) reg.GPVirtual {
	return fromMask(func(k reg.OpmaskVirtual) { VPTESTMQ(v.VecVirtual, v.VecVirtual, k) })
}

func (*avx512) flipIn(lanes reg.GPVirtual, v, bits vector) {
	VPXORQ(bits.VecVirtual, v.VecVirtual, toMask(lanes), v.VecVirtual)
}

func (x *avx512) incrementIn(lanes reg.GPVirtual, v vector) {
	VPSUBQ(x.allOnes().VecVirtual, v.VecVirtual, toMask(lanes), v.VecVirtual)
}

func (x *avx512) allOnes() vector { return x.broadcast(x.constant(onesTable)) }

func (*avx512) sum(v vector) reg.GPVirtual {
	high := YMM()
	VEXTRACTI64X4(U8(1), v.VecVirtual, high)
	VPADDQ(v.AsY(), high, high)
	return sumOfFour(high)
}

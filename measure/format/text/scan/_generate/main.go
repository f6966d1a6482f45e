// This program writes the scanner's kernels. The mask logic is written once, in passes.go, for any
// number of 64-bit lanes; avx512.go, avx2.go and neon.go say how each instruction set does it.
package main

import (
	"log"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
)

const layoutFile = "../layout.go"

func main() {
	loadLayout(layoutFile)

	neon := newNEON(newARM64())
	emitter{neon}.passes()
	shapeNEON(neon)
	emitter{neon}.narrowPass(neon.narrower)
	if err := neon.write("../passes_arm64.s", "../passes_arm64.go"); err != nil {
		log.Fatal(err)
	}

	Package(layoutFile)
	ConstraintExpr("!noasm")
	file := &amd64{map[string]Mem{}}
	avx512, avx2 := newAVX512(file), newAVX2(file)
	emitter{avx512}.passes()
	emitter{avx2}.passes()
	shapeBMI2(emitter{avx2})
	emitter{avx2}.narrowPass(avx2.narrower)
	pass.Compile = pass.Concat(pass.Compile, pass.FunctionPass(pruneVectorSelfMoves))
	Generate()
}

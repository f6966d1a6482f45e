// This program writes the scanner's amd64 kernels. The mask logic is written once, in passes.go,
// for any number of 64-bit lanes; avx512.go and avx2.go say how each instruction set does it.
package main

import (
	. "github.com/mmcloughlin/avo/build"
)

func main() {
	loadLayout("../layout.go")
	ConstraintExpr("!noasm")
	for _, set := range []instructionSet{newAVX512(), newAVX2()} {
		classifyPass(set)
		quotesPass(set)
		rowsPass(set)
		bracesPass(set)
	}
	shapePass()
	Generate()
}

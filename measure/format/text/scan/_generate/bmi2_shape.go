package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// shapeBMI2 writes the amd64 pass that checks field counts. With PDEP, it picks every n'th separator for a table of n
// columns, and checks that those are the row ends. It is scalar, since only general registers have PDEP.
func shapeBMI2(e emitter) {
	g, state := e.beginShape("BMI2")
	patterns, wraps, delimiters := GP64(), GP64(), GP64()
	MOVQ(state.field("patterns"), patterns)
	MOVQ(state.field("wraps"), wraps)
	MOVQ(state.field("delimiters"), delimiters)

	left := e.forEachGroup(g, func() {
		// Counting from 0 in each group keeps these additions out of the dependency chain between groups.
		row, seen := GP64(), GP64()
		LEAQ(Mem{Base: patterns, Index: delimiters, Scale: 8}, row)
		XORL(seen.As32(), seen.As32())
		for block := range groupBlocks {
			separators, ends := GP64(), GP64()
			MOVQ(g.field("separators").Offset(8*block), separators)
			MOVQ(Mem{Base: row, Index: seen, Scale: 8}, ends)
			PDEPQ(separators, ends, ends)
			CMPQ(ends, g.field("filledEnds").Offset(8*block))
			JNE(LabelRef("done"))
			POPCNTQ(separators, separators)
			ADDQ(separators, seen)
		}
		ADDQ(delimiters, seen)
		MOVL(Mem{Base: wraps, Index: seen, Scale: 4}, delimiters.As32())
	})

	Label("done")
	MOVQ(delimiters, state.field("delimiters"))
	done := Load(Param("groups"), GP64())
	SUBQ(left, done)
	Store(done, ReturnIndex(0))
	RET()
}

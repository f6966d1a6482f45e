package main

import (
	"sync"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// These passes mirror the Go ones of the same names, which explain the logic. The difference is
// that a flag which runs along the bytes is first worked out within each lane as if it came in
// lowered; what each lane does to the flag then gives the true values, by one scalar addition.

func classifyPass(set instructionSet) {
	function("classify"+set.name(), "func(first *classes, data *byte, groups int, table *classTable) (anyQuote bool)",
		"reads exactly groups*groupBytes bytes; groups is at least 1.")
	e := emitter{set}
	g, data := loadPointer("first", "classes"), Load(Param("data"), GP64())
	classify, seen := set.classifier(loadPointer("table", "classTable")), e.zero()
	forEachGroup(g, func() {
		classify(data, g, seen)
		ADDQ(U32(groupBlocks*blockBytes), data)
	})
	e.returnAny(seen)
}

func quotesPass(set instructionSet) {
	function("quotes"+set.name(), "func(first *group, groups int, state *quoteState) (unsettled bool)",
		"knows no padding. If it meets a quote after a stray, its results are void.")
	e := emitter{set}
	g, state := loadPointer("first", "group"), loadPointer("state", "quoteState")
	afterSeparator, afterAQuote, afterStray := e.shifter(state, "fieldStart"), e.shifter(state, "quote"), e.shifter(state, "stray")
	strayCount, afterQuoteCount := e.counter(state, "strays"), e.counter(state, "afterQuotes")
	unsettled, ones := e.zero(), e.allOnes()
	wasInside, parities := GP64(), GP64()
	MOVQ(state.field("inside"), wasInside)
	LEAQ(parityTable(), parities)

	e.forEachVector(g, func(field func(string) Mem) {
		quotes := e.load(field("quote"))
		separators := e.eval(or(e.load(field("brk")), e.load(field("delim"))))
		followsQuote := afterAQuote.shift(quotes)
		resets := e.eval(andNot(quotes, or(afterSeparator.shift(separators), followsQuote)))
		textAfterQuote := e.eval(andNot(followsQuote, or(separators, quotes)))

		parity := e.prefixXor(quotes)
		carries := e.add(e.eval(and(resets, parity)), e.eval(not(andNot(resets, parity))))
		inside := e.eval(xor(e.eval(not(xor(xor(carries, resets), parity))), quotes))

		// A lane with a reset decides the flag; any other flips it or not.
		leavesInside, resetLanes := e.topBits(e.eval(andNot(xor(inside, quotes), resets))), e.nonzero(resets)
		flips := GP64()
		MOVWQZX(Mem{Base: parities, Index: leavesInside, Scale: 2}, flips)
		raises := leavesInside
		MOVQ(flips, raises)
		ANDQ(resetLanes, raises)
		XORQ(U32(e.everyLane()), resetLanes)
		entersInside := e.latch(raises, resetLanes, wasInside)
		XORQ(flips, entersInside)
		e.carryOut(entersInside, wasInside)
		e.flipIn(entersInside, inside, e.eval(xor(e.add(resets, ones), resets)))

		strays := e.eval(andNot(resets, inside))
		followsStray := afterStray.shift(strays)
		afterQuote := e.eval(andNot(textAfterQuote, or(inside, followsStray)))
		e.assign(unsettled, or(unsettled, and(quotes, followsStray)))

		e.store(inside, field("hidden"))
		strayCount.add(strays, field("strays"))
		afterQuoteCount.add(afterQuote, field("afterQuote"))
	})

	MOVQ(wasInside, state.field("inside"))
	save(afterSeparator, afterAQuote, afterStray, strayCount, afterQuoteCount)
	closed := GP64()
	ORQ(state.field("stray"), wasInside)
	ANDNQ(state.field("quote"), wasInside, closed)
	MOVQ(closed, state.field("closed"))
	e.returnAny(unsettled)
}

// parityTable gives, for a byte, the parity of the bits below each of nine positions.
var parityTable = sync.OnceValue(func() Mem {
	return constant("parities", 2*256, func(i int) int {
		parity := i / 2
		parity ^= parity << 1
		parity ^= parity << 2
		parity ^= parity << 4
		return parity & 0xFF << 1 >> (8 * (i % 2))
	})
})

func rowsPass(set instructionSet) {
	function("rows"+set.name(), "func(first *group, groups int, state *rowState)", "takes at least 1 group.")
	e := emitter{set}
	g, state := loadPointer("first", "group"), loadPointer("state", "rowState")
	afterBreak, afterCR := e.shifter(state, "brk"), e.shifter(state, "cr")
	lines, rows := e.counter(state, "lines"), e.counter(state, "rows")
	filled, records := e.counter(state, "filled"), e.counter(state, "records")
	everyRow, hadContent := e.broadcast(state.field("everyRow")), GP64()
	MOVQ(state.field("content"), hadContent)

	e.forEachVector(g, func(field func(string) Mem) {
		brk, aux := e.load(field("brk")), e.load(field("aux"))
		lineEnds := e.eval(andNot(brk, andNot(afterCR.shift(e.eval(and(brk, aux))), aux)))
		lines.add(lineEnds, field("lineEnds"))
		hidden := e.load(field("hidden"))
		rowEnds := e.eval(andNot(lineEnds, hidden))
		rows.add(rowEnds, field("rowEnds"))
		filledEnds := e.eval(andNot(rowEnds, andNot(afterBreak.shift(brk), everyRow)))
		filled.add(filledEnds, field("filledEnds"))
		delim := e.load(field("delim"))
		e.store(e.eval(or(e.eval(andNot(delim, or(aux, hidden))), filledEnds)), field("separators"))

		// Adding a byte of content carries up to the end of its row.
		content := e.eval(not(or(or(brk, delim), aux)))
		carries := e.add(e.eval(not(rowEnds)), content)
		leavesContent := e.topBits(e.eval(or(content, not(or(carries, rowEnds)))))
		unbroken := e.nonzero(rowEnds)
		XORQ(U32(e.everyLane()), unbroken)
		entersWithContent := e.latch(leavesContent, unbroken, hadContent)
		e.carryOut(entersWithContent, hadContent)
		e.incrementIn(entersWithContent, carries)
		records.add(e.eval(and(or(carries, everyRow), rowEnds)), field("recordEnds"))
	})

	MOVQ(hadContent, state.field("content"))
	save(afterBreak, afterCR, lines, rows, filled, records)
	VZEROUPPER()
	RET()
}

func bracesPass(set instructionSet) {
	function("braces"+set.name(), "func(first *group, groups int, state *braceState) (faulty bool)", "takes at least 1 group.")
	e := emitter{set}
	g, state := loadPointer("first", "group"), loadPointer("state", "braceState")
	breaks, closings, joinings := e.shifter(state, "brk"), e.shifter(state, "closes"), e.shifter(state, "joins")
	anyFault, none := e.zero(), e.zero()

	e.forEachVector(g, func(field func(string) Mem) {
		brk, delim, quote := e.load(field("brk")), e.load(field("delim")), e.load(field("quote"))
		opens := e.eval(andNot(delim, quote))
		afterBreak, afterClose := breaks.shift(brk), closings.shift(e.eval(andNot(quote, delim)))
		badStarts, badEnds := e.eval(andNot(afterBreak, or(brk, opens))), e.eval(andNot(brk, or(afterBreak, afterClose)))
		joined := e.eval(and(joinings.shift(e.eval(and(opens, afterClose))), and(delim, quote)))
		faults := e.eval(or(or(badStarts, badEnds), joined))
		e.store(faults, field("strays"))
		e.store(none, field("delim"))
		e.assign(anyFault, or(anyFault, faults))
	})

	save(breaks, closings, joinings)
	e.returnAny(anyFault)
}

// shapePass is scalar, since only general registers have PDEP. It lays the pattern of a row that
// has the table's shape over the separators, and expects it to land on the row ends.
func shapePass() {
	function("shapeBMI2", "func(first *group, groups int, state *shapeState) (done int)",
		"needs fewer delimiters in state than there are columns.")
	g, state := loadPointer("first", "group"), loadPointer("state", "shapeState")
	patterns, wraps, delimiters := GP64(), GP64(), GP64()
	MOVQ(state.field("patterns"), patterns)
	MOVQ(state.field("wraps"), wraps)
	MOVQ(state.field("delimiters"), delimiters)

	left := forEachGroup(g, func() {
		// Counting from 0 in each group keeps the additions out of the chain between groups.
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

package main

import (
	. "github.com/mmcloughlin/avo/operand"
)

// These passes mirror the Go ones of the same names, which explain the logic. They differ in how a flag, such as
// "inside quotes", carries from byte to byte: each lane is first worked out as if the flag came in off, and one scalar
// addition over the lanes then finds where it came in on.

func (e emitter) passes() {
	e.classifyPass()
	e.wellFormedQuotesPass()
	e.quotesPass()
	e.rowsPass()
	e.bracesPass()
	e.outlinePass()
	e.lettersProbe()
}

func (e emitter) classifyPass() {
	e.function("classify"+e.name(), "func(first *classes, data *byte, groups int, table *classTable) (anyQuote bool)",
		"classifies exactly groups*groupBytes bytes, and says whether any is a quote; groups is at least 1.")
	g, data := e.pointer("first", "classes"), e.param("data")
	classify, seen := e.classifier(e.pointer("table", "classTable")), e.zero()
	e.forEachGroup(g, func() {
		classify(data, g, seen)
		e.scalar(opAdd, U32(groupBlocks*blockBytes), data)
	})
	e.finish(e.nonzero(seen))
}

// wellFormedQuotesPass lets every quote toggle between inside and outside, and checks that each has a separator or
// another quote on its outer side.
func (e emitter) wellFormedQuotesPass() {
	e.function("wellFormedQuotes"+e.name(), "func(first *group, groups int, state *wellFormedQuoteState) (hasMisplaced bool)",
		"fills only the hidden mask, which is invalid if the pass reports a misplaced quote.")
	g, state := e.pointer("first", "group"), e.pointer("state", "wellFormedQuoteState")
	afterEdge, afterClosing := e.shifter(state, "edge"), e.shifter(state, "closed")
	misplaced, ones, parities := e.zero(), e.allOnes(), e.addressOf(parityTable)
	wasInside := e.copyOf(state.field("inside"))

	e.forEachVector(g, func(field func(string) Mem) {
		quotes := e.load(field("quote"))
		parity := e.prefixXor(quotes)
		inside := e.eval(xor(parity, quotes))

		// The incoming flag is the same for every lane, so it is spread to 0 or all ones.
		entersInside := e.copyOf(U32(0))
		e.scalar(opSubtract, wasInside, entersInside)
		e.scalar(opXor, e.halfword(parities, e.topBits(parity)), entersInside)
		e.scalar(opAnd, U32(2*e.everyLane()+1), entersInside)
		e.carryOut(entersInside, wasInside)
		e.flipIn(entersInside, inside, ones)
		e.store(inside, field("hidden"))

		edges := e.eval(or(or(e.load(field("brk")), e.load(field("delim"))), quotes))
		e.assign(misplaced, or(misplaced, e.eval(andNot(quotes, or(inside, afterEdge.shift(edges))))))
		e.assign(misplaced, or(misplaced, andNot(afterClosing.shift(e.eval(and(quotes, inside))), edges)))
	})

	e.scalar(opMove, wasInside, state.field("inside"))
	save(afterEdge, afterClosing)
	e.finish(e.nonzero(misplaced))
}

func (e emitter) quotesPass() {
	e.function("quotes"+e.name(), "func(first *group, groups int, state *quoteState) (unsettled bool)",
		"is the quotes pass without padding. Its results are invalid if it reports a quote after a stray.")
	g, state := e.pointer("first", "group"), e.pointer("state", "quoteState")
	afterSeparator, afterAQuote, afterStray := e.shifter(state, "fieldStart"), e.shifter(state,
		"quote"), e.shifter(state, "stray")
	strayCount, afterQuoteCount := e.counter(state, "strays"), e.counter(state, "afterQuotes")
	unsettled, ones := e.zero(), e.allOnes()
	wasInside, parities := e.copyOf(state.field("inside")), e.addressOf(parityTable)

	e.forEachVector(g, func(field func(string) Mem) {
		quotes := e.load(field("quote"))
		separators := e.eval(or(e.load(field("brk")), e.load(field("delim"))))
		followsQuote := afterAQuote.shift(quotes)
		resets := e.eval(andNot(quotes, or(afterSeparator.shift(separators), followsQuote)))
		textAfterQuote := e.eval(andNot(followsQuote, or(separators, quotes)))

		parity := e.prefixXor(quotes)
		carries := e.add(e.eval(and(resets, parity)), e.eval(not(andNot(resets, parity))))
		inside := e.eval(xor(e.eval(not(xor(xor(carries, resets), parity))), quotes))

		// A lane with a reset sets the flag regardless of its incoming value; any other lane only flips or keeps it.
		leavesInside, resetLanes := e.topBits(e.eval(andNot(xor(inside, quotes), resets))), e.nonzero(resets)
		flips := e.halfword(parities, leavesInside)
		raises := e.copyOf(flips)
		e.scalar(opAnd, resetLanes, raises)
		e.scalar(opXor, U32(e.everyLane()), resetLanes)
		entersInside := e.latch(raises, resetLanes, wasInside)
		e.scalar(opXor, flips, entersInside)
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

	e.scalar(opMove, wasInside, state.field("inside"))
	save(afterSeparator, afterAQuote, afterStray, strayCount, afterQuoteCount)
	closed := e.copyOf(state.field("stray"))
	e.scalar(opOr, wasInside, closed)
	e.scalar(opXor, U32(1), closed)
	e.scalar(opAnd, e.copyOf(state.field("quote")), closed)
	e.scalar(opMove, closed, state.field("closed"))
	e.finish(e.nonzero(unsettled))
}

// parityTable gives, for each value of a byte, the parity of its bits below each position from 0 to 8.
var parityTable = table{"parities", 2 * 256, func(i int) int {
	parity := i / 2
	parity ^= parity << 1
	parity ^= parity << 2
	parity ^= parity << 4
	return parity & 0xFF << 1 >> (8 * (i % 2))
}}

func (e emitter) rowsPass() {
	e.function("rows"+e.name(), "func(first *group, groups int, state *rowState) (setAside bool)",
		"counts lines and rows, and says whether any row is not a record.")
	g, state := e.pointer("first", "group"), e.pointer("state", "rowState")
	afterBreak, afterCR := e.shifter(state, "brk"), e.shifter(state, "cr")
	lines, rows := e.counter(state, "lines"), e.counter(state, "rows")
	setAside := e.zero()
	everyRow, hadContent := e.broadcast(state.field("everyRow")), e.copyOf(state.field("content"))

	e.forEachVector(g, func(field func(string) Mem) {
		brk, aux := e.load(field("brk")), e.load(field("aux"))
		lineEnds := e.eval(andNot(brk, andNot(afterCR.shift(e.eval(and(brk, aux))), aux)))
		lines.add(lineEnds, field("lineEnds"))
		hidden := e.load(field("hidden"))
		rowEnds := e.eval(andNot(lineEnds, hidden))
		rows.add(rowEnds, field("rowEnds"))
		filledEnds := e.eval(andNot(rowEnds, andNot(afterBreak.shift(brk), everyRow)))
		e.store(filledEnds, field("filledEnds"))
		delim := e.load(field("delim"))
		e.store(e.eval(or(e.eval(andNot(delim, or(aux, hidden))), filledEnds)), field("separators"))

		// In this addition, a byte of content starts a carry that runs to the end of its row.
		content := e.eval(not(or(or(brk, delim), aux)))
		carries := e.add(e.eval(not(rowEnds)), content)
		leavesContent := e.topBits(e.eval(or(content, not(or(carries, rowEnds)))))
		unbroken := e.nonzero(rowEnds)
		e.scalar(opXor, U32(e.everyLane()), unbroken)
		entersWithContent := e.latch(leavesContent, unbroken, hadContent)
		e.carryOut(entersWithContent, hadContent)
		e.incrementIn(entersWithContent, carries)
		recordEnds := e.eval(and(or(carries, everyRow), rowEnds))
		e.store(recordEnds, field("recordEnds"))
		e.assign(setAside, or(setAside, xor(rowEnds, recordEnds)))
	})

	e.scalar(opMove, hadContent, state.field("content"))
	save(afterBreak, afterCR, lines, rows)
	e.finish(e.nonzero(setAside))
}

func (e emitter) bracesPass() {
	e.function("braces"+e.name(), "func(first *group, groups int, state *braceState) (faulty bool)",
		"marks the bytes that show a line not to be one JSON value; groups is at least 1.")
	g, state := e.pointer("first", "group"), e.pointer("state", "braceState")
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
	e.finish(e.nonzero(anyFault))
}

func (e emitter) outlinePass() {
	e.function("outline"+e.name(), "func(first *group, groups int, of *outline) (found bool)",
		"looks for lines that match an outline, and fills of.found; groups is at least 1.")
	g, of := e.pointer("first", "group"), e.pointer("of", "outline")
	found, prior := e.zero(), e.zero()
	var shifts [5]func(v, below vector) vector
	for k := range shifts {
		const masksBytes = 8 * groupBlocks
		shifts[k] = e.shiftUp(of.field("up").Offset(k*masksBytes), of.field("down").Offset(k*masksBytes))
	}

	e.forEachVector(g, func(field func(string) Mem) {
		brk := e.load(field("brk"))
		separators := e.eval(or(brk, e.load(field("delim"))))
		below := e.lanesBelow(separators, prior)
		e.assign(prior, separators)
		after := func(k int) vector { return shifts[k](separators, below) }
		ends := e.eval(and(brk, or(after(0), after(1))))
		ends = e.eval(and(ends, and(after(2), after(3))))
		e.assign(found, or(found, and(ends, after(4))))
	})
	for block := 0; block < groupBlocks; block += e.lanes() {
		e.store(found, of.field("found").Offset(8*block))
	}
	e.finish(e.nonzero(found))
}

func (e emitter) lettersProbe() {
	e.function("mayHaveLetter"+e.name(), "func(data *byte, groups int) (found bool)",
		"looks for the bit that every ASCII letter has and no digit does; groups is at least 1.")
	data, seen := e.param("data"), e.zero()
	e.loop(e.param("groups"), func() {
		step := 8 * e.lanes()
		for at := 0; at < groupBlocks*blockBytes; at += 2 * step {
			e.assign(seen, or(seen, or(e.load(Mem{Base: data, Disp: at}), e.load(Mem{Base: data, Disp: at + step}))))
		}
		e.scalar(opAdd, U32(groupBlocks*blockBytes), data)
	})
	letterBits := e.broadcast(Mem{Base: e.addressOf(table{"letterBits", 8, func(int) int { return 0x40 }})})
	e.finish(e.nonzero(e.eval(and(seen, letterBits))))
}

// beginShape starts the function of a shape pass. The architectures share no more of it, since only amd64 has PDEP.
func (e emitter) beginShape(name string) (g, state pointer) {
	e.function("shape"+name, "func(first *group, groups int, state *shapeState) (done int)",
		"counts the leading groups with no ragged row. state.delimiters must be below the columns.")
	return e.pointer("first", "group"), e.pointer("state", "shapeState")
}

package main

import "fmt"

// shapeNEON writes the arm64 pass that checks field counts. For each byte of a mask it counts, modulo 256, the
// separators since the last row end, assuming that the earlier rows were not ragged. A row whose count is right modulo
// 256 has at least enough separators, and the group's exact total shows that none has more. The pass leaves a group to
// Go if two rows end within one byte of the mask.
func shapeNEON(x *neon) {
	e := emitter{x}
	g, state := e.beginShape("NEON")
	columns, carried := x.r(e.copyOf(state.field("columns"))), e.copyOf(state.field("delimiters"))
	perRow, ones, zero := x.compute("VDUP R%d, V%d.B16", columns), x.everyByte(0xFF), x.everyByte(0)
	fold := func(mnemonic string, values []*register) *register {
		result := values[0]
		for _, v := range values[1:] {
			result = x.bytewise(mnemonic, v, result)
		}
		return result
	}

	left := e.forEachGroup(g, func() {
		separators, ends := x.loadFour(g.field("separators")), x.loadFour(g.field("filledEnds"))
		var counts, hasEnd, gains, toEnd, faults []*register
		for k := range ends {
			counts = append(counts, x.bytewise("VCNT", separators[k]))
			hasEnd = append(hasEnd, x.bytewise("VCMTST", ends[k], ends[k]))
			gains = append(gains, x.bytewise("VSUB", x.bytewise("VAND", perRow, hasEnd[k]), counts[k]))
			below := x.bytewise("VADD", ones, ends[k])
			toEnd = append(toEnd, x.bytewise("VCNT", x.bytewise("VAND", x.bytewise("VEOR", below, ends[k]), separators[k])))
			faults = []*register{fold("VORR", append(faults, x.bytewise("VAND", below, ends[k])))}
		}
		total, minusRows := x.r(x.sumOf(fold("VADD", counts), "B16")), fold("VADD", hasEnd)
		rows := x.r(x.sumOf(x.bytewise("VSUB", minusRows, zero), "B16"))

		// Sum the gains of the earlier bytes. excess starts one row's separators short, so that it
		// is 0 at a correct row end.
		moveUp := func(v *register, bytes int) *register {
			return x.bytewise(fmt.Sprintf("VEXT $%d,", 16-bytes), v, zero)
		}
		excess := moveUp(fold("VADD", gains), 1)
		for bytes := 1; bytes < 16; bytes *= 2 {
			excess = x.bytewise("VADD", moveUp(excess, bytes), excess)
		}
		excess = x.bytewise("VADD", x.bytewise("VSUB", perRow, x.compute("VDUP R%d, V%d.B16", x.r(carried))), excess)
		for k := range ends {
			faults = append(faults, x.bytewise("VAND", x.bytewise("VADD", toEnd[k], excess), hasEnd[k]))
			excess = x.bytewise("VADD", gains[k], excess)
		}
		x.emit("CBNZ R%d, done", x.r(x.sumOf(fold("VORR", faults), "B16")))

		x.emit("ADD R%d, R%d", x.r(carried), total)
		x.emit("MSUB R%d, R%d, R%d, R%d", columns, total, rows, total)
		x.emit("CMP R%d, R%d", columns, total)
		x.emit("BHS done")
		x.emit("MOVD R%d, R%d", total, x.r(carried))
	})

	x.emit("done:")
	e.scalar(opMove, carried, state.field("delimiters"))
	done := x.r(e.param("groups"))
	x.emit("SUB R%d, R%d", x.r(left), done)
	x.setResult("MOVD", done)
	e.finish(nil)
}

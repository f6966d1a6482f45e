//go:build !noasm

package scan

import (
	"math"

	"golang.org/x/sys/cpu"
)

func vectorKernels() []*kernel {
	if !cpu.ARM64.HasASIMD {
		return nil
	}
	neon := &kernel{
		name: "neon", classify: classifyNEON, rows: rowsNEON, braces: bracesNEON, narrow: narrowNEON,
		outline: outlineNEON, mayHaveLetter: mayHaveLetterNEON, shape: shapeNEON, shapeColumns: math.MaxUint8,
	}
	if cpu.ARM64.HasPMULL {
		neon.wellFormedQuotes, neon.quotes = wellFormedQuotesNEON, quotesNEON
	}
	return []*kernel{neon}
}

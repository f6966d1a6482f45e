//go:build !noasm

package scan

import "golang.org/x/sys/cpu"

// maxPatternColumns bounds the tables of shapeBMI2.
const maxPatternColumns = 1 << 14

// vectorKernels lists this CPU's SIMD kernels. It obeys GODEBUG: cpu.avx512f=off leaves AVX2, and
// cpu.all=off leaves none.
func vectorKernels() []*kernel {
	x := &cpu.X86
	if !x.HasAVX2 || !x.HasBMI1 || !x.HasBMI2 || !x.HasPOPCNT {
		return nil
	}
	avx2 := &kernel{
		name: "avx2", classify: classifyAVX2, wellFormedQuotes: wellFormedQuotesAVX2, quotes: quotesAVX2,
		rows: rowsAVX2, braces: bracesAVX2, outline: outlineAVX2, mayHaveLetter: mayHaveLetterAVX2,
		shape: shapeBMI2, shapeColumns: maxPatternColumns, narrow: narrowAVX2,
	}
	if x.HasAVX512F && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VL && x.HasAVX512VBMI && x.HasAVX512VBMI2 &&
		x.HasAVX512VPOPCNTDQ && x.HasAVX512GFNI && x.HasAVX512VPCLMULQDQ {
		return []*kernel{{
			name: "avx512", classify: classifyAVX512, wellFormedQuotes: wellFormedQuotesAVX512, quotes: quotesAVX512,
			rows: rowsAVX512, braces: bracesAVX512, outline: outlineAVX512, mayHaveLetter: mayHaveLetterAVX512,
			shape: shapeBMI2, shapeColumns: maxPatternColumns, narrow: narrowAVX2,
		}, avx2}
	}
	return []*kernel{avx2}
}

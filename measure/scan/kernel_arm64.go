//go:build !noasm

package scan

import "golang.org/x/sys/cpu"

func vectorKernels() []*kernel {
	if !cpu.ARM64.HasASIMD {
		return nil
	}
	// The shape pass counts separators in a byte.
	neon := &kernel{"neon", classifyNEON, quotesNEON, rowsNEON, bracesNEON, shapeNEON, 255, narrowNEON}
	if !cpu.ARM64.HasPMULL {
		neon.quotes = nil
	}
	return []*kernel{neon}
}

package scan

import "sync"

//go:generate go run -C _generate . -out ../passes_amd64.s -stubs ../passes_amd64.go -pkg scan

// kernel holds the passes in assembly for one instruction set. They take whole groups only, and a pass that is nil
// is done in Go. shape stops before the first group that it cannot show to be free of ragged rows.
type kernel struct {
	name             string
	classify         func(first *classes, data *byte, groups int, table *classTable) (anyQuote bool)
	wellFormedQuotes func(first *group, groups int, state *wellFormedQuoteState) (hasMisplaced bool)
	quotes           func(first *group, groups int, state *quoteState) (unsettled bool)
	rows             func(first *group, groups int, state *rowState) (setAside bool)
	braces           func(first *group, groups int, state *braceState) (faulty bool)
	outline          func(first *group, groups int, of *outline) (found bool)
	mayHaveLetter    func(data *byte, groups int) (found bool)
	shape            func(first *group, groups int, state *shapeState) (done int)
	// shapeColumns is the most columns that shape handles. For wider rows the Go loop is as quick.
	shapeColumns int
	narrow       func(into, stored *byte, blocks int, notASCII uint64)
}

// supportedKernels lists the kernels that this CPU can run, fastest first.
func supportedKernels() []*kernel {
	return append(vectorKernels(), &kernel{name: "portable"})
}

var chosenKernel = sync.OnceValue(func() *kernel { return supportedKernels()[0] })

package main

import (
	"go/types"
	"log"
	"slices"

	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	"golang.org/x/tools/go/packages"
)

const (
	blockBytes  = 64
	groupBlocks = 8
)

var classNames = []string{"brk", "delim", "quote", "aux"}

var (
	layout *types.Package
	sizes  = types.SizesFor("gc", "amd64")
)

// loadLayout reads the types that Go and the assembly share. Their sizes are the same on arm64.
func loadLayout(path string) {
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedTypes | packages.NeedSyntax}, path)
	if err != nil {
		log.Fatal(err)
	}
	layout = loaded[0].Types
}

// pointer is a register that points at one of the structs that Go shares with the assembly.
type pointer struct {
	base reg.Register
	to   *types.Struct
}

func sharedType(name string) types.Type { return layout.Scope().Lookup(name).Type() }

// field returns the address of a field of the struct, or of the struct that is embedded at its start.
func (p pointer) field(name string) Mem {
	fields := slices.Collect(p.to.Fields())
	i := slices.IndexFunc(fields, func(f *types.Var) bool { return f.Name() == name })
	if i >= 0 {
		return Mem{Base: p.base, Disp: int(sizes.Offsetsof(fields)[i])}
	}
	if !fields[0].Embedded() {
		log.Fatalf("no field %s", name)
	}
	return pointer{p.base, fields[0].Type().Underlying().(*types.Struct)}.field(name)
}

// table is constant data for the assembly, defined by a function for each byte.
type table struct {
	name   string
	size   int
	byteAt func(i int) int
}

func (t table) words() []uint64 {
	words := make([]uint64, t.size/8)
	for i := range t.size {
		words[i/8] |= uint64(byte(t.byteAt(i))) << (8 * (i % 8))
	}
	return words
}

// fourLaneMasks has, for each of the 16 subsets of four lanes, the vector that is all ones in those lanes.
var fourLaneMasks = table{"laneMasks", 16 * 32, func(i int) int { return -(i / 32 >> (i % 32 / 8) & 1) }}

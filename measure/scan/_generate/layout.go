package main

import (
	"go/types"
	"log"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	"golang.org/x/tools/go/packages"
)

const (
	blockBytes  = 64
	groupBlocks = 8
)

var (
	layout *types.Package
	sizes  = types.SizesFor("gc", "amd64")
)

// loadLayout reads the types that Go and the assembly share.
func loadLayout(path string) {
	Package(path)
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedTypes | packages.NeedSyntax}, path)
	if err != nil {
		log.Fatal(err)
	}
	layout = loaded[0].Types
}

func function(name, signature, doc string) {
	TEXT(name, NOSPLIT, signature)
	Pragma("noescape")
	Doc(name + " " + doc)
}

// pointer is a register that points at one of the shared structs.
type pointer struct {
	base reg.Register
	to   *types.Struct
}

func loadPointer(param, typeName string) pointer {
	return pointer{Load(Param(param), GP64()), layout.Scope().Lookup(typeName).Type().Underlying().(*types.Struct)}
}

// field finds a field, looking into the struct embedded first if need be.
func (p pointer) field(name string) Mem {
	fields := slices.Collect(p.to.Fields())
	if i := slices.IndexFunc(fields, func(f *types.Var) bool { return f.Name() == name }); i >= 0 {
		return Mem{Base: p.base, Disp: int(sizes.Offsetsof(fields)[i])}
	}
	if !fields[0].Embedded() {
		log.Fatalf("no field %s", name)
	}
	return pointer{p.base, fields[0].Type().Underlying().(*types.Struct)}.field(name)
}

// forEachGroup emits a loop that moves g along; there is at least one group. It returns the
// register that counts the groups not yet done.
func forEachGroup(g pointer, body func()) (left reg.Register) {
	left = Load(Param("groups"), GP64())
	Label("loop")
	body()
	ADDQ(U32(sizes.Sizeof(layout.Scope().Lookup("group").Type())), g.base)
	DECQ(left)
	JNZ(LabelRef("loop"))
	return left
}

// constant emits a table of bytes.
func constant(name string, size int, byteAt func(i int) int) Mem {
	table := GLOBL(name, RODATA|NOPTR)
	for offset := 0; offset < size; offset += 8 {
		var word uint64
		for i := range 8 {
			word |= uint64(byte(byteAt(offset+i))) << (8 * i)
		}
		DATA(offset, U64(word))
	}
	return table
}

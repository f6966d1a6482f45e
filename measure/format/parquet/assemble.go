package parquet

import (
	"cmp"

	"github.com/weighbridge/weighbridge/measure/format/internal/typed"
)

// assembler puts the entries of a column's leaves together again, as text. An entry's definition level says how many
// of the fields above it are present, and its repetition level which of them it starts a further element of.
type assembler struct {
	leaves    []*leafReader
	firstLeaf int
	budget    *budget
	cell      typed.Cell
	isLastRow bool
	err       error
}

func (a *assembler) leavesOf(f *field) []*leafReader {
	return a.leaves[f.firstLeaf-a.firstLeaf : f.endLeaf-a.firstLeaf]
}

// field writes a field: null, a value, or a list if it repeats.
func (a *assembler) field(f *field) {
	switch {
	case f.repetition == repeated:
		a.list("[", "]", f, func() { a.value(f) })
	case a.skipAbsent(f):
		a.cell.Add(typed.Null)
	default:
		a.value(f)
	}
}

// skipAbsent reports whether a field is absent here, and if so passes the entry that says so in each of its leaves.
func (a *assembler) skipAbsent(f *field) bool {
	leaves := a.leavesOf(f)
	if len(leaves) > 0 && leaves[0].definition >= f.definitionLevel {
		return false
	}
	for _, leaf := range leaves {
		a.advance(leaf)
	}
	return true
}

func (a *assembler) advance(leaf *leafReader) {
	if leaf.hasEnded {
		a.err = cmp.Or(a.err, typed.ErrDamaged)
	}
	// Only a leaf that repeats has to look past the last row, which could take another page.
	if a.err == nil && (!a.isLastRow || leaf.leaf.repetitionLevel > 0) {
		a.err = cmp.Or(a.budget.spend(entryWork), leaf.advance())
	}
}

func (a *assembler) list(opening, closing string, entries *field, element func()) {
	a.cell.Add(opening)
	if !a.skipAbsent(entries) {
		element()
		for first := a.leavesOf(entries)[0]; a.err == nil && first.repetition == entries.repetitionLevel; {
			a.cell.Add(", ")
			element()
		}
	}
	a.cell.Add(closing)
}

// value writes one value of a field that is present.
func (a *assembler) value(f *field) {
	a.err = cmp.Or(a.err, a.budget.spend(entryWork))
	entries := f.entries()
	switch {
	case a.err != nil:
	case f.isLeaf():
		a.leaf(a.leavesOf(f)[0])
	case entries == nil:
		a.record(f)
	case f.isMap():
		a.list("{", "}", entries, func() {
			a.field(entries.children[0])
			a.cell.Add(": ")
			a.field(entries.children[1])
		})
	case f.wrapsElements():
		a.list("[", "]", entries, func() { a.field(entries.children[0]) })
	default:
		a.field(entries)
	}
}

func (a *assembler) record(f *field) {
	a.cell.Add("{")
	for i, child := range f.children {
		if i > 0 {
			a.cell.Add(", ")
		}
		a.cell.Add(child.name)
		a.cell.Add(": ")
		a.field(child)
	}
	a.cell.Add("}")
	a.err = cmp.Or(a.err, a.budget.spend(int64(len(f.children))*entryWork))
}

func (a *assembler) leaf(r *leafReader) {
	if r.hasEnded {
		a.err = typed.ErrDamaged
		return
	}
	a.budget.isSkipping = a.cell.IsFull()
	value, err := r.nextValue()
	a.err = cmp.Or(err, a.budget.spend(int64(len(value))))
	if a.err == nil && !a.cell.IsFull() {
		a.cell.Add(r.leaf.show(value))
	}
	a.advance(r)
}

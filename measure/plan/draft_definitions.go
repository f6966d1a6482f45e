package plan

import (
	"slices"
	"strings"
)

// definitionIndex finds a draft's definitions. Like the draft's own index, it is built on demand.
type definitionIndex struct {
	// byName has the first position of each of the first named tables.
	byName map[[2]string]int
	named  int
	// isOwn marks the definitions that this draft may change. It shares the others with the schema that it copied.
	isOwn map[*Definition]bool
	// byIndex gives the tables that have or had an index of some name, in lower case. It lacks those in unlisted.
	byIndex  map[string][]int
	unlisted []int
	effort   int
}

// The effort on definitions is counted in comparisons of names, and limited to a few seconds and a few million copied columns.
const (
	maxEffort = 1_000_000_000
	copyCost  = 300
	indexCost = 20
)

const tooMuchEffort = "the schema changes or copies too much to follow; give a dump of it as it is now"

func (d *draft) charge(effort int) { d.defined.effort += effort }
func (d *draft) isExhausted() bool { return d.defined.effort > maxEffort }

// earlyChange is a statement on a table that no file had created yet. It waits, since files may come in any order.
type earlyChange struct {
	table Name
	rest  phrase
	apply func(*tableEditor, phrase)
}

// definition is nil if the position is -1, or its table came with none.
func (d *draft) definition(position int) *Definition {
	if position < 0 {
		return nil
	}
	return d.Definitions[position]
}

// locate gives the position of a table in Tables, or -1. Many schemas may have a table of one name, so
// it tries the exact name before a search.
func (d *draft) locate(table Name) int {
	x := &d.defined
	for ; x.named < len(d.Tables); x.named++ {
		name := d.Tables[x.named]
		if d.exactly(name) < 0 {
			x.byName[[2]string{name.Schema, name.Table}] = x.named
		}
	}
	if i := d.exactly(table); i >= 0 || table.Table == "" || d.isExhausted() {
		return i
	}
	steps := d.steps
	found := d.find(asTable, table)
	d.charge((d.steps - steps) * indexCost)
	d.steps = steps
	if len(found) == 0 {
		return -1
	}
	return slices.Min(found)
}

func (d *draft) exactly(table Name) int {
	i, ok := d.defined.byName[[2]string{table.Schema, table.Table}]
	if !ok || table.Table == "" || d.Tables[i].Schema != table.Schema || d.Tables[i].Table != table.Table {
		return -1
	}
	return i
}

func (d *draft) editor(position int) *tableEditor {
	t := d.Definitions[position]
	if !d.defined.isOwn[t] {
		t = t.clone()
		d.Definitions[position], d.defined.isOwn[t] = t, true
	}
	if d.defined.byIndex != nil {
		d.defined.unlisted = append(d.defined.unlisted, position)
	}
	return &tableEditor{Definition: t, name: d.Tables[position], draft: d}
}

// create adds a table, with the definition that follows its name.
func (d *draft) create(table Name, p phrase, unlogged bool) {
	t := new(Definition)
	t.Unlogged = unlogged
	d.defined.isOwn[t] = true
	d.Tables, d.Definitions = append(d.Tables, table), append(d.Definitions, t)
	d.apply(d.editor(len(d.Tables)-1), p, (*tableEditor).createTable)
}

func (d *draft) apply(e *tableEditor, p phrase, change func(*tableEditor, phrase)) {
	d.charge(indexCost * len(e.Indexes))
	switch {
	case p.isCut:
		e.giveUp("a statement on it is too long")
	case e.Unknown == "" && !d.isExhausted():
		change(e, p)
	}
}

// changeExisting applies a change to a table, if it has been created.
func (d *draft) changeExisting(table Name, p phrase, change func(*tableEditor, phrase)) (found bool) {
	position := d.locate(table)
	if d.definition(position) != nil {
		d.apply(d.editor(position), p, change)
		d.changed = true
	}
	return position >= 0
}

// change applies a change to a table now, or once a file creates it.
func (d *draft) change(table Name, p phrase, change func(*tableEditor, phrase)) {
	if !d.changeExisting(table, p, change) && table.Table != "" && len(d.early) < MaxKeys {
		d.charge(len(p.tokens) * copyCost / 4)
		p.tokens = slices.Clone(p.tokens)
		d.early = append(d.early, earlyChange{table, p, change})
	}
}

// changeOwner applies a change to the table that has an index.
func (d *draft) changeOwner(index Name, p phrase, change func(*tableEditor, phrase)) {
	x := &d.defined
	if x.byIndex == nil {
		x.byIndex = map[string][]int{}
		for i := range d.Tables {
			x.unlisted = append(x.unlisted, i)
		}
	}
	for _, position := range x.unlisted {
		for i := 0; d.Definitions[position] != nil && i < len(d.Definitions[position].Indexes); i++ {
			name := strings.ToLower(d.Definitions[position].Indexes[i].Name)
			owners := x.byIndex[name]
			if len(owners) == 0 || owners[len(owners)-1] != position {
				x.byIndex[name] = append(owners, position)
			}
		}
	}
	x.unlisted = nil
	for _, position := range x.byIndex[strings.ToLower(index.Table)] {
		d.charge(indexCost)
		table := d.Tables[position]
		if d.isExhausted() {
			return
		}
		if table.Table != "" && (sameSchema(table, index) || index.Schema == "") && d.Definitions[position].findIndex(index.Table) >= 0 {
			d.apply(d.editor(position), p, change)
			d.changed = true
			return
		}
	}
}

// idOf gives a table an identity that its heirs can keep while it is renamed.
func (d *draft) idOf(position int) int {
	t := d.editor(position)
	if t.id == 0 {
		d.lastID++
		t.id = d.lastID
	}
	return t.id
}

// forHeirs visits the partitions of a table and the tables that inherit from it, at any depth.
func (e *tableEditor) forHeirs(visit func(*tableEditor)) {
	d := e.draft
	if e.id == 0 || d.isExhausted() {
		return
	}
	d.charge(len(d.Tables))
	family := map[int]bool{e.id: true}
	for i, t := range d.Definitions { // An heir comes after its parents.
		if t != nil && t.Unknown == "" && slices.ContainsFunc(t.parents, func(id int) bool { return family[id] }) {
			d.charge(copyCost)
			family[t.id] = true
			visit(d.editor(i))
		}
	}
}

// finishDefinitions applies the changes that were waiting, and returns the definitions of the tables that are left.
func (d *draft) finishDefinitions() (definitions []*Definition) {
	d.early = slices.DeleteFunc(d.early, func(c earlyChange) bool {
		return d.changeExisting(c.table, c.rest, func(e *tableEditor, p phrase) {
			e.addsOnly = true
			c.apply(e, p)
		})
	})
	for i, t := range d.Definitions {
		if d.isExhausted() {
			t = &Definition{Unknown: tooMuchEffort}
		}
		if d.Tables[i].Table != "" {
			definitions = append(definitions, t)
		}
	}
	return definitions
}

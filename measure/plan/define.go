package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/ddl"
)

// defineTables gives each of p.Tables its definition, from what the schema has of its columns, types, partitions and keys.
// A definition shares its lists with the schema, so whatever changes one must copy it first.
func (p *Plan) defineTables(c *catalog, s *Schema, tableIndex []int) {
	// Of two tables with one name, the catalog has the first.
	definitions := make([]*Definition, len(c.names))
	for i, definition := range slices.Backward(s.Definitions[:min(len(s.Definitions), len(s.Tables))]) {
		definitions[c.created[i]] = definition
	}
	partitions := map[int][]*Definition{}
	hasParts := map[int]bool{}
	for _, above := range c.partOf {
		hasParts[above] = true
	}
	for i, definition := range definitions {
		t := &p.Tables[tableIndex[i]]
		switch {
		case definition == nil:
		case c.root(i) != i:
			if !hasParts[i] {
				partitions[tableIndex[i]] = append(partitions[tableIndex[i]], definition)
			}
		case definition.Unknown != "":
			t.UnknownColumns = definition.Unknown
		default:
			own := definition.Table
			own.Columns = withBaseTypes(own.Columns, s.Types)
			own.Indexes, own.Omitted = slices.Clip(own.Indexes), slices.Clip(own.Omitted)
			t.Definition = &own
		}
	}
	for i, parts := range partitions {
		t := &p.Tables[i]
		if t.Definition == nil {
			continue
		}
		addIndexesOfPartitions(t.Definition, parts)
		t.PartitionsDiffer = slices.ContainsFunc(parts, func(part *Definition) bool {
			return !slices.EqualFunc(part.Columns, t.Definition.Columns, func(a, b ddl.Column) bool { return a.Name.Folded() == b.Name.Folded() })
		})
	}
	for i, edge := range c.edges {
		child := &p.Tables[tableIndex[edge[0]]]
		child.keys = append(child.keys, tableKey{c.keys[i], p.Tables[tableIndex[edge[1]]].Name})
		child.addForeignKey(c.keys[i].Key, &p.Tables[tableIndex[edge[1]]])
	}
}

// addIndexesOfPartitions adds to a table an index that every partition has. One that only some have is omitted.
func addIndexesOfPartitions(table *ddl.Table, partitions []*Definition) {
	whole := (&Definition{Table: *table}).clone()
	shape := func(index ddl.Index) string {
		return fmt.Sprint(index.Unique, index.Method, index.Keys, index.Include, index.Where)
	}
	has := map[string]bool{}
	for _, index := range whole.Indexes {
		has[shape(index)] = true
	}
	var others []ddl.Index
	counts := map[string]int{}
	for _, part := range partitions {
		own := Definition{Table: ddl.Table{Indexes: cloneIndexes(part.Indexes)}}
		fits := true
		own.renumber(func(i int) int {
			place := findColumn(whole.Columns, part.Columns[i].Name)
			fits = fits && place >= 0
			return place
		})
		for _, index := range own.Indexes {
			key := shape(index)
			counts[key]++
			if fits && !has[key] {
				has[key], others = true, append(others, index)
			}
		}
	}
	for _, index := range others {
		if counts[shape(index)] >= len(partitions) {
			// Each partition's key is unique only within it.
			index.Primary, index.Unique = false, false
			whole.addIndex(index)
		} else {
			whole.omit("index " + index.Name + ": only some partitions have it")
		}
	}
	*table = whole.Table
}

func (t *Table) addForeignKey(key Key, parent *Table) {
	if t.Definition == nil || key.Name.Text == "" { // A key from a child,parent list has no columns.
		return
	}
	foreign := ddl.ForeignKey{Name: key.Name, Parent: parent.Name, Deferrable: key.Deferrable}
	foreign.Columns = findColumns(t.Definition, key.Columns)
	foreign.ParentColumns = findColumns(parent.Definition, key.ParentColumns)
	if len(key.ParentColumns) == 0 && parent.Definition != nil {
		referenced := Definition{Table: *parent.Definition}
		if i := referenced.primaryKey(); i >= 0 {
			for _, part := range referenced.Indexes[i].Keys {
				foreign.ParentColumns = append(foreign.ParentColumns, part.Column)
			}
		}
	}
	child := Definition{Table: *t.Definition}
	switch {
	case len(child.ForeignKeys) == maxIndexes:
		child.omit("foreign keys past the first " + number(maxIndexes))
	case len(foreign.Columns) == 0 || len(foreign.Columns) != len(foreign.ParentColumns) || slices.Contains(foreign.ParentColumns, -1):
		child.omit("foreign key " + key.Name.Text + ": its columns, or those of " + parent.Name + ", are not known")
	case !slices.ContainsFunc(child.ForeignKeys, func(other ddl.ForeignKey) bool { // Each partition may repeat it.
		return other.Parent == foreign.Parent && slices.Equal(other.Columns, foreign.Columns) && slices.Equal(other.ParentColumns, foreign.ParentColumns)
	}):
		child.ForeignKeys = append(child.ForeignKeys, foreign)
	}
	*t.Definition = child.Table
}

// findColumns is nil unless the table has all the columns.
func findColumns(t *ddl.Table, names []ddl.Name) (places []int) {
	for _, name := range names {
		if t == nil {
			return nil
		}
		place := findColumn(t.Columns, name)
		if place < 0 {
			return nil
		}
		places = append(places, place)
	}
	return places
}

// noteUnknownColumns tells of the tables with files whose columns the schema was meant to give, and does not.
func (p *Plan) noteUnknownColumns() {
	const shown = 5
	var reasons []string
	for _, t := range p.Tables {
		if t.UnknownColumns != "" && len(t.Files) > 0 {
			reasons = append(reasons, t.Name+" ("+t.UnknownColumns+")")
		}
	}
	if len(reasons) > shown {
		reasons = append(reasons[:shown], "and "+number(int64(len(reasons)-shown))+" more")
	}
	if len(reasons) > 0 {
		p.Notes = append(p.Notes, "the schema does not give the columns of "+strings.Join(reasons, ", "))
	}
}

// tableKey is a foreign key, with its parent's name in the plan.
type tableKey struct {
	catalogKey
	parent string
}

package plan

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weighbridge/weighbridge/measure/ddl"
)

// Definition is a table as the statements so far leave it. Its foreign keys are in [Schema.Keys], and a column of a
// type from CREATE TYPE has only that type's name, since any file may give those. [New] puts them together.
type Definition struct {
	ddl.Table
	// Unknown says why the columns are not known.
	Unknown string `json:"unknown,omitempty"`

	// id is what the heirs of this table have among their parents. It is 0 until it has one.
	id      int
	parents []int
}

// Limits for one table, at or above those of the databases.
const (
	maxColumns   = 4096
	maxIndexes   = 1000
	maxIndexKeys = 64
	maxOmitted   = 100
)

func (t *Definition) clone() *Definition {
	c := *t
	c.Columns, c.Omitted, c.Indexes = slices.Clone(t.Columns), slices.Clone(t.Omitted), cloneIndexes(t.Indexes)
	return &c
}

func cloneIndexes(indexes []ddl.Index) []ddl.Index {
	indexes = slices.Clone(indexes)
	for i := range indexes {
		indexes[i].Keys, indexes[i].Include = slices.Clone(indexes[i].Keys), slices.Clone(indexes[i].Include)
	}
	return indexes
}

func (t *Definition) giveUp(why string) {
	if t.Unknown == "" {
		t.Table, t.Unknown = ddl.Table{}, why
	}
}

func (t *Definition) omit(what string) {
	switch {
	case len(t.Omitted) > maxOmitted || slices.Contains(t.Omitted, what):
	case len(t.Omitted) == maxOmitted:
		t.Omitted = append(t.Omitted, "and more")
	default:
		t.Omitted = append(t.Omitted, what)
	}
}

// findColumn gives a column's place, or -1. Letter case matters only where it tells two columns apart.
func findColumn(columns []ddl.Column, name ddl.Name) int {
	found := -1
	for i := range columns {
		if c := &columns[i].Name; len(c.Text) == len(name.Text) && strings.EqualFold(c.Text, name.Text) {
			if c.Folded() == name.Folded() {
				return i
			}
			found = i
		}
	}
	return found
}

// addColumn returns the column's place. One that the table has already, as by INHERITS, is merged with it.
func (t *Definition) addColumn(c ddl.Column) int {
	i := findColumn(t.Columns, c.Name)
	if i < 0 || t.Columns[i].Name.Folded() != c.Name.Folded() {
		t.Columns = append(t.Columns, c)
		return len(t.Columns) - 1
	}
	t.Columns[i].NotNull = t.Columns[i].NotNull || c.NotNull
	return i
}

// renumber changes the places of columns in the indexes.
func (t *Definition) renumber(place func(int) int) {
	for _, index := range t.Indexes {
		for i, key := range index.Keys {
			if key.Column >= 0 {
				index.Keys[i].Column = place(key.Column)
			}
		}
		for i, column := range index.Include {
			index.Include[i] = place(column)
		}
	}
}

// dropColumn drops the indexes that have the column, or as MySQL does, takes it out of them.
func (t *Definition) dropColumn(place int, shrinksIndexes bool) {
	var kept []ddl.Index
	for _, index := range t.Indexes {
		keys := len(index.Keys)
		index.Keys = slices.DeleteFunc(index.Keys, func(k ddl.Key) bool { return k.Column == place })
		if (len(index.Keys) == keys || shrinksIndexes && len(index.Keys) > 0) && !slices.Contains(index.Include, place) {
			kept = append(kept, index)
		}
	}
	t.Indexes = kept
	t.forget("column " + t.Columns[place].Name.Text + ":")
	t.Columns = slices.Delete(t.Columns, place, place+1)
	t.renumber(func(i int) int {
		if i > place {
			return i - 1
		}
		return i
	})
}

func (t *Definition) moveColumn(from, to int) {
	column := t.Columns[from]
	t.Columns = slices.Insert(slices.Delete(t.Columns, from, from+1), to, column)
	t.renumber(func(i int) int {
		switch {
		case i == from:
			return to
		case from < i && i <= to:
			return i - 1
		case to <= i && i < from:
			return i + 1
		}
		return i
	})
}

// forget removes what was omitted of something that is now dropped.
func (t *Definition) forget(prefix string) {
	t.Omitted = slices.DeleteFunc(t.Omitted, func(what string) bool {
		return len(what) >= len(prefix) && strings.EqualFold(what[:len(prefix)], prefix)
	})
}

func (t *Definition) findIndex(name string) int {
	return slices.IndexFunc(t.Indexes, func(index ddl.Index) bool { return strings.EqualFold(index.Name, name) })
}

func (t *Definition) primaryKey() int {
	return slices.IndexFunc(t.Indexes, func(index ddl.Index) bool { return index.Primary })
}

// addIndex replaces an index of the same name, and a primary key with a later one.
func (t *Definition) addIndex(index ddl.Index) {
	t.Indexes = slices.DeleteFunc(t.Indexes, func(old ddl.Index) bool {
		return old.Name == index.Name || old.Primary && index.Primary
	})
	if len(t.Indexes) == maxIndexes {
		t.omit("indexes past the first " + number(maxIndexes))
		return
	}
	t.Indexes = append(t.Indexes, index)
	for _, key := range index.Keys {
		if index.Primary && key.Column >= 0 {
			t.Columns[key.Column].NotNull = true
		}
	}
}

func (t *Definition) dropIndex(i int) {
	t.forget("index " + t.Indexes[i].Name + ":")
	t.Indexes = slices.Delete(t.Indexes, i, i+1)
}

// nameIndex makes up a name as PostgreSQL does. The label is "key" for a constraint, and "idx" for a plain index.
func (t *Definition) nameIndex(table Name, index ddl.Index, label string) string {
	var columns []string
	for _, key := range index.Keys {
		switch {
		case key.Function != "":
			columns = append(columns, key.Function)
		case key.Column < 0:
			columns = append(columns, "expr")
		default:
			columns = append(columns, t.Columns[key.Column].Name.Folded())
		}
	}
	for _, column := range index.Include {
		columns = append(columns, t.Columns[column].Name.Folded())
	}
	if index.Primary {
		return ddl.MadeUpName(table.table().Folded(), "", "pkey")
	}
	taken := make(map[string]bool, len(t.Indexes))
	for _, other := range t.Indexes {
		taken[other.Name] = true
	}
	return unusedName(table.table().Folded(), strings.Join(columns, "_"), label, taken)
}

// unusedName numbers a made-up name that is taken.
func unusedName(table, columns, label string, taken map[string]bool) string {
	name := ddl.MadeUpName(table, columns, label)
	for n := 1; taken[name]; n++ {
		name = ddl.MadeUpName(table, columns, label+strconv.Itoa(n))
	}
	return name
}

package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/database"
)

// foundTable is what a database has for one table of a plan: a table to count, a problem, or nothing.
type foundTable struct {
	table   *database.Table
	problem string
	// only is set if a table that inherits from this one has files of its own.
	only bool
	// isUnexpected is set if the plan's name, written in SQL, would not have led to the table.
	isUnexpected bool
}

func (f foundTable) isMissing() bool { return f.table == nil && f.problem == "" }

// schemas lists those that the plan's tables name.
func (p *Plan) schemas() []string {
	set := map[string]bool{}
	for _, t := range p.Tables {
		set[t.fullName().Schema] = true
	}
	delete(set, "")
	return slices.Sorted(maps.Keys(set))
}

// tableFinder looks a plan's names up in a database's catalog.
type tableFinder struct {
	tables []database.Table
	// bySpelling is keyed as the keys of a [nameIndex] are.
	bySpelling [3]map[string][]int
	// sharesSchemas is false if the database has none of the plan's schemas, as after a load under another name.
	sharesSchemas bool
	// planned has each name of the plan, without its schema.
	planned map[string]bool
}

func newTableFinder(p *Plan, tables []database.Table, emptySchemas []string) *tableFinder {
	f := &tableFinder{tables: tables, bySpelling: [3]map[string][]int{{}, {}, {}}, planned: map[string]bool{}}
	schemas := map[string]bool{}
	for _, schema := range emptySchemas {
		schemas[strings.ToLower(schema)] = true
	}
	for i, table := range tables {
		for level, key := range spellings(table.Name) {
			f.bySpelling[level][key] = append(f.bySpelling[level][key], i)
		}
		schemas[strings.ToLower(table.Schema)] = true
	}
	f.sharesSchemas = slices.ContainsFunc(p.schemas(), func(schema string) bool { return schemas[strings.ToLower(schema)] })
	for _, t := range p.Tables {
		f.planned[t.fullName().Table] = true
	}
	return f
}

// find gives every table that a plan's table could be.
func (f *tableFinder) find(t Table) []int {
	name := t.fullName()
	isVisible := func(i int) bool { return f.tables[i].Visible }
	if t.Schema == "" {
		// The whole name comes first, since a dot may be a part of it.
		found := f.findWithin(t.Name, isVisible)
		if len(found) > 0 {
			return found
		}
	}
	switch {
	case name.Schema == "":
		return f.findWithin(name.Table, func(int) bool { return true })
	case !f.sharesSchemas:
		return f.findWithin(name.Table, isVisible)
	}
	found := f.findWithin(name.Table, func(i int) bool { return strings.EqualFold(f.tables[i].Schema, name.Schema) })
	return prefer(found, func(i int) bool { return f.tables[i].Schema == name.Schema })
}

// findWithin tries the spellings of a name from the strictest to the loosest.
func (f *tableFinder) findWithin(name string, within func(int) bool) []int {
	for level, key := range spellings(name) {
		found := filter(f.bySpelling[level][key], within)
		if key == "" || len(found) == 0 {
			continue
		}
		// A plan does not know whether Orders was quoted, so it may mean "Orders" or orders.
		folded := strings.ToLower(name)
		if level == 0 && folded != name && !f.planned[folded] {
			found = append(found, filter(f.bySpelling[0][folded], within)...)
		}
		// A table that has just the name of another of the plan's is that one's.
		return filter(found, func(i int) bool { return level == 0 || !f.planned[f.tables[i].Name] })
	}
	return nil
}

// findTables gives a result for each of the plan's tables.
func (p *Plan) findTables(tables []database.Table, emptySchemas []string) []foundTable {
	finder := newTableFinder(p, tables, emptySchemas)
	candidates := make([][]int, len(p.Tables))
	claims := map[int][]string{}
	isAncestor := map[int]bool{}
	// guessedSchemas are where the tables were found whose names have no schema. "" stands for the search path.
	guessedSchemas := map[string]bool{}
	var markAncestors func(i int)
	markAncestors = func(i int) {
		for _, parent := range tables[i].Parents {
			if !isAncestor[parent] {
				isAncestor[parent] = true
				markAncestors(parent)
			}
		}
	}
	for i, t := range p.Tables {
		candidates[i] = finder.find(t)
		if len(candidates[i]) == 1 && len(t.Files) > 0 {
			claims[candidates[i][0]] = append(claims[candidates[i][0]], t.Name)
			markAncestors(candidates[i][0])
			if t.fullName().Schema == "" {
				guessedSchemas[schemaOffPath(tables[candidates[i][0]])] = true
			}
		}
	}
	results := make([]foundTable, len(p.Tables))
	for i, found := range candidates {
		switch {
		case len(found) == 0:
		case len(found) > 1:
			results[i].problem = fmt.Sprintf("it could be %s or %s", tables[found[0]], tables[found[1]])
		case len(claims[found[0]]) > 1:
			results[i].problem = fmt.Sprintf("%s could hold %s or %s", tables[found[0]], claims[found[0]][0], claims[found[0]][1])
		case tables[found[0]].View:
			results[i].problem = fmt.Sprintf("%s is a view", tables[found[0]])
		case p.Tables[i].fullName().Schema == "" && !tables[found[0]].Visible && len(guessedSchemas) > 1:
			// It may be a backup of a table that was never loaded.
			results[i].problem = fmt.Sprintf("only %s has that name, apart from the other tables; if it is the one, put its schema on the search_path", tables[found[0]])
		default:
			table := &tables[found[0]]
			results[i] = foundTable{table: table, only: isAncestor[found[0]], isUnexpected: !p.Tables[i].leadsTo(*table)}
		}
	}
	return results
}

func schemaOffPath(table database.Table) string {
	if table.Visible {
		return ""
	}
	return table.Schema
}

func (t Table) leadsTo(table database.Table) bool {
	if t.Schema == "" && table.Visible && strings.EqualFold(t.Name, table.Name) {
		return true
	}
	return strings.EqualFold(t.fullName().String(), table.String())
}

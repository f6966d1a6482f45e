package plan

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weighbridge/weighbridge/measure/ddl"
)

// postgresName is what PostgreSQL calls a foreign key that was given no name.
func postgresName(table Name, columns []ddl.Name) ddl.Name {
	const most = 32 // More cannot fit in a name.
	var folded []string
	for _, column := range columns[:min(len(columns), most)] {
		folded = append(folded, column.Folded())
	}
	return ddl.Name{Text: ddl.MadeUpName(table.table().Folded(), strings.Join(folded, "_"), "fkey"), Quoted: true}
}

// keysCalled finds a table's foreign keys by their constraint name. An unnamed key matches the name
// that PostgreSQL or MySQL would generate for it.
func (d *draft) keysCalled(table Name, constraint string) []*Key {
	keys := d.keysOf(table)
	last := 0
	for _, key := range keys {
		if key.Constraint == "" && key.mysqlNumber == 0 {
			key.mysqlNumber = last + 1
		}
		last = max(last, key.mysqlNumber)
	}
	return slices.DeleteFunc(keys, func(key *Key) bool {
		if key.Constraint != "" {
			return !strings.EqualFold(constraint, key.Constraint)
		}
		mysqlName := table.Table + "_ibfk_" + strconv.Itoa(key.mysqlNumber)
		return !strings.EqualFold(constraint, key.Name.Text) && !strings.EqualFold(constraint, mysqlName)
	})
}

func (d *draft) dropConstraint(table Name, constraint string) (found bool) {
	for _, key := range d.keysCalled(table, constraint) {
		*key = Key{}
		found = true
		d.changed = true
	}
	return found
}

func (d *draft) renameConstraint(table Name, constraint string, to ddl.Name) {
	for _, key := range d.keysCalled(table, constraint) {
		key.Constraint, key.Name, d.changed = to.Text, to, true
	}
}

func indexOfName(names []ddl.Name, name string) int {
	return slices.IndexFunc(names, func(n ddl.Name) bool { return strings.EqualFold(n.Text, name) })
}

func (d *draft) dropColumn(table Name, column string) {
	for _, key := range d.keysOf(table) {
		if indexOfName(key.Columns, column) >= 0 {
			*key, d.changed = Key{}, true
		}
	}
}

// renameColumn renames a column at both ends of the foreign keys.
func (d *draft) renameColumn(table Name, column string, to ddl.Name) {
	rename := func(columns *[]ddl.Name) {
		if i := indexOfName(*columns, column); i >= 0 {
			*columns = slices.Clone(*columns) // The schema that the draft copied shares this slice.
			(*columns)[i] = to
			d.changed = true
		}
	}
	for _, key := range d.keysOf(table) {
		rename(&key.Columns)
	}
	for _, i := range d.find(asParent, table) {
		rename(&d.Keys[i].ParentColumns)
	}
}

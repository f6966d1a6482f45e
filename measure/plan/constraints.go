package plan

import (
	"slices"
	"strconv"
	"strings"
)

// postgresName is what PostgreSQL calls a foreign key that was given no name.
func postgresName(table string, columns []string) string {
	const room = 63 - len("__fkey")
	joined := strings.Join(columns, "_")
	tableBytes := min(len(table), max((room+1)/2, room-len(joined)))
	return table[:tableBytes] + "_" + joined[:min(len(joined), room-tableBytes)] + "_fkey"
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
		return !strings.EqualFold(constraint, key.postgresName) && !strings.EqualFold(constraint, mysqlName)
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

func (d *draft) renameConstraint(table Name, constraint, to string) {
	for _, key := range d.keysCalled(table, constraint) {
		key.Constraint, d.changed = to, true
	}
}

func (k *Key) columnIndex(column string) int {
	return slices.IndexFunc(k.columns, func(c string) bool { return strings.EqualFold(c, column) })
}

func (d *draft) dropColumn(table Name, column string) {
	for _, key := range d.keysOf(table) {
		if key.columnIndex(column) >= 0 {
			*key, d.changed = Key{}, true
		}
	}
}

func (d *draft) renameColumn(table Name, column, to string) {
	for _, key := range d.keysOf(table) {
		i := key.columnIndex(column)
		if i >= 0 {
			key.columns = slices.Clone(key.columns) // The schema that the draft copied shares this slice.
			key.columns[i] = to
			d.changed = true
		}
	}
}

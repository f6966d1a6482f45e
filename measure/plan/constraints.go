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

// keysCalled finds a table's foreign keys by the name that they were given, or else by the one that
// PostgreSQL or MySQL made up.
func (d *draft) keysCalled(table Name, constraint string) []*Key {
	keys, last := d.keysOf(table), 0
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
		return !strings.EqualFold(constraint, key.postgresName) && !strings.EqualFold(constraint, table.Table+"_ibfk_"+strconv.Itoa(key.mysqlNumber))
	})
}

func (d *draft) dropConstraint(table Name, constraint string) (found bool) {
	for _, key := range d.keysCalled(table, constraint) {
		*key, found, d.changed = Key{}, true, true
	}
	return found
}

func (d *draft) renameConstraint(table Name, constraint, to string) {
	for _, key := range d.keysCalled(table, constraint) {
		key.Constraint, d.changed = to, true
	}
}

func (k *Key) placeOf(column string) int {
	return slices.IndexFunc(k.columns, func(c string) bool { return strings.EqualFold(c, column) })
}

func (d *draft) dropColumn(table Name, column string) {
	for _, key := range d.keysOf(table) {
		if key.placeOf(column) >= 0 {
			*key, d.changed = Key{}, true
		}
	}
}

func (d *draft) renameColumn(table Name, column, to string) {
	for _, key := range d.keysOf(table) {
		if i := key.placeOf(column); i >= 0 {
			key.columns, d.changed = slices.Clone(key.columns), true // The schema before the draft shares them.
			key.columns[i] = to
		}
	}
}

package plan

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/ddl"
)

// draft is a schema that statements can still change. A dropped table or key stays in its list with an
// empty name until finish, so that the positions in the index stay valid.
type draft struct {
	Schema
	// index gives the positions of a table's name in each role. It is built on demand, and covers the
	// first indexed[role] names, so a schema that drops and renames nothing never pays for it.
	index   map[indexKey][]int
	indexed [roles]int
	// everCreated has every table and schema that was created, in lower case. With it, a dump of many
	// databases with the same table names needs no search for each DROP.
	everCreated map[Name]bool
	// dropped are the tables that were dropped without CASCADE. Keys that refer to one survive if it is
	// created again, as happens in a MySQL dump and when SQLite rebuilds a table.
	dropped []Name
	changed bool
	// steps counts the names that searches have visited.
	steps   int
	notes   []string
	defined definitionIndex
}

// role says which list of a schema a table's name is in, and at which end of a key.
type role int

const (
	asTable role = iota
	asMentioned
	asChild
	asParent
	asPartition
	asWhole
	roles
)

// indexKey is a key of the draft's index: a role, and a table's name in lower case.
type indexKey struct {
	role  role
	table string
}

// maxSteps limits the searches for dropped and renamed tables to about a second.
const maxSteps = 50_000_000

func newDraft(s *Schema) *draft {
	d := &draft{index: map[indexKey][]int{}, everCreated: map[Name]bool{}}
	d.Tables = slices.Clone(s.Tables)
	d.Mentioned = slices.Clone(s.Mentioned)
	d.Keys = slices.Clone(s.Keys)
	d.Partitions = slices.Clone(s.Partitions)
	d.Files = slices.Clone(s.Files)
	d.Unread = slices.Clone(s.Unread)
	d.Open = s.Open
	d.Definitions = make([]*Definition, len(s.Tables))
	copy(d.Definitions, s.Definitions)
	d.Types = map[string]ddl.Column{}
	maps.Copy(d.Types, s.Types)
	d.early, d.lastID = slices.Clone(s.early), s.lastID
	d.defined = definitionIndex{byName: map[[2]string]int{}, isOwn: map[*Definition]bool{}}
	return d
}

func (d *draft) check() error {
	if d.steps > maxSteps {
		return errors.New("drops and renames too much to follow; give a dump of the schema as it is now")
	}
	return d.checkSize()
}

// name returns the name at position i of a role, or nil if i is past the end.
func (d *draft) name(r role, i int) *Name {
	switch {
	case r == asTable && i < len(d.Tables):
		return &d.Tables[i]
	case r == asMentioned && i < len(d.Mentioned):
		return &d.Mentioned[i]
	case r == asChild && i < len(d.Keys):
		return &d.Keys[i].Child
	case r == asParent && i < len(d.Keys):
		return &d.Keys[i].Parent
	case r == asPartition && i < len(d.Partitions):
		return &d.Partitions[i].Child
	case r == asWhole && i < len(d.Partitions):
		return &d.Partitions[i].Parent
	}
	return nil
}

func (n Name) folded() Name {
	return Name{Schema: strings.ToLower(n.Schema), Table: strings.ToLower(n.Table)}
}

func (d *draft) updateIndex(r role) {
	for ; d.name(r, d.indexed[r]) != nil; d.indexed[r]++ {
		name := d.name(r, d.indexed[r]).folded()
		m := indexKey{r, name.Table}
		d.index[m] = append(d.index[m], d.indexed[r])
		if r == asTable {
			d.noteCreated(name)
		}
	}
}

// noteCreated records a created table, whose name must be in lower case, and also its schema.
func (d *draft) noteCreated(name Name) {
	d.everCreated[name] = true
	d.everCreated[Name{Schema: name.Schema}] = true
}

// tablesIn lists the tables of a schema or a database.
func (d *draft) tablesIn(schema string) (tables []Name) {
	d.updateIndex(asTable)
	holdsBare := oneOf(schema, defaultSchemas)
	if schema == "" || d.steps > maxSteps || !holdsBare && !d.everCreated[Name{Schema: strings.ToLower(schema)}] {
		return nil
	}
	d.steps += len(d.Tables)
	for _, table := range d.Tables {
		if table.Table != "" && (strings.EqualFold(table.Schema, schema) || holdsBare && table.Schema == "") {
			tables = append(tables, table)
		}
	}
	return tables
}

// withName lists the positions in a role of every table with this name, in any schema.
func (d *draft) withName(r role, table string) []int {
	d.updateIndex(r)
	m := indexKey{r, strings.ToLower(table)}
	positions := d.index[m]
	if len(positions) > 0 && table != "" {
		d.steps += len(positions)
		d.index[m] = slices.DeleteFunc(positions, func(i int) bool { return !strings.EqualFold(d.name(r, i).Table, table) })
		return d.index[m]
	}
	return nil
}

// find lists the positions in a role of one table.
func (d *draft) find(r role, table Name) []int {
	// Letter case matters only where it tells two tables apart.
	created := d.withName(asTable, table.Table)
	exact := slices.ContainsFunc(created, func(i int) bool { return d.Tables[i].Table != d.Tables[created[0]].Table })
	return filter(d.withName(r, table.Table), func(i int) bool {
		name := *d.name(r, i)
		if r == asParent && name.Schema == "" && strings.EqualFold(d.Keys[i].Child.Schema, table.Schema) {
			name.Schema = table.Schema
		}
		return sameSchema(name, table) && (!exact || name.Table == table.Table)
	})
}

func sameSchema(a, b Name) bool {
	mayBeBare := func(n Name) bool { return n.Implied || oneOf(n.Schema, defaultSchemas) }
	return strings.EqualFold(a.Schema, b.Schema) || a.Schema == "" && mayBeBare(b) || b.Schema == "" && mayBeBare(a)
}

// dropTable ignores a table that does not exist yet, since dumps drop each table before they create it.
func (d *draft) dropTable(table Name, cascade bool) (found bool) {
	d.updateIndex(asTable)
	if table.Schema != "" && !d.everCreated[table.folded()] && !d.everCreated[Name{Table: table.folded().Table}] {
		return false
	}
	positions := d.find(asTable, table)
	if len(positions) == 0 {
		return false
	}
	table = d.Tables[positions[0]]
	var parts []Name
	for _, i := range d.find(asWhole, table) {
		parts = append(parts, d.Partitions[i].Child)
	}
	if cascade {
		d.erase(table, asParent)
	} else {
		d.dropped = append(d.dropped, table)
	}
	d.erase(table, asMentioned, asChild, asPartition, asWhole, asTable)
	for _, part := range parts {
		d.dropTable(part, cascade)
	}
	return true
}

func (d *draft) erase(table Name, from ...role) {
	for _, r := range from {
		for _, i := range d.find(r, table) {
			*d.name(r, i), d.changed = Name{}, true
		}
	}
}

// renameTable leaves the table in its schema unless the new name has one.
func (d *draft) renameTable(table, to Name) (found bool) {
	var positions [roles][]int
	for r := range roles {
		positions[r] = d.find(r, table)
	}
	for r := range roles {
		for _, i := range positions[r] {
			name := d.name(r, i)
			m := (indexKey{r, strings.ToLower(to.Table)})
			if !strings.EqualFold(name.Table, to.Table) {
				d.index[m] = append(d.index[m], i)
			}
			name.Table, name.TableQuoted = to.Table, to.TableQuoted
			if to.isQualified() {
				*name = to
			}
			found, d.changed = true, true
			if r == asTable {
				d.noteCreated(name.folded())
			}
		}
		d.withName(r, table.Table) // This prunes the index of the old name, which may be used again.
	}
	return found
}

// keysOf lists a table's foreign keys, oldest first.
func (d *draft) keysOf(table Name) (keys []*Key) {
	for _, i := range slices.Sorted(slices.Values(d.find(asChild, table))) {
		if d.Keys[i].Parent.Table != "" {
			keys = append(keys, &d.Keys[i])
		}
	}
	return keys
}

func (d *draft) finish() Schema {
	for _, table := range d.dropped {
		if d.steps <= maxSteps && len(d.find(asTable, table)) == 0 {
			d.erase(table, asParent)
		}
	}
	isGone := func(n Name) bool { return n.Table == "" }
	lacksAnEnd := func(k Key) bool { return isGone(k.Child) || isGone(k.Parent) }
	definitions := d.finishDefinitions()
	return Schema{
		Definitions: definitions, Types: d.Types, early: d.early, lastID: d.lastID,
		Tables:     slices.DeleteFunc(d.Tables, isGone),
		Mentioned:  slices.DeleteFunc(d.Mentioned, isGone),
		Keys:       slices.DeleteFunc(d.Keys, lacksAnEnd),
		Partitions: slices.DeleteFunc(d.Partitions, lacksAnEnd),
		Files:      d.Files, Unread: d.Unread, Open: d.Open,
	}
}

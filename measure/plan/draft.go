package plan

import (
	"errors"
	"slices"
	"strings"
)

// draft is a schema that statements can still change. Until finish, what was dropped stays in its
// place with no name, so that the index holds.
type draft struct {
	Schema
	// index has the first indexed[role] names of each role. A schema that drops nothing needs none.
	index   map[mention][]int
	indexed [roles]int
	// everMade has the indexed tables in lower case. It spares a dump of many databases a search of their namesakes.
	everMade map[Name]bool
	// dropped are the tables that went without CASCADE. The keys that refer to them stay if they come
	// back, as they do in a MySQL dump and when SQLite rebuilds a table.
	dropped []Name
	changed bool
	steps   int
	notes   []string
}

// role is the place of a name in a schema.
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

// mention has a table's name in lower case.
type mention struct {
	role  role
	table string
}

// maxSteps is about a second of looking at names.
const maxSteps = 50_000_000

func newDraft(s *Schema) *draft {
	d := &draft{index: map[mention][]int{}, everMade: map[Name]bool{}}
	d.Tables, d.Mentioned = slices.Clone(s.Tables), slices.Clone(s.Mentioned)
	d.Keys, d.Partitions = slices.Clone(s.Keys), slices.Clone(s.Partitions)
	d.Files, d.Unread, d.Open = slices.Clone(s.Files), slices.Clone(s.Unread), s.Open
	return d
}

func (d *draft) check() error {
	if d.steps > maxSteps {
		return errors.New("drops and renames too much to follow; give a dump of the schema as it is now")
	}
	return d.checkSize()
}

// name is nil past the last.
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
		m := mention{r, name.Table}
		if d.index[m] = append(d.index[m], d.indexed[r]); r == asTable {
			d.noteMade(name)
		}
	}
}

// noteMade takes a folded name. A name with no table stands for its schema.
func (d *draft) noteMade(name Name) {
	d.everMade[name], d.everMade[Name{Schema: name.Schema}] = true, true
}

// tablesIn lists the tables of a schema or a database.
func (d *draft) tablesIn(schema string) (tables []Name) {
	d.updateIndex(asTable)
	holdsBare := oneOf(schema, defaultSchemas)
	if schema == "" || d.steps > maxSteps || !holdsBare && !d.everMade[Name{Schema: strings.ToLower(schema)}] {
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

// namesakes are the places in a role of any table of this name, whatever its schema.
func (d *draft) namesakes(r role, table string) []int {
	d.updateIndex(r)
	m := mention{r, strings.ToLower(table)}
	if places := d.index[m]; len(places) > 0 && table != "" {
		d.steps += len(places)
		d.index[m] = slices.DeleteFunc(places, func(i int) bool { return !strings.EqualFold(d.name(r, i).Table, table) })
		return d.index[m]
	}
	return nil
}

// find lists the places of a table in a role.
func (d *draft) find(r role, table Name) []int {
	// Letter case matters only where it tells two tables apart.
	created := d.namesakes(asTable, table.Table)
	exact := slices.ContainsFunc(created, func(i int) bool { return d.Tables[i].Table != d.Tables[created[0]].Table })
	return filter(d.namesakes(r, table.Table), func(i int) bool {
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

// dropTable does nothing to a table that has yet to be created: dumps drop what they are about to make.
func (d *draft) dropTable(table Name, cascade bool) (found bool) {
	if d.updateIndex(asTable); table.Schema != "" && !d.everMade[table.folded()] && !d.everMade[Name{Table: table.folded().Table}] {
		return false
	}
	places := d.find(asTable, table)
	if len(places) == 0 {
		return false
	}
	table = d.Tables[places[0]]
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
	var places [roles][]int
	for r := range roles {
		places[r] = d.find(r, table)
	}
	for r := range roles {
		for _, i := range places[r] {
			name := d.name(r, i)
			if m := (mention{r, strings.ToLower(to.Table)}); !strings.EqualFold(name.Table, to.Table) {
				d.index[m] = append(d.index[m], i)
			}
			if name.Table = to.Table; to.isQualified() {
				*name = to
			}
			if found, d.changed = true, true; r == asTable {
				d.noteMade(name.folded())
			}
		}
		d.namesakes(r, table.Table) // It forgets the old name, which may come back.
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
	return Schema{
		Tables: slices.DeleteFunc(d.Tables, isGone), Mentioned: slices.DeleteFunc(d.Mentioned, isGone),
		Keys: slices.DeleteFunc(d.Keys, lacksAnEnd), Partitions: slices.DeleteFunc(d.Partitions, lacksAnEnd),
		Files: d.Files, Unread: d.Unread, Open: d.Open,
	}
}

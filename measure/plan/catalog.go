package plan

import (
	"fmt"
	"slices"
	"strings"
)

// catalog is a schema in which each table is known by its index in names.
type catalog struct {
	names []Name
	// byTable and byFullName have keys in lower case.
	byTable, byFullName map[string][]int
	// towardsRoot leads from a partition towards its top-level table; for any other table it is the table itself.
	towardsRoot []int
	// partOf has the table or partition that is directly above each partition.
	partOf map[int]int
	// edges has the child and the parent of each foreign key.
	edges [][2]int
	// keys has the key of each edge, and created the table of each of the schema's Tables.
	keys    []catalogKey
	created []int
}

// catalogKey is a foreign key, with the table or partition that has it.
type catalogKey struct {
	Key
	owner Name
}

func newCatalog(s *Schema) (*catalog, error) {
	c := &catalog{byTable: map[string][]int{}, byFullName: map[string][]int{}, partOf: map[int]int{}}
	for _, name := range s.Tables {
		found := c.findExactly(name)
		if found == nil {
			found = []int{c.add(name)}
		}
		c.created = append(c.created, found[0])
	}
	for _, name := range s.Mentioned {
		if _, err := c.resolve(name, ""); err != nil {
			return nil, err
		}
	}
	for _, partition := range s.Partitions {
		edge, err := c.resolveKey(partition)
		if err != nil {
			return nil, err
		}
		part := edge[0]
		if c.root(part) == part && c.root(edge[1]) != part {
			c.towardsRoot[part] = c.root(edge[1])
			c.partOf[part] = edge[1]
		}
	}
	type identity struct {
		edge       [2]int
		constraint string
	}
	seen := make(map[identity]bool, len(s.Keys))
	c.edges, c.keys = slices.Grow(c.edges, len(s.Keys)), slices.Grow(c.keys, len(s.Keys))
	for _, key := range s.Keys {
		edge, err := c.resolveKey(key)
		if err != nil {
			return nil, err
		}
		id := identity{[2]int{c.root(edge[0]), c.root(edge[1])}, key.Constraint}
		if key.Constraint == "" || !seen[id] {
			seen[id] = true
			c.edges = append(c.edges, id.edge)
			c.keys = append(c.keys, catalogKey{key, c.names[edge[0]]})
		}
	}
	return c, (&Schema{Tables: c.names}).checkSize()
}

func (c *catalog) add(name Name) int {
	i := len(c.names)
	c.names = append(c.names, name)
	c.towardsRoot = append(c.towardsRoot, i)
	table := strings.ToLower(name.Table)
	full := strings.ToLower(name.String())
	c.byTable[table] = append(c.byTable[table], i)
	c.byFullName[full] = append(c.byFullName[full], i)
	return i
}

// root returns the top-level table of a partition, or the table itself if it is no partition.
func (c *catalog) root(i int) int {
	for c.towardsRoot[i] != i {
		c.towardsRoot[i] = c.towardsRoot[c.towardsRoot[i]]
		i = c.towardsRoot[i]
	}
	return i
}

func (c *catalog) resolveKey(key Key) (edge [2]int, err error) {
	edge[0], err = c.resolve(key.Child, "")
	if err == nil {
		edge[1], err = c.resolve(key.Parent, c.names[edge[0]].Schema)
	}
	return edge, err
}

// resolve finds the table that a key names. A table that no schema file created is added.
func (c *catalog) resolve(name Name, childSchema string) (int, error) {
	found := c.byFullName[strings.ToLower(name.String())]
	if len(found) == 0 {
		found = c.byTable[strings.ToLower(name.Table)]
		if name.isQualified() {
			found = filter(found, func(i int) bool { return !c.names[i].isQualified() })
		}
	}
	found = prefer(found, func(i int) bool { return c.names[i].Table == name.Table })
	found = prefer(found, func(i int) bool { return name.isQualified() && c.names[i].Schema == name.Schema })
	found = c.preferSchema(found, childSchema)
	found = prefer(found, func(i int) bool { return oneOf(c.names[i].Schema, defaultSchemas) })
	switch len(found) {
	case 0:
		return c.add(name), nil
	case 1:
		return found[0], nil
	default:
		return 0, fmt.Errorf("the schema names %s, which could be %s or %s; write it in full", name, c.names[found[0]], c.names[found[1]])
	}
}

// label is a table's name without its schema, unless another table has the same name.
func (c *catalog) label(i int) string {
	if len(c.byTable[strings.ToLower(c.names[i].Table)]) > 1 {
		return c.names[i].String()
	}
	return c.names[i].Table
}

func filter(tables []int, keep func(int) bool) []int {
	var kept []int
	for _, i := range tables {
		if keep(i) {
			kept = append(kept, i)
		}
	}
	return kept
}

// prefer keeps the better of several candidate tables, or all of them if none is better.
func prefer(tables []int, better func(int) bool) []int {
	if len(tables) > 1 {
		kept := filter(tables, better)
		if len(kept) > 0 {
			return kept
		}
	}
	return tables
}

func (c *catalog) preferSchema(tables []int, schema string) []int {
	return prefer(tables, func(i int) bool { return strings.EqualFold(c.names[i].Schema, schema) })
}

package plan

import (
	"fmt"
	"slices"
	"strings"
)

// catalog is a schema with each name resolved to a table's number.
type catalog struct {
	names []Name
	// byTable and byFullName have keys in lower case.
	byTable, byFullName map[string][]int
	// whole is the table that each is a partition of, or else itself.
	whole []int
	// partOf has the table or partition that is directly above each partition.
	partOf map[int]int
	// edges are child and parent, one for each foreign key.
	edges [][2]int
}

func newCatalog(s *Schema) (*catalog, error) {
	c := &catalog{byTable: map[string][]int{}, byFullName: map[string][]int{}, partOf: map[int]int{}}
	for _, name := range s.Tables {
		if !slices.ContainsFunc(c.byFullName[strings.ToLower(name.String())], func(i int) bool { return c.names[i].Table == name.Table }) {
			c.add(name)
		}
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
		if part := edge[0]; c.root(part) == part && c.root(edge[1]) != part {
			c.whole[part], c.partOf[part] = c.root(edge[1]), edge[1]
		}
	}
	type identity struct {
		edge       [2]int
		constraint string
	}
	seen := map[identity]bool{}
	for _, key := range s.Keys {
		edge, err := c.resolveKey(key)
		if err != nil {
			return nil, err
		}
		id := identity{[2]int{c.root(edge[0]), c.root(edge[1])}, key.Constraint}
		if key.Constraint == "" || !seen[id] {
			seen[id] = true
			c.edges = append(c.edges, id.edge)
		}
	}
	return c, (&Schema{Tables: c.names}).checkSize()
}

func (c *catalog) add(name Name) int {
	i := len(c.names)
	c.names, c.whole = append(c.names, name), append(c.whole, i)
	table, full := strings.ToLower(name.Table), strings.ToLower(name.String())
	c.byTable[table], c.byFullName[full] = append(c.byTable[table], i), append(c.byFullName[full], i)
	return i
}

func (c *catalog) root(i int) int {
	for c.whole[i] != i {
		c.whole[i] = c.whole[c.whole[i]]
		i = c.whole[i]
	}
	return i
}

func (c *catalog) resolveKey(key Key) (edge [2]int, err error) {
	if edge[0], err = c.resolve(key.Child, ""); err == nil {
		edge[1], err = c.resolve(key.Parent, c.names[edge[0]].Schema)
	}
	return edge, err
}

// resolve finds the table that a key names, and adds one that no file created.
func (c *catalog) resolve(name Name, childSchema string) (int, error) {
	found := c.byFullName[strings.ToLower(name.String())]
	if len(found) == 0 {
		found = c.byTable[strings.ToLower(name.Table)]
		if name.isQualified() {
			found = filter(found, func(i int) bool { return !c.names[i].isQualified() })
		}
	}
	found = prefer(found, func(i int) bool { return c.names[i].Table == name.Table })
	found = prefer(found, func(i int) bool { return strings.EqualFold(c.names[i].Schema, childSchema) })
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

// label is the bare name, unless another table has it too.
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

// prefer narrows a choice, unless that would leave nothing.
func prefer(tables []int, better func(int) bool) []int {
	if len(tables) > 1 {
		if kept := filter(tables, better); len(kept) > 0 {
			return kept
		}
	}
	return tables
}

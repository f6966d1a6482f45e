package plan

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Name is a table as a schema file spells it.
type Name struct {
	Schema string `json:"schema,omitempty"`
	Table  string `json:"table"`
	// Implied is set when Schema comes from SET search_path or USE.
	Implied bool `json:"implied,omitempty"`
}

func (n Name) String() string {
	if n.Schema == "" {
		return n.Table
	}
	return n.Schema + "." + n.Table
}

func (n Name) isQualified() bool { return n.Schema != "" && !n.Implied }

// parseName reads a name in a list, where any part may be quoted.
func parseName(text string) Name {
	var name Name
	for part := range strings.SplitSeq(text, ".") {
		name = Name{Schema: name.Table, Table: strings.Trim(part, " \"`[]'")}
	}
	return name
}

// Key is a foreign key: Child can be loaded only after Parent.
type Key struct {
	Child      Name   `json:"child"`
	Parent     Name   `json:"parent"`
	Constraint string `json:"constraint,omitempty"`
}

// Schema is what some schema files say. The zero value is empty and ready to Read.
type Schema struct {
	Tables []Name `json:"tables"`
	Keys   []Key  `json:"keys"`
	// Mentioned are the tables that a list gives no parent. Another file may spell them more fully.
	Mentioned []Name `json:"mentioned,omitempty"`
	// Partitions pairs each partition, as Child, with the table that it is a part of.
	Partitions []Key `json:"partitions,omitempty"`
}

// Read adds the tables and keys of SQL DDL, or of a child,parent list. The notes are sentences on
// what it passed over. After an error the schema is as it was.
func (s *Schema) Read(r io.Reader) (notes []string, err error) {
	text, err := readText(r, MaxSchemaBytes)
	switch {
	case errors.As(err, new(tooLargeError)):
		return nil, fmt.Errorf("%w; dump it without data (pg_dump --schema-only, mysqldump --no-data)", err)
	case err != nil:
		return nil, err
	case strings.HasPrefix(text, "PGDMP"):
		return nil, errors.New("is a pg_dump archive; turn it into SQL with pg_restore --schema-only -f schema.sql")
	case strings.Contains(text[:min(len(text), 512)], "\x00"):
		return nil, errors.New("is not text; give SQL or CSV, unpacked, as UTF-8 or as UTF-16 with a byte order mark")
	}
	sum := *s
	ddl := ddlReader{lexer: lexer{text: text}, found: &sum}
	if err = ddl.read(); !ddl.isSQL && !ddl.includes {
		err = sum.readKeyList(text)
	}
	if err != nil {
		return nil, err
	}
	if len(sum.Tables) == len(s.Tables) && len(sum.Keys) == len(s.Keys) && len(sum.Mentioned) == len(s.Mentioned) {
		notes = append(notes, "has no tables and no foreign keys")
	}
	if ddl.includes {
		notes = append(notes, "includes other files, which are not read; give each as a schema file")
	}
	if ddl.drops {
		notes = append(notes, "drops a constraint, which is not followed; give a dump of the schema as it is now")
	}
	if ddl.renames {
		notes = append(notes, "renames a table, which is not followed; give a dump of the schema as it is now")
	}
	*s = sum
	return notes, nil
}

func (s *Schema) checkSize() error {
	if max(len(s.Tables), len(s.Mentioned), len(s.Partitions)) > MaxTables || len(s.Keys) > MaxKeys {
		return fmt.Errorf("the schema is past the limit of %s tables and %s foreign keys", number(MaxTables), number(MaxKeys))
	}
	return nil
}

// catalog is a schema with each name resolved to a table's number.
type catalog struct {
	names []Name
	// byTable and byFullName have keys in lower case.
	byTable, byFullName map[string][]int
	// whole is the table that each is a partition of, or else itself.
	whole []int
	// edges are child and parent, one for each foreign key.
	edges [][2]int
}

func newCatalog(s *Schema) (*catalog, error) {
	c := &catalog{byTable: map[string][]int{}, byFullName: map[string][]int{}}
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
		c.whole[c.root(edge[0])] = c.root(edge[1])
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
	found = prefer(found, func(i int) bool { return oneOf(c.names[i].Schema, "public dbo") })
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

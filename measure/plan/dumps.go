package plan

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

const parallelDumpNote = "the schedule loads a dump's tables in parallel, as pg_restore -j and myloader do; " +
	"for a dump that one client reads as SQL, plan on one worker"

func (f File) isInDump() bool { return f.outcome != nil && f.outcome.Format.Dump != "" }

// isDumpedTable is false for the estimate of a dump as a whole.
func (f File) isDumpedTable() bool { return f.isInDump() && f.outcome.Format.Table != "" }

// dumpPath is the file of the table's dump, or its folder if the dump is one.
func (f File) dumpPath() string {
	path := f.outcome.File()
	if f.outcome.FolderVersion == "" {
		return path
	}
	folder, _ := filepath.Split(path) // Unlike Dir, it leaves the slashes of a URL alone.
	return cmp.Or(folder, ".")
}

// dumpName is the name that a table has in its dump, with the database as part of the schema if the dump has several.
func (f File) dumpName() Name {
	o := f.outcome
	return Name{Schema: o.Format.Schema, Table: o.Format.Table}.within(o.Format.Database)
}

// within keeps apart the tables of different databases, which may have the same names.
func (n Name) within(database string) Name {
	if database != "" {
		n.Schema = strings.TrimSuffix(database+"."+n.Schema, ".")
	}
	return n
}

// readDumps gives the schema that the dumps among some files carry, and the paths of those dumps.
func readDumps(files []File) (schema *Schema, paths, notes []string) {
	schema = new(Schema)
	definedIn := map[string]string{}
	isNoted := map[[2]string]bool{}
	for _, file := range files {
		if !file.isInDump() {
			continue
		}
		path := file.dumpPath()
		if file.lacksDDL != "" {
			schema.Unread = append(schema.Unread, Unread{File: path, Text: file.lacksDDL})
		}
		if file.ddl == "" {
			continue
		}
		paths = append(paths, path)
		part := file.readDDL()
		for _, table := range part.Tables {
			earlier, isRepeat := definedIn[table.String()]
			pair := [2]string{earlier, path}
			if isRepeat && earlier != path && !isNoted[pair] {
				isNoted[pair] = true
				notes = append(notes, fmt.Sprintf(
					"%s and %s both define %s, and their rows are added; if one is a copy, leave it out", earlier, path, table))
			}
			definedIn[table.String()] = path
		}
		schema.merge(part, file.outcome.Format.Database)
	}
	schema.Unread = slices.Compact(schema.Unread)
	return schema, slices.Compact(paths), notes
}

// readDDL reads each dump's DDL apart from that of others, so that its DROP TABLE cannot reach their tables.
func (f File) readDDL() (schema Schema) {
	path := f.dumpPath()
	if _, err := schema.ReadMigration(NamedReader{Reader: strings.NewReader(f.ddl), File: path}); err != nil {
		schema.Unread = append(schema.Unread, Unread{File: path, Text: "its schema cannot be read: " + err.Error()})
	}
	for i := range schema.Unread {
		schema.Unread[i].Line = 0 // The lines of the DDL are not those of the dump.
	}
	return schema
}

func (s *Schema) merge(part Schema, database string) {
	within := func(keys []Key) []Key {
		for i := range keys {
			keys[i].Child, keys[i].Parent = keys[i].Child.within(database), keys[i].Parent.within(database)
		}
		return keys
	}
	for i, table := range part.Tables {
		s.Tables = append(s.Tables, table.within(database))
		part.Definitions[i].Columns = withBaseTypes(part.Definitions[i].Columns, part.Types) // Another dump may have other types of the same names.
	}
	s.Definitions = append(s.Definitions, part.Definitions...)
	s.Keys = append(s.Keys, within(part.Keys)...)
	s.Partitions = append(s.Partitions, within(part.Partitions)...)
	s.Unread = append(s.Unread, part.Unread...)
}

// matchWithDumps is [catalog.match] for a catalog that the dumps gave. Nobody chose that schema, so a file
// that it has no table for is not left out, but gives its name to one.
func (c *catalog) matchWithDumps(files []File) [][]int {
	for _, file := range files {
		if file.isDumpedTable() && c.findExactly(file.dumpName()) == nil {
			c.add(file.dumpName())
		}
	}
	matches := c.match(files)
	for i := range files {
		if len(matches[i]) == 0 {
			matches[i] = c.inferTables(files[i : i+1])[0]
		}
	}
	return matches
}

// findExactly finds a table by its full name, in that letter case.
func (c *catalog) findExactly(name Name) []int {
	return filter(c.byFullName[strings.ToLower(name.String())], func(i int) bool { return c.names[i].Table == name.Table && c.names[i].Schema == name.Schema })
}

// findDumped finds a table of a dump. Its name has no dates or part numbers to strip, and no folder or source can stand for it.
func (c *catalog) findDumped(x *nameIndex, name Name) []int {
	found := c.findExactly(name)
	if found == nil {
		found = x.find(name.String())
	}
	return found
}

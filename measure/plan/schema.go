package plan

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/weighbridge/weighbridge/measure/ddl"
)

// Name is a table as a schema file spells it.
type Name struct {
	Schema string `json:"schema,omitempty"`
	Table  string `json:"table"`
	// Implied is set when Schema comes from SET search_path or USE.
	Implied bool `json:"implied,omitempty"`
	// SchemaQuoted and TableQuoted are set for a part that was in quotes, and so keeps its letter case in PostgreSQL.
	SchemaQuoted bool `json:"schema_quoted,omitempty"`
	TableQuoted  bool `json:"table_quoted,omitempty"`
}

func (n Name) table() ddl.Name { return ddl.Name{Text: n.Table, Quoted: n.TableQuoted} }

// Parts are the schema, if there is one, and the table, as [ddl.Dialect.Quote] takes them.
func (n Name) Parts() []ddl.Name {
	if n.Schema == "" {
		return []ddl.Name{n.table()}
	}
	return []ddl.Name{{Text: n.Schema, Quoted: n.SchemaQuoted}, n.table()}
}

// followedBy is the name once a dot and one more part have been read.
func (n Name) followedBy(part ddl.Name) Name {
	return Name{Schema: n.Table, SchemaQuoted: n.TableQuoted, Table: part.Text, TableQuoted: part.Quoted}
}

// in gives a bare name the schema of SET search_path or USE.
func (n Name) in(namespace ddl.Name) Name {
	if n.Schema == "" && namespace.Text != "" {
		n.Schema, n.SchemaQuoted, n.Implied = namespace.Text, namespace.Quoted, true
	}
	return n
}

func (n Name) String() string {
	if n.Schema == "" {
		return n.Table
	}
	return n.Schema + "." + n.Table
}

// defaultSchemas are where databases put a table whose name has no schema.
const defaultSchemas = "public dbo"

func (n Name) isQualified() bool { return n.Schema != "" && !n.Implied }

// parseName reads a name in a list, where any part may be quoted.
func parseName(text string) Name {
	var name Name
	for part := range strings.SplitSeq(text, ".") {
		name = name.followedBy(ddl.Name{Text: strings.Trim(part, " \"`[]'"), Quoted: strings.ContainsAny(part, "\"`[")})
	}
	return name
}

// Key is a foreign key: Child can be loaded only after Parent.
type Key struct {
	Child      Name   `json:"child"`
	Parent     Name   `json:"parent"`
	Constraint string `json:"constraint,omitempty"`
	// Name is Constraint, or the name that PostgreSQL makes up for a key with none. It is empty for a key from a list.
	Name ddl.Name `json:"name,omitzero"`
	// Columns are those in Child; dropping one of them drops the key. With no ParentColumns it refers to the primary key.
	Columns       []ddl.Name `json:"columns,omitempty"`
	ParentColumns []ddl.Name `json:"parent_columns,omitempty"`
	Deferrable    bool       `json:"deferrable,omitempty"`
	// mysqlNumber gives the name that MySQL makes up, by which an unnamed key can be dropped.
	mysqlNumber int
}

// Schema is the tables and foreign keys of some schema files. The zero value is empty and ready to Read.
type Schema struct {
	Tables []Name `json:"tables"`
	Keys   []Key  `json:"keys"`
	// Definitions has one for each of Tables, or none at all in a schema that an earlier version stored.
	Definitions []*Definition `json:"definitions,omitempty"`
	// Types are the enums and domains, each as a column of that type would be.
	Types map[string]ddl.Column `json:"types,omitempty"`
	// Mentioned are the tables that a child,parent list names without a parent. Another file may give
	// their schemas.
	Mentioned []Name `json:"mentioned,omitempty"`
	// Partitions pairs each partition, as Child, with the table that it is a part of.
	Partitions []Key `json:"partitions,omitempty"`
	// Files are the names of the files that were read.
	Files []string `json:"files,omitempty"`
	// Unread are the statements in those files that were not understood.
	Unread []Unread `json:"unread,omitempty"`
	// Open, if set, opens the files that SQL includes.
	Open func(path string) (io.ReadCloser, error) `json:"-"`

	early  []earlyChange
	lastID int
}

// Empty reports whether the schema names no table.
func (s *Schema) Empty() bool { return len(s.Tables)+len(s.Keys)+len(s.Mentioned) == 0 }

// NamedReader tells [Schema.Read] the name of what it reads, as an [os.File] does.
type NamedReader struct {
	io.Reader
	File string
}

// Name returns File.
func (r NamedReader) Name() string { return r.File }

// Read adds the tables and keys of SQL DDL, or of a child,parent list, and follows what the SQL drops
// and renames. The notes describe anything that was skipped. An error leaves the schema unchanged.
func (s *Schema) Read(r io.Reader) (notes []string, err error) { return s.read(r, false) }

// ReadMigration is Read for a file that is known to be SQL. It adds no note if the file has no tables.
func (s *Schema) ReadMigration(r io.Reader) (notes []string, err error) { return s.read(r, true) }

func (s *Schema) read(r io.Reader, isMigration bool) (notes []string, err error) {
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
	file := "schema"
	if named, ok := r.(interface{ Name() string }); ok {
		file = filepath.Clean(named.Name())
	}
	reader, err := s.readSQL(file, text)
	d := reader.schema
	if !reader.isSQL && !isMigration {
		err = d.readKeyList(text)
	}
	updated := d.finish()
	if err := cmp.Or(err, d.check()); err != nil {
		return nil, err
	}
	addsNothing := len(updated.Tables) == len(s.Tables) && len(updated.Keys) == len(s.Keys) && len(updated.Mentioned) == len(s.Mentioned)
	if !isMigration && !d.changed && addsNothing {
		notes = append(notes, "has no tables and no foreign keys")
	}
	*s = updated
	return append(notes, d.notes...), nil
}

// readSQL reads SQL into a draft. A file need not say whether a backslash escapes a quote, so if the first
// attempt leaves a string open or misses some DDL, readSQL tries both settings and keeps one that works.
func (s *Schema) readSQL(file, text string) (*ddlReader, error) {
	attempt := func(backslash backslashMode) (reader *ddlReader, isWhole bool, err error) {
		d := newDraft(s)
		d.Files = append(d.Files, file)
		reader = newDDLReader(d, file, text, backslash)
		err = reader.read()
		return reader, err == nil && len(d.Unread) == len(s.Unread), err
	}
	reader, isWhole, err := attempt(byDialect)
	if isWhole || !strings.Contains(text, `\'`) {
		return reader, err
	}
	for _, backslash := range []backslashMode{neverEscapes, alwaysEscapes} {
		other, isWhole, _ := attempt(backslash)
		if isWhole && (err != nil || len(other.used) > len(reader.used)) {
			return other, nil
		}
	}
	return reader, err
}

func (s *Schema) checkSize() error {
	if len(s.Unread) > maxUnread {
		return fmt.Errorf("more than %s statements cannot be read, the first at %s", number(maxUnread), s.Unread[0])
	}
	if max(len(s.Tables), len(s.Mentioned), len(s.Partitions)) > MaxTables || len(s.Keys) > MaxKeys {
		return fmt.Errorf("the schema is past the limit of %s tables and %s foreign keys", number(MaxTables), number(MaxKeys))
	}
	return nil
}

package plan

import (
	"cmp"
	"errors"
	"fmt"
	"io"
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

// defaultSchemas hold the tables that were given none.
const defaultSchemas = "public dbo"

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
	// columns are those of Child. With what a database calls a key that has no Constraint, they let a
	// later statement drop it.
	columns      []string
	postgresName string
	mysqlNumber  int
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

// Read adds the tables and keys of SQL DDL, or of a child,parent list, and follows what the SQL drops
// and renames. The notes are sentences on what it passed over. After an error the schema is as it was.
func (s *Schema) Read(r io.Reader) (notes []string, err error) { return s.read(r, false) }

// ReadMigration is Read for what is known to be SQL, and may have nothing to say of tables.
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
	d := newDraft(s)
	ddl := ddlReader{lexer: lexer{text: text}, found: d}
	if err = ddl.read(); !ddl.isSQL && !ddl.includes && !isMigration {
		err = d.readKeyList(text)
	}
	sum := d.finish()
	if err = cmp.Or(err, d.check()); err != nil {
		return nil, err
	}
	if !isMigration && !d.changed && len(sum.Tables) == len(s.Tables) && len(sum.Keys) == len(s.Keys) && len(sum.Mentioned) == len(s.Mentioned) {
		notes = append(notes, "has no tables and no foreign keys")
	}
	if ddl.includes {
		notes = append(notes, "includes other files, which are not read; give each as a schema file")
	}
	*s = sum
	return append(notes, ddl.notes...), nil
}

func (s *Schema) checkSize() error {
	if max(len(s.Tables), len(s.Mentioned), len(s.Partitions)) > MaxTables || len(s.Keys) > MaxKeys {
		return fmt.Errorf("the schema is past the limit of %s tables and %s foreign keys", number(MaxTables), number(MaxKeys))
	}
	return nil
}

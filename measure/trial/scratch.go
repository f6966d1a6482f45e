package trial

import (
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/weighbridge/weighbridge/measure/ddl"
)

// scratch writes the SQL for one table of the trial's own, which lasts for one transaction. Every name in that SQL is
// made up here, so no statement can reach a table of the user's.
type scratch struct {
	*table
	server *server
	name   string
}

const scratchPrefix = "weighbridge_trial_"

func uniqueName(prefix string) string { return prefix + strings.ToLower(rand.Text()[:12]) }

func (t *table) newScratch(s *server) scratch {
	return scratch{table: t, server: s, name: uniqueName(scratchPrefix)}
}

func (s scratch) qualified(suffix string) []ddl.Name {
	return []ddl.Name{{Text: s.server.schema, Quoted: true}, {Text: s.name + suffix}}
}

func (s scratch) quoted(suffix string) string { return ddl.Postgres.Quote(s.qualified(suffix)...) }

func (s scratch) isUnlogged() bool {
	return (s.definition.Unlogged || s.server.unlogged) && s.server.schema != temporarySchema
}

func (s scratch) createTable() []string {
	definition := s.definition
	definition.Unlogged = s.isUnlogged()
	return ddl.Postgres.CreateTable(&definition, s.qualified("")...)
}

func (s scratch) indexName(i int) string { return fmt.Sprintf("%s_index%d", s.name, i) }

func (s scratch) createIndex(i int) (string, error) {
	create, err := ddl.Postgres.CreateIndex(&s.definition, s.definition.Indexes[i], s.qualified("")...)
	// An error names the index that a row breaks.
	return strings.Replace(create, "INDEX ON", "INDEX "+s.indexName(i)+" ON", 1), err
}

func (s scratch) createIndexes() []string {
	statements := make([]string, len(s.definition.Indexes))
	for i := range statements {
		statements[i], _ = s.createIndex(i) // dropRefusedIndexes has left only those that can be written.
	}
	return statements
}

func (s scratch) copyStatement() string {
	return fmt.Sprintf("COPY %s (%s) FROM STDIN (NULL %s)", s.quoted(""), ddl.Postgres.Columns(&s.definition, s.order), ddl.Postgres.Literal(s.null))
}

// keyStatements are those for a table's foreign keys. A sample's parent rows are not in the sample of the parent, so each
// key gets a parent table of its own, which is filled from the rows that were loaded.
type keyStatements struct {
	createParents, addKeys, fillParents []string
}

// keys with deferred set are checked only at SET CONSTRAINTS, when the parents have been filled.
func (s scratch) keys(deferred bool) (k keyStatements) {
	for i, key := range s.definition.ForeignKeys {
		parent := s.quoted(fmt.Sprintf("_parent%d", i))
		columns := ddl.Postgres.Columns(&s.definition, key.Columns)
		create := "CREATE TABLE"
		if s.isUnlogged() {
			create = "CREATE UNLOGGED TABLE"
		}
		k.createParents = append(k.createParents,
			fmt.Sprintf("%s %s AS SELECT %s FROM %s WITH NO DATA", create, parent, columns, s.quoted("")),
			fmt.Sprintf("CREATE UNIQUE INDEX ON %s (%s)", parent, columns))
		add := fmt.Sprintf("ALTER TABLE %s ADD FOREIGN KEY (%s) REFERENCES %s (%[2]s)", s.quoted(""), columns, parent)
		if deferred {
			add += " DEFERRABLE INITIALLY DEFERRED"
		}
		k.addKeys = append(k.addKeys, add)
		k.fillParents = append(k.fillParents,
			fmt.Sprintf("INSERT INTO %s SELECT DISTINCT %s FROM %s ORDER BY %[2]s", parent, columns, s.quoted("")))
	}
	return k
}

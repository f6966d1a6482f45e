package dump

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/dump/internal/lex"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
)

const (
	maxTables = 1_000_000
	// maxColumns is MySQL's limit, and more than the other databases allow.
	maxColumns = 4096
)

// name is the name of a table. MySQL's databases count as schemas.
type name struct{ database, schema, table string }

func (n name) String() string {
	if n.schema == "" {
		return n.table
	}
	return n.schema + "." + n.table
}

// key is the same for a name with and without the default schema.
func (n name) key() name {
	if n.schema == "public" || n.schema == "dbo" || n.schema == "main" {
		n.schema = ""
	}
	return n
}

// loose is the same for names that differ in letter case, or as they do in a comment, which has no line breaks.
func (n name) loose() name {
	fold := func(s string) string {
		return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(s, "\n", " "), "\r", " "))
	}
	return name{fold(n.database), fold(n.schema), fold(n.table)}.key()
}

// table is what the statements so far say of one table.
type table struct {
	name    name
	columns []string
	// kind is empty until a statement fills the table.
	kind           dialect.Kind
	records, bytes int64
	// removed is how many of the records a later DROP or TRUNCATE takes out again, the last at removedLine.
	removed, removedLine int64
	// isAbsent is set for what is no table unless rows go into it: a view, a partitioned parent, or one that was dropped.
	isAbsent bool
	// isInternal is set for the tables that SQLite keeps for itself.
	isInternal bool
	// isDumped says that the dump has a place for the table's rows, even if there are none.
	isDumped                  bool
	mayRepeatKeys, hasTrigger bool
	// isUnusual is set if some rows are neither in parentheses nor COPY text. Those are only counted.
	isUnusual bool
	// failure is why the rows cannot be counted.
	failure  error
	findings findings
}

// sqliteTables are ordinary tables in any other database, where a migration from SQLite may have left them.
var sqliteTables = []string{"sqlite_schema", "sqlite_master", "sqlite_sequence", "sqlite_stat1", "sqlite_stat2", "sqlite_stat3", "sqlite_stat4"}

func (t *table) isSchemaTable() bool {
	return t.isInternal && (t.name.table == "sqlite_schema" || t.name.table == "sqlite_master")
}

func (t *table) isMember() bool {
	return !t.isInternal && (!t.isAbsent || t.records > 0 || t.failure != nil)
}

// catalog has the tables in the order that the dump first names them.
type catalog struct {
	tables         []*table
	byKey, byLoose map[name]*table
	// filled has the tables that got rows or a definition, by database and by schema, for a DROP of either.
	filled map[name][]*table
	// announced is the table whose rows a comment says come next.
	announced        *name
	hasData, hasCopy bool
	// hasAnnounced is set once any table has been announced.
	hasAnnounced bool
	// hasDatabases is set once tables of more than one database have been named.
	hasDatabases bool
	// records is the sum over the members, and firstRows the offset of the statement that had the first.
	records, firstRows int64
	// findings are about the whole dump.
	findings findings
}

// findings keeps one finding for each message.
type findings []weight.Finding

// add notes one more occurrence. line may be 0.
func (f *findings) add(code, message string, line int64) {
	i := slices.IndexFunc(*f, func(known weight.Finding) bool { return known.Message == message })
	if i < 0 {
		i = len(*f)
		*f = append(*f, weight.Finding{Code: code, Message: message})
	}
	found := &(*f)[i]
	found.Total++
	if line > 0 && len(found.Lines) < scan.LinesKept && !slices.Contains(found.Lines, line) {
		found.Lines = append(found.Lines, line)
	}
}

func (c *catalog) note(code, message string, line int64) { c.findings.add(code, message, line) }

// doubt puts the count of a table in doubt, or that of the dump if t is nil.
func (p *parser) doubt(t *table, message string) {
	if t == nil {
		p.note(weight.Ambiguous, message, p.line)
	} else {
		t.findings.add(weight.Ambiguous, message, p.line)
	}
}

// cannotCount fails one table, because of what the current statement does to it.
func (p *parser) cannotCount(t *table, statement string) {
	p.statements++
	if t != nil && t.failure == nil {
		p.hasData = true
		t.failure = storage.Errorf(storage.StatusUnsupported,
			"cannot be counted, since only a database can tell what the %s at line %d leaves in it; load the script and dump the result", statement, p.line)
	}
}

// identifier takes one part of a name.
func (p *parser) identifier() string {
	p.isNameBare = p.Peek() == lex.Word
	part := string(format.AsUTF8([]byte(p.TakeName())))
	if p.isNameBare && p.Dialect == lex.PostgreSQL {
		return strings.Map(lowerASCII, part)
	}
	return part
}

func lowerASCII(r rune) rune {
	if 'A' <= r && r <= 'Z' {
		return r + 'a' - 'A'
	}
	return r
}

// name takes the name of a table, and completes it from the session.
func (p *parser) name() name {
	n := name{database: p.database}
	for parts := 1; ; parts++ {
		var prefix string
		for len(prefix) < 2 && p.Accept("#") {
			prefix += "#"
		}
		if p.Peek() < lex.Word || p.Peek() == lex.Symbol && !p.Is(".") {
			p.failUnexpected("a name")
			return n
		}
		if parts > 2 {
			n.database = n.schema
		}
		n.schema, n.table = n.table, ""
		if !p.Is(".") {
			n.table = prefix + p.identifier()
		}
		if !p.Accept(".") {
			if parts == 1 {
				n.schema = p.schema
			}
			return n
		}
	}
}

// find returns nil for a table that the dump has not named yet.
func (p *parser) find(n name) *table {
	t := p.byKey[n.key()]
	// PostgreSQL and MySQL can have tables whose names differ only in case, and their tools quote or fold each.
	isExact := (p.Dialect == lex.PostgreSQL || p.Dialect == lex.MySQL) && (p.marks.tool != "" || !p.isNameBare)
	if t == nil && !isExact {
		t = p.byLoose[n.loose()]
	}
	return t
}

// add returns nil if the parser has failed.
func (p *parser) add(n name) *table {
	if len(p.tables) == maxTables {
		p.Fail(storage.Errorf(storage.StatusTooLarge, "has more than %s; dump it in parts", wording.Plural(maxTables, "table")))
	}
	if p.Err() != nil {
		return nil
	}
	t := new(table)
	p.tables = append(p.tables, t)
	p.setName(t, n)
	p.hasDatabases = p.hasDatabases || n.database != p.tables[0].name.database
	return t
}

func (p *parser) setName(t *table, n name) {
	c := &p.catalog
	if c.byKey == nil {
		c.byKey, c.byLoose, c.filled = map[name]*table{}, map[name]*table{}, map[name][]*table{}
	}
	t.name = n
	t.isInternal = p.Allows(lex.SQLite) && slices.Contains(sqliteTables, n.table)
	c.byKey[n.key()], c.byLoose[n.loose()] = t, t
}

func (p *parser) findOrAdd(n name) *table {
	t := p.find(n)
	if t == nil {
		return p.add(n)
	}
	return t
}

// fill returns the table that the current statement puts rows into, or nil if the parser has failed.
func (p *parser) fill(n name, kind dialect.Kind) *table {
	t := p.findOrAdd(n)
	if t == nil {
		return nil
	}
	if t.records == t.removed {
		p.track(t)
	}
	if t.hasTrigger {
		t.hasTrigger = false
		p.doubt(t, "A trigger that inserts or deletes rows is created before the rows of this table. What it does is not counted.")
	}
	t.kind, t.isDumped, p.hasData = kind, true, true
	p.sampler.start(t)
	return t
}

func (p *parser) count(t *table, records int64) {
	t.records += records
	if p.records == 0 {
		p.firstRows = p.start
	}
	if !t.isInternal {
		p.records += records
	}
}

// track lets a DROP of the table's schema or database find it.
func (c *catalog) track(t *table) {
	for _, scope := range []name{{database: t.name.database}, {database: t.name.database, schema: t.name.schema, table: "*"}} {
		known := c.filled[scope]
		if len(known) == 0 || known[len(known)-1] != t {
			c.filled[scope] = append(known, t)
		}
	}
}

// settleAnnounced makes a member of a table that only a comment has named, as in a dump of data alone.
func (p *parser) settleAnnounced() {
	if p.announced == nil {
		return
	}
	n := *p.announced
	p.announced = nil
	t := p.byKey[n.key()]
	if t == nil && strings.Contains(n.String(), " ") {
		t = p.byLoose[n.loose()]
	}
	if t == nil {
		t = p.add(n)
	}
	if t != nil {
		t.isDumped, p.hasData = true, true
	}
}

// empty notes that the current statement removes all of a table's rows.
func (p *parser) empty(t *table) {
	if t != nil && t.records > t.removed {
		t.removed, t.removedLine = t.records, p.line
	}
}

// allFindings are those of the table alone.
func (t *table) allFindings(marksEmptyTables bool) findings {
	all := slices.Clip(t.findings)
	if t.removed > 0 {
		all = append(all, weight.Finding{Code: weight.Ambiguous, Total: t.removed, Lines: []int64{t.removedLine}, Message: fmt.Sprintf(
			"The table is dropped or emptied after it got rows. All of its rows in the dump are counted; a load would leave %s.",
			wording.Plural(t.records-t.removed, "record"))})
	}
	if t.mayRepeatKeys {
		all.add("upsert", "The statements skip or replace a row whose key is there already. Every row is counted.", 0)
	}
	if marksEmptyTables && !t.isDumped {
		all.add("data_left_out", "The dump defines this table but leaves out its data, so it may have rows in the database.", 0)
	}
	return all
}

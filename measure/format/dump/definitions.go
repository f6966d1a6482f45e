package dump

import (
	"github.com/weighbridge/weighbridge/measure/format/dump/internal/lex"
)

// This file has the statements that define, rename and drop tables.

// objectKind consumes the words of a CREATE, ALTER or DROP through the one that says what it is about.
// It returns "" for a kind that does not matter here.
func (p *parser) objectKind() (kind string, isAbsent bool) {
	p.Skip()
	for !p.AtEnd() {
		switch {
		case p.Is("TABLE", "VIEW", "INDEX", "TYPE", "DOMAIN", "SCHEMA", "DATABASE",
			"FUNCTION", "PROCEDURE", "PROC", "TRIGGER", "EVENT", "RULE", "PACKAGE", "POLICY"):
			kind = string(p.Keyword())
			p.Skip()
			return kind, isAbsent
		case p.Accept("VIRTUAL"):
			p.note("virtual_table", virtualTableMessage, p.line)
			isAbsent = true
		case p.Accept("FOREIGN", "EXTERNAL"):
			isAbsent = true
		case p.Accept("DEFINER"):
			p.skipDefiner()
		case p.Accept("OR", "REPLACE", "ALTER", "GLOBAL", "LOCAL", "TEMP", "TEMPORARY", "UNLOGGED", "UNIQUE", "CLUSTERED", "NONCLUSTERED",
			"COLUMNSTORE", "FULLTEXT", "SPATIAL", "MATERIALIZED", "RECURSIVE", "CONSTRAINT", "AGGREGATE", "IGNORE", "ONLINE", "EDITIONABLE",
			"ALGORITHM", "=", "UNDEFINED", "MERGE", "TEMPTABLE", "SQL", "SECURITY", "INVOKER"):
		default:
			return "", false
		}
	}
	return "", false
}

// skipDefiner skips an account, such as `root`@`localhost` or CURRENT_USER().
func (p *parser) skipDefiner() {
	if p.Accept("=") {
		for !p.AtEnd() && !p.Is("SQL", "VIEW", "FUNCTION", "PROCEDURE", "TRIGGER", "EVENT", "AGGREGATE", "PACKAGE") {
			p.Skip()
		}
	}
}

// acceptIfExists skips IF EXISTS or IF NOT EXISTS.
func (p *parser) acceptIfExists() bool {
	found := p.Accept("IF")
	if found {
		p.Accept("NOT")
		p.Accept("EXISTS")
	}
	return found
}

func (p *parser) create() {
	replaces := p.startsWith("CREATE OR REPLACE")
	kind, isAbsent := p.objectKind()
	switch kind {
	case "TABLE":
		p.createTable(isAbsent, replaces)
	case "VIEW":
		p.ddl.discard(p.Lexer)
		p.acceptIfExists()
		// mysqldump first writes a table in a view's place.
		t := p.find(p.name())
		if t != nil {
			t.isAbsent = true
		}
		p.finish()
	case "INDEX", "TYPE", "DOMAIN":
		p.finish()
		p.ddl.keep(p.Lexer)
	case "FUNCTION", "PROCEDURE", "PROC", "TRIGGER", "EVENT", "RULE", "PACKAGE":
		p.routine(kind)
	default:
		p.finish()
	}
}

func (p *parser) createTable(isAbsent, replaces bool) {
	ifNotExists := p.acceptIfExists()
	n := p.name()
	t := p.byKey[n.key()]
	if t == nil {
		t = p.add(n)
	}
	if t == nil {
		return
	}
	switch {
	case replaces:
		p.empty(t)
	case t.records > t.removed && !ifNotExists:
		p.doubt(t, "The table is created again after it got rows, as when dumps of two databases are joined. The rows of both are counted.")
	}
	t.isAbsent = isAbsent
	p.track(t)
	if p.Accept("(") {
		t.columns = p.columnDefinitions()
	}
	p.finishWith(func() bool { return p.optionValue() || p.Depth == 0 && p.tableClause(t) })
	t.bytes += p.Offset() - p.start
	if !isAbsent && !t.isInternal {
		p.ddl.keep(p.Lexer)
	}
}

// columnDefinitions reads from past the "(" through the ")", and returns the names of the columns.
func (p *parser) columnDefinitions() (names []string) {
	for isFirst := true; p.Depth > 0 && !p.AtEnd(); {
		isConstraint := p.Is("CONSTRAINT", "PRIMARY", "UNIQUE", "FOREIGN", "CHECK", "LIKE") ||
			p.Dialect == lex.MySQL && p.Is("KEY", "INDEX", "FULLTEXT", "SPATIAL", "PERIOD")
		if isFirst && !isConstraint && p.Peek() != lex.Symbol && len(names) < maxColumns {
			names = append(names, p.identifier())
			isFirst = false
			continue
		}
		if p.Is("AUTOINCREMENT") && p.marks.tool == "" {
			p.Dialect = lex.SQLite // It allows MySQL's backticks too.
		}
		isFirst = p.Depth == 1 && p.Is(",")
		p.Skip()
	}
	return names
}

// optionValue keeps the text of a table's or a partition's option out of the DDL. It may have the password of a remote table.
func (p *parser) optionValue() bool {
	if p.Accept("FILLFACTOR") { // It bears on the loaded size.
		p.Accept("=")
		return true
	}
	if !p.Accept("=", "COMMENT", "CONNECTION") {
		return false
	}
	if p.Peek() == lex.String || p.Peek() == lex.Quoted && p.startsWith(`"`) && p.Allows(lex.MySQL) {
		p.ddl.skipBlanked(p.Lexer)
	}
	return true
}

func (p *parser) tableClause(t *table) bool {
	switch {
	case p.Accept("ENGINE"):
		p.Suggest(lex.MySQL)
	case p.Accept("PARTITION"):
		if p.Accept("OF") {
			parent := p.find(p.name())
			if parent != nil {
				parent.isAbsent = true
			}
		} else if p.Dialect == lex.PostgreSQL {
			t.isAbsent = true
		}
	case p.Accept("AS"), p.Is("SELECT") && p.Dialect != lex.SQLServer:
		if p.Is("SELECT", "WITH", "TABLE", "VALUES", "EXECUTE", "(") {
			p.cannotCount(t, "CREATE TABLE … AS")
			p.Skip()
		}
	default:
		return false
	}
	return true
}

func (p *parser) alter() {
	switch kind, isForeign := p.objectKind(); kind {
	case "TABLE":
		p.alterTable(isForeign)
	case "FUNCTION", "PROCEDURE", "PROC", "TRIGGER", "EVENT":
		p.routine(kind)
	default:
		p.finish()
	}
}

func (p *parser) alterTable(isForeign bool) {
	p.acceptIfExists()
	p.Accept("ONLY")
	n := p.name()
	t := p.find(n)
	isDDL := !isForeign && !p.Is("OWNER", "DISABLE", "ENABLE")
	if p.Accept("RENAME") && !p.Is("COLUMN", "INDEX", "KEY", "CONSTRAINT") {
		isMarked := p.Accept("TO", "AS")
		to := p.name()
		if p.Dialect != lex.MySQL {
			to.schema = n.schema
		}
		if isMarked || p.AtEnd() {
			p.rename(t, to)
		}
	}
	p.finishWith(func() bool {
		if !p.Accept("DROP", "TRUNCATE", "EXCHANGE") {
			return p.optionValue()
		}
		if p.Is("PARTITION") && t != nil && t.records > t.removed {
			p.cannotCount(t, "change of partitions")
		}
		return true
	})
	if isDDL {
		p.ddl.keep(p.Lexer)
	}
}

func (p *parser) renameTables() {
	p.Skip()
	for more := p.Accept("TABLE", "TABLES"); more; more = p.Accept(",") {
		t := p.find(p.name())
		p.Accept("TO")
		p.rename(t, p.name())
	}
	p.finish()
	p.ddl.keep(p.Lexer)
}

func (p *parser) rename(t *table, to name) {
	if t == nil {
		return
	}
	replaced := p.find(to)
	if replaced != nil && replaced != t {
		// One name is one member, so it takes over the rows of the table that had the name.
		t.records, t.bytes = t.records+replaced.records, t.bytes+replaced.bytes
		t.removed, t.removedLine = t.removed+replaced.records, max(t.removedLine, replaced.removedLine)
		*replaced = table{isAbsent: true}
	}
	delete(p.byKey, t.name.key())
	delete(p.byLoose, t.name.loose())
	p.setName(t, to)
}

func (p *parser) drop() {
	kind, _ := p.objectKind()
	p.acceptIfExists()
	isDDL := false
	for more := kind == "TABLE" || kind == "SCHEMA" || kind == "DATABASE"; more; more = p.Accept(",") {
		n := p.name()
		dropped := []*table{p.find(n)}
		if kind != "TABLE" {
			scope := name{database: n.table}
			if kind == "SCHEMA" || p.Allows(lex.MySQL) {
				scope = name{database: n.database, schema: n.table, table: "*"}
			}
			dropped = p.filled[scope]
			delete(p.filled, scope)
		}
		for _, t := range dropped {
			if t != nil {
				p.empty(t)
				t.isAbsent, isDDL = true, kind == "TABLE"
			}
		}
	}
	p.finish()
	if isDDL {
		p.ddl.keep(p.Lexer)
	}
}

package dump

import (
	"bytes"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/dump/internal/lex"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// These are the values of dialect.Format.Dump.
const (
	toolPgDump     = "pg_dump"
	toolPgDumpAll  = "pg_dumpall"
	toolMySQL      = "mysqldump"
	toolSQLite     = "sqlite3"
	toolPHPMyAdmin = "phpMyAdmin"
	toolSQLServer  = "SQL Server script"
	toolScript     = "SQL script"
)

// mark is text that must come later, because of something that has come already.
type mark string

const (
	pgDumpMark      mark = "-- PostgreSQL database dump complete"
	pgDumpAllMark   mark = "-- PostgreSQL database cluster dump complete"
	restrictMark    mark = `\unrestrict`
	mysqlMark       mark = "-- Dump completed"
	transactionMark mark = "COMMIT"
	lockMark        mark = "UNLOCK TABLES"
	identityMark    mark = "SET IDENTITY_INSERT … OFF"
)

// savedSettingMark is the variable itself if MySQL's tools restore a setting from it at the end, and is otherwise empty.
func savedSettingMark(variable string) mark {
	switch variable {
	case "@OLD_SQL_MODE", "@OLD_SQL_NOTES", "@OLD_NOTE_VERBOSITY", "@OLD_COLLATION_CONNECTION":
		return mark(variable)
	default:
		return ""
	}
}

// marks is what tells whether a dump is whole.
type marks struct {
	// tool wrote the latest dump in the text, and firstTool the first. They are empty for a script.
	tool, firstTool string
	open            []openMark
	// hasClosed is set once a mark has been met that ends a whole dump.
	hasClosed bool
	// restrictKey is random, so it shows that an end belongs to another dump than the start.
	restrictKey string
}

type openMark struct {
	mark mark
	line int64
}

func (m *marks) index(wanted mark) int {
	return slices.IndexFunc(m.open, func(o openMark) bool { return o.mark == wanted })
}

// setMark opens or closes a mark, unless that is empty.
func (p *parser) setMark(m mark, isOpen bool) {
	switch i := p.marks.index(m); {
	case m == "":
	case isOpen && i < 0:
		p.marks.open = append(p.marks.open, openMark{m, p.Line()})
	case !isOpen && i >= 0:
		p.marks.open = slices.Delete(p.marks.open, i, i+1)
		p.marks.hasClosed = p.marks.hasClosed || m != lockMark && m != identityMark
	}
}

// restrict takes psql's \restrict or \unrestrict.
func (p *parser) restrict(opens bool, key string) {
	i := p.marks.index(restrictMark)
	if i >= 0 && (opens || key != p.marks.restrictKey) {
		p.Fail(p.marks.open[i].missing())
	}
	p.marks.restrictKey = key
	p.setMark(restrictMark, opens)
}

func (m *marks) checkClosed() error {
	if len(m.open) == 0 {
		return nil
	}
	return m.open[0].missing()
}

func (o openMark) missing() error {
	closing := `"` + string(o.mark) + `"`
	if o.mark[0] == '@' {
		closing = "SET from " + string(o.mark)
	}
	return storage.Errorf(storage.StatusCutOff, "lacks the closing %s that line %d calls for; %s", closing, o.line, checkFinished)
}

// startDump takes the header of a dump, which may follow another in the same text.
func (p *parser) startDump(tool string, d lex.Dialect) {
	p.settleAnnounced()
	p.statements++
	isInCluster := tool == toolPgDump && p.marks.index(pgDumpAllMark) >= 0
	for _, o := range p.marks.open {
		if o.mark == pgDumpMark || o.mark == mysqlMark || o.mark == pgDumpAllMark && !isInCluster ||
			o.mark == transactionMark && p.marks.tool == toolSQLite {
			p.Fail(o.missing())
		}
	}
	if p.marks.tool != "" && !isInCluster {
		p.note("joined_dumps", "Another dump starts in the same file. A table that is in several has the rows of all.", p.Line())
		p.schema = ""
	}
	if p.marks.firstTool == "" {
		p.marks.firstTool = tool
	}
	p.marks.tool, p.Dialect = tool, d
	p.Backslash, p.ANSIQuotes = lex.Literal, false
	if d == lex.MySQL {
		p.Backslash = lex.Escapes
	}
}

// comment takes a line that is a comment. Dump tools put their headers and end marks in those.
func (p *parser) comment(text []byte) {
	if len(text) < len("-- MySQL dump") || !bytes.ContainsAny(text[3:4], "PMDp") {
		return
	}
	line := strings.TrimSpace(string(format.AsUTF8(text)))
	switch {
	case line == "-- PostgreSQL database dump":
		p.startDump(toolPgDump, lex.PostgreSQL)
		p.setMark(pgDumpMark, true)
	case line == "-- PostgreSQL database cluster dump":
		p.startDump(toolPgDumpAll, lex.PostgreSQL)
		p.setMark(pgDumpAllMark, true)
	case isMySQLHeader(line):
		p.startDump(toolMySQL, lex.MySQL)
		p.setMark(mysqlMark, true)
	case line == "-- phpMyAdmin SQL Dump":
		p.startDump(toolPHPMyAdmin, lex.MySQL)
	case line == string(pgDumpMark), line == string(pgDumpAllMark):
		p.statements++
		p.setMark(mark(line), false)
	case strings.HasPrefix(line, string(mysqlMark)):
		p.statements++
		p.setMark(mysqlMark, false)
	default:
		p.dataComment(line)
	}
}

// isMySQLHeader matches a line such as "-- MySQL dump 10.13  Distrib 8.0.36, for Linux (x86_64)".
func isMySQLHeader(line string) bool {
	for _, prefix := range []string{"-- MySQL dump ", "-- MariaDB dump "} {
		version, ok := strings.CutPrefix(line, prefix)
		if ok && version != "" && '0' <= version[0] && version[0] <= '9' {
			return true
		}
	}
	return false
}

// dataComment takes the comment above a table's rows, which is all that some dumps have of an empty table.
func (p *parser) dataComment(line string) {
	if entry, ok := strings.CutPrefix(line, "-- Data for Name: "); ok {
		table, rest, isData := strings.Cut(entry, "; Type: TABLE DATA; Schema: ")
		schema, _, isWhole := strings.Cut(rest, "; Owner: ")
		if isData && isWhole {
			p.announce(name{p.database, schema, table})
		}
	}
	quoted, ok := strings.CutPrefix(line, "-- Dumping data for table ")
	if ok && len(quoted) > 2 && (quoted[0] == '`' || quoted[0] == '"') && strings.HasSuffix(quoted, quoted[:1]) {
		quote := quoted[:1]
		p.announce(name{p.database, p.schema, strings.ReplaceAll(quoted[1:len(quoted)-1], quote+quote, quote)})
	}
}

// announce notes that the dump has the rows of a table next, if it has any.
func (p *parser) announce(n name) {
	p.settleAnnounced()
	p.statements++
	p.announced, p.hasAnnounced = &n, true
}

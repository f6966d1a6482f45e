package dump

import (
	"strings"

	"github.com/weighbridge/weighbridge/measure/format/dump/internal/lex"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// session is the settings that statements leave for later ones.
type session struct {
	// database and schema complete the names of tables.
	database, schema string
	// savedModes has the user variables that hold a copy of MySQL's sql_mode.
	savedModes map[string]lex.Quoting
}

// maxSavedModes is far more variables than any tool uses.
const maxSavedModes = 64

func (p *parser) use() {
	p.Skip()
	inBrackets := p.startsWith("[")
	target := p.name().table
	if !p.AtEnd() && p.StartsLine && p.Dialect == lex.MySQL {
		p.endsHere = true // To the client, USE is a command that ends with its line.
	}
	p.finish()
	if inBrackets || p.Dialect == lex.SQLServer {
		p.Dialect, p.database = lex.SQLServer, target
	} else {
		p.schema = target
	}
	p.ddl.keep(p.Lexer)
}

func (p *parser) set() {
	p.Skip()
	p.Accept("SESSION", "LOCAL")
	switch {
	case p.Accept("SEARCH_PATH"):
		p.Suggest(lex.PostgreSQL)
		p.Accept("=", "TO")
		p.schema = ""
		for more := true; more && p.schema == "" && !p.AtEnd(); more = p.Accept(",") {
			first, _, _ := strings.Cut(p.identifier(), ",")
			if first != "$user" && first != "default" {
				p.schema = first
			}
		}
		p.finish()
		p.ddl.keep(p.Lexer)
		return
	case p.Accept("STANDARD_CONFORMING_STRINGS"):
		p.Suggest(lex.PostgreSQL)
		p.Accept("=", "TO")
		p.Backslash = lex.Literal
		if strings.EqualFold(p.Take(), "off") {
			p.Backslash = lex.Escapes
		}
	case p.Accept("IDENTITY_INSERT"):
		p.Suggest(lex.SQLServer)
		p.name()
		p.setMark(identityMark, p.Is("ON"))
		p.Accept("ON", "OFF")
	case p.Is("ANSI_NULLS", "ANSI_PADDING", "QUOTED_IDENTIFIER", "NOCOUNT", "XACT_ABORT", "DATEFORMAT"):
		p.Suggest(lex.SQLServer)
	case p.Is("FOREIGN_KEY_CHECKS", "SQL_MODE"):
		p.Suggest(lex.MySQL)
	}
	for more := p.Allows(lex.MySQL); more; more = p.Accept(",") {
		p.assignment()
	}
	p.finish()
}

// assignment reads one of the assignments in MySQL's SET.
func (p *parser) assignment() {
	isGlobal := p.Accept("GLOBAL")
	if p.Accept("@@SESSION", "SESSION") {
		p.Accept(".")
	}
	if p.Peek() != lex.Word {
		return
	}
	variable := strings.TrimPrefix(string(p.Keyword()), "@@")
	p.Skip()
	quoting := p.Quoting
	for !p.AtEnd() && (p.Depth > 0 || !p.Is(",")) && !p.startsNextStatement() {
		saved, isSaved := p.savedModes[string(p.Keyword())]
		switch {
		case p.Peek() != lex.Word && variable == "SQL_MODE" && !p.Is("=", "(", ")", ","):
			if p.Depth == 0 || strings.Contains(string(p.Rest()[:min(len(p.Rest()), 24)]), "NO_BACKSLASH") {
				quoting = quotingOf(p.Take(), quoting)
				continue
			}
		case isSaved:
			quoting = saved
		case p.Is("NO_BACKSLASH_ESCAPES", "ANSI", "ANSI_QUOTES"):
			quoting = quotingOf(string(p.Keyword()), quoting)
		case p.Is("@@SQL_MODE") && len(p.savedModes) < maxSavedModes && strings.HasPrefix(variable, "@"):
			if p.savedModes == nil {
				p.savedModes = map[string]lex.Quoting{}
			}
			p.savedModes[variable] = p.Quoting
		}
		p.setMark(savedSettingMark(string(p.Keyword())), false)
		p.Skip()
	}
	p.setMark(savedSettingMark(variable), true)
	if variable == "SQL_MODE" && !isGlobal {
		p.Backslash, p.ANSIQuotes = quoting.Backslash, quoting.ANSIQuotes
	}
}

// quotingOf reads a value of sql_mode.
func quotingOf(mode string, q lex.Quoting) lex.Quoting {
	mode = strings.ToUpper(mode)
	q.Backslash, q.ANSIQuotes = lex.Escapes, strings.Contains(mode, "ANSI")
	if strings.Contains(mode, "NO_BACKSLASH_ESCAPES") {
		q.Backslash = lex.Literal
	}
	return q
}

func (p *parser) pragma() {
	// sqlite3 starts each dump in just this way.
	if p.startsWith("PRAGMA foreign_keys=OFF;\nBEGIN TRANSACTION;", "PRAGMA foreign_keys=OFF;\r\nBEGIN TRANSACTION;") {
		p.startDump(toolSQLite, lex.SQLite)
		p.hasData = true
	}
	p.Suggest(lex.SQLite)
	p.finish()
}

func (p *parser) lock() {
	locks := p.Is("LOCK")
	p.Skip()
	if p.Accept("TABLES") {
		p.Suggest(lex.MySQL)
		p.setMark(lockMark, locks)
		if locks && !p.AtEnd() {
			n := p.name()
			if p.Accept("WRITE") && p.AtEnd() {
				p.announce(n)
			}
		}
	}
	p.finish()
}

func (p *parser) transaction() {
	opens, rollsBack := p.Is("BEGIN", "START"), p.Is("ROLLBACK", "ABORT")
	isStart := p.Is("START")
	if rollsBack && p.marks.tool == toolSQLite {
		p.Fail(storage.Errorf(storage.StatusMalformed,
			"ends in ROLLBACK at line %d, since sqlite3 could not read all of the database; check the database and dump it again", p.line))
	}
	p.Skip()
	if (!isStart || p.Is("TRANSACTION")) && !p.guard.isActive() {
		p.setMark(transactionMark, opens)
	}
	if rollsBack && p.hasData && !p.guard.isActive() {
		p.doubt(nil, "A ROLLBACK may take back rows that come before it. All rows in the dump are counted.")
	}
	p.finish()
}

package dump

import (
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/dump/internal/lex"
)

// This file has the statements that may add or remove rows which the text does not show.

const runsCodeMessage = "A statement runs a routine or other code that may add or remove rows. Only the rows written in the dump are counted."

func (p *parser) deleteRows() {
	p.Skip()
	for p.Accept("LOW_PRIORITY", "QUICK", "IGNORE", "FROM", "TABLE", "ONLY") {
	}
	for more := true; more; more = p.Accept(",") {
		p.Accept("ONLY")
		t := p.find(p.name())
		switch {
		case p.AtEnd() || p.Is(",", "RESTART", "CONTINUE", "RESTRICT") || p.startsNextStatement():
			p.empty(t)
		case t != nil && t.records > t.removed:
			p.cannotCount(t, "DELETE or TRUNCATE")
		case p.hasData && (t == nil && !p.Is("WHERE") || p.Is("CASCADE")):
			p.doubt(nil, "A DELETE or a TRUNCATE may remove rows from other tables than it names first. All rows in the dump are counted.")
		}
	}
	p.finish()
}

// loadRows reads LOAD DATA, BULK INSERT or MERGE.
func (p *parser) loadRows() {
	verb := string(p.Keyword())
	p.Skip()
	if verb == "LOAD" {
		if !p.Is("DATA", "XML") {
			p.finish()
			return
		}
		for !p.AtEnd() && !p.Is("INTO") {
			p.Skip()
		}
	}
	for p.Accept("INSERT", "INTO", "TABLE") {
	}
	statement := map[string]string{"LOAD": "LOAD DATA", "BULK": "BULK INSERT", "MERGE": "MERGE"}[verb]
	p.cannotCount(p.fill(p.name(), dialect.Inserts), statement)
	p.finish()
}

func (p *parser) query() {
	if p.Accept("SELECT") && p.Peek() != lex.Symbol && !p.AtEnd() && p.Peek() != lex.String {
		p.selectFunction()
	}
	p.finishWith(func() bool {
		switch {
		case p.Accept("INSERT", "MERGE", "INTO"):
			p.Accept("INTO")
			for p.Accept("TEMP", "TEMPORARY", "UNLOGGED", "TABLE") {
			}
			if !p.Is("OUTFILE", "DUMPFILE", "(") && !p.startsWith("@") {
				p.cannotCount(p.fill(p.name(), dialect.Inserts), "query")
			}
		case p.Is("DELETE"):
			p.Skip()
			p.Accept("FROM")
			p.cannotCount(p.find(p.name()), "DELETE")
		default:
			return false
		}
		return true
	})
}

// selectFunction reads what a SELECT starts with, in case it calls a function.
func (p *parser) selectFunction() {
	n := p.name()
	function := strings.ToLower(n.table)
	isHarmless := n.schema == "pg_catalog" || strings.HasPrefix(function, "pg_") || slices.Contains([]string{
		"setval", "nextval", "set_config", "count", "sum", "min", "max", "avg", "now", "version", "concat", "if", "distinct",
	}, function)
	switch {
	case !p.Is("("):
	case function == "lo_create":
		p.note("large_objects", "The dump has large objects, which are no rows of a table. Their bytes are shared out among the tables.", p.line)
	case !isHarmless:
		p.doubt(nil, runsCodeMessage)
	}
}

// call reads CALL, EXECUTE or DO.
func (p *parser) call() {
	p.Skip()
	// SQL Server's own procedures start with sp_, and are harmless unless a text that they are given is not.
	isKnown := p.Peek() == lex.String || p.Is("(", "LANGUAGE", "SETVAL", "IMMEDIATE")
	if !isKnown && !p.AtEnd() && p.Peek() != lex.Symbol {
		procedure := strings.ToLower(p.name().table)
		isKnown = strings.HasPrefix(procedure, "sp_") && procedure != "sp_rename"
		if isKnown && procedure != "sp_executesql" && procedure != "sp_msforeachtable" {
			p.finish()
			return
		}
	}
	hasText, mayChangeRows := false, !isKnown
	isSequence := p.Is("SETVAL")
	p.finishWith(func() bool {
		if p.Peek() != lex.String {
			return false
		}
		hasText = true
		mayChangeRows = textMayChangeRows(p.Take()) || mayChangeRows
		return true
	})
	if mayChangeRows || !hasText && !isSequence {
		p.doubt(nil, runsCodeMessage)
	}
}

// textMayChangeRows judges code in a string, of which only the start may have been kept.
func textMayChangeRows(code string) bool {
	words := strings.FieldsFunc(strings.ToUpper(code), func(r rune) bool { return r < 0x80 && !lex.IsWordByte(byte(r)) })
	if len(words) > 1 && (words[0] == "CREATE" || words[0] == "ALTER") && words[1] != "TABLE" {
		return false
	}
	for i, word := range words {
		isVerb := slices.Contains([]string{"INSERT", "DELETE", "TRUNCATE", "MERGE", "COPY", "PERFORM", "CALL", "EXECUTE", "EXEC"}, word)
		if isVerb && (i == 0 || words[i-1] != "ON") {
			return true
		}
	}
	return len(code) == lex.MaxValueBytes
}

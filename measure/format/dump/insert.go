package dump

import (
	"strings"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/dump/internal/lex"
	"github.com/weighbridge/weighbridge/measure/format/dump/internal/rowscan"
)

// insertRun is the rows that have gone into one table with no other statement between them.
type insertRun struct {
	table   *table
	pattern rowscan.Pattern
	// statements is the parser's count of them when the run began.
	statements int64
	// start is the offset of the first row, rowEnd the offset past the last, or -1, and end that past the last statement.
	start, rowEnd, end int64
}

func (p *parser) insert() {
	replaces := !p.Is("INSERT")
	p.Skip()
	for p.Is("LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED", "IGNORE", "OR", "REPLACE", "ROLLBACK", "ABORT", "FAIL") {
		replaces = replaces || p.Is("IGNORE", "REPLACE")
		p.Skip()
	}
	if p.Is("ALL") {
		p.failMalformed("INSERT ALL is not supported; export with one table in each statement")
	}
	p.Accept("INTO")
	t := p.fill(p.name(), dialect.Inserts)
	if t == nil {
		return
	}
	before, run := t.records, &p.inserts
	if run.table == t && run.statements == p.statements {
		p.start = run.end // The table's bytes are then the same whichever statements the fast scan passes.
	}
	p.insertSource(t)
	replaces = replaces || p.Is("ON") || p.Is("AS")
	p.finish()
	run.end = p.Offset()
	t.bytes += run.end - p.start
	t.mayRepeatKeys = t.mayRepeatKeys || replaces
	if p.guard.isActive() && t.records > before {
		p.doubt(t, "Rows are inserted under an IF or a WHILE, and are counted once each.")
	}
}

// insertSource reads from the table's name through the last row.
func (p *parser) insertSource(t *table) {
	for {
		switch {
		case p.Accept("VALUES", "VALUE"):
			p.rows(t)
			return
		case p.Accept("DEFAULT", "SET"):
			p.count(t, 1)
			p.statements++
			t.isUnusual = true
			p.sampleUnusualRow(t)
			return
		case p.Accept("OVERRIDING", "AS"):
			p.Skip()
			p.Accept("VALUE")
		case p.Accept("PARTITION") || p.startsWith("WITH (", "WITH(") && p.Accept("WITH"):
			p.skipGroup()
		case p.Is("SELECT", "WITH", "TABLE", "EXEC", "EXECUTE", "OUTPUT"):
			p.cannotCount(t, "INSERT … "+string(p.Keyword()))
			p.Skip()
			return
		case p.Accept("("):
			if !p.Is("SELECT", "WITH", "VALUES", "(") {
				p.columnList(t)
				continue
			}
			p.cannotCount(t, "INSERT … SELECT")
			return
		default:
			p.failUnexpected("VALUES")
			return
		}
	}
}

// columnList reads the names after a "(", through the ")". It returns how many there are.
func (p *parser) columnList(t *table) (count int) {
	var names []string
	for depth, isFirst := p.Depth, true; p.Depth >= depth && !p.AtEnd(); {
		switch {
		case p.Depth == depth && p.Accept(","):
			isFirst = true
		case isFirst && !p.Is(")"):
			isFirst = false
			count++
			if t.records > 0 && p.sampler == nil || count > maxColumns {
				p.Skip()
			} else {
				names = append(names, p.identifier())
			}
		default:
			p.Skip()
		}
	}
	if names != nil && t.records == 0 {
		t.columns = names
	}
	if p.sampler != nil {
		p.sampler.listed = names
	}
	return count
}

func (p *parser) rows(t *table) {
	run, sample := &p.inserts, p.sampler.of(t)
	if sample != nil && p.sampler.takeColumns(sample) {
		p.statements++ // The fast scan must not pass from one list of columns to another.
	}
	if run.table != t || run.statements != p.statements {
		*run = insertRun{table: t, pattern: rowscan.Pattern{Quote: '\''}, statements: p.statements, start: p.Offset(), rowEnd: -1}
	}
	for more := true; more; more = p.Accept(",") {
		p.Accept("ROW")
		if !p.Accept("(") {
			p.failUnexpected("a row")
			return
		}
		if p.watcher.wants(p, t) {
			p.watcher.insertRow(p)
		} else {
			p.skipUsualRows(run)
			p.line = p.Line()
			if sample != nil {
				p.sampleRow(run, sample)
			} else {
				p.skipRow(run)
			}
		}
		if p.Depth > 0 {
			p.checkEnd()
		}
		p.count(t, 1)
		run.rowEnd = p.Offset()
	}
	isNextStatement := p.Peek() == lex.Word && p.StartsLine && p.Allows(lex.SQLServer) && !p.Is("ON", "RETURNING", "AS", "VALUES")
	switch {
	case isNextStatement || p.Dialect == lex.SQLServer && p.Peek() == lex.Word:
		p.Dialect, p.endsHere = lex.SQLServer, true
	case !p.AtEnd() && !p.Is("ON", "RETURNING", "AS") && !p.startsNextStatement():
		p.failUnexpected("a comma or a semicolon")
	}
}

// skipUsualRows starts and ends just past the "(" of a row. What led here from the row before is known to lead from
// one row of this table to the next, and so the same text need not be parsed again.
func (p *parser) skipUsualRows(run *insertRun) {
	if run.rowEnd < 0 || p.Delimiter != ";" || run.table.isSchemaTable() || p.guard.isActive() {
		return
	}
	separator := p.Since(run.rowEnd)
	if len(separator) > 0 {
		run.pattern.AddSeparator(separator)
	}
	run.pattern.Backslash = p.BackslashIn(run.pattern.Quote) == lex.Escapes
	for {
		rest := p.Rest()
		free := p.skippable(run.table, len(rest))
		skipped := p.scanners.values.Skip(&run.pattern, rest[:free], p.ahead.bytesToCut(p, len(rest)))
		p.Advance(skipped.Bytes)
		p.count(run.table, skipped.Rows)
		if p.ahead.skipInserts(p, skipped.IsStuck) || skipped.IsAtLimit {
			continue
		}
		left := len(rest) - skipped.Bytes
		if skipped.IsStuck || free < len(rest) || len(p.Fill(2*left+1)) <= left {
			return
		}
	}
}

// skipRow consumes a row from just past its "(".
func (p *parser) skipRow(run *insertRun) {
	for p.Depth > 0 && !p.AtEnd() {
		kind := p.Peek()
		first := p.Rest()[0]
		switch {
		case kind == lex.String && run.table.isSchemaTable():
			p.noteVirtualTable(p.Take())
			continue
		case (first == '"' || first == '\'') && first != run.pattern.Quote:
			run.pattern = rowscan.Pattern{Quote: first}
		case first == '\\' && !p.startsWith(`\N`), kind == lex.Symbol && first < ' ':
			p.failUnexpected("a value")
		}
		p.Skip()
	}
}

// noteVirtualTable takes a value that sqlite3 inserts into its own list of tables.
func (p *parser) noteVirtualTable(value string) {
	if strings.HasPrefix(strings.ToUpper(value), "CREATE VIRTUAL TABLE") {
		p.note("virtual_table", virtualTableMessage, p.line)
	}
}

const virtualTableMessage = "A virtual table has no rows of its own in the dump. The tables that store its content are counted."

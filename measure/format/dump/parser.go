package dump

import (
	"bytes"
	"fmt"
	"io"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/dump/internal/lex"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// parser follows the statements of a dump as a database's client would, and keeps a catalog of what they load.
// It reads tokens only until it knows how a table's rows are written, and leaves the rest to package rowscan.
type parser struct {
	*lex.Lexer
	catalog
	session
	marks marks
	ddl   ddl
	// start is the offset of the current statement, and line its line, or that of its current row.
	start, line int64
	// first is the offset of its first token.
	first int64
	// statements counts those that may have changed how later ones are read.
	statements int64
	// endsHere is set if the current statement is known to have no more tokens.
	endsHere bool
	// isNameBare is set if the last name had no quotes.
	isNameBare bool
	guard      guard
	inserts    insertRun
	scanners   *scanners
	// ahead, if set, counts rows on other threads.
	ahead *readAhead
	// watcher, if set, is shown the rows.
	watcher *watcher
	// sampler, if set, draws some of them.
	sampler *rowSampler
}

func newParser(r io.Reader, buffer []byte) *parser {
	p := &parser{Lexer: lex.New(r, buffer)}
	p.OnComment = p.comment
	return p
}

// parse reads to the end of the text, or to its first fault.
func (p *parser) parse() error {
	p.scanners = getScanners()
	defer p.scanners.release()
	for p.startStatement() {
		p.statement()
	}
	p.settleAnnounced()
	if p.Unclosed != "" {
		p.failCutOff(p.Unclosed)
	}
	return p.Err()
}

// parseWhole is parse for a text that must have the end marks that it promises.
func (p *parser) parseWhole() error {
	if err := p.parse(); err != nil {
		return err
	}
	return p.marks.checkClosed()
}

func (p *parser) startStatement() bool {
	p.ddl.discard(p.Lexer)
	p.StartStatement()
	p.start, p.line = p.Offset(), p.Line()
	p.ddl.start(p.Lexer)
	if !p.Is("CREATE", "ALTER", "DROP", "RENAME", "USE", "SET") {
		p.ddl.discard(p.Lexer)
	}
	p.first = p.Offset()
	return p.Peek() != lex.End
}

func (p *parser) statement() {
	switch kind := p.Peek(); {
	case kind == lex.Terminator:
		p.Skip()
		return
	case kind == lex.Go:
		p.endBatch()
		return
	case p.Is("INSERT", "REPLACE", "UPSERT"):
		p.insert()
	default:
		p.statements++
		if p.clientCommand() || p.controlFlow() {
			return
		}
		p.otherStatement()
	}
	p.guard.endStatement()
}

func (p *parser) otherStatement() {
	switch string(p.Keyword()) {
	case "COPY":
		p.copyStatement()
	case "CREATE":
		p.create()
	case "ALTER":
		p.alter()
	case "DROP":
		p.drop()
	case "RENAME":
		p.renameTables()
	case "DELETE", "TRUNCATE":
		p.deleteRows()
	case "LOAD", "BULK", "MERGE":
		p.loadRows()
	case "SELECT", "WITH", "(":
		p.query()
	case "CALL", "EXEC", "EXECUTE", "DO":
		p.call()
	case "SET":
		p.set()
	case "USE":
		p.use()
	case "PRAGMA":
		p.pragma()
	case "LOCK", "UNLOCK":
		p.lock()
	case "BEGIN", "START", "COMMIT", "END", "ROLLBACK", "ABORT":
		p.transaction()
	case "ANALYZE", "ATTACH", "CHANGE", "CHECK", "CHECKPOINT", "CLOSE", "CLUSTER", "COMMENT", "DBCC", "DEALLOCATE", "DECLARE",
		"DENY", "DESC", "DESCRIBE", "DETACH", "DISABLE", "DISCARD", "ENABLE", "EXPLAIN", "FETCH", "FLUSH", "GRANT", "INSTALL",
		"NOTIFY", "OPEN", "OPTIMIZE", "PREPARE", "PRINT", "RAISERROR", "REASSIGN", "RECONFIGURE", "REFRESH", "REINDEX", "RELEASE",
		"REPAIR", "RESET", "REVOKE", "SAVE", "SAVEPOINT", "SECURITY", "SHOW", "STOP", "THROW", "UNINSTALL", "UPDATE", "VACUUM":
		p.finish()
	default:
		p.failUnexpected("a statement")
	}
}

// finish skips the rest of a statement.
func (p *parser) finish() { p.finishWith(nil) }

// finishWith calls visit at each token that is left in the statement. visit returns true if it has consumed any.
func (p *parser) finishWith(visit func() bool) {
	continues := false
	for !p.endsHere && !p.AtEnd() && (continues || !p.startsNextStatement()) {
		// These words never end a statement. ON may, as in SET NOCOUNT ON.
		continues = p.Is(",", ".", "FOR", "THEN", "DO", "AS", "GRANT", "DENY", "REVOKE")
		isOn := p.Is("ON")
		if visit == nil || !visit() {
			p.Skip()
		}
		continues = continues || isOn && p.Is("DELETE") && !p.StartsLine
	}
	p.endsHere = false
	p.checkEnd()
}

// startsNextStatement finds the end of a statement in SQL Server's scripts, which need no semicolons.
func (p *parser) startsNextStatement() bool {
	if p.Depth != 0 || p.Offset() == p.first {
		return false
	}
	if !p.Allows(lex.SQLServer) {
		return p.StartsLine && p.startsWith("INSERT INTO") // A semicolon is missing.
	}
	if p.Is("INSERT", "CREATE", "DELETE", "TRUNCATE", "MERGE", "BULK", "EXEC", "EXECUTE", "USE") {
		return p.StartsLine || p.Dialect == lex.SQLServer
	}
	isBlockEnd := p.guard.depth > 0 && p.Is("END")
	return isBlockEnd || p.StartsLine && (p.Is("IF", "WHILE", "BEGIN", "COMMIT", "ROLLBACK", "PRINT") ||
		p.startsWith("DROP TABLE", "ALTER TABLE", "SET IDENTITY_INSERT"))
}

// startsWith compares the text from the next token on, in any letter case.
func (p *parser) startsWith(prefixes ...string) bool {
	p.Peek()
	rest := p.Rest()
	for _, prefix := range prefixes {
		if len(rest) >= len(prefix) && bytes.EqualFold(rest[:len(prefix)], []byte(prefix)) {
			return true
		}
	}
	return false
}

// checkEnd fails unless a statement may end here. The last of a script needs no semicolon if its line is whole.
func (p *parser) checkEnd() {
	switch {
	case p.Peek() == lex.End && (p.Depth > 0 || !p.StartsLine && p.Dialect != lex.SQLServer):
		p.failCutOff("a statement")
	case p.Depth != 0:
		p.failMalformed("its parentheses do not pair up")
	}
}

// skipGroup skips from a "(" through its ")".
func (p *parser) skipGroup() {
	depth := p.Depth
	for p.Skip(); p.Depth > depth && !p.AtEnd(); {
		p.Skip()
	}
}

func (p *parser) failCutOff(in string) {
	if p.Unclosed != "" {
		in = p.Unclosed
	}
	p.Fail(storage.Errorf(storage.StatusCutOff, "ends in the middle of %s at or after line %d; %s", in, p.line, checkFinished))
}

const checkFinished = "check whether the dump and its transfer finished"

func (p *parser) failMalformed(problem string, args ...any) {
	p.Fail(storage.Errorf(storage.StatusMalformed, "the statement at line %d cannot be read: %s", p.line, fmt.Sprintf(problem, args...)))
}

// failUnexpected fails at the next token, in whose place something else was expected.
func (p *parser) failUnexpected(expected string) {
	p.Peek()
	line := p.Line()
	found := format.PreviewValue(p.TakeLine())
	if len(p.Fill(1)) == 0 {
		p.failCutOff("a statement")
	}
	p.Fail(storage.Errorf(storage.StatusMalformed, "line %d has %.40q where %s should be; check whether the dump is damaged", line, found, expected))
}

package plan

import "strings"

const (
	routines = "procedure proc function trigger event package"
	// routineModifiers may stand between CREATE and the kind of routine.
	routineModifiers = "temp temporary constraint editionable noneditionable aggregate secure"
	// statementVerbs can start a routine's body in SQL Server, which needs no BEGIN.
	statementVerbs = "set if declare select insert update delete merge create alter drop truncate exec execute with while print"
)

// skipRoutine skips the definition of a procedure, function or trigger, since defining one creates no
// table. opensBatch is set if the definition is the first statement of its batch.
func (d *ddlReader) skipRoutine(opensBatch bool) {
	blocks, hasBegun := 0, false
	for !d.token.endsBatch() {
		t, before := d.token, d.previous
		inBrackets := d.parenDepth > 0
		d.advance()
		switch {
		case t.isPunct(";") && blocks == 0 && d.delimiter == "":
			return
		case inBrackets || before.isPunct(".") || before.isPunct("@"):
		case t.is("as is") && !hasBegun && d.token.kind == word && !d.token.is("not null"):
			if d.skipBatch(opensBatch && d.token.is(statementVerbs)) {
				return
			}
		case t.is("begin") && !d.token.is("tran transaction distributed"):
			blocks, hasBegun = blocks+1, true
		case t.is("case") && !before.is("end"):
			blocks++
		case t.is("end") && blocks > 0 && !d.endsControlFlow(t):
			blocks--
			if blocks == 0 && hasBegun {
				return
			}
		}
	}
}

// endsControlFlow tells END IF from an END that SQL Server follows with an IF on the next line.
func (d *ddlReader) endsControlFlow(end token) bool {
	return d.token.is("if loop while repeat") && !strings.ContainsAny(d.text[end.at:d.token.at], "\r\n")
}

// skipBatch moves on to the GO or / that ends the body of a routine of SQL Server or Oracle. If there is
// none, it moves to the end of the text if orToEnd is set, and otherwise does not move.
func (d *ddlReader) skipBatch(orToEnd bool) (skipped bool) {
	if d.delimiter != "" || d.isLastBatch && !orToEnd {
		return false
	}
	ahead := d.lexer
	for !ahead.last.endsBatch() {
		ahead.next()
	}
	if ahead.last.kind == endOfText && !orToEnd {
		d.isLastBatch = true
		return false
	}
	d.lexer, d.token = ahead, ahead.last
	return true
}

package plan

import (
	"regexp"
	"strings"
	"sync"
)

// missedDDLScanner finds each CREATE TABLE and REFERENCES that the ddlReader missed. It makes a second pass that
// does not parse statements, so a mistake of the reader cannot also hide what the reader missed.
type missedDDLScanner struct {
	lexer
	// used is [ddlReader.used].
	used   map[int]bool
	missed []int

	// modifiers counts the words since the CREATE at createAt, and is -1 if no TABLE can follow.
	createAt, modifiers           int
	isTemporary, createOpensBatch bool
	// runsStrings is set in a statement that may run a string as SQL.
	runsStrings bool

	// These describe the procedure, function or trigger that the text may be inside.
	inRoutine, opensBatch, needsNoEnd, hasBegun, inCase bool
	// bodyStart is the length of missed at the routine's head. Later entries may prove to be in its body.
	bodyStart int
}

// findMissedDDL returns the offset of each table and foreign key in the text that is not in used.
func findMissedDDL(text string, backslash backslashMode, used map[int]bool) []int {
	c := missedDDLScanner{lexer: lexer{text: text, backslash: backslash}, used: used, modifiers: -1}
	var before token
	for t := c.next(); t.kind != endOfText && len(c.missed) <= maxUnread; {
		after := c.next()
		c.checkToken(before, t, after)
		c.followRoutine(before, t, after)
		before, t = t, after
	}
	if c.inRoutine && c.opensBatch && c.needsNoEnd {
		return c.missed[:c.bodyStart]
	}
	return c.missed
}

func (c *missedDDLScanner) note(offset int) {
	if !c.used[offset] {
		c.missed = append(c.missed, offset)
	}
}

func (c *missedDDLScanner) checkToken(before, t, after token) {
	switch {
	case t.kind == literal, t.kind == quotedName, t.kind == dollarBody:
		c.checkString(t, after)
	case t.kind == endOfBatch, t.isPunct(";"):
		c.isTemporary = false
		c.runsStrings = false
		c.modifiers = -1
	case t.isPunct("@") && before.is("set declare select"):
		c.runsStrings = true
	case t.kind != word || t.text[0] <= '9' || before.isPunct("."):
	case t.is("create") && !before.is("show"):
		c.createAt = t.at
		c.modifiers = 0
		c.isTemporary = false
		c.createOpensBatch = before.endsBatch()
	case t.is("alter") && !before.is("or") && after.is(routines):
		c.createAt = t.at
		c.modifiers = 0
		c.createOpensBatch = before.endsBatch()
	case t.is("table"):
		c.isTemporary = c.modifiers > 0 && c.isTemporary || after.isPunct("#")
		if c.modifiers >= 0 && !c.isTemporary && !endsPrivilege(after) {
			c.note(c.createAt)
		}
		c.modifiers = -1
	case t.is("references"):
		if !c.isTemporary && !endsPrivilege(after) && !after.isPunct("(") {
			c.note(t.at)
		}
	case t.is("do exec execute prepare"):
		c.runsStrings = !t.is("do") || after.kind != word || after.is("language e")
	case t.is("print raiserror raise insert"):
		c.runsStrings = false
	case c.modifiers >= 0:
		c.noteModifier(t, after)
	}
}

// noteModifier accepts up to five unknown words between CREATE and TABLE, since each database has its own.
func (c *missedDDLScanner) noteModifier(t, after token) {
	const most = 5
	c.modifiers++
	c.isTemporary = c.isTemporary || t.is("temp temporary volatile")
	switch {
	case t.is(routines) && !endsPrivilege(after):
		c.inRoutine = true
		c.opensBatch = c.createOpensBatch
		c.bodyStart = len(c.missed)
		c.needsNoEnd = false
		c.hasBegun = false
		c.modifiers = -1
	case c.modifiers > most, t.is("as for on to from of is any drop truncate database schema user role index view sequence type"):
		c.modifiers = -1
	}
}

// endsPrivilege reports whether the token after CREATE TABLE or REFERENCES shows them to be in a GRANT.
func endsPrivilege(after token) bool {
	return after.isPunct(",") || after.isPunct(";") || after.is("to from on by")
}

var ddlInText = sync.OnceValue(func() *regexp.Regexp {
	// A message may also say "create table", but only a definition goes on with columns or a concatenation.
	const table = `create\s+(?:(?:unlogged|or\s+replace)\s+)?table\s+(?:[^#\s(';][^(';\n]*)?\s*(?:\(|\b(?:as|like)\b|'\s*[+|,])`
	return regexp.MustCompile(`(?i)\b(?:` + table + `|(?:foreign\s+key|alter\s+table)\b[^;]*?\breferences\s)`)
})

// checkString looks for DDL inside a string that may be executed, or that may not be a string at all. An
// apostrophe in prose opens a false string, which spans lines and has a letter against one of its quotes.
func (c *missedDDLScanner) checkString(t, after token) {
	isDoubtful := t.kind != dollarBody && strings.Contains(t.text, "\n") && c.touchesLetter(t)
	isRun := c.runsStrings && !strings.Contains(strings.ToLower(t.text), "partition of")
	if c.used[t.at] || !isDoubtful && !isRun {
		return
	}
	for _, found := range ddlInText().FindAllStringIndex(c.text[t.at:max(t.end, after.end)], maxUnread) {
		if t.at+found[0] < t.end {
			c.note(t.at + found[0])
		}
	}
}

func (c *missedDDLScanner) touchesLetter(t token) bool {
	start := t.at
	for start > 0 && isWordByte(c.text[start-1]) {
		start--
	}
	prefix := c.text[start:t.at]
	return prefix != "" && prefix[0] != '_' && !oneOf(prefix, "e n q nq") || t.end < len(c.text) && isWordByte(c.text[t.end])
}

// followRoutine removes from missed the DDL that proves to be in a routine's body, where it creates nothing.
// The proof is a later END, or the end of a batch that the routine opened.
func (c *missedDDLScanner) followRoutine(before, t, after token) {
	switch {
	case t.kind == endOfBatch:
		if c.inRoutine && c.opensBatch {
			c.missed = c.missed[:c.bodyStart]
		}
		c.inRoutine = false
	case t.isPunct(";"):
		c.inCase = false
	case !c.inRoutine || t.kind != word:
	case t.is("as") && !c.hasBegun && after.is(statementVerbs):
		c.needsNoEnd = true
	case t.is("begin"):
		c.hasBegun = true
	case t.is("case"):
		c.inCase = true
	case t.is("end") && c.hasBegun && (before.isPunct(";") || !c.inCase):
		c.missed = c.missed[:c.bodyStart]
	}
}

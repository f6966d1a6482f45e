package plan

import (
	"regexp"
	"strings"
	"sync"
)

// lossCheck finds each CREATE TABLE and REFERENCES that the ddlReader did not take. It goes through the
// text again and follows no statement, so that a slip of the reader does not also hide what was lost.
type lossCheck struct {
	lexer
	// taken has the offsets of the words and strings that reached the schema.
	taken map[int]bool
	lost  []int

	// modifiers counts the words since the CREATE at createAt, and is -1 if no TABLE can follow.
	createAt, modifiers           int
	isTemporary, createOpensBatch bool
	// runsStrings is set in a statement that may run a string as SQL.
	runsStrings bool

	// After the head of a routine, what lost has from bodyStart on may prove to be in its body.
	inRoutine, opensBatch, needsNoEnd, hasBegun, inCase bool
	bodyStart                                           int
}

// findLost gives offsets into the text.
func findLost(text string, backslash backslashReading, taken map[int]bool) []int {
	c := lossCheck{lexer: lexer{text: text, backslash: backslash}, taken: taken, modifiers: -1}
	var before token
	for t := c.next(); t.kind != endOfText && len(c.lost) <= maxUnread; {
		after := c.next()
		c.checkToken(before, t, after)
		c.followRoutine(before, t, after)
		before, t = t, after
	}
	if c.inRoutine && c.opensBatch && c.needsNoEnd {
		return c.lost[:c.bodyStart]
	}
	return c.lost
}

func (c *lossCheck) note(offset int) {
	if !c.taken[offset] {
		c.lost = append(c.lost, offset)
	}
}

func (c *lossCheck) checkToken(before, t, after token) {
	switch {
	case t.kind == literal, t.kind == quotedName, t.kind == dollarBody:
		c.checkString(t, after)
	case t.kind == endOfBatch, t.isMark(";"):
		c.isTemporary, c.runsStrings, c.modifiers = false, false, -1
	case t.isMark("@") && before.is("set declare select"):
		c.runsStrings = true
	case t.kind != word || t.text[0] <= '9' || before.isMark("."):
	case t.is("create") && !before.is("show"):
		c.createAt, c.modifiers, c.isTemporary = t.at, 0, false
		c.createOpensBatch = before.endsBatch()
	case t.is("alter") && !before.is("or") && after.is(routines):
		c.createAt, c.modifiers, c.createOpensBatch = t.at, 0, before.endsBatch()
	case t.is("table"):
		c.isTemporary = c.modifiers > 0 && c.isTemporary || after.isMark("#")
		if c.modifiers >= 0 && !c.isTemporary && !endsPrivilege(after) {
			c.note(c.createAt)
		}
		c.modifiers = -1
	case t.is("references"):
		if !c.isTemporary && !endsPrivilege(after) && !after.isMark("(") {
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

// noteModifier takes any few words between CREATE and TABLE, since each database has its own.
func (c *lossCheck) noteModifier(t, after token) {
	const most = 5
	c.modifiers++
	c.isTemporary = c.isTemporary || t.is("temp temporary volatile")
	switch {
	case t.is(routines) && !endsPrivilege(after):
		c.inRoutine, c.opensBatch, c.bodyStart = true, c.createOpensBatch, len(c.lost)
		c.needsNoEnd, c.hasBegun, c.modifiers = false, false, -1
	case c.modifiers > most, t.is("as for on to from of is any drop truncate database schema user role index view sequence type"):
		c.modifiers = -1
	}
}

// endsPrivilege is true of what follows CREATE TABLE or REFERENCES in a GRANT.
func endsPrivilege(after token) bool {
	return after.isMark(",") || after.isMark(";") || after.is("to from on by")
}

var ddlInText = sync.OnceValue(func() *regexp.Regexp {
	// Unlike a message about a table, its definition goes on: with its columns, or with a string that is joined on.
	const table = `create\s+(?:(?:unlogged|or\s+replace)\s+)?table\s+(?:[^#\s(';][^(';\n]*)?\s*(?:\(|\b(?:as|like)\b|'\s*[+|,])`
	return regexp.MustCompile(`(?i)\b(?:` + table + `|(?:foreign\s+key|alter\s+table)\b[^;]*?\breferences\s)`)
})

// checkString looks into a string only if it may be run, or may be no string: an apostrophe in a line
// of prose opens one that runs on to the next, and touches a letter at one end or the other.
func (c *lossCheck) checkString(t, after token) {
	isDoubtful := t.kind != dollarBody && strings.Contains(t.text, "\n") && c.touchesLetter(t)
	isRun := c.runsStrings && !strings.Contains(strings.ToLower(t.text), "partition of")
	if c.taken[t.at] || !isDoubtful && !isRun {
		return
	}
	for _, found := range ddlInText().FindAllStringIndex(c.text[t.at:max(t.end, after.end)], maxUnread) {
		if t.at+found[0] < t.end {
			c.note(t.at + found[0])
		}
	}
}

func (c *lossCheck) touchesLetter(t token) bool {
	start := t.at
	for start > 0 && isWordByte(c.text[start-1]) {
		start--
	}
	prefix := c.text[start:t.at]
	return prefix != "" && prefix[0] != '_' && !oneOf(prefix, "e n q nq") || t.end < len(c.text) && isWordByte(c.text[t.end])
}

// followRoutine forgives what is lost after the head of a routine once there is proof that it was in the
// body: an END below it, or the end of a batch that the routine opened.
func (c *lossCheck) followRoutine(before, t, after token) {
	switch {
	case t.kind == endOfBatch:
		if c.inRoutine && c.opensBatch {
			c.lost = c.lost[:c.bodyStart]
		}
		c.inRoutine = false
	case t.isMark(";"):
		c.inCase = false
	case !c.inRoutine || t.kind != word:
	case t.is("as") && !c.hasBegun && after.is(statementVerbs):
		c.needsNoEnd = true
	case t.is("begin"):
		c.hasBegun = true
	case t.is("case"):
		c.inCase = true
	case t.is("end") && c.hasBegun && (before.isMark(";") || !c.inCase):
		c.lost = c.lost[:c.bodyStart]
	}
}

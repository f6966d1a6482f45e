package plan

import (
	"strings"
)

// This file has the lines of a script that are for the client or the migration tool, and are no SQL.
// Their text is free, so an apostrophe in one must not open a string.

// clientLine reads a command of psql, sqlcmd, sqlite3 or SQL*Plus that begins with a mark, if one begins here.
func (l *lexer) clientLine() (t token, found bool) {
	rest := l.text[l.at:]
	switch mark := rest[0]; {
	case mark == '\\':
		return l.clientCommand(), true
	case !strings.ContainsRune(":.@/", rune(mark)) || !l.atLineStart():
		return t, false
	case mark == '/':
		if l.sqlServer || l.parenDepth > 0 || strings.TrimSpace(l.peekLine()) != "/" {
			return t, false
		}
		l.at++
		return token{kind: endOfBatch}, true
	case mark == '@':
		// It could also be a variable of MySQL or SQL Server.
		words := strings.Fields(strings.TrimLeft(l.peekLine(), "@"))
		if l.inStatement || l.sqlServer || len(words) == 0 || strings.ContainsAny(l.peekLine(), "=,") {
			return t, false
		}
		l.restOfLine()
		return includeOf(words[0]), true
	case len(rest) > 1 && isWordByte(rest[1]) && (mark == ':' && l.parenDepth == 0 || !l.inStatement):
		return l.clientCommand(), true
	}
	return t, false
}

func includeOf(path string) token {
	return token{kind: include, text: strings.Trim(path, "\"'; \t")}
}

// clientCommand skips the rest of a line. It ends a statement if it sends one, as \gexec does.
func (l *lexer) clientCommand() token {
	line := l.restOfLine()
	command := strings.Fields(line)[0]
	switch lower := strings.ToLower(line); {
	case oneOf(command, `\i \ir \include \include_relative :r .read \.`) && len(strings.Fields(line)) > 1:
		return includeOf(line[len(command):])
	case oneOf(command, `\copy`) && strings.Contains(strings.Join(strings.Fields(lower), " "), " from stdin"):
		l.skipCopyData()
	case strings.HasPrefix(line, `\g`):
		return token{kind: punctuation, text: ";"}
	}
	return token{kind: punctuation, text: `\`}
}

// clientWord reads a command that begins with the word t, at the start of a line, if it is one.
func (l *lexer) clientWord(t token) (command token, found bool) {
	if !t.is("go delimiter source rem remark prompt pro spool pause accept whenever host ttitle btitle") {
		return t, false
	}
	line := l.peekLine()
	after := strings.Fields(line)
	standsAlone := l.parenDepth == 0 && (line == "" || line[0] <= ' ' || t.is("rem") && line[0] != ',')
	switch {
	case t.is("go"):
		beforeComment, _, _ := strings.Cut(line, "--")
		command, found = token{kind: endOfBatch}, strings.Trim(beforeComment, "0123456789; \t") == ""
		l.sqlServer = l.sqlServer || found
	case t.is("delimiter"):
		// A column, and an option of COPY, can have this name too.
		command, found = token{kind: endOfBatch}, len(after) == 1 && !isWordByte(after[0][0]) && after[0][0] != '\''
		if found {
			l.mysql = true
			l.setDelimiter(after[0])
		}
	case t.is("source"):
		// It is also a heading or a table in a list of keys.
		isPath := len(after) > 0 && line[0] == ' ' && strings.ContainsAny(after[0], `./\`) && after[0][0] != ','
		command, found = includeOf(line), isPath && !l.inStatement
	default:
		// Columns are called prompt and remark, too.
		command, found = token{kind: remark}, standsAlone && (!l.inStatement || l.last.isMark(")") && t.is("rem prompt"))
	}
	if found {
		l.restOfLine()
	}
	return command, found
}

// setDelimiter takes ; to mean that there is no other.
func (l *lexer) setDelimiter(text string) {
	l.delimiter = text
	if text == ";" {
		l.delimiter = ""
	}
}

func (l *lexer) skipCopyData() {
	start := l.at
	for l.restOfLine(); l.at < len(l.text); {
		l.at++
		if l.restOfLine() == `\.` {
			return
		}
	}
	l.fail(start, "the data of a COPY")
}

// section is the half of a migration that a comment begins.
type section int

const (
	noSection section = iota
	upSection
	downSection
)

// sectionOf knows the comments that part a migration from its undoing, such as "-- +goose Down",
// "-- migrate:down", "# --- !Downs" and "-- //@UNDO".
func (l *lexer) sectionOf(comment string) section {
	const longest = 80
	if len(comment) > longest || !strings.HasPrefix(comment, "--") && !strings.HasPrefix(comment, "#") {
		return noSection
	}
	words := strings.Fields(strings.ToLower(strings.Trim(comment, "#-/ \t")))
	if len(words) > 1 && oneOf(words[0], "+goose +migrate") {
		words = []string{"migrate:" + words[1]}
	}
	switch text := strings.Join(words, " "); {
	case text == "":
		return noSection
	case oneOf(words[0], "migrate:up !ups"), oneOf(text, "up"), text == "up migration":
		l.hasUpSection = true
		return upSection
	case oneOf(words[0], "migrate:down !downs @undo"), text == "create above / drop below":
		return downSection
	case l.hasUpSection && !l.inStatement && (text == "down" || text == "down migration"):
		// With no tool's mark, it could be any comment.
		return downSection
	}
	return noSection
}

// skipDownSection stops at the next migration, since several may have been joined.
func (l *lexer) skipDownSection() {
	for l.at < len(l.text) {
		l.at++
		if l.sectionOf(l.restOfLine()) == upSection {
			return
		}
	}
}

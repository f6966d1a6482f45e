package plan

import (
	"strings"
)

// This file lexes the lines of a script that are commands to the database client or the migration tool.
// They are not SQL, so an apostrophe in one must not open a string.

// clientLine reads a psql, sqlcmd, sqlite3 or SQL*Plus command that starts with punctuation, such as \i.
func (l *lexer) clientLine() (t token, found bool) {
	rest := l.text[l.at:]
	mark := rest[0]
	switch {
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
		// SQL*Plus includes a file with @, but MySQL and SQL Server start a variable with it.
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

// clientCommand consumes a client command. One that sends the statement, such as \gexec, yields a semicolon.
func (l *lexer) clientCommand() token {
	line := l.restOfLine()
	command := strings.Fields(line)[0]
	lower := strings.ToLower(line)
	switch {
	case oneOf(command, `\i \ir \include \include_relative :r .read \.`) && len(strings.Fields(line)) > 1:
		return includeOf(line[len(command):])
	case oneOf(command, `\copy`) && strings.Contains(strings.Join(strings.Fields(lower), " "), " from stdin"):
		l.skipCopyData()
	case strings.HasPrefix(line, `\g`):
		return token{kind: punctuation, text: ";"}
	}
	return token{kind: punctuation, text: `\`}
}

// clientWord reads a client command, such as GO or DELIMITER, that starts with the line's first word t.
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
		command = token{kind: endOfBatch}
		found = strings.Trim(beforeComment, "0123456789; \t") == ""
		l.sqlServer = l.sqlServer || found
	case t.is("delimiter"):
		// A column or an option of COPY can also be called delimiter.
		command = token{kind: endOfBatch}
		found = len(after) == 1 && !isWordByte(after[0][0]) && after[0][0] != '\''
		if found {
			l.mysql = true
			l.setDelimiter(after[0])
		}
	case t.is("source"):
		// In a child,parent list, "source" can also be a heading or a table.
		isPath := len(after) > 0 && line[0] == ' ' && strings.ContainsAny(after[0], `./\`) && after[0][0] != ','
		command = includeOf(line)
		found = isPath && !l.inStatement
	default:
		// Columns are called prompt and remark, too.
		command = token{kind: remark}
		found = standsAlone && (!l.inStatement || l.last.isPunct(")") && t.is("rem prompt"))
	}
	if found {
		l.restOfLine()
	}
	return command, found
}

// setDelimiter sets the text that ends a statement. A semicolon restores the default.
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

// section is the up or the down half of a migration file, which a comment marks.
type section int

const (
	noSection section = iota
	upSection
	downSection
)

// sectionOf recognises the comments that start a migration's up or down half, such as "-- +goose Down",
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
	text := strings.Join(words, " ")
	switch {
	case text == "":
		return noSection
	case oneOf(words[0], "migrate:up !ups"), oneOf(text, "up"), text == "up migration":
		l.hasUpSection = true
		return upSection
	case oneOf(words[0], "migrate:down !downs @undo"), text == "create above / drop below":
		return downSection
	case l.hasUpSection && !l.inStatement && (text == "down" || text == "down migration"):
		// A bare "down" could be any comment, so it counts only after an up section.
		return downSection
	}
	return noSection
}

// skipDownSection skips to the next up section, since one file may hold several migrations.
func (l *lexer) skipDownSection() {
	for l.at < len(l.text) {
		l.at++
		if l.sectionOf(l.restOfLine()) == upSection {
			return
		}
	}
}

package plan

import (
	"strings"
	"unicode/utf8"
)

type tokenKind int

const (
	endOfText tokenKind = iota
	word
	quotedName
	literal
	dollarBody
	punctuation
	// endOfBatch is GO, or the text that DELIMITER has set.
	endOfBatch
)

type token struct {
	kind tokenKind
	text string
}

func (t token) is(keywords string) bool { return t.kind == word && oneOf(t.text, keywords) }
func (t token) isMark(mark string) bool { return t.kind == punctuation && t.text == mark }

// maxNameBytes holds SQL Server's 128 characters, the longest name of the dialects.
const maxNameBytes = 512

// lexer cuts SQL into tokens. The dialects disagree on backslashes, # and nested comments, so it
// watches for the marks of each.
type lexer struct {
	text string
	at   int
	last token
	err  error

	mysql, sqlServer bool
	// backslashEscapes is PostgreSQL's standard_conforming_strings = off.
	backslashEscapes bool
	delimiter        string
	arrayDepth       int
	// includes is set by a command that reads another file.
	includes bool
}

func (l *lexer) next() token {
	l.last = l.scan()
	return l.last
}

func (l *lexer) fail(at int, what string) token {
	if l.err == nil {
		l.err = lineError(1+strings.Count(l.text[:at], "\n"), "%s is never closed; check whether the file is whole", what)
	}
	l.at = len(l.text)
	return token{}
}

func (l *lexer) scan() token {
	l.skipSpace()
	rest := l.text[l.at:]
	switch {
	case rest == "":
		return token{}
	case l.delimiter != "" && strings.HasPrefix(rest, l.delimiter):
		l.at += len(l.delimiter)
		return token{kind: endOfBatch}
	case rest[0] == '\\', rest[0] == ':' && len(rest) > 1 && isWordByte(rest[1]) && l.atLineStart():
		return l.clientCommand()
	case rest[0] == '\'':
		return l.quoted(literal, '\'', l.mysql || l.backslashEscapes || l.last.is("e"))
	case rest[0] == '"':
		return l.quoted(quotedName, '"', l.mysql)
	case rest[0] == '`':
		l.mysql = true
		return l.quoted(quotedName, '`', false)
	case rest[0] == '[' && l.opensName(rest):
		l.sqlServer = true
		return l.quoted(quotedName, ']', false)
	case rest[0] == '$' && !l.mysql && dollarTag(rest) != "":
		return l.dollarQuoted(dollarTag(rest))
	case isWordByte(rest[0]):
		return l.word()
	case rest[0] == '[':
		l.arrayDepth++
	case rest[0] == ']':
		l.arrayDepth = max(0, l.arrayDepth-1)
	case rest[0] == ';':
		l.arrayDepth = 0
	}
	l.at++
	return token{punctuation, rest[:1]}
}

func isWordByte(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c == '_' || c >= utf8.RuneSelf
}

func (l *lexer) atLineStart() bool {
	before := strings.TrimRight(l.text[:l.at], " \t")
	return before == "" || before[len(before)-1] == '\n' || before[len(before)-1] == '\r'
}

// restOfLine consumes the line up to its ending.
func (l *lexer) restOfLine() string {
	line := l.text[l.at:]
	if end := strings.IndexAny(line, "\r\n"); end >= 0 {
		line = line[:end]
	}
	l.at += len(line)
	return line
}

func (l *lexer) skipSpace() {
	for l.at < len(l.text) {
		rest := l.text[l.at:]
		switch {
		case rest[0] <= ' ':
			l.at++
		case strings.HasPrefix(rest, "\u00a0"), strings.HasPrefix(rest, "\ufeff"):
			_, size := utf8.DecodeRuneInString(rest)
			l.at += size
		case strings.HasPrefix(rest, "--"), rest[0] == '#' && l.hashIsComment():
			if isSection(l.restOfLine(), "down") {
				l.skipDownSection()
			}
		case strings.HasPrefix(rest, "/*"):
			l.skipComment()
		default:
			return
		}
	}
}

// isSection knows the comments with which goose, sql-migrate and dbmate part a migration from its undoing.
func isSection(comment, direction string) bool {
	comment = strings.TrimLeft(comment, "- \t")
	for _, tool := range []string{"+goose ", "+migrate ", "migrate:"} {
		if rest, found := strings.CutPrefix(comment, tool); found {
			word, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
			return strings.EqualFold(word, direction)
		}
	}
	return false
}

// skipDownSection stops at the next migration, since several may have been joined.
func (l *lexer) skipDownSection() {
	for l.at < len(l.text) {
		if l.at++; isSection(l.restOfLine(), "up") {
			return
		}
	}
}

// hashIsComment tells MySQL's comment from PostgreSQL's operators and SQL Server's #temporary.
func (l *lexer) hashIsComment() bool {
	if l.mysql || l.sqlServer {
		return l.mysql
	}
	isOperator := strings.HasPrefix(l.text[l.at:], "#>") || strings.HasPrefix(l.text[l.at:], "#-") && !strings.HasPrefix(l.text[l.at:], "#--")
	return !isOperator && (l.atLineStart() || l.last.isMark(",") || l.last.isMark(";"))
}

func (l *lexer) skipComment() {
	start := l.at
	rest := l.text[start:]
	versioned := strings.TrimPrefix(strings.TrimPrefix(rest[2:], "M"), "!")
	if len(versioned) < len(rest)-2 && versioned != "" && versioned[0] >= '0' && versioned[0] <= '9' && strings.Contains(rest[:4], "!") {
		l.mysql = true
	}
	depth := 1
	for i := 2; i+1 < len(rest); i++ {
		if rest[i:i+2] == "/*" && !l.mysql {
			depth++
			i++
		} else if rest[i:i+2] == "*/" {
			i++
			if depth--; depth == 0 {
				l.at += i + 1
				return
			}
		}
	}
	l.fail(start, "a comment")
}

// clientCommand skips a line for psql or sqlcmd. It ends a statement, as \gexec does.
func (l *lexer) clientCommand() token {
	line := l.restOfLine()
	words := strings.Fields(strings.ToLower(strings.TrimRight(line, "; ")))
	if len(words) > 0 && oneOf(words[0], `\i \ir \include \include_relative :r`) {
		l.includes = true
	}
	if joined := strings.Join(words, " "); strings.HasPrefix(joined, `\copy `) && strings.Contains(joined, " from stdin") {
		l.skipCopyData()
	}
	if strings.HasPrefix(line, `\g`) {
		return token{punctuation, ";"}
	}
	return token{punctuation, line[:1]}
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

func (l *lexer) quoted(kind tokenKind, closer byte, escapes bool) token {
	start := l.at
	for i := start + 1; i < len(l.text); i++ {
		switch c := l.text[i]; {
		// No dialect puts a letter straight after a string, so 'it\'s' is MySQL.
		case c == '\\' && (escapes || kind == literal && !l.sqlServer && i+2 < len(l.text) && l.text[i+1] == closer && isWordByte(l.text[i+2])):
			i++
		case c == closer && i+1 < len(l.text) && l.text[i+1] == closer:
			i++
		case c == closer:
			l.at = i + 1
			text := l.text[start+1 : i]
			if kind == quotedName {
				text = strings.ReplaceAll(text, string([]byte{closer, closer}), string(closer))
			}
			return token{kind, text}
		}
	}
	return l.fail(start, "a quote")
}

// opensName tells SQL Server's [name] from PostgreSQL's arrays.
func (l *lexer) opensName(rest string) bool {
	if l.sqlServer || l.last.is("table references") {
		return true
	}
	if l.arrayDepth > 0 || l.last.is("array") || l.at > 0 && (isWordByte(l.text[l.at-1]) || strings.IndexByte(`)]"`, l.text[l.at-1]) >= 0) {
		return false
	}
	inside, _, closed := strings.Cut(rest[1:min(len(rest), maxNameBytes)], "]")
	return closed && strings.Trim(inside, "0123456789: ") != ""
}

func dollarTag(rest string) string {
	end := 1
	for end < len(rest) && isWordByte(rest[end]) {
		end++
	}
	if end == len(rest) || rest[end] != '$' || rest[1] >= '0' && rest[1] <= '9' {
		return ""
	}
	return rest[:end+1]
}

func (l *lexer) dollarQuoted(tag string) token {
	body, _, closed := strings.Cut(l.text[l.at+len(tag):], tag)
	if !closed {
		return l.fail(l.at, "a dollar quote")
	}
	l.at += len(body) + 2*len(tag)
	return token{dollarBody, body}
}

func (l *lexer) word() token {
	start, startsLine := l.at, l.atLineStart()
	for l.at < len(l.text) && (isWordByte(l.text[l.at]) || l.text[l.at] == '$' && !l.mysql) {
		l.at++
	}
	t, end := token{word, l.text[start:l.at]}, l.at
	switch {
	case startsLine && t.is("go"):
		if after, _, _ := strings.Cut(l.restOfLine(), "--"); strings.Trim(after, "0123456789; \t") == "" {
			l.sqlServer = true
			return token{kind: endOfBatch}
		}
	case startsLine && t.is("delimiter"):
		// A column, and an option of COPY, can have this name too.
		if after := strings.Fields(l.restOfLine()); len(after) == 1 && !isWordByte(after[0][0]) && after[0][0] != '\'' {
			if l.mysql, l.delimiter = true, after[0]; l.delimiter == ";" {
				l.delimiter = ""
			}
			return token{kind: endOfBatch}
		}
	case t.is("auto_increment innodb myisam"):
		l.mysql = true
	}
	l.at = end
	return t
}

package plan

import (
	"cmp"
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
	// endOfBatch is GO, a / on a line of its own, or the text that DELIMITER has set.
	endOfBatch
	// include is a command that reads another file, whose name is its text.
	include
	// remark is a comment line such as SQL*Plus's REM. The lexer never returns one.
	remark
	// dataRow is a whole row of plain values in an INSERT, with its brackets.
	dataRow
)

type token struct {
	kind tokenKind
	text string
	// at and end are the token's offsets in the text, including any quotes.
	at, end int
}

func (t token) is(keywords string) bool  { return t.kind == word && oneOf(t.text, keywords) }
func (t token) isPunct(mark string) bool { return t.kind == punctuation && t.text == mark }
func (t token) endsBatch() bool          { return t.kind == endOfText || t.kind == endOfBatch }

// statementStarts are the words that set lexer.inStatement.
const statementStarts = "create alter drop select insert update delete merge with comment grant revoke declare " +
	"exec execute call copy"

// maxNameBytes holds SQL Server's 128 characters, the longest name of the dialects.
const maxNameBytes = 512

// lexer cuts SQL into tokens. The dialects disagree on backslashes, # and nested comments, so the lexer
// looks out for signs of which dialect it is reading.
type lexer struct {
	text string
	at   int
	last token
	err  error

	mysql, sqlServer bool
	// backslashEscapes is PostgreSQL's standard_conforming_strings = off.
	backslashEscapes       bool
	backslash              backslashMode
	delimiter              string
	arrayDepth, parenDepth int
	// flatComments turns off the nesting of comments. It is set when nesting would leave a comment open,
	// as happens with scripts for SQLite and Oracle.
	flatComments bool
	// inStatement is set from a statement's verb to its end. No client command can appear there.
	inStatement                                     bool
	isCopy, isInsert, copyDataFollows, hasUpSection bool
	// inValues is set from the VALUES of an INSERT for as long as only rows and commas follow.
	inValues bool
}

// backslashMode is whether a backslash escapes a quote in a string.
type backslashMode int

const (
	byDialect backslashMode = iota
	neverEscapes
	alwaysEscapes
)

func (l *lexer) escapesIf(isMarked bool) bool {
	return l.backslash == alwaysEscapes || l.backslash == byDialect && isMarked
}

func (l *lexer) next() token {
	t := token{kind: remark}
	for t.kind == remark {
		l.skipSpace()
		start := l.at
		t = l.scan()
		t.at, t.end = start, l.at
	}
	l.trackStatement(t)
	l.last = t
	return t
}

// trackStatement updates the state of the current statement, on which the lexing of later tokens depends.
func (l *lexer) trackStatement(t token) {
	l.inValues = l.inValues && (t.kind == dataRow || t.isPunct(","))
	switch {
	case t.kind == endOfBatch, t.isPunct(";"):
		if l.copyDataFollows {
			l.skipCopyData()
		}
		l.inStatement = false
		l.copyDataFollows = false
		l.arrayDepth = 0
		l.parenDepth = 0
	case t.isPunct("("):
		l.parenDepth++
	case t.isPunct(")"):
		l.parenDepth = max(0, l.parenDepth-1)
	case t.kind != word || t.text[0] <= '9':
	case !l.inStatement && t.is(statementStarts):
		l.inStatement = true
		l.isCopy = t.is("copy")
		l.isInsert = t.is("insert")
	case t.is("values"):
		l.inValues = l.inStatement && l.isInsert
	case t.is("stdin"):
		l.copyDataFollows = l.inStatement && l.isCopy && l.last.is("from")
	case t.is("auto_increment innodb myisam"):
		l.mysql = true
	case t.is("standard_conforming_strings"):
		value, _, _ := strings.Cut(l.peekLine(), ";")
		l.backslashEscapes = strings.Contains(strings.ToLower(value), "off")
	}
}

func (l *lexer) fail(at int, what string) token {
	if l.err == nil {
		l.err = lineError(1+strings.Count(l.text[:at], "\n"), "%s is never closed; check whether the file is whole", what)
	}
	l.at = len(l.text)
	return token{}
}

func (l *lexer) scan() token {
	rest := l.text[l.at:]
	switch {
	case rest == "":
		return token{}
	case l.delimiter != "" && strings.HasPrefix(rest, l.delimiter):
		l.at += len(l.delimiter)
		return token{kind: endOfBatch}
	case isWordByte(rest[0]):
		return l.word()
	case l.inValues && l.skipPlainRow():
		return token{kind: dataRow}
	}
	if t, found := l.clientLine(); found {
		return t
	}
	switch {
	case rest[0] == '\'' && len(rest) > 1 && l.last.end == l.at && l.last.is("q nq"):
		return l.oracleQuoted()
	case rest[0] == '\'':
		return l.quoted(literal, '\'', l.escapesIf(l.mysql || l.backslashEscapes) || l.last.is("e"))
	case rest[0] == '"':
		return l.quoted(quotedName, '"', l.mysql && l.escapesIf(true))
	case rest[0] == '`':
		l.mysql = true
		return l.quoted(quotedName, '`', false)
	case rest[0] == '[' && l.opensName(rest):
		l.sqlServer = true
		return l.quoted(quotedName, ']', false)
	case rest[0] == '$' && !l.mysql && dollarTag(rest) != "":
		return l.dollarQuoted(dollarTag(rest))
	case rest[0] == '[':
		l.arrayDepth++
	case rest[0] == ']':
		l.arrayDepth = max(0, l.arrayDepth-1)
	}
	l.at++
	return token{kind: punctuation, text: rest[:1]}
}

// skipPlainRow skips a whole row of an INSERT without lexing its values, which is most of a dump. It
// declines a row that dialects could lex differently, or that spans several lines.
func (l *lexer) skipPlainRow() (skipped bool) {
	rest := l.text[l.at:]
	if rest[0] != '(' {
		return false
	}
	inString := false
	for i := 1; i < len(rest); i++ {
		switch c := rest[i]; {
		case c == '\\' || c == '\n' || c == '\r':
			return false
		case c == '\'' && (inString || rest[i-1]|0x20 != 'q'):
			inString = !inString
		case inString, isWordByte(c), c == ',', c == ' ', c == '.', c == '-' && rest[i-1] != '-':
		case c == ')':
			l.at += i + 1
			return true
		default:
			return false
		}
	}
	return false
}

func isWordByte(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c == '_' || c >= utf8.RuneSelf
}

func (l *lexer) atLineStart() bool {
	before := strings.TrimRight(l.text[:l.at], " \t")
	return before == "" || before[len(before)-1] == '\n' || before[len(before)-1] == '\r' || strings.HasSuffix(before, "\ufeff")
}

// peekLine returns the rest of the line without consuming it, cut short if the line is very long.
func (l *lexer) peekLine() string {
	const longest = 4096
	ahead := lexer{text: l.text[l.at:min(len(l.text), l.at+longest)]}
	return ahead.restOfLine()
}

// restOfLine consumes the line up to its ending.
func (l *lexer) restOfLine() string {
	line := l.text[l.at:]
	end := strings.IndexAny(line, "\r\n")
	if end >= 0 {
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
		case strings.HasPrefix(rest, "--"),
			rest[0] == '#' && l.hashIsComment(),
			strings.HasPrefix(rest, "//") && l.delimiter == "" && l.atLineStart():
			if l.sectionOf(l.restOfLine()) == downSection {
				l.skipDownSection()
			}
		case strings.HasPrefix(rest, "/*"):
			l.skipComment()
		default:
			return
		}
	}
}

// hashIsComment tells MySQL's comment from PostgreSQL's operators and SQL Server's #temporary.
func (l *lexer) hashIsComment() bool {
	if l.mysql || l.sqlServer {
		return l.mysql || strings.HasPrefix(l.text[l.at:], "# ") && l.atLineStart()
	}
	rest := l.text[l.at:]
	isOperator := strings.HasPrefix(rest, "#>") || strings.HasPrefix(rest, "#-") && !strings.HasPrefix(rest, "#--")
	return !isOperator && (l.atLineStart() || l.last.isPunct(",") || l.last.isPunct(";"))
}

func (l *lexer) skipComment() {
	start := l.at
	rest := l.text[start:]
	versioned := strings.TrimPrefix(strings.TrimPrefix(rest[2:], "M"), "!")
	// Only MySQL and MariaDB write comments with a version, as in /*!40101.
	hasNumber := versioned != "" && versioned[0] >= '0' && versioned[0] <= '9'
	if len(versioned) < len(rest)-2 && hasNumber && strings.Contains(rest[:4], "!") {
		l.mysql = true
	}
	depth := 1
	for i := 2; i+1 < len(rest); i++ {
		if rest[i:i+2] == "/*" && !l.mysql && !l.flatComments {
			depth++
			i++
		} else if rest[i:i+2] == "*/" {
			i++
			depth--
			if depth == 0 {
				l.at += i + 1
				return
			}
		}
	}
	if !l.flatComments && strings.Contains(rest[2:], "*/") {
		l.flatComments = true // The caller lexes this comment again, without nesting.
		return
	}
	l.fail(start, "a comment")
}

func (l *lexer) quoted(kind tokenKind, closer byte, escapes bool) token {
	start := l.at
	for i := start + 1; i < len(l.text); i++ {
		switch c := l.text[i]; {
		// No dialect allows a letter straight after a string, so the backslash in 'it\'s' must be an escape.
		case c == '\\' && (escapes ||
			kind == literal && !l.sqlServer && i+2 < len(l.text) && l.text[i+1] == closer && isWordByte(l.text[i+2])):
			i++
		case c == closer && i+1 < len(l.text) && l.text[i+1] == closer:
			i++
		case c == closer:
			l.at = i + 1
			text := l.text[start+1 : i]
			if kind == quotedName {
				text = strings.ReplaceAll(text, string([]byte{closer, closer}), string(closer))
			}
			return token{kind: kind, text: text}
		}
	}
	return l.fail(start, "a quote")
}

// oracleQuoted reads q'[it's]', where any mark may stand for the brackets.
func (l *lexer) oracleQuoted() token {
	closer := l.text[l.at+1]
	i := strings.IndexByte("[({<", closer)
	if i >= 0 {
		closer = "])}>"[i]
	}
	body, _, closed := strings.Cut(l.text[l.at+2:], string([]byte{closer, '\''}))
	if !closed {
		return l.fail(l.at, "a quote")
	}
	l.at += len(body) + len("'[]'")
	return token{kind: literal, text: body}
}

// opensName tells SQL Server's [name] from PostgreSQL's arrays.
func (l *lexer) opensName(rest string) bool {
	if l.sqlServer || l.last.is("table references") {
		return true
	}
	if l.arrayDepth > 0 || l.last.is("array") ||
		l.at > 0 && (isWordByte(l.text[l.at-1]) || strings.IndexByte(`)]"`, l.text[l.at-1]) >= 0) {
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
	return token{kind: dollarBody, text: body}
}

func (l *lexer) word() token {
	start := l.at
	startsLine := l.atLineStart()
	for l.at < len(l.text) && (isWordByte(l.text[l.at]) || l.text[l.at] == '$' && !l.mysql) {
		l.at++
	}
	t := token{kind: word, text: l.text[start:l.at]}
	if startsLine {
		if command, found := l.clientWord(t); found {
			return command
		}
	}
	// Firebird's SET TERM ^ ; is MySQL's DELIMITER.
	if l.last.is("set") && t.is("term") && !l.inStatement {
		marks := strings.Join(strings.Fields(l.peekLine()), "")
		if len(marks) > 1 && !isWordByte(marks[0]) {
			l.restOfLine()
			l.setDelimiter(cmp.Or(strings.TrimSuffix(marks, cmp.Or(l.delimiter, ";")), ";"))
			return token{kind: endOfBatch}
		}
	}
	return t
}

package detect

import (
	"bytes"
	"regexp"
	"slices"
	"sync"
)

// sqlVerbs are the words that a SQL dump or script starts with. The SQL patterns are compiled only for a file that
// starts with one of them.
var sqlVerbs = []string{
	"alter", "attach", "begin", "call", "connect", "copy", "create", "declare", "delete", "delimiter", "do", "drop", "exec", "go", "grant", "if",
	"insert", "load", "lock", "merge", "pragma", "print", "replace", "select", "set",
	"start", "truncate", "update", "upsert", "use", "with",
}

const longestSQLVerb = len("delimiter")

const sqlDefinition = `(create|drop|alter)( +\w+){0,3}? +(table|database|schema|keyspace|sequence|view|index|function|procedure|type|extension|role|user)\s+`

// sqlOpening matches a first line that is clearly a SQL statement, and not a column name that starts with a verb.
var sqlOpening = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(` + sqlDefinition + `\S|(insert|replace|upsert|merge)( +\w+){0,2} +(into\b|all$|\[)|` +
		`(use|set|pragma|connect|if|do|declare|lock|copy|truncate|delete) +\S|(begin|start) +tran|begin$|[^;]*;$)`)
})

// sqlContent matches a statement that defines or fills a table.
var sqlContent = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?im)(^|[;\r])[ \t]*(` + sqlDefinition + `[^;]*?[(;]|copy +\S[^;]*\sfrom +stdin\b|` +
		`(insert|replace|upsert|merge)( +\w+){0,2}\s+(into\s|\[)[^;]*?\b(values|select|set)\b)`)
})

// refuseSQL catches the dumps and scripts that a setting has kept from package dump.
func refuseSQL(text []byte, name fileName) error {
	if isSQL(text, name) {
		return unsupported("a SQL dump or script", "leave kind and skip unset to count its tables; "+countLines)
	}
	return nil
}

// MayBeSQL reports whether the first few bytes of a file leave it open that [IsSQL] is true of more of them.
func MayBeSQL(head []byte) bool {
	statements := afterSQLComments(trimSQLStart(head))
	return len(statements) <= longestSQLVerb || startsSQLVerb(statements) || bytes.Contains(head, []byte("/*!40"))
}

// IsSQL reports whether a file is a dump or a script. head is its start, up to [HeadBytes].
func IsSQL(head []byte, name string) bool { return isSQL(trimSQLStart(head), parseFileName(name)) }

func trimSQLStart(head []byte) []byte {
	return bytes.TrimLeft(bytes.TrimPrefix(head, []byte(byteOrderMark)), whiteSpace)
}

// isSQL goes by the statements, since every tool words its comments differently. Only a dump that was cut off in its
// first comments has none.
func isSQL(text []byte, name fileName) bool {
	statements := afterSQLComments(text)
	comments := text[:len(text)-len(statements)]
	isCutOff := len(statements) <= longestSQLVerb && !bytes.ContainsAny(statements, "\r\n") && (name.extension == ".sql" ||
		slices.ContainsFunc(dumpHeaders, func(header string) bool { return startsLine(comments, header) }))
	// MySQL and MariaDB put statements in comments that only they obey.
	return isCutOff || startsLine(comments, "/*!40") || startsStatements(statements, comments, name)
}

var dumpHeaders = []string{"-- PostgreSQL database ", "-- MySQL dump ", "-- MariaDB dump ", "/*M!999999"}

func startsSQLVerb(text []byte) bool {
	return slices.ContainsFunc(sqlVerbs, func(verb string) bool { return startsWord(text, verb) })
}

func startsStatements(text, comments []byte, name fileName) bool {
	if !startsSQLVerb(text) {
		return false
	}
	// In a table whose first column holds SQL, further cells follow each statement.
	const mostLines = 8
	lines := filledLines(text, mostLines)
	ends := make([][]byte, len(lines))
	for i, line := range lines {
		ends[i] = afterLast(line, ')')
	}
	switch {
	case shareDelimiter(ends) && (len(lines) > 1 || endsLine(text)):
		return false
	case name.extension == ".sql":
		return true
	}
	isDump := contains(bytes.ToLower(comments), "dump") && bytes.HasSuffix(lines[0], []byte(";"))
	isEmptyDump := len(lines) < mostLines && bytes.EqualFold(lines[len(lines)-1], []byte("commit;"))
	return sqlOpening().Match(lines[0][:min(len(lines[0]), 1<<10)]) && (isDump || isEmptyDump || sqlContent().Match(text))
}

func startsWord(text []byte, word string) bool {
	return len(text) > len(word) && bytes.IndexByte([]byte(whiteSpace+";"), text[len(word)]) >= 0 &&
		hasPrefixFold(text, word)
}

// afterSQLComments returns the text after any leading SQL comments, commands of psql and SQL*Plus, and warnings that a
// dump tool printed above its output.
func afterSQLComments(text []byte) []byte {
	for ; ; text = bytes.TrimLeft(text, whiteSpace) {
		switch {
		case hasPrefix(text, "/*"):
			_, text, _ = bytes.Cut(text, []byte("*/"))
		case hasPrefix(text, ";"):
			text = text[1:]
		case hasPrefix(text, "--"), hasPrefix(text, "#"),
			len(text) > 1 && text[0] == '\\' && 'a' <= text[1] && text[1] <= 'z',
			startsWord(text, "rem"), startsWord(text, "prompt"), bytes.HasSuffix(headerName(text), []byte("dump")):
			_, text = cutLine(text)
		default:
			return text
		}
	}
}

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
	"alter", "begin", "connect", "copy", "create", "declare", "delete", "do", "drop", "grant", "if", "insert",
	"lock", "merge", "pragma", "replace", "select", "set", "start", "truncate", "update", "upsert", "use", "with",
}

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

// refuseSQL catches dumps and scripts by their statements, since every tool words its comments differently.
func refuseSQL(text []byte, name fileName) error {
	statements := afterSQLComments(text)
	comments := text[:len(text)-len(statements)]
	// MySQL and MariaDB put statements in comments that only they obey.
	if startsLine(comments, "/*!40") || startsStatements(statements, comments, name) {
		return unsupported("a SQL dump or script", "weigh an export of each table, such as CSV or COPY text; "+countLines)
	}
	return nil
}

func startsStatements(text, comments []byte, name fileName) bool {
	if !slices.ContainsFunc(sqlVerbs, func(verb string) bool { return startsWord(text, verb) }) {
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

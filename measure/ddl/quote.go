package ddl

import "strings"

// Dialect is the SQL of one database.
type Dialect string

// The dialects. MySQL's also suits MariaDB.
const (
	Postgres Dialect = "postgres"
	MySQL    Dialect = "mysql"
)

// maxPostgresName is the bytes that PostgreSQL keeps of a name.
const maxPostgresName = 63

// Folded is the name as PostgreSQL's catalog has it: at most 63 bytes, with A to Z in lower case unless it was quoted.
func (n Name) Folded() string {
	text := n.Text
	if !n.Quoted {
		text = strings.Map(func(r rune) rune {
			if 'A' <= r && r <= 'Z' {
				return r + 'a' - 'A'
			}
			return r
		}, text)
	}
	return clip(text, maxPostgresName)
}

// clip cuts text to at most size bytes, between two characters.
func clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:size], "")
}

// Quote writes a name, or the parts of a qualified one. The result is always in quotes.
func (d Dialect) Quote(parts ...Name) string {
	quoted := make([]string, len(parts))
	for i, part := range parts {
		if d == Postgres {
			quoted[i] = enclose(part.Folded(), `"`)
		} else {
			quoted[i] = enclose(part.Text, "`")
		}
	}
	return strings.Join(quoted, ".")
}

// Literal writes a string. It stays a string whatever standard_conforming_strings or sql_mode is.
func (d Dialect) Literal(text string) string {
	literal := enclose(strings.ReplaceAll(text, `\`, `\\`), "'")
	if d == Postgres && strings.Contains(text, `\`) {
		return "E" + literal
	}
	return literal
}

// enclose replaces a NUL, at which a client written in C would end the statement.
func enclose(text, quote string) string {
	text = strings.ReplaceAll(text, "\x00", "\uFFFD")
	return quote + strings.ReplaceAll(text, quote, quote+quote) + quote
}

package scan

import (
	"bytes"
	"unicode"
)

// Value returns the text of a field from AppendFields, without its padding, quotes and escapes. The result shares
// the field's memory unless an escape had to be removed.
func (x *Syntax) Value(field []byte) []byte {
	if x.Escaped {
		return unescaped(field)
	}
	if x.Padded {
		field = bytes.Trim(field, " \t")
	}
	if x.Quote == 0 || len(field) == 0 || field[0] != x.Quote {
		if x.Backslash && x.hasOnlyEscapes(field) {
			return unescaped(field)
		}
		return field
	}
	field = field[1:]
	end := bytes.IndexByte(field, x.Quote)
	if end >= 0 && end == len(field)-1 && (!x.Backslash || bytes.IndexByte(field, '\\') < 0) {
		return field[:end]
	}
	value := make([]byte, 0, len(field))
	for i := 0; i < len(field); i++ {
		b, escapes := field[i], i+1 < len(field)
		switch {
		case escapes && x.Backslash && b == '\\' && (field[i+1] == x.Quote || field[i+1] == '\\'),
			escapes && b == x.Quote && field[i+1] == x.Quote:
			i++
		case b == x.Quote:
			return append(value, field[i+1:]...)
		}
		value = append(value, field[i])
	}
	return value
}

// hasOnlyEscapes says whether each backslash in an unquoted field escapes a backslash or a quote.
// Python writes such fields; other writers escape only inside quotes, and leave C:\dir as it is.
func (x *Syntax) hasOnlyEscapes(field []byte) bool {
	for {
		_, rest, found := bytes.Cut(field, []byte(`\`))
		if !found {
			return true
		}
		if len(rest) == 0 || rest[0] != '\\' && rest[0] != x.Quote {
			return false
		}
		field = rest[1:]
	}
}

// unescaped removes the escaping backslashes of a field. It keeps those before a letter or a digit, as in \N, which
// only a loader can interpret.
func unescaped(field []byte) []byte {
	if bytes.IndexByte(field, '\\') < 0 {
		return field
	}
	value := make([]byte, 0, len(field))
	for i := 0; i < len(field); i++ {
		if field[i] == '\\' && i+1 < len(field) && !unicode.In(rune(field[i+1]), unicode.Letter, unicode.Digit) {
			i++
		}
		value = append(value, field[i])
	}
	return value
}

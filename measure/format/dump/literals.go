package dump

import (
	"bytes"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/dump/internal/lex"
	"github.com/weighbridge/weighbridge/measure/format/text"
)

// literalStyle is all that decides how the values of an INSERT are read.
type literalStyle struct {
	dialect lex.Dialect
	quoting lex.Quoting
}

// token has its text without quotes and escapes, in upper case unless it is a string.
type token struct {
	isString bool
	text     string
	// written is the token as it stands.
	written []byte
}

// decodeRow takes a row from just past its "(".
func (s literalStyle) decodeRow(row, buffer []byte) (values []format.Value) {
	l := lex.New(bytes.NewReader(row), buffer)
	l.Dialect, l.Quoting, l.Depth = s.dialect, s.quoting, 1
	var tokens []token
	for l.Depth > 0 && !l.AtEnd() {
		tokens = tokens[:0]
		from, to := l.Offset(), l.Offset()
		for !l.AtEnd() && (l.Depth > 1 || !l.Is(",", ")")) {
			t := token{isString: l.Peek() == lex.String || l.Peek() == lex.Quoted, text: string(l.Keyword())}
			start := l.Offset()
			if t.isString {
				t.text = l.TakeAll()
			} else {
				l.Skip()
			}
			to = l.Offset()
			t.written = row[start:to]
			tokens = append(tokens, t)
		}
		if len(tokens) > 0 {
			values = append(values, literal(tokens, row[from:to]))
		}
		l.Accept(",", ")")
	}
	return values
}

// literal gives an expression that it does not know as it is written. pg_dump writes DEFAULT for a generated column.
func literal(tokens []token, written []byte) format.Value {
	tokens = withoutCasts(tokens)
	first, last := tokens[0], tokens[len(tokens)-1]
	if first.is("NULL", "DEFAULT") && len(tokens) == 1 {
		return format.Value{Null: true}
	}
	if blob, ok := blobOf(tokens); ok {
		return format.Value{Text: text.BinaryText(blob)}
	}
	if value, ok := stringOf(tokens); ok {
		return format.Value{Text: text.DumpedText([]byte(value))}
	}
	if first.is("N", "B", "DATE", "TIME", "TIMESTAMP", "INTERVAL") || strings.HasPrefix(first.text, "_") {
		if len(tokens) == 2 && last.isString {
			return format.Value{Text: text.DumpedText([]byte(last.text))}
		}
	}
	if !slices.ContainsFunc(tokens, func(t token) bool { return t.isString || t.is("(", ":") }) {
		written = nil // It may be the number inside a cast.
		for _, t := range tokens {
			written = append(written, t.written...)
		}
	}
	return format.Value{Text: string(format.AsUTF8(written))}
}

func (t token) is(keywords ...string) bool { return !t.isString && slices.Contains(keywords, t.text) }

// withoutCasts takes x out of x::type, CAST(x AS type) and CONVERT(x USING charset).
func withoutCasts(tokens []token) []token {
	find := func(keywords ...string) int {
		return slices.IndexFunc(tokens, func(t token) bool { return t.is(keywords...) })
	}
	keyword, colon := find("AS", "USING"), find(":")
	switch {
	case keyword > 2 && tokens[0].is("CAST", "CONVERT") && tokens[1].is("(") && tokens[len(tokens)-1].is(")"):
		return tokens[2:keyword]
	case colon > 0 && find("|", "+") < 0 && !slices.ContainsFunc(tokens[:colon], func(t token) bool { return t.is("(", "[") }):
		return tokens[:colon]
	default:
		return tokens
	}
}

// blobOf reads 0x00ff, X'00ff' and _binary '…'.
func blobOf(tokens []token) (blob []byte, ok bool) {
	last := tokens[len(tokens)-1]
	isPrefixed := func(prefix string) bool { return len(tokens) == 2 && tokens[0].is(prefix) }
	digits, isHex := bytes.CutPrefix(last.written, []byte("0x"))
	switch {
	case isPrefixed("_BINARY") && last.isString:
		return []byte(last.text), true
	case isPrefixed("X") && last.isString:
		digits = []byte(last.text)
	case !isHex || len(tokens) > 1 && !isPrefixed("_BINARY"):
		return nil, false
	}
	blob, err := hex.AppendDecode(nil, digits)
	return blob, err == nil
}

// stringOf reads a string, also in the forms in which sqlite3 writes one with line breaks:
// replace('a\nb','\n',char(10)), which may be nested, and unistr('a\u000ab').
func stringOf(tokens []token) (value string, ok bool) {
	n := len(tokens)
	const replaceTail = 8 // ,'\n',char(10))
	switch {
	case n == 1:
		return tokens[0].text, tokens[0].isString
	case n == 4 && tokens[0].is("UNISTR") && tokens[2].isString:
		return withoutUnicodeEscapes(tokens[2].text), true
	case n > 2+replaceTail && tokens[0].is("REPLACE") && tokens[n-7].isString && tokens[n-5].is("CHAR"):
		value, ok = stringOf(tokens[2 : n-replaceTail])
		code, err := strconv.ParseUint(tokens[n-3].text, 10, 7)
		return strings.ReplaceAll(value, tokens[n-7].text, string(rune(code))), ok && err == nil
	default:
		return "", false
	}
}

func withoutUnicodeEscapes(escaped string) string {
	var value strings.Builder
	for escaped != "" {
		plain, rest, found := strings.Cut(escaped, `\`)
		value.WriteString(plain)
		if found {
			r, _, after, err := strconv.UnquoteChar(escaped[len(plain):], 0)
			if err != nil {
				r, after = '\\', rest
			}
			value.WriteRune(r)
			rest = after
		}
		escaped = rest
	}
	return value.String()
}

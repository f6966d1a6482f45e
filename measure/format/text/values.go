package text

import (
	"bytes"
	"encoding/hex"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// FieldDecoder gives the values in the text of a record, which may have its ending. It is for one goroutine.
type FieldDecoder struct {
	Syntax scan.Syntax
	// Null, if set, is the only field that stands for NULL.
	Null *string
	// isDump says that a database wrote the text, so that a value may be any bytes.
	isDump bool
	// encoding is that of the fields, if it is known and has one byte for each character.
	encoding encoding.Encoding

	scanner *scan.Scanner
	fields  [][]byte
}

// Decode is a [runs.Decoder].
func (d *FieldDecoder) Decode(text []byte) (names []string, values []format.Value) {
	text = d.Syntax.TrimEnding(text)
	if d.isPlain(text) {
		return nil, d.splitPlain(string(text))
	}
	if d.scanner == nil {
		d.scanner = scan.New(d.Syntax)
	}
	d.fields = d.scanner.AppendFields(d.fields[:0], d.Syntax, text)
	values = make([]format.Value, len(d.fields))
	for i, field := range d.fields {
		if d.isNull(field) {
			values[i] = format.Value{Null: true, Marked: len(bytes.Trim(field, " \t")) > 0}
		} else {
			value := d.value(field)
			values[i] = format.Value{Text: d.asText(value), Recoded: d.encoding == nil && !d.isDump && !utf8.Valid(value)}
		}
	}
	return nil, values
}

// isPlain says that a record's values are just the text between its delimiters. Most are, and need no scanner.
func (d *FieldDecoder) isPlain(text []byte) bool {
	x := &d.Syntax
	return len(x.Delimiter) == 1 && !x.Padded && d.Null == nil && d.encoding == nil && !d.isDump &&
		bytes.IndexByte(text, x.Quote) < 0 && bytes.IndexByte(text, '\\') < 0 && utf8.Valid(text)
}

func (d *FieldDecoder) splitPlain(text string) []format.Value {
	values := make([]format.Value, 0, strings.Count(text, d.Syntax.Delimiter)+1)
	for field := range strings.SplitSeq(text, d.Syntax.Delimiter) {
		values = append(values, format.Value{Text: field, Null: field == "" && !d.Syntax.CopyText})
	}
	return values
}

func (d *FieldDecoder) isNull(field []byte) bool {
	x := &d.Syntax
	if x.Padded {
		field = bytes.Trim(field, " \t")
	}
	switch {
	case d.Null != nil:
		return string(field) == *d.Null
	case d.isDump && x.Quote != 0 && !x.Backslash: // MySQL writes the word if it has no escapes.
		return string(field) == "NULL"
	default:
		return string(field) == `\N` || len(field) == 0 && !x.CopyText && !d.isDump
	}
}

func (d *FieldDecoder) value(field []byte) []byte {
	x := &d.Syntax
	switch {
	case x.Escaped:
		return unescape(field, mysqlEscape)
	case x.CopyText:
		return unescape(field, copyEscape)
	case d.isDump && x.Backslash && len(field) > 1 && field[0] == x.Quote:
		return unescape(field[1:len(field)-1], mysqlEscape)
	case d.isDump && x.Backslash:
		return unescape(field, mysqlEscape)
	default:
		return x.Value(field)
	}
}

func (d *FieldDecoder) asText(value []byte) string {
	switch {
	case d.encoding != nil:
		value, _ = d.encoding.NewDecoder().Bytes(value) // A decoder replaces what it cannot read.
	case d.isDump:
		return DumpedText(value)
	}
	return string(format.AsUTF8(value))
}

// DumpedText spells a string from a dump, which may be text in any encoding or the bytes of a blob.
func DumpedText(value []byte) string {
	isControl := func(r rune) bool { return r < ' ' && r != '\t' && r != '\n' && r != '\r' }
	if bytes.IndexByte(value, 0) >= 0 || !utf8.Valid(value) && bytes.ContainsFunc(value, isControl) {
		return BinaryText(value)
	}
	return string(format.AsUTF8(value))
}

// BinaryText spells bytes as PostgreSQL does.
func BinaryText(value []byte) string { return `\x` + hex.EncodeToString(value) }

// unescape has escape say what the text after each backslash stands for, and how long it is.
func unescape(field []byte, escape func(text []byte) (b byte, n int)) []byte {
	if bytes.IndexByte(field, '\\') < 0 {
		return field
	}
	value := make([]byte, 0, len(field))
	for i := 0; i < len(field); i++ {
		b, n := field[i], 0
		if b == '\\' && i+1 < len(field) {
			b, n = escape(field[i+1:])
		}
		value = append(value, b)
		i += n
	}
	return value
}

func letterEscape(b byte, letters, meanings string) byte {
	i := strings.IndexByte(letters, b)
	if i < 0 {
		return b
	}
	return meanings[i]
}

func mysqlEscape(text []byte) (b byte, n int) {
	return letterEscape(text[0], "0bnrtZ", "\x00\b\n\r\t\x1a"), 1
}

// copyEscape also reads up to three octal digits, or an x and up to two hexadecimal ones.
func copyEscape(text []byte) (b byte, n int) {
	from, base := 0, 8
	if text[0] == 'x' {
		from, base = 1, 16
	}
	for n = min(3, len(text)); n > from && (base == 16 || '0' <= text[0] && text[0] <= '7'); n-- {
		number, err := strconv.ParseUint(string(text[from:n]), base, 16)
		if err == nil {
			return byte(number), n
		}
	}
	return letterEscape(text[0], "bfnrtv", "\b\f\n\r\t\v"), 1
}

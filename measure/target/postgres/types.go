package postgres

import (
	"encoding/binary"
	"encoding/hex"
	"hash/crc64"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/weighbridge/weighbridge/measure/ddl"
)

// storage is what TOAST may do to a value.
type storage int

const (
	plain storage = iota
	// extended values are compressed and moved out of line, external ones only moved, and main ones touched last.
	extended
	external
	main
)

// columnType is how PostgreSQL stores the values of a type.
type columnType struct {
	kind ddl.Kind
	// length is 0 for a varlena: a value with a header that gives its length.
	length, align int
	storage       storage
	// maxLength is the most that a varlena can take with its header, or 0 if it has no bound.
	maxLength int
	// encode appends a varlena's data to its long header. It is false for a value that the server would reject.
	encode func(out []byte, text string) ([]byte, bool)
	// keepsRepeats is set if equal values may differ in their bytes, so that a B-tree does not merge them.
	keepsRepeats bool
	// isGuessed is set for a type that is sized as its text.
	isGuessed bool
}

func newColumnType(t ddl.Type) *columnType {
	if !t.Array {
		c := scalarType(t)
		c.kind = t.Kind
		return &c
	}
	t.Array = false
	element := newColumnType(t)
	return &columnType{
		align: max(4, element.align), storage: extended, keepsRepeats: true, isGuessed: element.isGuessed,
		encode: func(out []byte, text string) ([]byte, bool) { return appendArray(out, text, element) },
	}
}

func fixed(length, align int) columnType { return columnType{length: length, align: align} }

func varlena(s storage, encode func([]byte, string) ([]byte, bool)) columnType {
	return columnType{align: 4, storage: s, encode: encode}
}

func (c columnType) keepingRepeats() columnType {
	c.keepsRepeats = true
	return c
}

func scalarType(t ddl.Type) columnType {
	if t.Unsigned {
		// There are no unsigned types, so the next larger one is used.
		switch t.Kind {
		case ddl.SmallInt:
			t.Kind = ddl.Integer
		case ddl.Integer:
			t.Kind = ddl.BigInt
		case ddl.BigInt:
			t.Kind, t.Length = ddl.Decimal, 20
		}
	}
	switch t.Kind {
	case ddl.Boolean:
		return fixed(1, 1)
	case ddl.TinyInt, ddl.SmallInt:
		return fixed(2, 2)
	case ddl.MediumInt, ddl.Integer, ddl.Date, ddl.Enum:
		return fixed(4, 4)
	case ddl.BigInt, ddl.Money, ddl.Time, ddl.Timestamp, ddl.TimestampTZ:
		return fixed(8, 8)
	case ddl.Real:
		return fixed(4, 4).keepingRepeats()
	case ddl.Double:
		return fixed(8, 8).keepingRepeats()
	case ddl.TimeTZ:
		return fixed(12, 8)
	case ddl.Interval:
		return fixed(16, 8).keepingRepeats()
	case ddl.UUID:
		return fixed(16, 1)
	case ddl.Decimal:
		return numericType(t)
	case ddl.Inet:
		return varlena(main, appendInet)
	case ddl.Char, ddl.VarChar:
		return stringType(t)
	case ddl.Text, ddl.JSON:
		return varlena(extended, appendText)
	case ddl.Binary:
		return varlena(extended, appendBytea)
	case ddl.JSONB:
		return varlena(extended, new(jsonbWriter).append).keepingRepeats()
	}
	return namedType(t.Written)
}

// namedType has the types that only PostgreSQL and its common extensions know.
func namedType(written string) columnType {
	name, _, _ := strings.Cut(strings.ToLower(written), "(")
	name = strings.Trim(name[strings.LastIndex(name, ".")+1:], `[]" `)
	switch name {
	case "oid":
		return fixed(4, 4)
	case "macaddr":
		return fixed(6, 4)
	case "macaddr8":
		return fixed(8, 4)
	case "pg_lsn":
		return fixed(8, 8)
	case "point":
		return fixed(16, 8)
	case "line", "circle":
		return fixed(24, 8)
	case "box", "lseg":
		return fixed(32, 8)
	case "xml", "citext":
		return varlena(extended, appendText).keepingRepeats()
	case "bit", "varbit", "bit varying":
		return varlena(extended, appendBits)
	case "vector":
		return varlena(external, appendVector).keepingRepeats()
	}
	c := varlena(extended, appendText).keepingRepeats()
	c.isGuessed = true
	return c
}

func numericType(t ddl.Type) columnType {
	scale := anyScale
	if t.Length > 0 {
		scale = t.Scale
	}
	c := varlena(main, func(out []byte, text string) ([]byte, bool) { return appendNumeric(out, text, scale) })
	if t.Length > 0 {
		c.maxLength = 8 + (t.Length+6)/4*2
	}
	return c.keepingRepeats()
}

func stringType(t ddl.Type) columnType {
	c := varlena(extended, appendText)
	if t.Length > 0 {
		c.maxLength = longHeader + utf8.UTFMax*t.Length
	}
	if t.Kind == ddl.Char && t.Length > 0 {
		c.encode = func(out []byte, text string) ([]byte, bool) {
			text = strings.TrimRight(text, " ")
			out = append(out, text...)
			for range t.Length - utf8.RuneCountInString(text) {
				out = append(out, ' ')
			}
			return out, true
		}
	}
	return c
}

func appendText(out []byte, text string) ([]byte, bool) { return append(out, text...), true }

func appendBytea(out []byte, text string) ([]byte, bool) {
	if digits, isHex := strings.CutPrefix(text, `\x`); isHex {
		decoded, err := hex.AppendDecode(out, []byte(digits))
		return decoded, err == nil
	}
	for at := 0; at < len(text); at++ {
		c := text[at]
		if strings.HasPrefix(text[at:], `\\`) {
			at++
		} else if c == '\\' && at+4 <= len(text) {
			c = text[at+1]&3<<6 | text[at+2]&7<<3 | text[at+3]&7
			at += 3
		}
		out = append(out, c)
	}
	return out, true
}

// appendInet leaves room for the family, the mask and the address.
func appendInet(out []byte, text string) ([]byte, bool) {
	if strings.Contains(text, ":") {
		return append(out, make([]byte, 2+16)...), true
	}
	return append(out, make([]byte, 2+4)...), true
}

func appendBits(out []byte, text string) ([]byte, bool) {
	out = binary.LittleEndian.AppendUint32(out, uint32(len(text)))
	for at := range len(text) {
		if at%8 == 0 {
			out = append(out, 0)
		}
		out[len(out)-1] |= text[at] & 1 << (7 - at%8)
	}
	return out, true
}

// appendVector leaves room for pgvector's dimensions and its 4-byte numbers, which are never compressed.
func appendVector(out []byte, text string) ([]byte, bool) {
	return append(out, make([]byte, 4+4*(strings.Count(text, ",")+1))...), true
}

// appendFixed writes an element of an array. Where the true bytes would cost more than they tell, it
// writes some that are equal for equal values and otherwise do not compress.
func (c *columnType) appendFixed(out []byte, text string) []byte {
	var bits uint64
	var err error
	switch c.kind {
	case ddl.TinyInt, ddl.SmallInt, ddl.MediumInt, ddl.Integer, ddl.BigInt:
		var n int64
		n, err = strconv.ParseInt(text, 10, 64)
		bits = uint64(n)
	case ddl.Real, ddl.Double:
		var f float64
		f, err = strconv.ParseFloat(text, 64)
		bits = math.Float64bits(f)
		if c.kind == ddl.Real {
			bits = uint64(math.Float32bits(float32(f)))
		}
	default:
		err = strconv.ErrSyntax
	}
	if err != nil {
		bits = crc64.Checksum([]byte(text), crc64.MakeTable(crc64.ECMA))
	}
	end := len(out) + c.length
	for ; len(out) < end; bits *= 0x9e3779b97f4a7c15 {
		out = binary.LittleEndian.AppendUint64(out, bits)
	}
	return out[:end]
}

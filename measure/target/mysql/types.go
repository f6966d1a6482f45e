package mysql

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/weighbridge/weighbridge/measure/ddl"
)

// storage is how InnoDB keeps the values of a type.
type storage struct {
	// fixed is the bytes of every value, or 0 if they vary and the record has their length.
	fixed int
	// isBig is set if a value may have over 255 bytes, so that its length may take two and it may go off the page.
	isBig bool
	// isBlob is set for the types of which an index can have only a prefix.
	isBlob bool
	// padding is the least bytes of a CHAR, which has one for each character in utf8mb4.
	padding          int
	isJSON, isBinary bool
	// mayBeTimestamp is set for a type written as timestamp. PostgreSQL's becomes a DATETIME, and MySQL's is a byte shorter.
	mayBeTimestamp bool
}

const (
	bytesPerCharacter = 4
	maxShortBytes     = 255
)

var fixedBytes = map[string]int{
	"boolean": 1, "tinyint": 1, "smallint": 2, "mediumint": 3, "integer": 4, "bigint": 8, "float": 4, "double": 8, "date": 3, "year": 1,
}

// storageOf also reports whether the type is one that the model covers.
func storageOf(t ddl.Type) (s storage, isCovered bool) {
	name, length, scale := splitType(ddl.MySQL.Type(t))
	isCovered = !t.Array && t.Kind != ddl.Other
	if own, ok := ownStorage(t); ok {
		return own, true
	}
	switch name {
	case "decimal":
		s.fixed = digitBytes(length-scale) + digitBytes(scale)
	case "time":
		s.fixed = 3 + (length+1)/2
	case "datetime":
		s.fixed = 5 + (length+1)/2
		written, _, _ := splitType(strings.ToLower(t.Written))
		s.mayBeTimestamp = written == "timestamp" && t.Kind == ddl.Timestamp
	case "enum":
		s.fixed = 1 + min(1, len(t.Labels)/256)
	case "char":
		s = storage{padding: max(1, length), isBig: length*bytesPerCharacter > maxShortBytes}
	case "varchar":
		s.isBig = length*bytesPerCharacter > maxShortBytes
	case "varbinary":
		s = storage{isBinary: true, isBig: length > maxShortBytes}
	case "longtext", "longblob", "json":
		s = storage{isBig: true, isBlob: true, isBinary: name == "longblob", isJSON: name == "json" && !t.Array}
	default:
		s.fixed = fixedBytes[name]
	}
	return s, isCovered
}

// ownStorage knows MySQL's own types that a definition's kinds do not tell from others.
func ownStorage(t ddl.Type) (storage, bool) {
	name, length, _ := splitType(strings.ToLower(t.Written))
	switch {
	case t.Array:
	case name == "year":
		return storage{fixed: fixedBytes[name]}, true
	case name == "binary":
		return storage{fixed: max(1, length)}, true
	case name == "bit" && !strings.Contains(t.Written, " "):
		return storage{fixed: (max(1, length) + 7) / 8}, true
	case name == "set":
		bytes := (strings.Count(t.Written, ",") + 8) / 8
		if bytes > 4 {
			bytes = 8
		}
		return storage{fixed: bytes}, true
	}
	return storage{}, false
}

// splitType reads "decimal(12,2) unsigned" as decimal, 12 and 2.
func splitType(written string) (name string, length, scale int) {
	words := strings.FieldsFunc(written, func(r rune) bool { return strings.ContainsRune("(), ", r) })
	words = append(words, "", "", "")
	length, _ = strconv.Atoi(words[1]) // What is no number is not given.
	scale, _ = strconv.Atoi(words[2])
	return words[0], length, scale
}

// digitBytes is the size of one side of a DECIMAL, which packs nine digits in four bytes.
func digitBytes(digits int) int { return digits/9*4 + (digits%9+1)/2 }

// bytes is the size of a value, or of that many of its first characters if prefix is not 0.
func (s storage) bytes(text string, prefix int) int {
	switch {
	case s.fixed > 0:
		return s.fixed
	case s.isJSON && prefix == 0:
		return jsonBytes(text)
	case s.isBinary && (strings.HasPrefix(text, `\x`) || strings.HasPrefix(text, "0x")):
		text = text[:len(text)/2-1]
	case s.padding > 0:
		text = strings.TrimRight(text, " ")
	}
	if prefix == 0 {
		return max(len(text), s.padding)
	}
	var bytes int
	for characters := 0; characters < prefix && bytes < len(text); characters++ {
		_, size := utf8.DecodeRuneInString(text[bytes:])
		bytes += size
	}
	return max(bytes, min(prefix, s.padding))
}

// lengthBytes is what the record's header takes to give the length of a value.
func (s storage) lengthBytes(bytes int) int {
	switch {
	case s.fixed > 0:
		return 0
	case s.isBig && bytes > 127:
		return 2
	}
	return 1
}

package mysql

import (
	"math"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// The parts of MySQL's binary JSON, in the form for objects and arrays of up to 64 KiB.
const (
	// containerBytes hold the number of elements and the size.
	containerBytes = 4
	// keyEntryBytes hold a key's offset and length.
	keyEntryBytes = 4
	// valueEntryBytes hold a value's type and offset, or in place of the offset a literal or a 16-bit integer.
	valueEntryBytes = 3
	// In a larger container, each of those is longer by this much.
	largeEntryBytes = 2
)

// jsonBytes is the size of a document in the binary form. It adds up the tokens, which is much quicker than parsing.
func jsonBytes(text string) int {
	// The document has a type, and no offset.
	bytes := 1 - valueEntryBytes
	var depth, outerEntries int
	for at := 0; at < len(text); {
		length, isEntry, isOuter := 1, true, depth == 1
		switch text[at] {
		case '{', '[':
			bytes += valueEntryBytes + containerBytes
			depth++
		case '}', ']':
			isEntry = false
			depth--
		case ' ', '\t', '\r', '\n', ',', ':':
			isEntry = false
		case '"':
			var decoded int
			length, decoded = scanString(text[at:])
			if strings.HasPrefix(strings.TrimLeft(text[at+length:], " \t\r\n"), ":") {
				bytes += keyEntryBytes + decoded
			} else {
				bytes += valueEntryBytes + (bits.Len(uint(decoded)|1)+6)/7 + decoded
			}
		default:
			for at+length < len(text) && strings.IndexByte(" \t\r\n,]}", text[at+length]) < 0 {
				length++
			}
			bytes += valueEntryBytes + scalarBytes(text[at:at+length], depth > 0)
		}
		if isEntry && isOuter {
			outerEntries++
		}
		at += length
	}
	if bytes > math.MaxUint16 {
		bytes += (outerEntries + 2) * largeEntryBytes
	}
	return max(0, bytes)
}

// scanString gives the length of the string that text starts with, as it is written and without its quotes and escapes.
func scanString(text string) (written, decoded int) {
	const unicodeEscape = len(`\u0000`)
	for written = 1; written < len(text) && text[written] != '"'; {
		switch {
		case strings.HasPrefix(text[written:], `\u`) && written+unicodeEscape <= len(text):
			code, _ := strconv.ParseUint(text[written+2:written+unicodeEscape], 16, 16) // The server rejects a bad one.
			if utf16.IsSurrogate(rune(code)) {
				decoded += utf8.UTFMax / 2
			} else {
				decoded += utf8.RuneLen(rune(code))
			}
			written += unicodeEscape
		case text[written] == '\\':
			written += 2
			decoded++
		default:
			written++
			decoded++
		}
	}
	return min(written+1, len(text)), decoded
}

// scalarBytes is what a number or a literal takes outside its entry.
func scalarBytes(token string, hasEntry bool) int {
	bytes := 8
	if token[0] >= 'a' {
		bytes = 1
	} else if !strings.ContainsAny(token, ".eE") {
		n, _ := strconv.ParseInt(token, 10, 64) // One that is out of range comes back as the largest.
		if n == int64(int16(n)) {
			bytes = 2
		} else if n == int64(int32(n)) {
			bytes = 4
		}
	}
	if hasEntry && bytes < valueEntryBytes {
		return 0
	}
	return bytes
}

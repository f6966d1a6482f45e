package detect

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// cellType is the rough type of a cell: just enough to tell a value from a column's name.
type cellType uint8

const (
	missing cellType = iota
	words
	// code is text with digits in it, an email address or a URL.
	code
	number
	// dateTime is a date, a time, or other digits in groups, such as a phone number.
	dateTime
	boolean
	cellTypes
)

// isValue says whether a type is a number, a date or a boolean, which a column's name seldom is.
func (t cellType) isValue() bool { return t >= number }

// trimCell strips a field of its padding and quotes.
func trimCell(field []byte) []byte {
	field = bytes.TrimSpace(field)
	n := len(field)
	if n >= 2 && field[0] == field[n-1] && (field[0] == '"' || field[0] == '\'') {
		return bytes.TrimSpace(field[1 : n-1])
	}
	return field
}

// isSameValue compares two fields. It says no if they hold scan.NotASCII, which hides the real
// characters of UTF-16 text.
func isSameValue(a, b []byte) bool {
	return bytes.Equal(trimCell(a), trimCell(b)) && !contains(a, scan.NotASCII)
}

func isFilled(field []byte) bool { return len(trimCell(field)) > 0 }

func typeOf(cell []byte) cellType {
	switch string(cell) {
	case "", "-", "--", ".", "?", `\N`, "NA", "N/A", "n/a", "#N/A", "NULL", "null", "None", "NaN", "nan", "NaT",
		"inf", "Inf", "-inf", "-Inf", "Infinity", "#DIV/0!", "#VALUE!", "#REF!":
		return missing
	case "true", "false", "True", "False", "TRUE", "FALSE":
		return boolean
	}
	// The first 64 bytes of a long cell are enough to tell its type.
	cell = cell[:min(len(cell), 64)]
	for i, b := range cell {
		switch {
		case isDigit(b):
			return typeOfDigits(cell, i)
		case b == '@' && i > 0, b == '/' && i > 0 && cell[i-1] == '/':
			return code
		}
	}
	return words
}

// numberSigns are the signs that may stand around a number. U+FFFD matches invalid UTF-8, such as a
// currency sign in Latin-1.
const numberSigns = "+-−(). %$€£¥\u00a0\ufffd"

func typeOfDigits(cell []byte, first int) cellType {
	if first > 0 {
		cell = bytes.TrimLeft(cell, numberSigns)
		if !isDigit(cell[0]) {
			return code
		}
	}
	if !isDigit(cell[len(cell)-1]) {
		cell = bytes.TrimRight(cell, numberSigns)
	}
	t := number
	for i := 0; i < len(cell); i++ {
		b := cell[i]
		switch {
		case isDigit(b), b == '.', b == ',', b == ' ', b == '\'', b == 0xc2, b == 0xa0:
		case b == '-', b == '/', b == ':', b == '+':
			t = dateTime
		case b|0x20 == 'e' && t == number && i+1 < len(cell) && !isLetter(cell[i+1]):
			i++
		case t == dateTime && strings.IndexByte("TZAPMUC", b) >= 0:
		default:
			return code
		}
	}
	return t
}

// patternOf sums up how a code is built from letters, digits and punctuation, so that AB-123 and XY-987 are equal.
// It is 0 for a code that could as well be a column's name, such as col1.
func patternOf(cell []byte) uint64 {
	cell = cell[:min(len(cell), 64)]
	switch {
	case contains(cell, "://"):
		return 1
	case contains(cell, "@"):
		return 2
	case len(cell) >= 16 && len(bytes.Trim(cell, "0123456789abcdefABCDEF-")) == 0:
		return 3
	}
	// Only the first few runs of letters or digits go into the pattern, so that free text may follow a timestamp.
	var pattern uint64
	digits := 0
	for _, b := range cell {
		switch {
		case isDigit(b):
			digits++
			b = '9'
		case isLetter(b) || b >= 0x80:
			b = 'a'
		}
		if byte(pattern) != b && pattern < 1<<40 {
			pattern = pattern<<8 | uint64(b)
		}
	}
	if digits < 3 {
		return 0
	}
	return pattern
}

// wholeNumber reads a cell that holds only digits.
func wholeNumber(cell []byte) (n int64, ok bool) {
	for _, b := range cell {
		if !isDigit(b) {
			return 0, false
		}
		n = n*10 + int64(b-'0')
	}
	return n, len(cell) > 0 && len(cell) <= 18
}

func isYear(cell []byte) bool {
	n, ok := wholeNumber(cell)
	return ok && 1800 <= n && n <= 2100
}

// isLabel says whether a cell of type t is a word or a phrase, and not a placeholder or an id such as A17.
func isLabel(cell []byte, t cellType) bool {
	return !isPlaceholder(cell) && (t == words || t == code && !isDigit(cell[0]) && bytes.ContainsAny(cell, " :"))
}

// wordCount estimates the words in a cell. In scripts that put no spaces between words, six bytes count as a word.
func wordCount(cell []byte) int {
	cell = cell[:min(len(cell), maxFooterBytes)]
	spaces := bytes.Count(cell, []byte(" "))
	if spaces > 0 || len(cell) < 3*utf8.RuneCount(cell)-len(cell)/4 {
		return spaces + 1
	}
	return len(cell) / 6
}

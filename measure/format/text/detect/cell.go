package detect

import (
	"bytes"
	"strings"

	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// cellType is as much of a value's type as it takes to tell it from a column's name.
type cellType uint8

const (
	missing cellType = iota
	words
	// code is text with digits, or an address.
	code
	number
	// stamp is a date, a time, or other digits in groups.
	stamp
	boolean
	cellTypes
)

func (t cellType) isValue() bool { return t >= number }

// bare strips a field of its padding and quotes.
func bare(field []byte) []byte {
	field = bytes.TrimSpace(field)
	if n := len(field); n >= 2 && field[0] == field[n-1] && (field[0] == '"' || field[0] == '\'') {
		return bytes.TrimSpace(field[1 : n-1])
	}
	return field
}

// isSameValue says no where a sample of UTF-16 cannot tell.
func isSameValue(a, b []byte) bool {
	return bytes.Equal(bare(a), bare(b)) && !contains(a, scan.NotASCII)
}

func isFilled(field []byte) bool { return len(bare(field)) > 0 }

func typeOf(cell []byte) cellType {
	switch string(cell) {
	case "", "-", "--", ".", "?", `\N`, "NA", "N/A", "n/a", "#N/A", "NULL", "null", "None", "NaN", "nan", "NaT",
		"inf", "Inf", "-inf", "-Inf", "Infinity", "#DIV/0!", "#VALUE!", "#REF!":
		return missing
	case "true", "false", "True", "False", "TRUE", "FALSE":
		return boolean
	}
	// The start of a long cell tells as much as all of it.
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

// numberSigns may stand around a number. A bad byte here stands for a sign in an 8-bit encoding.
const numberSigns = "+-−(). %$€£¥\u00a0\ufffd"

func typeOfDigits(cell []byte, first int) cellType {
	if first > 0 {
		if cell = bytes.TrimLeft(cell, numberSigns); !isDigit(cell[0]) {
			return code
		}
	}
	if !isDigit(cell[len(cell)-1]) {
		cell = bytes.TrimRight(cell, numberSigns)
	}
	t := number
	for i := 0; i < len(cell); i++ {
		switch b := cell[i]; {
		case isDigit(b), b == '.', b == ',', b == ' ', b == '\'', b == 0xc2, b == 0xa0:
		case b == '-', b == '/', b == ':', b == '+':
			t = stamp
		case b|0x20 == 'e' && t == number && i+1 < len(cell) && !isLetter(cell[i+1]):
			i++
		case t == stamp && strings.IndexByte("TZAPMUC", b) >= 0:
		default:
			return code
		}
	}
	return t
}

// patternOf is equal for codes that are built alike, and 0 for one that could as well be a name,
// such as col1.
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
	// Only the first few runs are compared, so that free text may follow a timestamp.
	var pattern uint64
	digits := 0
	for _, b := range cell {
		switch {
		case isDigit(b):
			digits, b = digits+1, '9'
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

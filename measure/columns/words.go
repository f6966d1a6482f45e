package columns

import (
	"slices"
	"strings"
)

// isNullWord takes a value with no padding. MySQL writes a date of zeros where it has none.
func isNullWord(text string) bool {
	switch text {
	case "", `\N`, "NULL", "null", "Null", "(null)", "NA", "N/A", "n/a", "#N/A", "<NA>", "None", "NaT", "0000-00-00", "0000-00-00 00:00:00":
		return true
	}
	return false
}

// trim strips padding, and is quick where there is none.
func trim(text string) string {
	if text != "" && text[0] > ' ' && text[len(text)-1] > ' ' {
		return text
	}
	return strings.Trim(text, " \t")
}

func isAnyOf(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return len(word) == len(text) && strings.EqualFold(word, text) })
}

// booleanWords has each word for false before its word for true. Only a schema makes booleans of those from firstWeakBoolean on.
var booleanWords = []string{"false", "true", "f", "t", "no", "yes", "n", "y", "0", "1", "off", "on"}

const firstWeakBoolean = 8

// findBoolean gives a place in booleanWords, or -1.
func findBoolean(text string) int {
	return slices.IndexFunc(booleanWords, func(word string) bool { return isAnyOf(text, word) })
}

// nonFinite gives the standard spelling of NaN and of the infinities, and "" for any other text.
func nonFinite(text string) string {
	switch {
	case isAnyOf(text, "nan"):
		return "NaN"
	case isAnyOf(text, "inf", "infinity", "+inf", "+infinity"):
		return "Infinity"
	case isAnyOf(text, "-inf", "-infinity"):
		return "-Infinity"
	}
	return ""
}

const uuidLength = 36

// cutUUID strips the braces that Windows puts around a UUID.
func cutUUID(text string) (uuid string, ok bool) {
	if len(text) == uuidLength+2 && text[0] == '{' && text[uuidLength+1] == '}' {
		text = text[1 : uuidLength+1]
	}
	ok = len(text) == uuidLength && text[8] == '-' && text[13] == '-' && text[18] == '-' && text[23] == '-' && hexDigits(text) == 32
	return text, ok
}

func hexDigits(text string) (n int) {
	// A mask and no branches, since digits and letters come in random order.
	const mask uint64 = 0x3ff | 0x3f<<('A'-'0') | 0x3f<<('a'-'0')
	for i := range len(text) {
		n += int(mask >> (text[i] - '0') & 1)
	}
	return n
}

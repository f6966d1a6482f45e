package main

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// printable escapes the characters that a terminal would act on or hide: control characters, direction
// overrides and bytes that are not UTF-8. File names and file contents pass through it.
func printable(text string) string {
	return escapeUnprintable(text, func(character string) string { return strings.Trim(strconv.Quote(character), `"`) })
}

// printableJSON writes the unprintable characters of compact JSON as \u escapes, which decode to the same value.
// The JSON encoder itself escapes only ASCII's control characters.
func printableJSON(text string) string {
	return escapeUnprintable(text, func(character string) string {
		var escaped []byte
		for _, unit := range utf16.Encode([]rune(character)) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
		return string(escaped)
	})
}

func escapeUnprintable(text string, escape func(character string) string) string {
	var out strings.Builder
	copied := 0
	for i, r := range text {
		if (r >= ' ' && r <= '~') || (r != utf8.RuneError && strconv.IsGraphic(r)) {
			continue
		}
		_, size := utf8.DecodeRuneInString(text[i:])
		out.WriteString(text[copied:i] + escape(text[i:i+size]))
		copied = i + size
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

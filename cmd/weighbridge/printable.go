package main

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// printable spells out whatever a terminal would obey or hide: control characters, direction
// overrides and bytes that are not UTF-8. File names and file contents pass through it.
func printable(text string) string {
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		piece := text[:size]
		if !strconv.IsGraphic(r) || (r == utf8.RuneError && size == 1) {
			piece = strings.Trim(strconv.Quote(piece), `"`)
		}
		out.WriteString(piece)
		text = text[size:]
	}
	return out.String()
}

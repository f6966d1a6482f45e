package detect

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/weighbridge/weighbridge/measure/dialect"
)

// This file finds the custom separators that an export may use as its delimiter or row end: a control byte, a symbol
// such as ¦, a tag such as <EOR>, or a run of punctuation such as ~|~.

// separatorPunctuation is the punctuation that a custom separator may have. It leaves out what
// dates, paths and quoting are written with.
const separatorPunctuation = "|~^@#*+!;:=&<>$,`\t"

// isControlSeparator says whether a byte is a control byte that has no other meaning in text, as
// NUL, tab and Ctrl-Z have.
func isControlSeparator(b byte) bool {
	return b < ' ' && strings.IndexByte("\x00\t\n\f\r\x1a\x1b", b) < 0
}

// separatorCharWidth is the length of the character or tag that text starts with if that can be
// part of a separator, or else 0.
func separatorCharWidth(text []byte) int {
	b := text[0]
	if b < utf8.RuneSelf {
		width := tagWidth(text)
		if width > 0 {
			return width
		}
		if isControlSeparator(b) || strings.IndexByte(separatorPunctuation, b) >= 0 {
			return 1
		}
		return 0
	}
	// A byte that is not valid UTF-8 is read as Latin-1, which has most of these symbols too.
	r, size := utf8.DecodeRune(text)
	if r == utf8.RuneError && size == 1 {
		r = rune(text[0])
	}
	if strings.ContainsRune("¦§¬¤¶·•†‡‖∆þ", r) || unicode.Is(controlPictures, r) {
		return size
	}
	return 0
}

// tagWidth is the length of a name in brackets that text starts with, such as <EOR> or {CR}.
func tagWidth(text []byte) int {
	const longest = len("<ENDOFROW>")
	kind := strings.IndexByte("<{", text[0])
	if kind < 0 {
		return 0
	}
	name := text[1:min(len(text), longest)]
	end := bytes.IndexFunc(name, func(r rune) bool { return r < 'A' || r > 'Z' })
	if end < 2 || name[end] != ">}"[kind] {
		return 0
	}
	return end + 2
}

var controlPictures = &unicode.RangeTable{R16: []unicode.Range16{{Lo: '␀', Hi: '␦', Stride: 1}}}

// commonSeparators lists the few possible separators that occur most often in text. Each control
// byte also counts on its own.
func commonSeparators(text []byte) []string {
	const most = 4
	counts := map[string]int{}
	for at := 0; at < len(text); {
		end := at
		for end < len(text) && separatorCharWidth(text[end:]) > 0 {
			if isControlSeparator(text[end]) {
				counts[string(text[end:end+1])]++
			}
			end += separatorCharWidth(text[end:])
		}
		if end == at {
			_, size := utf8.DecodeRune(text[at:])
			end += size
		} else if end-at <= dialect.MaxSeparatorBytes && (end-at > 1 || !isControlSeparator(text[at])) {
			counts[string(text[at:end])]++
		}
		at = end
	}
	separators := make([]string, 0, len(counts))
	for separator := range counts {
		separators = append(separators, separator)
	}
	slices.SortFunc(separators, func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(len(a), len(b)), strings.Compare(a, b))
	})
	return separators[:min(len(separators), most)]
}

// isDistinctive says whether a separator is unlikely to occur by chance. One punctuation character is not distinctive,
// nor are a run of empty fields, adjacent tags, or a usual delimiter next to a value's sign.
func isDistinctive(separator string) bool {
	switch {
	case len(separator) == 1:
		return isControlSeparator(separator[0]) || separator[0] >= utf8.RuneSelf
	case strings.Trim(separator, ",\t") == "", strings.Trim(separator, ";") == "", strings.Contains(separator, "><"):
		return false
	case len(separator) == 2 && strings.ContainsAny(separator, ",;\t"):
		return false
	}
	return true
}

// hasDistinctiveBytes is a quick check that a line may hold a custom separator, to spare ordinary files the search.
func hasDistinctiveBytes(line []byte) bool {
	for i := 0; i < len(line); i++ {
		b := line[i]
		if isDigit(b) || isLetter(b) || b == ' ' {
			continue
		}
		width := separatorCharWidth(line[i:])
		followsSeparator := i > 0 && line[i-1] < utf8.RuneSelf && !isLetter(line[i-1]) &&
			!isDigit(line[i-1]) && separatorCharWidth(line[i-1:]) > 0
		switch {
		case width == 0:
			_, size := utf8.DecodeRune(line[i:])
			i += size - 1
		case width > 1, b >= utf8.RuneSelf, isControlSeparator(b):
			return true
		case followsSeparator && (!bytes.ContainsAny(line[i-1:i+1], ",;\t") || i > 1 && line[i-2] == b && line[i-1] != b):
			return true
		}
	}
	return false
}

// bestCustomDelimiter scores the distinctive separators of the first lines as delimiters, and
// returns the best credible one.
func (d *detector) bestCustomDelimiter(seen []byte) (best candidate) {
	start := d.data[:min(len(d.data), quickBytes)]
	if !hasDistinctiveBytes(start[:min(len(start), quickBytes/4)]) {
		return best
	}
	for _, separator := range commonSeparators(start) {
		if !isDistinctive(separator) || slices.Contains(reservedDelimiters, separator) {
			continue
		}
		c := d.bestWith(separator, seen)
		if c.score > max(best.score, 0.75) && d.isCredibleCustom(&c) {
			best = c
		}
	}
	return best
}

// isCredibleCustom is isCredible for a custom delimiter. It needs more evidence, since runs such as
// :: also occur in code and logs.
func (d *detector) isCredibleCustom(c *candidate) bool {
	// A byte above ASCII may be half of a character, and the same value in each row then looks like columns.
	if !utf8.ValidString(c.syntax.Delimiter) {
		return c.start == 0 && d.isTyped(c)
	}
	return d.isCredible(c) && (c.syntax.Delimiter[0] < ' ' || d.isTyped(c) || d.hasTableExtension() ||
		c.syntax.Columns > 2 && d.extension != ".log")
}

// prefersCustom chooses between a custom delimiter and a usual one that both explain the sample.
func (d *detector) prefersCustom(custom, usual *candidate) bool {
	separator, delimiter := custom.syntax.Delimiter, usual.syntax.Delimiter
	switch {
	case usual.score <= 0.7 || delimiter == "":
		return true
	case !utf8.ValidString(separator):
		return false // the byte may be half of a character
	case strings.Contains(separator, delimiter):
		// If | also occurs outside ||, then | is the delimiter and || is an empty field.
		d.readIfChanged(custom.syntax)
		first := d.text(d.rows[custom.start])
		return custom.start <= usual.start && !contains(bytes.ReplaceAll(first, []byte(separator), nil), delimiter)
	}
	return custom.start == 0 && (usual.start > 0 || custom.score > usual.score || d.isTyped(custom) && !d.isTyped(usual))
}

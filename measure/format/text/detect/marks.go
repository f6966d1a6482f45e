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

// This file finds the marks that an export may have chosen as its delimiter or row end: a control byte,
// a symbol, or a run of punctuation.

// markPunctuation leaves out what numbers, dates, paths and quoting are written with.
const markPunctuation = "|~^@#*+!;:=&<>$,`\t"

// isControlMark leaves out NUL and the control bytes that mean something else in text.
func isControlMark(b byte) bool { return b < ' ' && strings.IndexByte("\x00\t\n\f\r\x1a\x1b", b) < 0 }

// markWidth is the length of the character that text starts with, if it can be part of a mark.
func markWidth(text []byte) int {
	if b := text[0]; b < utf8.RuneSelf {
		if width := tagWidth(text); width > 0 {
			return width
		}
		if isControlMark(b) || strings.IndexByte(markPunctuation, b) >= 0 {
			return 1
		}
		return 0
	}
	// A bad byte stands for the same symbols in an 8-bit encoding.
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

// commonMarks lists the few marks that text has most often. A control byte is a mark by itself.
func commonMarks(text []byte) []string {
	const most = 4
	counts := map[string]int{}
	for at := 0; at < len(text); {
		end := at
		for end < len(text) && markWidth(text[end:]) > 0 {
			if isControlMark(text[end]) {
				counts[string(text[end:end+1])]++
			}
			end += markWidth(text[end:])
		}
		if end == at {
			_, size := utf8.DecodeRune(text[at:])
			end += size
		} else if end-at <= dialect.MaxMarkBytes && (end-at > 1 || !isControlMark(text[at])) {
			counts[string(text[at:end])]++
		}
		at = end
	}
	marks := make([]string, 0, len(counts))
	for mark := range counts {
		marks = append(marks, mark)
	}
	slices.SortFunc(marks, func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(len(a), len(b)), strings.Compare(a, b))
	})
	return marks[:min(len(marks), most)]
}

// isDistinctive tells a mark from one character of punctuation, from a run of empty fields, from tags, and
// from a usual delimiter beside a value that starts or ends with a sign.
func isDistinctive(mark string) bool {
	switch {
	case len(mark) == 1:
		return isControlMark(mark[0]) || mark[0] >= utf8.RuneSelf
	case strings.Trim(mark, ",\t") == "", strings.Trim(mark, ";") == "", strings.Contains(mark, "><"):
		return false
	case len(mark) == 2 && strings.ContainsAny(mark, ",;\t"):
		return false
	}
	return true
}

// hasDistinctiveBytes spares an ordinary file the search for marks.
func hasDistinctiveBytes(line []byte) bool {
	for i := 0; i < len(line); i++ {
		b := line[i]
		if isDigit(b) || isLetter(b) || b == ' ' {
			continue
		}
		width := markWidth(line[i:])
		switch followsMark := i > 0 && line[i-1] < utf8.RuneSelf && !isLetter(line[i-1]) && !isDigit(line[i-1]) && markWidth(line[i-1:]) > 0; {
		case width == 0:
			_, size := utf8.DecodeRune(line[i:])
			i += size - 1
		case width > 1, b >= utf8.RuneSelf, isControlMark(b):
			return true
		case followsMark && (!bytes.ContainsAny(line[i-1:i+1], ",;\t") || i > 1 && line[i-2] == b && line[i-1] != b):
			return true
		}
	}
	return false
}

// bestMarked tries the distinctive marks of the first lines as delimiters.
func (d *detector) bestMarked(seen []byte) (best candidate) {
	glance := d.data[:min(len(d.data), glanceBytes)]
	if !hasDistinctiveBytes(glance[:min(len(glance), glanceBytes/4)]) {
		return best
	}
	for _, mark := range commonMarks(glance) {
		if !isDistinctive(mark) || slices.Contains(firmDelimiters, mark) {
			continue
		}
		if c := d.bestWith(mark, seen); c.score > max(best.score, 0.75) && d.markConvinces(&c) {
			best = c
		}
	}
	return best
}

// markConvinces asks more of punctuation that also occurs in code and logs, as :: does.
func (d *detector) markConvinces(c *candidate) bool {
	// A byte above ASCII may be half of a character, and the same value in each row then looks like columns.
	if !utf8.ValidString(c.syntax.Delimiter) {
		return c.start == 0 && d.isTyped(c)
	}
	return d.convinces(c) && (c.syntax.Delimiter[0] < ' ' || d.isTyped(c) || d.hasTableExtension() || c.syntax.Columns > 2 && d.extension != ".log")
}

// prefersMarked chooses between a usual delimiter and a mark that both explain the sample.
func (d *detector) prefersMarked(marked, usual *candidate) bool {
	mark, delimiter := marked.syntax.Delimiter, usual.syntax.Delimiter
	switch {
	case usual.score <= 0.7 || delimiter == "":
		return true
	case !utf8.ValidString(mark):
		return false // it may be half of a character
	case strings.Contains(mark, delimiter):
		// A usual delimiter that also stands alone is the true one, and the mark only its empty fields.
		d.reread(marked.syntax)
		first := d.text(d.rows[marked.start])
		return marked.start <= usual.start && !contains(bytes.ReplaceAll(first, []byte(mark), nil), delimiter)
	}
	return marked.start == 0 && (usual.start > 0 || marked.score > usual.score || d.isTyped(marked) && !d.isTyped(usual))
}

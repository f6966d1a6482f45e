package detect

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

const (
	ctrlZ         = 0x1a
	byteOrderMark = "\xef\xbb\xbf"
	codeFence     = "```"
	endMarker     = `\.`
)

// cutLastLine splits off the last line of data, and drops that line's ending.
func cutLastLine(data []byte) (before, line []byte) {
	data = bytes.TrimSuffix(data, []byte("\n"))
	data = bytes.TrimSuffix(data, []byte("\r"))
	start := bytes.LastIndexByte(data, '\n') + 1
	if bytes.IndexByte(data[start:], '\r') >= 0 {
		start = bytes.LastIndexByte(data, '\r') + 1
	}
	return data[:start], data[start:]
}

// trimEOFBytes drops the last bytes that belong to no line: DOS's Ctrl-Z, and the NUL that ends a C string.
func trimEOFBytes(data []byte) []byte {
	return bytes.TrimRight(bytes.TrimRight(data, "\x00"), "\x1a")
}

func endsLine(data []byte) bool {
	return len(data) > 0 && (data[len(data)-1] == '\n' || data[len(data)-1] == '\r')
}

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

func hasPrefixFold(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && bytes.EqualFold(text[:len(prefix)], []byte(prefix))
}

func hasSuffixFold(text []byte, suffix string) bool {
	return hasPrefixFold(text[max(0, len(text)-len(suffix)):], suffix)
}

func contains(text []byte, part string) bool { return bytes.Contains(text, []byte(part)) }

// startsLine says whether any line of text starts with prefix.
func startsLine(text []byte, prefix string) bool {
	for from := 0; ; from++ {
		found := bytes.Index(text[from:], []byte(prefix))
		if found < 0 {
			return false
		}
		from += found
		if from == 0 || endsLine(text[:from]) {
			return true
		}
	}
}

// isBorder says whether a line only draws a border, as the dashes of SQL clients and Markdown tables do.
func isBorder(line []byte, delimiter string) bool {
	for rest := line; len(rest) > 0; {
		r, size := utf8.DecodeRune(rest)
		drawsBox := '─' <= r && r <= '╿'
		if !drawsBox && strings.IndexByte("-=+|*_: \t", rest[0]) < 0 && strings.IndexByte(delimiter, rest[0]) < 0 {
			return false
		}
		rest = rest[size:]
	}
	return contains(line, "--") || contains(line, "==") || contains(line, "──") ||
		contains(line, "****") || contains(line, "____")
}

// hasSpaceAfter says whether the first delimiter in a line has a space after it, as it would in prose.
func hasSpaceAfter(line []byte, delimiter string) bool {
	_, after, _ := bytes.Cut(line, []byte(delimiter))
	return hasPrefix(after, " ")
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func isLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }

func hasDigit(text []byte) bool { return bytes.ContainsAny(text, "0123456789") }

// cutLine splits off the first line of text, and drops that line's ending.
func cutLine(text []byte) (line, rest []byte) {
	end := scan.NextLine(text)
	if end < 0 {
		end = len(text)
	}
	return bytes.TrimRight(text[:end], "\r\n"), text[end:]
}

// filledLines returns up to n lines of text that are not blank, without the spaces around them.
func filledLines(text []byte, n int) (lines [][]byte) {
	for len(text) > 0 && len(lines) < n {
		var line []byte
		line, text = cutLine(text)
		line = bytes.Trim(line, whiteSpace)
		if len(line) > 0 {
			lines = append(lines, line)
		}
	}
	return lines
}

// afterLast is what follows the last occurrence of a byte in a line, or all of a line that lacks the byte.
func afterLast(line []byte, b byte) []byte { return line[bytes.LastIndexByte(line, b)+1:] }

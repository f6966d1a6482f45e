package xlsx

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"html"
	"io"
	"strconv"
	"strings"
)

// maxValueBytes is how much of a cell's value is kept for a count. A whole one has at most 32,767 characters,
// each of which an escape may make ten bytes.
const maxValueBytes, maxWholeBytes = 120, 10 << 15

// tagReader steps through the XML tags of a sheet or of the shared strings. encoding/xml would take ten times as long
// as decompressing them does.
type tagReader struct {
	reader *bufio.Reader
	// name, without its namespace prefix, and attributes are those of the current tag. They are
	// valid until the next read.
	name, attributes    []byte
	closing, selfClosed bool
	// While keeping is set, text gathers the first maxValueBytes of the text between tags, without leading spaces.
	text    []byte
	keeping bool
	// keepsWhole has text gather all of it instead.
	keepsWhole bool
	// formula is the formula of the last cell read, with an equals sign. hasResult is set if that cell has a value
	// element, even an empty one.
	formula   []byte
	hasResult bool
}

func newTagReader(r io.Reader, keepsWhole bool) *tagReader {
	return &tagReader{reader: bufio.NewReaderSize(asUTF8(r), 64<<10), keepsWhole: keepsWhole}
}

// next advances to the next tag. It returns io.EOF only if the input ends between tags.
func (t *tagReader) next() error {
	for {
		if err := t.readText('<'); err != nil {
			return err
		}
		ahead, _ := t.reader.Peek(1)
		if len(ahead) == 0 || ahead[0] != '!' {
			return t.readTag()
		}
		if err := t.readSection(); err != nil {
			return err
		}
	}
}

func (t *tagReader) readText(until byte) error {
	for {
		text, err := t.reader.ReadSlice(until)
		if err == nil {
			t.keep(text[:len(text)-1])
			return nil
		}
		t.keep(text)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}

func (t *tagReader) keep(text []byte) {
	if t.keeping && t.keepsWhole {
		t.text = append(t.text, text[:min(len(text), maxWholeBytes-len(t.text))]...)
	} else if t.keeping {
		if len(t.text) == 0 {
			text = bytes.TrimLeft(text, " \t\r\n")
		}
		t.text = append(t.text, text[:min(len(text), maxValueBytes-len(t.text))]...)
	}
}

func (t *tagReader) readTag() error {
	tag, err := t.reader.ReadSlice('>')
	switch {
	case errors.Is(err, bufio.ErrBufferFull):
		// Only tags with long lists of cell ranges overflow the buffer, and those are not needed.
		t.name = nil
		return t.readText('>')
	case err != nil:
		return noEOF(err)
	}
	tag = tag[:len(tag)-1]
	tag, t.closing = bytes.CutPrefix(tag, []byte("/"))
	tag, t.selfClosed = bytes.CutSuffix(tag, []byte("/"))
	start, end := 0, 0
	for ; end < len(tag) && tag[end] > ' '; end++ {
		if tag[end] == ':' {
			start = end + 1
		}
	}
	t.name, t.attributes = tag[start:end], tag[end:]
	return nil
}

// readSection reads a CDATA section, which is text, or a comment or declaration, which is not.
func (t *tagReader) readSection() error {
	opening, closing, isText := "!", ">", false
	start, _ := t.reader.Peek(len("![CDATA["))
	switch {
	case string(start) == "![CDATA[":
		opening, closing, isText = "![CDATA[", "]]>", true
	case bytes.HasPrefix(start, []byte("!--")):
		opening, closing = "!--", "-->"
	}
	for skip := len(opening); ; skip = 1 {
		_, _ = t.reader.Discard(skip) // discarding bytes that were peeked at cannot fail
		ahead, err := t.reader.Peek(len(closing))
		if err != nil {
			return noEOF(err)
		}
		if string(ahead) == closing {
			_, err = t.reader.Discard(len(closing))
			return err
		}
		if isText {
			t.keep(ahead[:1])
		}
	}
}

func (t *tagReader) attribute(name string) []byte {
	for rest := t.attributes; ; {
		key, after, found := bytes.Cut(rest, []byte("="))
		for len(after) > 0 && after[0] <= ' ' {
			after = after[1:]
		}
		if !found || len(after) == 0 {
			return nil
		}
		var value []byte
		value, rest, _ = bytes.Cut(after[1:], after[:1])
		if string(bytes.TrimSpace(key)) == name {
			return value
		}
	}
}

// readValue reads to the end of the current cell or shared string, and returns its text.
func (t *tagReader) readValue(element string) ([]byte, error) {
	t.text, t.formula, t.hasResult = t.text[:0], t.formula[:0], false
	for inPhonetic := false; !t.selfClosed || string(t.name) != element; {
		if err := t.next(); err != nil {
			return nil, noEOF(err)
		}
		opens := !t.closing && !t.selfClosed
		t.keeping = false
		switch string(t.name) {
		case "v", "t":
			t.keeping = opens && !inPhonetic
			t.hasResult = true
		case "f":
			t.keeping = opens && !t.hasResult
			if !opens && !t.hasResult {
				t.formula = append(append(t.formula[:0], '='), t.text...)
				t.text = t.text[:0]
			}
		case "rPh": // a phonetic guide, which is not part of the value
			inPhonetic = opens
		case element:
			t.selfClosed = true
		}
	}
	t.formula = unescape(t.formula)
	value := unescape(t.text)
	trimmed := bytes.TrimSpace(value)
	if !t.keepsWhole || len(trimmed) == 0 {
		return trimmed, nil
	}
	return escapeControls(value), nil
}

// escapeControls keeps a value on one line. Its escapes are the format's own, which some writers have used already.
func escapeControls(value []byte) []byte {
	if !bytes.ContainsFunc(value, func(r rune) bool { return r < ' ' }) {
		return value
	}
	var escaped []byte
	for _, b := range value {
		if b < ' ' {
			escaped = fmt.Appendf(escaped, "_x%04X_", b)
		} else {
			escaped = append(escaped, b)
		}
	}
	return escaped
}

func unescapeControls(value string) string {
	const escapeBytes = len("_x000A_")
	var plain strings.Builder
	for {
		at := strings.Index(value, "_x")
		if at < 0 || len(value) < at+escapeBytes {
			return plain.String() + value
		}
		code, err := strconv.ParseUint(value[at+2:at+6], 16, 16)
		if err == nil && value[at+6] == '_' {
			plain.WriteString(value[:at] + string(rune(code)))
			value = value[at+escapeBytes:]
		} else {
			plain.WriteString(value[:at+2])
			value = value[at+2:]
		}
	}
}

func unescape(text []byte) []byte {
	if bytes.IndexByte(text, '&') < 0 {
		return text
	}
	return []byte(html.UnescapeString(string(text)))
}

func noEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return damaged("one of its parts stops short")
	}
	return err
}

// leadingNumber reads the digits at the start of text, up to a limit that no valid index reaches.
func leadingNumber(text []byte) (n int) {
	for _, b := range text {
		if b < '0' || b > '9' || n > 1<<27 {
			break
		}
		n = n*10 + int(b-'0')
	}
	return n
}

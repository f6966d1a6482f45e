package xlsx

import (
	"bufio"
	"bytes"
	"errors"
	"html"
	"io"
)

// maxValueBytes is how much of a cell's value is kept.
const maxValueBytes = 120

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
	// formula is the formula of the last cell read, with an equals sign. hasResult is set if that cell has a value
	// element, even an empty one.
	formula   []byte
	hasResult bool
}

func newTagReader(r io.Reader) *tagReader {
	return &tagReader{reader: bufio.NewReaderSize(asUTF8(r), 64<<10)}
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
	if t.keeping {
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
	return bytes.TrimSpace(unescape(t.text)), nil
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

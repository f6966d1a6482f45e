package xlsx

import (
	"bufio"
	"bytes"
	"errors"
	"html"
	"io"
)

// maxValueBytes is how much of a value is kept.
const maxValueBytes = 120

// tags steps through the tags of a sheet or of the shared strings. encoding/xml would take ten
// times as long as decompressing them does.
type tags struct {
	reader *bufio.Reader
	// name has no namespace prefix. It and attributes last until the next call.
	name, attributes    []byte
	closing, selfClosed bool
	// text gathers the start of what lies between tags, from its first non-space, while keeping is set.
	text    []byte
	keeping bool
	// formula, with its equals sign, is that of the last cell that was read, and hasResult is set if
	// that cell has an element for a value, even an empty one.
	formula   []byte
	hasResult bool
}

func newTags(r io.Reader) *tags { return &tags{reader: bufio.NewReaderSize(asUTF8(r), 64<<10)} }

// next returns io.EOF only between tags.
func (t *tags) next() error {
	for {
		if err := t.readText('<'); err != nil {
			return err
		}
		if ahead, _ := t.reader.Peek(1); len(ahead) == 0 || ahead[0] != '!' {
			return t.readTag()
		}
		if err := t.readSection(); err != nil {
			return err
		}
	}
}

func (t *tags) readText(until byte) error {
	for {
		text, err := t.reader.ReadSlice(until)
		if err == nil {
			t.keep(text[:len(text)-1])
			return nil
		}
		if t.keep(text); !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}

func (t *tags) keep(text []byte) {
	if t.keeping {
		if len(t.text) == 0 {
			text = bytes.TrimLeft(text, " \t\r\n")
		}
		t.text = append(t.text, text[:min(len(text), maxValueBytes-len(t.text))]...)
	}
}

func (t *tags) readTag() error {
	tag, err := t.reader.ReadSlice('>')
	switch {
	case errors.Is(err, bufio.ErrBufferFull):
		// Only lists of ranges, which are of no interest, get so long.
		t.name = nil
		return t.readText('>')
	case err != nil:
		return unexpected(err)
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
func (t *tags) readSection() error {
	opening, closing, isText := "!", ">", false
	switch ahead, _ := t.reader.Peek(len("![CDATA[")); {
	case string(ahead) == "![CDATA[":
		opening, closing, isText = string(ahead), "]]>", true
	case bytes.HasPrefix(ahead, []byte("!--")):
		opening, closing = "!--", "-->"
	}
	for skip := len(opening); ; skip = 1 {
		_, _ = t.reader.Discard(skip) // they have been peeked at
		ahead, err := t.reader.Peek(len(closing))
		if err != nil {
			return unexpected(err)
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

func (t *tags) attribute(name string) []byte {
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

// readValue reads to the end of the open cell or shared string, and returns the text of its values.
func (t *tags) readValue(element string) ([]byte, error) {
	t.text, t.formula, t.hasResult = t.text[:0], t.formula[:0], false
	for inReading := false; !t.selfClosed || string(t.name) != element; {
		if err := t.next(); err != nil {
			return nil, unexpected(err)
		}
		opens := !t.closing && !t.selfClosed
		t.keeping = false
		switch string(t.name) {
		case "v", "t":
			t.keeping, t.hasResult = opens && !inReading, true
		case "f":
			t.keeping = opens && !t.hasResult
			if !opens && !t.hasResult {
				t.formula = append(append(t.formula[:0], '='), t.text...)
				t.text = t.text[:0]
			}
		case "rPh": // how to pronounce it
			inReading = opens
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

func unexpected(err error) error {
	if errors.Is(err, io.EOF) {
		return damaged("one of its parts stops short")
	}
	return err
}

// number reads the digits at the start of text, up to a limit that no valid index reaches.
func number(text []byte) (n int) {
	for _, b := range text {
		if b < '0' || b > '9' || n > 1<<27 {
			break
		}
		n = n*10 + int(b-'0')
	}
	return n
}

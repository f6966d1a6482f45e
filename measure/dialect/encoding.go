package dialect

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode/utf32"
)

// namedEncoding is an encoding and its usual name, in lower case.
type namedEncoding struct {
	name string
	encoding.Encoding
}

// parseEncoding accepts the names of encodings that browsers know, and those of IANA, which include EBCDIC.
func parseEncoding(typed string) (namedEncoding, bool) {
	name := strings.NewReplacer("utf16", "utf-16", "utf32", "utf-32", "latin-", "latin", "cp932", "shift_jis",
		"utf-8-sig", "utf-8", "ebcdic", "ibm037").Replace(normalize(typed))
	switch name {
	case "utf-32", "utf-32le":
		return namedEncoding{name, utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)}, true
	case "utf-32be":
		return namedEncoding{name, utf32.UTF32(utf32.BigEndian, utf32.UseBOM)}, true
	}
	// Browsers map the encodings that they distrust to one that decodes nothing.
	if e, err := htmlindex.Get(name); err == nil && e != encoding.Replacement {
		name, _ = htmlindex.Name(e)
		return namedEncoding{name, e}, true
	}
	e, _ := ianaindex.IANA.Encoding(name)
	return namedEncoding{name, e}, e != nil
}

// TextEncoding returns the encoding that was set and its usual name, or nil if none was.
func (s Settings) TextEncoding() (name string, e encoding.Encoding) {
	if s.Encoding == "" {
		return "", nil
	}
	o, _ := s.Parse()
	return o.encoding.Value.name, o.encoding.Value.Encoding
}

// ASCII says whether the delimiter, row end and comment prefix that were set are all ASCII, and so
// can be found without decoding.
func (s Settings) ASCII() bool {
	o, _ := s.Parse()
	return !strings.ContainsFunc(o.Delimiter.Value+o.Comment.Value+o.RowEnd.Value, func(r rune) bool {
		return r >= utf8.RuneSelf
	})
}

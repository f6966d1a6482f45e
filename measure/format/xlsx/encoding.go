package xlsx

import (
	"bufio"
	"io"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
)

// asUTF8 decodes an XML part if it is in UTF-16, which its first character shows: a byte order mark or "<".
func asUTF8(part io.Reader) io.Reader {
	r := bufio.NewReaderSize(part, 16)
	first, _ := r.Peek(2) // the next read meets any error again
	switch string(first) {
	case "\xff\xfe", "<\x00":
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Reader(r)
	case "\xfe\xff", "\x00<":
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder().Reader(r)
	default:
		return r
	}
}

// declaredCharset decodes a part that declares another encoding than UTF-8.
func declaredCharset(name string, part io.Reader) (io.Reader, error) {
	if strings.HasPrefix(strings.ToLower(name), "utf-16") {
		return part, nil // asUTF8 has already decoded the part
	}
	encoding, err := htmlindex.Get(name)
	if err != nil {
		return nil, err
	}
	return encoding.NewDecoder().Reader(part), nil
}

package xlsx

import (
	"io"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// asUTF8 reads a part, which is in UTF-8 or, after a byte order mark, in UTF-16.
func asUTF8(part io.Reader) io.Reader {
	return transform.NewReader(part, unicode.BOMOverride(transform.Nop))
}

// declaredCharset decodes a part that declares another encoding than UTF-8.
func declaredCharset(name string, part io.Reader) (io.Reader, error) {
	if strings.HasPrefix(strings.ToLower(name), "utf-16") {
		return part, nil // asUTF8 has done it
	}
	encoding, err := htmlindex.Get(name)
	if err != nil {
		return nil, err
	}
	return encoding.NewDecoder().Reader(part), nil
}

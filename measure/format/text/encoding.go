package text

import (
	"bytes"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/storage"
)

const (
	byteOrderMark = "\xef\xbb\xbf"
	// maxByteOrderMarkBytes is the length of the mark of UTF-32.
	maxByteOrderMarkBytes = 4
)

// textEncoding is how a file's bytes stand for characters. The zero value is UTF-8 or any other
// encoding that agrees with ASCII.
type textEncoding struct {
	name string
	encoding.Encoding
	// utf16 has the byte order, and takes a byte order mark for a character.
	utf16    encoding.Encoding
	bomBytes int64
}

// findEncoding goes by the byte order mark, and failing that by the setting.
func findEncoding(head []byte, settings dialect.Settings) textEncoding {
	name, chosen := settings.TextEncoding()
	little, big := bytes.HasPrefix(head, []byte("\xff\xfe")), bytes.HasPrefix(head, []byte("\xfe\xff"))
	mayBeUTF16 := chosen == nil && !bytes.HasPrefix(head, []byte("\xff\xfe\x00\x00")) || name == "utf-16le" || name == "utf-16be"
	var bomBytes int64
	switch {
	case !mayBeUTF16:
	case little:
		name, bomBytes = "utf-16le", 2
	case big:
		name, bomBytes = "utf-16be", 2
	}
	order, isUTF16 := map[string]unicode.Endianness{"utf-16le": unicode.LittleEndian, "utf-16be": unicode.BigEndian}[name]
	if !isUTF16 {
		return textEncoding{name: name, Encoding: chosen}
	}
	return textEncoding{name, unicode.UTF16(order, unicode.UseBOM), unicode.UTF16(order, unicode.IgnoreBOM), bomBytes}
}

// countsAsBytes says that decoding would make no difference to any count.
func (e textEncoding) countsAsBytes(settings dialect.Settings) bool {
	eightBit, ok := e.Encoding.(*charmap.Charmap)
	return e.Encoding == nil || e.Encoding == unicode.UTF8 || ok && eightBit.DecodeByte('A') == 'A' && settings.ASCII()
}

var errHalfCharacter = storage.Errorf(storage.StatusCutOff,
	"ends in the middle of a UTF-16 character; check whether the transfer finished")

package measure

import (
	"bytes"
	"io"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/input"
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

var errHalfCharacter = input.Errorf(input.StatusCutOff,
	"ends in the middle of a UTF-16 character; check whether the transfer finished")

// codeUnits shows UTF-16 with one byte for each code unit, so that it can be cut and sampled at any
// offset like other text. What is not ASCII has no bearing on where records end, and is all alike.
type codeUnits struct {
	textEncoding
	file  io.ReaderAt
	count int64
}

// codeUnits returns nil if the file has to be decoded from its start instead.
func (e textEncoding) codeUnits(file io.ReaderAt, size int64, settings dialect.Settings) *codeUnits {
	if e.utf16 == nil || size%2 != 0 || !settings.ASCII() {
		return nil
	}
	return &codeUnits{e, file, (size - e.bomBytes) / 2}
}

func (u *codeUnits) stored(offset int64) int64 { return u.bomBytes + 2*offset }

const unitsAtOnce = 32 << 10

// A code unit takes two bytes as stored, and at most three decoded.
var unitBuffers = sync.Pool{New: func() any { return new([5 * unitsAtOnce]byte) }}

func (u *codeUnits) ReadAt(p []byte, offset int64) (n int, err error) {
	buffer, _ := unitBuffers.Get().(*[5 * unitsAtOnce]byte)
	defer unitBuffers.Put(buffer)
	decoder, decoded := u.utf16.NewDecoder(), buffer[2*unitsAtOnce:]
	for n < len(p) {
		units := min(len(p)-n, unitsAtOnce)
		if got, err := u.file.ReadAt(buffer[:2*units], u.stored(offset+int64(n))); got < 2*units {
			return n, err
		}
		size, _, err := decoder.Transform(decoded, buffer[:2*units], true)
		if err != nil || bytePerUnit(decoded[:size]) != units {
			return n, input.Errorf(input.StatusMalformed, "is not valid UTF-16 after byte %d", u.stored(offset+int64(n)))
		}
		n += copy(p[n:], decoded[:units])
	}
	return n, nil
}

// bytePerUnit shortens UTF-8 in place, and returns its new length.
func bytePerUnit(text []byte) (n int) {
	// By a byte's high nibble: a continuation makes no unit, and a character past U+FFFF two.
	const units = "\x01\x01\x01\x01\x01\x01\x01\x01\x00\x00\x00\x00\x01\x01\x01\x02"
	for _, b := range text {
		text[n] = b
		n += int(units[b>>4])
		if b >= 0xF0 {
			text[n-1] = utf8.RuneSelf
		}
	}
	return n
}

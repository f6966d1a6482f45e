package archive

import (
	"archive/zip"
	"encoding/binary"
	"hash/crc32"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/weighbridge/weighbridge/measure/storage/filename"
)

const (
	zipMadeOnUnix       = 3
	zipUnicodePathField = 0x7075
)

// zipName gives a member's name in UTF-8, with slashes between its folders.
func zipName(file *zip.File) string {
	name := file.Name
	if unicodeName, ok := unicodePath(file); ok {
		name = unicodeName
	}
	if !utf8.ValidString(name) {
		name = decodeLegacyName(name)
	}
	// Some Windows tools separate folders with backslashes. A Unix name keeps them if converting
	// would make the file look hidden.
	slashed := strings.ReplaceAll(name, `\`, "/")
	if file.CreatorVersion>>8 == zipMadeOnUnix && file.UncompressedSize64 > 0 && !filename.IsData(cleanName(slashed)) {
		return name
	}
	return slashed
}

// unicodePath reads the extra field in which many tools give the UTF-8 form of a name.
func unicodePath(file *zip.File) (name string, ok bool) {
	const nameAt = 5 // after a version byte and the checksum of the legacy name
	field := zipExtraField(file.Extra, zipUnicodePathField)
	if len(field) <= nameAt || binary.LittleEndian.Uint32(field[1:]) != crc32.ChecksumIEEE([]byte(file.Name)) {
		return "", false
	}
	return string(field[nameAt:]), true
}

func zipExtraField(extra []byte, id uint16) []byte {
	for len(extra) >= 4 {
		end := min(4+int(binary.LittleEndian.Uint16(extra[2:])), len(extra))
		if binary.LittleEndian.Uint16(extra) == id {
			return extra[4:end]
		}
		extra = extra[end:]
	}
	return nil
}

// decodeLegacyName reads a name as code page 437, as the zip format prescribes. The name may really be in Shift-JIS,
// GBK or Big5, where a character's second byte can equal a backslash or a tilde. Such bytes are percent-escaped, so
// that the member does not look hidden or temporary.
func decodeLegacyName(name string) string {
	var decoded strings.Builder
	for i := range len(name) {
		mayBeSecond := i > 0 && name[i-1] >= utf8.RuneSelf
		switch {
		case mayBeSecond && name[i] == '\\':
			decoded.WriteString("%5C")
		case mayBeSecond && name[i] == '~':
			decoded.WriteString("%7E")
		default:
			decoded.WriteRune(charmap.CodePage437.DecodeByte(name[i]))
		}
	}
	return decoded.String()
}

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
	// Some Windows tools write their own separator. On Unix it may be part of a name, and must not hide a file.
	slashed := strings.ReplaceAll(name, `\`, "/")
	if file.CreatorVersion>>8 == zipMadeOnUnix && file.UncompressedSize64 > 0 && !filename.IsData(cleanName(slashed)) {
		return name
	}
	return slashed
}

// unicodePath reads the extra field in which many tools give the UTF-8 form of a name.
func unicodePath(file *zip.File) (name string, ok bool) {
	const nameAt = 5 // after a version, and the checksum of the name that it stands for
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

// decodeLegacyName reads a name as code page 437, as the format prescribes. In truth it may be in
// Shift-JIS, GBK or Big5, where the second byte of a character can be that of a backslash or a tilde.
// Those are escaped, or they would make the member look hidden or temporary.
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

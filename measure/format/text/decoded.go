package text

import (
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
)

// Decode gives other formats of text the input as UTF-8, and the name of the encoding that its byte order mark or its
// settings gave. head is its start. With no such encoding it returns the input itself.
func Decode(in *format.Input, head []byte) (decoded *format.Input, encodingName string, stored *format.Meter, err error) {
	encoding := findEncoding(head, in.Settings)
	if encoding.Encoding == nil || encoding.name == "utf-8" {
		return in, encoding.name, nil, nil
	}
	decoded, stored, err = decode(in, encoding)
	return decoded, encoding.name, stored, err
}

// DecodeHead is [Decode] for the start of an input alone.
func DecodeHead(head []byte, settings dialect.Settings) []byte {
	encoding := findEncoding(head, settings)
	if encoding.Encoding == nil {
		return head
	}
	decoded, _ := encoding.NewDecoder().Bytes(head) // A head may end within a character.
	return decoded
}

package text

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// Decode gives other formats of text the input as UTF-8, and the name of the encoding that its byte order mark or its
// settings gave. head is its start. With no such encoding it returns the input itself.
func Decode(in *format.Input, head []byte) (decoded *format.Input, encodingName string, stored *format.Meter, err error) {
	encoding := findEncoding(head, in.Settings)
	if encoding.Encoding == nil || encoding.name == "utf-8" {
		return in, encoding.name, nil, nil
	}
	if encoding.utf16 != nil {
		encoding.Encoding = quickUTF16{encoding.Encoding, encoding.name == "utf-16be"}
	}
	// A decoder reads only 4 KiB at a time.
	in, err = in.Decode(format.NewDecoder(func(r io.Reader) (io.Reader, error) { return bufio.NewReaderSize(r, format.HeadBytes), nil }))
	if err == nil {
		decoded, stored, err = decode(in, encoding)
	}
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

// quickUTF16 narrows the runs of ASCII with SIMD, which makes a SQL Server script several times as quick to count.
type quickUTF16 struct {
	encoding.Encoding
	isBigEndian bool
}

func (q quickUTF16) NewDecoder() *encoding.Decoder {
	return &encoding.Decoder{Transformer: asciiNarrower{q.Encoding.NewDecoder(), q.isBigEndian}}
}

type asciiNarrower struct {
	transform.Transformer
	isBigEndian bool
}

func (a asciiNarrower) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	const narrowedUnits, decodedBytes = 512, 128
	for read < len(src) {
		into := dst[written:][:min(len(dst)-written, (len(src)-read)/2, narrowedUnits)]
		scan.Narrow(into, src[read:], a.isBigEndian)
		ascii, _, hasOther := bytes.Cut(into, []byte(scan.NotASCII))
		written, read = written+len(ascii), read+2*len(ascii)
		if len(into) > 0 && !hasOther {
			continue
		}
		end := min(read+decodedBytes, len(src))
		moreWritten, moreRead, err := a.Transformer.Transform(dst[written:], src[read:end], atEOF && end == len(src))
		written, read = written+moreWritten, read+moreRead
		if err != nil && (end == len(src) || !errors.Is(err, transform.ErrShortSrc)) {
			return written, read, err
		}
	}
	return written, read, nil
}

package postgres

import (
	"encoding/binary"
	"strings"

	"github.com/weighbridge/weighbridge/measure/format"
)

// appendArray writes an array that is spelt as {1,2} or {{"a b",NULL},{c,d}}. out must hold just a long header, since
// the elements are aligned from there.
func appendArray(out []byte, text string, element *columnType) ([]byte, bool) {
	elements, dimensions, ok := splitArray(text)
	if !ok {
		return append(out, text...), false
	}
	if len(elements) == 0 {
		dimensions = 0
	}
	// The number of dimensions, the offset of the data and the elements' type; then each dimension's length and lower bound.
	out = append(out, make([]byte, 12)...)
	for range dimensions {
		out = binary.LittleEndian.AppendUint64(out, 1<<32|uint64(len(elements)))
	}
	bitmap := make([]byte, (len(elements)+7)/8)
	var hasNull bool
	for i, value := range elements {
		hasNull = hasNull || value.Null
		if !value.Null {
			bitmap[i/8] |= 1 << (i % 8)
		}
	}
	if hasNull {
		out = append(out, bitmap...)
	}
	out = pad(out, maxAlign)
	for _, value := range elements {
		if value.Null {
			continue
		}
		if element.length > 0 {
			out = element.appendFixed(out, value.Text)
		} else {
			start := len(out)
			var isValid bool
			out, isValid = element.encode(append(out, 0, 0, 0, 0), value.Text)
			setLongHeader(out[start:])
			ok = ok && isValid
		}
		out = pad(out, element.align)
	}
	return out, ok
}

func splitArray(text string) (elements []format.Value, dimensions int, ok bool) {
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, "[") {
		_, text, _ = strings.Cut(text, "=")
	}
	if !strings.HasPrefix(text, "{") {
		return nil, 0, false
	}
	var depth int
	for text != "" {
		switch text[0] {
		case '{':
			depth++
			dimensions = max(dimensions, depth)
		case '}':
			depth--
		case ',', ' ':
		default:
			var value format.Value
			value, text = cutElement(text)
			elements = append(elements, value)
			continue
		}
		text = text[1:]
	}
	return elements, dimensions, depth == 0
}

func cutElement(text string) (value format.Value, rest string) {
	if text[0] != '"' {
		end := strings.IndexAny(text, ",}")
		if end < 0 {
			end = len(text)
		}
		bare := strings.TrimSpace(text[:end])
		return format.Value{Text: bare, Null: strings.EqualFold(bare, "null")}, text[end:]
	}
	var unquoted []byte
	for at := 1; at < len(text); at++ {
		if text[at] == '"' {
			return format.Value{Text: string(unquoted)}, text[at+1:]
		}
		if text[at] == '\\' && at+1 < len(text) {
			at++
		}
		unquoted = append(unquoted, text[at])
	}
	return format.Value{}, ""
}

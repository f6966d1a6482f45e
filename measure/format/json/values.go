package json

import (
	"bytes"
	stdjson "encoding/json"

	"github.com/weighbridge/weighbridge/measure/format"
)

const spaces = " \t\r\n"

// DecodeRecord gives the members of an object with their keys, or the elements of an array. Anything else, valid or
// not, is one value. It is a [runs.Decoder], and ignores what follows the first value.
func DecodeRecord(text []byte) (names []string, values []format.Value) {
	text = bytes.TrimLeft(bytes.TrimPrefix(text, []byte("\xef\xbb\xbf")), spaces+"\x1e")
	record, _ := cutValue(text)
	if len(record) < 2 || record[0] != '{' && record[0] != '[' {
		return nil, []format.Value{decodeValue(record)}
	}
	isObject := record[0] == '{'
	if isObject {
		names = []string{}
	}
	for rest := bytes.Trim(record[1:len(record)-1], spaces); len(rest) > 0; {
		var key, value []byte
		if isObject {
			key, rest = cutValue(rest)
			rest = bytes.TrimLeft(bytes.TrimPrefix(rest, []byte(":")), spaces)
			names = append(names, decodeValue(key).Text)
		}
		value, rest = cutValue(rest)
		if len(value) == 0 || len(rest) > 0 && rest[0] != ',' {
			return nil, []format.Value{{Text: string(format.AsUTF8(bytes.TrimRight(text, spaces)))}}
		}
		values = append(values, decodeValue(value))
		rest = bytes.TrimLeft(bytes.TrimPrefix(rest, []byte(",")), spaces)
	}
	return names, values
}

// cutValue only pairs quotes and brackets, since encoding/json refuses the NaN and Infinity that Python writes.
func cutValue(text []byte) (value, rest []byte) {
	end := valueEnd(text)
	return bytes.TrimRight(text[:end], spaces), bytes.TrimLeft(text[end:], spaces)
}

func valueEnd(text []byte) int {
	depth, inString := 0, false
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case inString && b == '\\':
			i++
		case b == '"':
			inString = !inString
			if !inString && depth == 0 {
				return i + 1
			}
		case inString:
		case b == '{', b == '[':
			depth++
		case depth == 0 && (b == ',' || b == '}' || b == ']'):
			return i
		case b == '}', b == ']':
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}

func decodeValue(text []byte) format.Value {
	text = format.AsUTF8(text)
	var value format.Value
	switch {
	case string(text) == "null":
		value.Null = true
	case len(text) < 2 || text[0] != '"':
		value.Text = string(text)
	case bytes.IndexByte(text, '\\') < 0:
		value.Text = string(text[1 : len(text)-1])
	case stdjson.Unmarshal(text, &value.Text) != nil:
		value.Text = string(text)
	}
	return value
}

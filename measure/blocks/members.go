package blocks

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"strings"

	"github.com/weighbridge/weighbridge/measure/storage"
)

// memberReader reads keys from JSON Lines. Each value is JSON text, so 7 and "7" differ.
type memberReader struct {
	path    string
	wanted  []string
	missing func(record int64, name string)

	// members and firstNames are set at the first record.
	members    []keyMember
	firstNames []string
	values     [][]byte
}

type keyMember struct {
	name                 string
	wasFound, wasMissing bool
}

func (r *memberReader) read(record int64, raw []byte, _ [][]byte) ([][]byte, error) {
	object := bytes.Trim(raw, jsonSpace)
	if !json.Valid(object) {
		return nil, storage.Errorf(storage.StatusMalformed, "%s: record %d is not valid JSON: %v", r.path, record, json.Unmarshal(object, new(any)))
	} else if object[0] != '{' {
		return nil, storage.Errorf(storage.StatusUnsupported, "%s: record %d is not a JSON object, so it has no members", r.path, record)
	}
	if r.members == nil {
		r.start(object)
	}
	for i := range r.members {
		m := &r.members[i]
		value := findMember(object, m.name)
		if value == nil && !m.wasMissing && r.missing != nil {
			r.missing(record, m.name)
		}
		m.wasFound, m.wasMissing = m.wasFound || value != nil, m.wasMissing || value == nil
		r.values[i] = appendKeyText(r.values[i][:0], value)
	}
	return r.values, nil
}

// start lets the first record, as a header would, tell a name with a comma from a list of names.
func (r *memberReader) start(object []byte) {
	for name := range membersOf(object) {
		r.firstNames = append(r.firstNames, string(name))
	}
	for _, names := range r.wanted {
		if findMember(object, names) != nil {
			r.members = append(r.members, keyMember{name: names})
			continue
		}
		for name := range strings.SplitSeq(names, ",") {
			r.members = append(r.members, keyMember{name: strings.TrimSpace(name)})
		}
	}
	r.values = make([][]byte, len(r.members))
}

func (r *memberReader) labels() (labels []string) {
	for _, m := range r.members {
		labels = append(labels, m.name)
	}
	return labels
}

func (r *memberReader) finish() error {
	for _, m := range r.members {
		if !m.wasFound {
			return ColumnError{fmt.Errorf("no record of %s has a member %q; the first has %s", r.path, m.name, listNames(r.firstNames))}
		}
	}
	return nil
}

// appendKeyText writes equal values in one way, whatever their escapes or spaces. A missing one is null.
func appendKeyText(out, value []byte) []byte {
	switch {
	case value == nil:
		return append(out, "null"...)
	case value[0] == '"':
		return appendJSONString(out, unquote(value))
	case value[0] == '{', value[0] == '[':
		compact := bytes.NewBuffer(out)
		_ = json.Compact(compact, value) // The record is valid.
		return compact.Bytes()
	}
	return append(out, value...)
}

// The rest of this file takes JSON that is known to be valid. Decoding each record into a map would take several times as long.

const jsonSpace = " \t\r\n"

// findMember follows a path of names joined by dots, and returns nil if it leads nowhere. A name that has the
// dots in it goes first. Of two members with one name the last counts, as in most loaders.
func findMember(object []byte, path string) []byte {
	var whole, nested []byte
	for name, value := range membersOf(object) {
		switch n := len(name); {
		case n > len(path) || string(name) != path[:n]:
		case n == len(path):
			whole = value
		case path[n] == '.' && value[0] == '{':
			if inner := findMember(value, path[n+1:]); inner != nil {
				nested = inner
			}
		}
	}
	if whole != nil {
		return whole
	}
	return nested
}

// membersOf yields each member's name, unquoted, and the text of its value.
func membersOf(object []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		for rest := skipPunctuation(object[1:]); rest[0] != '}'; {
			name := rest[:valueLength(rest)]
			rest = skipPunctuation(rest[len(name):])
			value := rest[:valueLength(rest)]
			if !yield(unquote(name), value) {
				return
			}
			rest = skipPunctuation(rest[len(value):])
		}
	}
}

func skipPunctuation(text []byte) []byte {
	for text[0] <= ' ' || text[0] == ',' || text[0] == ':' {
		text = text[1:]
	}
	return text
}

// valueLength takes text that starts with a value inside an object.
func valueLength(text []byte) int {
	for i, depth := 0, 0; ; i++ {
		switch b := text[i]; {
		case b == '"':
			for i++; text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case b == '{', b == '[':
			depth++
		case depth == 0 && (b == ',' || b == '}' || b <= ' '):
			return i
		case b == '}', b == ']':
			depth--
		default:
			continue
		}
		if depth == 0 {
			return i + 1
		}
	}
}

func unquote(quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	var text string
	_ = json.Unmarshal(quoted, &text) // The record is valid.
	return []byte(text)
}

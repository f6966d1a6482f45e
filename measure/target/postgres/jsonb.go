package postgres

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"slices"
	"strings"
)

// The flags of a container's header, and those of the entry that each of its children has.
const (
	jsonbScalar, jsonbObject, jsonbArray = 1 << 28, 2 << 28, 4 << 28

	entryString, entryNumber, entryFalse, entryTrue, entryNull, entryContainer = 0, 1 << 28, 2 << 28, 3 << 28, 4 << 28, 5 << 28
	// Every offsetStride-th entry has an offset in place of a length.
	entryHasOffset, offsetStride = 1 << 31, 32
)

type jsonNode struct {
	// kind is the value's first character.
	kind byte
	// key is its name in an object.
	key, text string
	// from and to bound its children in jsonbWriter.closed.
	from, to int
}

// jsonbWriter writes the binary form itself and not just its size, since how well that compresses depends on it.
type jsonbWriter struct {
	rest string
	// open has the children so far of the containers that are being read, and closed those of the others.
	open, closed []jsonNode
}

// append needs the length of out to be a multiple of 4.
func (w *jsonbWriter) append(out []byte, text string) ([]byte, bool) {
	start := len(out)
	out = append(out, text...)
	if !json.Valid(out[start:]) {
		return out, false
	}
	w.rest, w.closed = text, w.closed[:0]
	root := w.read()
	if root.kind != '{' && root.kind != '[' {
		return w.appendContainer(out[:start], jsonbScalar|jsonbArray, []jsonNode{root}), true
	}
	out, _ = w.appendValue(out[:start], root)
	return out, true
}

// read takes the next value from valid JSON, in which the separators say nothing.
func (w *jsonbWriter) read() jsonNode {
	w.skipSeparators()
	node := jsonNode{kind: w.rest[0]}
	switch node.kind {
	case '{', '[':
		w.readChildren(&node)
	case '"':
		node.text = w.readString()
	default:
		end := 1
		for end < len(w.rest) && !isSeparator(w.rest[end]) && w.rest[end] != '}' && w.rest[end] != ']' {
			end++
		}
		node.text, w.rest = w.rest[:end], w.rest[end:]
	}
	return node
}

func isSeparator(c byte) bool { return c <= ' ' || c == ',' || c == ':' }

func (w *jsonbWriter) skipSeparators() {
	for isSeparator(w.rest[0]) {
		w.rest = w.rest[1:]
	}
}

func (w *jsonbWriter) readChildren(node *jsonNode) {
	w.rest = w.rest[1:]
	start := len(w.open)
	for w.skipSeparators(); w.rest[0] != '}' && w.rest[0] != ']'; w.skipSeparators() {
		var key string
		if node.kind == '{' {
			key = w.readString()
		}
		child := w.read()
		child.key = key
		w.open = append(w.open, child)
	}
	w.rest = w.rest[1:]
	children := w.open[start:]
	if node.kind == '{' {
		// Of two equal keys the later stays.
		slices.Reverse(children)
		slices.SortStableFunc(children, func(a, b jsonNode) int {
			return cmp.Or(len(a.key)-len(b.key), strings.Compare(a.key, b.key))
		})
		children = slices.CompactFunc(children, func(a, b jsonNode) bool { return a.key == b.key })
	}
	node.from = len(w.closed)
	w.closed, w.open = append(w.closed, children...), w.open[:start]
	node.to = len(w.closed)
}

func (w *jsonbWriter) readString() string {
	end, hasEscape := 1, false
	for ; w.rest[end] != '"'; end++ {
		if w.rest[end] == '\\' {
			hasEscape = true
			end++
		}
	}
	quoted := w.rest[:end+1]
	w.rest = w.rest[end+1:]
	if hasEscape {
		var text string
		if json.Unmarshal([]byte(quoted), &text) == nil {
			return text
		}
	}
	return quoted[1:end]
}

func (w *jsonbWriter) appendValue(out []byte, node jsonNode) (_ []byte, entry uint32) {
	switch node.kind {
	case '"':
		return append(out, node.text...), entryString
	case 'f':
		return out, entryFalse
	case 't':
		return out, entryTrue
	case 'n':
		return out, entryNull
	case '{':
		return w.appendContainer(pad(out, 4), jsonbObject, w.closed[node.from:node.to]), entryContainer
	case '[':
		return w.appendContainer(pad(out, 4), jsonbArray, w.closed[node.from:node.to]), entryContainer
	}
	out = pad(out, 4)
	start := len(out)
	out, _ = appendNumeric(append(out, 0, 0, 0, 0), node.text, anyScale)
	setLongHeader(out[start:])
	return out, entryNumber
}

// appendContainer writes a header, the entries of all keys and then of all values, and their data in that order.
func (w *jsonbWriter) appendContainer(out []byte, flags uint32, children []jsonNode) []byte {
	out = binary.LittleEndian.AppendUint32(out, flags|uint32(len(children)))
	var keys int
	if flags == jsonbObject {
		keys = len(children)
	}
	entries := len(out)
	out = append(out, make([]byte, 4*(keys+len(children)))...)
	data := len(out)
	for i := range keys + len(children) {
		start := len(out)
		var entry uint32
		if i < keys {
			out = append(out, children[i].key...)
		} else {
			out, entry = w.appendValue(out, children[i-keys])
		}
		if i%offsetStride == 0 {
			entry, start = entry|entryHasOffset, data
		}
		binary.LittleEndian.PutUint32(out[entries+4*i:], entry|uint32(len(out)-start))
	}
	return out
}

package scan

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

const (
	// MaxJSONDepth is how deeply values may nest.
	MaxJSONDepth = 10_000
	// Arrays are looked for under at most maxKeyDepth keys of at most maxKeyBytes each.
	maxKeyDepth = 8
	maxKeyBytes = 1 << 10
	// maxArrays is how many of the largest arrays are remembered.
	maxArrays = 32
)

// Document is what a stream of JSON holds.
type Document struct {
	// Values is the number of complete values at the top.
	Values int64
	// Arrays lists the largest first. Those under the same key in several values are taken together.
	Arrays []Array
	// Widest is the object with the most members, and Top the first one at the top.
	Widest, Top Array
	// Unclosed is set if the stream stops inside a value.
	Unclosed bool
}

// Array is an array of a Document, or an object taken as a collection. Its Key is empty if it is at the top.
type Array struct {
	Key      string
	Elements int64
	// Nested is how many of the elements are objects or arrays.
	Nested int64
	Bytes  int64
}

// JSONError is a fault at a byte offset.
type JSONError struct {
	Offset  int64
	Problem string
	TooDeep bool
}

func (e *JSONError) Error() string { return fmt.Sprintf("%s at byte %d", e.Problem, e.Offset) }

type expectation uint8

const (
	aValue expectation = iota
	aValueOrEnd
	aKey
	aKeyOrEnd
	aColon
	aCommaOrEnd
	endOfKey
	endOfString
)

// frame is an open object or array whose content is followed token by token.
type frame struct {
	closer byte
	// key is an object's current key, as written, and array what an array holds so far.
	key   []byte
	array Array
	start int64
}

// grammar takes the tokens of a batch by their positions.
type grammar struct {
	wanted string
	batch  []byte
	offset int64
	err    error

	expects expectation
	frames  []frame
	// skipping has the closing brackets owed by a value whose content is passed over.
	skipping []byte
	keyFrom  int

	values            int64
	arrays            []Array
	widest, topObject Array
}

func (g *grammar) skip(at int) {
	depth := len(g.skipping)
	switch b := g.batch[at]; {
	case b == g.skipping[depth-1]:
		if g.skipping = g.skipping[:depth-1]; depth == 1 {
			g.endValue()
		}
	case b != '[' && b != '{':
		g.fail(at)
	case depth+len(g.frames) == MaxJSONDepth:
		g.err = &JSONError{g.offset + int64(at), fmt.Sprintf("values nest more than %d deep", MaxJSONDepth), true}
	default:
		g.skipping = append(g.skipping, closerOf(b))
	}
}

func closerOf(opener byte) byte { return opener + ']' - '[' }

func (g *grammar) token(at int) {
	b, e := g.batch[at], g.expects
	switch {
	case e == endOfString && b == '"':
		g.endValue()
	case e == endOfKey && b == '"':
		g.keepKey(at + 1)
		g.expects = aColon
	case (e == aKey || e == aKeyOrEnd) && b == '"':
		g.top().key, g.keyFrom, g.expects = g.top().key[:0], at, endOfKey
	case e == aColon && b == ':', e == aCommaOrEnd && b == ',' && g.top().closer == ']':
		g.expects = aValue
	case e == aCommaOrEnd && b == ',':
		g.expects = aKey
	case (e == aCommaOrEnd || e == aKeyOrEnd || e == aValueOrEnd) && b == g.top().closer:
		g.closeFrame(at)
	case e == aValue || e == aValueOrEnd:
		g.startValue(at)
	default:
		g.fail(at)
	}
}

func (g *grammar) top() *frame { return &g.frames[len(g.frames)-1] }

func (g *grammar) inArray() bool { return len(g.frames) > 0 && g.top().closer == ']' }

func (g *grammar) startValue(at int) {
	switch b := g.batch[at]; {
	case b == '"':
		g.expects = endOfString
	case b == '[' || b == '{':
		g.open(b, at)
	case strings.IndexByte("0123456789-tfnNI", b) >= 0: // Python writes NaN and Infinity
		g.endValue()
	default:
		g.fail(at)
	}
}

func (g *grammar) open(opener byte, at int) {
	// Once objects follow one another at the top they are the records, unless a key says otherwise.
	oneOfMany := opener == '{' && len(g.frames) == 0 && g.values > 0 && g.wanted == ""
	if len(g.frames) > 0 {
		g.top().array.Nested++
	}
	if g.inArray() || oneOfMany || len(g.frames) > maxKeyDepth {
		g.skipping = append(g.skipping, closerOf(opener))
		return
	}
	f := frame{closer: closerOf(opener), start: g.offset + int64(at)}
	g.expects = aKeyOrEnd
	if opener == '[' {
		f.array.Key, g.expects = g.path(), aValueOrEnd
	}
	g.frames = append(g.frames, f)
}

func (g *grammar) path() string {
	keys := make([]string, len(g.frames))
	for i, f := range g.frames {
		if json.Unmarshal(f.key, &keys[i]) != nil {
			keys[i] = string(f.key)
		}
		keys[i] = cmp.Or(keys[i], `""`)
	}
	return strings.Join(keys, ".")
}

func (g *grammar) closeFrame(at int) {
	if g.inArray() {
		g.arrays = g.withTopArray(g.arrays, at+1)
	}
	closed := *g.top()
	g.frames = g.frames[:len(g.frames)-1]
	if closed.closer == '}' && len(g.frames) == 0 && g.values == 0 {
		g.topObject = closed.array
	}
	if closed.closer == '}' && closed.array.Elements > g.widest.Elements {
		g.widest = closed.array
		g.widest.Bytes = g.offset + int64(at) - closed.start
	}
	g.endValue()
}

func (g *grammar) withTopArray(arrays []Array, end int) []Array {
	a := g.top().array
	if g.wanted != "" && a.Key != g.wanted {
		return arrays
	}
	a.Bytes = g.offset + int64(end) - g.top().start
	if i := slices.IndexFunc(arrays, func(b Array) bool { return b.Key == a.Key }); i >= 0 {
		a = Array{a.Key, a.Elements + arrays[i].Elements, a.Nested + arrays[i].Nested, a.Bytes + arrays[i].Bytes}
		arrays = slices.Delete(arrays, i, i+1)
	}
	place := len(arrays)
	for place > 0 && arrays[place-1].Bytes < a.Bytes {
		place--
	}
	arrays = slices.Insert(arrays, place, a)
	return arrays[:min(len(arrays), maxArrays)]
}

func (g *grammar) endValue() {
	g.expects = aCommaOrEnd
	if len(g.frames) > 0 {
		g.top().array.Elements++
	} else {
		g.values++
		g.expects = aValue
	}
}

func (g *grammar) keepKey(end int) {
	f := g.top()
	f.key = append(f.key, g.batch[g.keyFrom:min(end, g.keyFrom+maxKeyBytes-len(f.key))]...)
}

func (g *grammar) endBatch() {
	if g.expects == endOfKey && g.err == nil {
		g.keepKey(len(g.batch))
		g.keyFrom = 0
	}
	g.offset += int64(len(g.batch))
	g.batch = nil
}

func (g *grammar) fail(at int) {
	problem := fmt.Sprintf("unexpected %q", g.batch[at:at+1])
	if isBreak(g.batch[at]) {
		problem = "a line ends inside a string"
	}
	g.err = &JSONError{Offset: g.offset + int64(at), Problem: problem}
}

func (g *grammar) document() Document {
	d := Document{Values: g.values, Arrays: slices.Clone(g.arrays), Widest: g.widest, Top: g.topObject}
	d.Unclosed = len(g.frames) > 0 || len(g.skipping) > 0 || g.expects == endOfString
	if g.inArray() {
		d.Arrays = g.withTopArray(d.Arrays, 0)
	}
	for _, f := range g.frames {
		if f.closer == '}' && f.array.Elements > d.Widest.Elements {
			d.Widest = f.array
			d.Widest.Bytes = g.offset - f.start
		}
	}
	return d
}

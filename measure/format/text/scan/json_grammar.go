package scan

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// MaxJSONDepth is how deeply values may nest.
const MaxJSONDepth = 10_000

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

	// atString is set if the last batch ended with the quote that opens a value.
	atString bool

	found Document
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
		f := g.top()
		if hasDigit(f.key) {
			f.array.Numbered++
		}
		f.hasID = f.hasID || bytes.EqualFold(f.key, []byte(`"id"`)) || string(f.key) == `"_id"`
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
		g.noteString(at + 1)
	case b == '[' || b == '{':
		g.open(b, at)
	case strings.IndexByte("0123456789-tfnNI", b) >= 0: // Python writes NaN and Infinity
		if g.inArray() && b != 'n' {
			g.top().figures++
		}
		g.endValue()
	default:
		g.fail(at)
	}
}

func (g *grammar) endValue() {
	g.expects = aCommaOrEnd
	if len(g.frames) > 0 {
		g.top().array.Elements++
	} else {
		g.found.Values++
		g.expects = aValue
	}
}

func (g *grammar) keepKey(end int) {
	f := g.top()
	f.key = append(f.key, g.batch[g.keyFrom:min(end, g.keyFrom+maxKeyBytes-len(f.key))]...)
}

// noteString takes the position of a string's first byte.
func (g *grammar) noteString(at int) {
	g.atString = at == len(g.batch)
	switch {
	case g.atString, !g.inArray():
	case hasDigit(g.batch[at : at+1]):
		g.top().figures++
	default:
		g.top().words++
	}
}

func hasDigit(text []byte) bool {
	return slices.ContainsFunc(text, func(b byte) bool { return '0' <= b && b <= '9' })
}

func (g *grammar) startBatch(batch []byte) {
	g.batch = batch
	if g.atString {
		g.noteString(0)
	}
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

package scan

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// MaxJSONDepth is how deeply values may nest.
const MaxJSONDepth = 10_000

// JSONError is a syntax error, or nesting that is too deep, at a byte offset.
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

// jsonParser follows JSON's grammar. It is given the position of each token in the current batch.
type jsonParser struct {
	wanted string
	batch  []byte
	offset int64
	err    error

	expects expectation
	frames  []frame
	// skipping is the stack of closing brackets still to come in a value that is being skipped.
	skipping []byte
	keyFrom  int

	// atString is set if the last batch ended with the opening quote of a string value.
	atString bool

	found Document
	// onComma, if set, gets the offset of each comma of an array at the top.
	onComma func(offset int64)
	// onRecord is as in [JSONCounter.WatchRecords].
	onRecord func(offset int64, starts bool)
}

func (p *jsonParser) skip(at int) {
	depth := len(p.skipping)
	b := p.batch[at]
	switch {
	case b == p.skipping[depth-1]:
		p.skipping = p.skipping[:depth-1]
		if depth == 1 {
			p.endValue()
		}
	case b != '[' && b != '{':
		p.fail(at)
	case depth+len(p.frames) == MaxJSONDepth:
		p.err = &JSONError{p.offset + int64(at), fmt.Sprintf("values nest more than %d deep", MaxJSONDepth), true}
	default:
		p.skipping = append(p.skipping, closerOf(b))
	}
}

func closerOf(opener byte) byte { return opener + ']' - '[' }

func (p *jsonParser) token(at int) {
	b, e := p.batch[at], p.expects
	switch {
	case e == endOfString && b == '"':
		p.endValue()
	case e == endOfKey && b == '"':
		p.keepKey(at + 1)
		f := p.top()
		if hasDigit(f.key) {
			f.array.Numbered++
		}
		f.hasID = f.hasID || bytes.EqualFold(f.key, []byte(`"id"`)) || string(f.key) == `"_id"`
		p.expects = aColon
	case (e == aKey || e == aKeyOrEnd) && b == '"':
		p.top().key, p.keyFrom, p.expects = p.top().key[:0], at, endOfKey
	case e == aColon && b == ':':
		p.expects = aValue
	case e == aCommaOrEnd && b == ',' && p.top().closer == ']':
		p.expects = aValue
		if p.onComma != nil && len(p.frames) == 1 {
			p.onComma(p.offset + int64(at))
		}
	case e == aCommaOrEnd && b == ',':
		p.expects = aKey
	case (e == aCommaOrEnd || e == aKeyOrEnd || e == aValueOrEnd) && b == p.top().closer:
		p.closeFrame(at)
	case e == aValue || e == aValueOrEnd:
		p.startValue(at)
	default:
		p.fail(at)
	}
}

func (p *jsonParser) top() *frame { return &p.frames[len(p.frames)-1] }

func (p *jsonParser) inArray() bool { return len(p.frames) > 0 && p.top().closer == ']' }

// isAmongRecords says that the next value is a record that onRecord is told of.
func (p *jsonParser) isAmongRecords() bool {
	if len(p.frames) == 0 {
		return p.onRecord != nil && p.wanted == ""
	}
	return p.top().holdsRecords
}

func (p *jsonParser) startValue(at int) {
	b := p.batch[at]
	if p.isAmongRecords() {
		p.onRecord(p.offset+int64(at), true)
	}
	switch {
	case b == '"':
		p.expects = endOfString
		p.noteString(at + 1)
	case b == '[' || b == '{':
		p.open(b, at)
	case strings.IndexByte("0123456789-tfnNI", b) >= 0: // Python writes NaN and Infinity
		if p.inArray() && b != 'n' {
			p.top().figures++
		}
		p.endValue()
	default:
		p.fail(at)
	}
}

func (p *jsonParser) endValue() {
	p.expects = aCommaOrEnd
	if len(p.frames) > 0 {
		p.top().array.Elements++
	} else {
		p.found.Values++
		p.expects = aValue
	}
}

func (p *jsonParser) keepKey(end int) {
	f := p.top()
	f.key = append(f.key, p.batch[p.keyFrom:min(end, p.keyFrom+maxKeyBytes-len(f.key))]...)
}

// noteString counts a string in an array as a word or a number, by its first byte, which is at the position given.
func (p *jsonParser) noteString(at int) {
	p.atString = at == len(p.batch)
	switch {
	case p.atString, !p.inArray():
	case hasDigit(p.batch[at : at+1]):
		p.top().figures++
	default:
		p.top().words++
	}
}

func hasDigit(text []byte) bool {
	return slices.ContainsFunc(text, func(b byte) bool { return '0' <= b && b <= '9' })
}

func (p *jsonParser) startBatch(batch []byte) {
	p.batch = batch
	if p.atString {
		p.noteString(0)
	}
}

func (p *jsonParser) endBatch() {
	if p.expects == endOfKey && p.err == nil {
		p.keepKey(len(p.batch))
		p.keyFrom = 0
	}
	p.offset += int64(len(p.batch))
	p.batch = nil
}

func (p *jsonParser) fail(at int) {
	problem := fmt.Sprintf("unexpected %q", p.batch[at:at+1])
	if isBreak(p.batch[at]) {
		problem = "a line ends inside a string"
	}
	p.err = &JSONError{Offset: p.offset + int64(at), Problem: problem}
}

package json

import (
	"bytes"
	"hash/fnv"
	"slices"

	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// excerpt is what a piece of JSON shows of its own structure. The piece may start at any depth, so levels
// are relative: 0 is where it starts, and each bracket that it closes without having opened goes one lower.
type excerpt struct {
	// commas has the positions of the commas at the lowest level, which the excerpt never leaves.
	commas []int
	// inObject is set if that level is in an object.
	inObject bool
	// outer has the whole elements at the lowest level, and inner those of all arrays that open or close in the excerpt.
	// Apart from objects, an element that is like one just before it is left out.
	outer, inner []element
	// closers has the positions of the brackets that it closes without having opened.
	closers []int
	// unclosed is how many of the brackets that it opens are still open at its end.
	unclosed     int
	endsInString bool
}

// element is one whole element of an array.
type element struct {
	start, end int
	// kind is '{', '[', '"', 'n' for null, or '0' for any other value.
	kind byte
	// indent stands for the space before an element that starts a line, and is otherwise 0.
	indent trait
	// length is that of an array.
	length int
	// traits is sorted. It has its kind, the length of an array, and the names of an object's members and of theirs.
	traits []trait
}

// trait is the hash of one thing that can be said of an element.
type trait uint64

func traitOf(class byte, text []byte) trait {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte{class})
	_, _ = hash.Write(text)
	return trait(hash.Sum64())
}

// under is the trait of having t within a member, or as an array's length.
func (t trait) under(outer trait) trait { return t*1099511628211 + outer }

// openValue is an object or an array that has not closed yet.
type openValue struct {
	element
	isElement bool
	// name is that of the current member. Until the object closes, traits has the names of its members,
	// and innerNames those of theirs.
	name       trait
	innerNames []trait
}

type excerptParser struct {
	excerpt
	data []byte
	open []openValue
	// previous is the kind of the last token, a closing bracket being '0', and ended where it ended.
	previous byte
	ended    int
}

// parseExcerpt reads data that starts anywhere, also within a string or a token. It returns nil if that is not JSON.
// Read from the wrong side of a quote, names become bare words and escapes stand outside strings, so only one reading is valid.
func parseExcerpt(data []byte) *excerpt {
	// Backslashes at the start could escape a quote, or one another. Either way they lie in a string.
	start := len(data) - len(bytes.TrimLeft(data, `\"`))
	word := start + wordLength(data[start:])
	outside := parseFrom(data, word, 0)
	if outside != nil {
		return outside
	}
	end, ok := stringEnd(data, start)
	if !ok {
		return nil
	}
	return parseFrom(data, end, '"')
}

// stringEnd gives the position after the closing quote, or one past the end of the data if that comes first.
func stringEnd(data []byte, at int) (end int, ok bool) {
	for ; at < len(data); at++ {
		switch data[at] {
		case '"':
			return at + 1, true
		case '\\':
			at++
		case '\n', '\r':
			return 0, false
		}
	}
	return len(data) + 1, true
}

func wordLength(data []byte) int {
	n := slices.IndexFunc(data, func(b byte) bool {
		lower := b | 0x20
		return (b < '0' || b > '9') && (lower < 'a' || lower > 'z') && b != '-' && b != '+' && b != '.'
	})
	if n < 0 {
		return len(data)
	}
	return n
}

// isScalar also takes the NaN and Infinity that Python writes.
func isScalar(word []byte) bool {
	switch string(word) {
	case "true", "false", "null", "NaN", "Infinity", "-Infinity":
		return true
	}
	return len(word) > 0 && word[0] <= '9' && len(bytes.TrimLeft(word, "0123456789+-.eE")) == 0
}

// parseFrom starts outside any string, after a token of the kind previous, which is 0 if that is not known.
func parseFrom(data []byte, at int, previous byte) *excerpt {
	p := excerptParser{data: data, previous: previous, ended: at}
	for at < len(data) {
		var ok bool
		b, end := data[at], at+1
		switch b {
		case ' ', '\t', '\r', '\n':
			at++
			continue
		case '{', '[':
			ok = p.expectsValue() && len(p.open) < scan.MaxJSONDepth
			p.open = append(p.open, openValue{element: p.startElement(b, at), isElement: p.expectsElement()})
		case '}', ']':
			ok = p.close(b, at)
			b = '0'
		case ',':
			ok = p.previous == 0 || !p.expectsValue()
			if len(p.open) == 0 {
				p.commas = append(p.commas, at)
			}
		case ':':
			ok = p.previous == 0 || p.previous == '"'
			p.inObject = p.inObject || len(p.open) == 0
		case '"':
			end, ok = stringEnd(data, at+1)
			ok = ok && p.scalar(b, at, end)
		default:
			end = at + wordLength(data[at:])
			kind := byte('0')
			if b == 'n' {
				kind = b
			}
			ok = (end == len(data) || isScalar(data[at:end])) && p.scalar(kind, at, end)
			b = '0'
		}
		if !ok {
			return nil
		}
		p.previous, p.ended, at = b, end, end
	}
	p.unclosed, p.endsInString = len(p.open), p.ended > len(data)
	return &p.excerpt
}

func (p *excerptParser) expectsValue() bool { return p.previous != '"' && p.previous != '0' }

// expectsElement also holds before the name of a member at the lowest level, whose container is not known.
func (p *excerptParser) expectsElement() bool {
	return (p.previous == '[' || p.previous == ',') && (len(p.open) == 0 || p.open[len(p.open)-1].kind == '[')
}

func (p *excerptParser) startElement(kind byte, at int) element {
	e := element{start: at, kind: kind}
	space := p.data[p.ended:at]
	if bytes.IndexByte(space, '\n') >= 0 {
		e.indent = traitOf(' ', space)
	}
	return e
}

func (p *excerptParser) scalar(kind byte, at, end int) bool {
	if end >= len(p.data) {
		return p.expectsValue()
	}
	next := bytes.TrimLeft(p.data[end:], " \t\r\n")
	switch {
	case len(next) == 0:
	case next[0] == ':' && len(p.open) > 0:
		object := &p.open[len(p.open)-1]
		object.name = traitOf(':', p.data[at:end])
		object.traits = append(object.traits, object.name)
	case next[0] != ':' && p.expectsElement():
		p.addElement(p.startElement(kind, at), end)
	}
	return p.expectsValue()
}

func (p *excerptParser) close(closer byte, at int) bool {
	if p.previous == ',' || p.previous == ':' {
		return false
	}
	if len(p.open) == 0 {
		p.closers = append(p.closers, at)
		p.inner = append(p.inner, p.outer...)
		p.commas, p.outer, p.inObject = p.commas[:0], p.outer[:0], false
		return true
	}
	v := p.open[len(p.open)-1]
	p.open = p.open[:len(p.open)-1]
	switch {
	case v.isElement:
		v.traits = append(v.traits, v.innerNames...)
		p.addElement(v.element, at+1)
	case len(p.open) > 0:
		parent := &p.open[len(p.open)-1]
		for _, name := range v.traits {
			parent.innerNames = append(parent.innerNames, name.under(parent.name))
		}
	}
	return closer == v.kind+']'-'['
}

func (p *excerptParser) addElement(e element, end int) {
	list := &p.outer
	if len(p.open) > 0 {
		list = &p.inner
		p.open[len(p.open)-1].length++
	}
	// Long lists of numbers or of points would cost much to keep, and one of each says all.
	const recent = 4
	isSame := func(other element) bool {
		return other.kind == e.kind && other.length == e.length && other.indent == e.indent
	}
	if e.kind != '{' && slices.ContainsFunc((*list)[max(len(*list)-recent, 0):], isSame) {
		return
	}
	e.end, e.traits = end, append(e.traits, trait(e.kind))
	if e.kind == '[' {
		e.traits = append(e.traits, trait(e.length).under(traitOf('#', nil)))
	}
	slices.Sort(e.traits)
	*list = append(*list, e)
}

package scan

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// This file keeps count of the arrays and objects that the grammar passes through.

const (
	// Arrays are looked for under at most maxKeyDepth keys of at most maxKeyBytes each.
	maxKeyDepth = 8
	maxKeyBytes = 1 << 10
	// maxArrays is how many of the largest arrays are remembered.
	maxArrays = 64
	// The first openedElements of an array are looked into, and the others only while they look like
	// pages of at least fewestPageRows rows.
	openedElements = 8
	fewestPageRows = 5
	// Under a name that is not usual, it takes longListRows to make a list look like a page.
	longListRows = 50
)

// The steps of a key that are not names or positions.
const (
	// TopArray is the whole key of an array at the top.
	TopArray = "[]"
	// Members ends the key of an object whose members are counted.
	Members = "{}"
	// Each stands for every element of an array or, as the last step, every member of an object.
	Each = "*"
)

// Document is what a stream of JSON holds.
type Document struct {
	// Values is the number of complete values at the top.
	Values int64
	// Arrays lists the largest first. Those with the same key are taken together.
	Arrays []Array
	// Of the objects outside arrays, Widest has the most members, Top is the first at the top, and
	// Inner is the first member of that which is an object.
	Widest, Top, Inner Array
	// Skimmed is set if only the first of several values was looked into.
	Skimmed bool
	// Unclosed is set if the stream stops inside a value.
	Unclosed bool
}

// Array is an array of a Document, or an object taken as a collection.
type Array struct {
	// Key is the steps to it, joined by dots: names, positions from 0, and the marks above.
	Key      string
	Elements int64
	// Of the elements, Nested are objects or arrays, Objects are objects, and Numbered have a digit in their name.
	Nested, Objects, Numbered int64
	Bytes                     int64
	// Parts is how many arrays were taken together.
	Parts int64
	// Skimmed is set if not all elements were looked into, so that figures for arrays inside them fall short.
	Skimmed bool
	// Open is set if the stream stops inside it.
	Open bool
	// StartsWithArray is set if the first element is an array, and StartsWithNames if that has only
	// words while the next ones have figures.
	StartsWithArray, StartsWithNames bool
	// HasIDs is set if an element is an object with an id, as a record is and a page of records is not.
	HasIDs bool
}

func (a *Array) add(b *Array) {
	a.Elements += b.Elements
	a.Nested += b.Nested
	a.Objects += b.Objects
	a.Bytes += b.Bytes
	a.Parts += b.Parts
	a.Skimmed = a.Skimmed || b.Skimmed
	a.Open = a.Open || b.Open
	a.HasIDs = a.HasIDs || b.HasIDs
}

// HoldsRows says whether it has elements, and all of them are objects or arrays.
func (a Array) HoldsRows() bool { return a.Elements > 0 && a.Nested == a.Elements }

// HasUsualKey says whether it has one of the names that services give to their rows.
func (a Array) HasUsualKey() bool {
	last := strings.ToLower(a.Key[strings.LastIndexByte(a.Key, '.')+1:])
	return slices.Contains([]string{"data", "results", "items", "records", "rows", "features", "value", "values", "hits", "entries"}, last)
}

// Page finds the rows in a document that is mostly one array of them, under a usual name.
func (d *Document) Page() (rows Array, found bool) {
	if len(d.Arrays) == 0 {
		return Array{}, false
	}
	rows = d.Arrays[0]
	return rows, rows.HoldsRows() && rows.HasUsualKey() && 3*rows.Bytes > d.Top.Bytes
}

// frame is an open object or array whose content is followed token by token.
type frame struct {
	closer byte
	start  int64
	// key is an object's current key, as written.
	key []byte
	// array is what the frame holds so far, and inner the sum of the arrays directly inside it.
	array, inner Array
	// words and figures count an array's strings, numbers and booleans; a string of digits is a figure.
	words, figures int64
	// rowBytes is the size of the arrays of rows at any depth inside it, and rows their elements.
	rowBytes, rows int64
	withinArray    bool
	// hasID is set for an object with a member called id.
	hasID bool
}

func (g *grammar) open(opener byte, at int) {
	f := frame{closer: closerOf(opener), start: g.offset + int64(at)}
	if len(g.frames) > 0 {
		parent := g.top()
		parent.array.Nested++
		if opener == '{' {
			parent.array.Objects++
		}
		f.withinArray = parent.withinArray || g.inArray()
	}
	if !g.looksInto(opener, f.start) {
		g.skipping = append(g.skipping, f.closer)
		return
	}
	g.expects = aKeyOrEnd
	if opener == '[' {
		f.array.Key, g.expects = cmp.Or(g.path(), TopArray), aValueOrEnd
	}
	g.frames = append(g.frames, f)
}

// looksInto decides whether a value that opens at an offset is followed, or passed over at full speed.
func (g *grammar) looksInto(opener byte, offset int64) bool {
	switch {
	case len(g.frames) == 0:
		// Once objects follow one another at the top they are the records, unless they are pages of them.
		if opener == '{' && g.found.Values == 1 && g.wanted == "" {
			_, isPage := g.found.Page()
			g.found.Skimmed = !isPage
		}
		return opener == '[' || !g.found.Skimmed
	case len(g.frames) > maxKeyDepth:
		return false
	case !g.inArray():
		return true
	}
	f := g.top()
	if f.array.Elements == 0 {
		f.array.StartsWithArray = opener == '['
	}
	switch {
	case f.array.Skimmed:
	case g.wanted != "" && g.wanted != f.array.Key:
		return true
	case f.array.Elements >= openedElements:
		f.array.Skimmed = g.wanted != "" || 2*f.rowBytes < offset-f.start || f.rows < fewestPageRows*f.array.Elements
	}
	return !f.array.Skimmed
}

// path is the key of the value that comes next.
func (g *grammar) path() string {
	var path []byte
	for i := range g.frames {
		f := &g.frames[i]
		if i > 0 {
			path = append(path, '.')
		}
		var name string
		switch {
		case f.closer == ']':
			path = append(path, Each...)
		case bytes.IndexByte(f.key, '\\') >= 0 && json.Unmarshal(f.key, &name) == nil:
			path = append(path, name...)
		case len(f.key) > len(`""`):
			path = append(path, f.key[1:len(f.key)-1]...)
		default:
			path = append(path, f.key...)
		}
	}
	return string(path)
}

func (g *grammar) closeFrame(at int) {
	g.popFrame(g.offset+int64(at)+1, false)
	g.endValue()
}

// popFrame adds the innermost frame to what has been found.
func (g *grammar) popFrame(end int64, isOpen bool) {
	f := g.top()
	g.frames = g.frames[:len(g.frames)-1]
	a := &f.array
	a.Bytes, a.Parts, a.Open = end-f.start, 1, isOpen
	if f.closer == '}' {
		g.noteObject(f)
	} else {
		a.StartsWithNames = a.StartsWithNames && a.Elements > 1
		g.noteArray(a)
	}
	if len(g.frames) == 0 {
		return
	}
	parent := g.top()
	if f.closer == ']' && a.HoldsRows() && (g.inArray() || a.HasUsualKey() || a.Elements >= longListRows) {
		f.rowBytes, f.rows = a.Bytes, a.Elements
	}
	parent.rowBytes += f.rowBytes
	parent.rows += f.rows
	if f.closer == ']' {
		parent.inner.add(a)
	}
	if g.inArray() {
		g.noteElement(f)
	}
}

// noteElement takes an element of the innermost array, which has just been popped.
func (g *grammar) noteElement(f *frame) {
	parent := &g.top().array
	position := parent.Elements
	parent.HasIDs = parent.HasIDs || f.hasID
	switch {
	case position == 0:
		parent.StartsWithNames = f.words > 1 && f.words == f.array.Elements
	case position < openedElements && !f.array.Open:
		parent.StartsWithNames = parent.StartsWithNames && f.figures > 0
	}
	if f.closer == ']' && (g.wanted != "" || position < openedElements && f.array.HoldsRows()) {
		alone := f.array
		alone.Key = strings.TrimSuffix(alone.Key, Each) + strconv.FormatInt(position, 10)
		g.noteArray(&alone)
	}
}

func (g *grammar) noteObject(f *frame) {
	d := &g.found
	isTop := len(g.frames) == 0 && d.Values == 0
	isInner := len(g.frames) == 1 && d.Inner.Key == ""
	isWidest := f.array.Elements > d.Widest.Elements
	isGroups := f.inner.Parts > 1 && f.inner.HoldsRows()
	if g.wanted == "" && (f.withinArray || !isTop && !isInner && !isWidest && !isGroups) {
		return
	}
	path := g.path()
	if path != "" {
		path += "."
	}
	f.array.Key, f.inner.Key = path+Members, path+Each
	if g.wanted != "" {
		g.noteArray(&f.array)
	}
	if f.inner.Parts > 0 && (isGroups || g.wanted != "") {
		g.noteArray(&f.inner)
	}
	if isTop {
		d.Top = f.array
	}
	if isInner {
		d.Inner = f.array
	}
	if isWidest {
		d.Widest = f.array
	}
}

func (g *grammar) noteArray(a *Array) {
	if g.wanted != "" && a.Key != g.wanted {
		return
	}
	arrays := g.found.Arrays
	i := 0
	for i < len(arrays) && arrays[i].Key != a.Key {
		i++
	}
	if i < len(arrays) {
		arrays[i].add(a)
	} else {
		arrays = append(arrays, *a)
	}
	for ; i > 0 && arrays[i-1].Bytes < arrays[i].Bytes; i-- {
		arrays[i-1], arrays[i] = arrays[i], arrays[i-1]
	}
	g.found.Arrays = arrays[:min(len(arrays), maxArrays)]
}

// document closes what is open, in a copy. An element that has begun counts as whole.
func (g *grammar) document() Document {
	rest := *g
	rest.frames, rest.found.Arrays = slices.Clone(g.frames), slices.Clone(g.found.Arrays)
	rest.found.Unclosed = len(g.frames) > 0 || len(g.skipping) > 0 || g.expects == endOfString
	for hasBegun := len(g.skipping) > 0; len(rest.frames) > 0; hasBegun = true {
		a := &rest.top().array
		if hasBegun {
			a.Elements++
		}
		a.Numbered = min(a.Numbered, a.Elements)
		rest.popFrame(g.offset, true)
	}
	return rest.found
}

package scan

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// This file counts the elements of the JSON arrays and objects that the parser passes through.

const (
	// Arrays are looked for under at most maxKeyDepth keys of at most maxKeyBytes each.
	maxKeyDepth = 8
	maxKeyBytes = 1 << 10
	// maxArrays is how many of the largest arrays are remembered.
	maxArrays = 64
	// The first openedElements elements of an array are searched for inner arrays. Later ones are searched only while
	// they look like pages of results, with at least fewestPageRows rows each.
	openedElements = 8
	fewestPageRows = 5
	// longListRows is how many rows an array needs to count as a page's results if it has none of the usual keys.
	longListRows = 50
)

// These are the special steps of an [Array.Key], beside names and positions.
const (
	// TopArray is the whole key of an array at the top.
	TopArray = "[]"
	// Members ends the key of an object whose members are counted.
	Members = "{}"
	// Each stands for every element of an array or, as the last step, every member of an object.
	Each = "*"
)

// Document describes the arrays and objects in a stream of JSON.
type Document struct {
	// Values is the number of complete top-level values.
	Values int64
	// Arrays lists the document's arrays, largest first. Arrays with the same key are added up into one.
	Arrays []Array
	// These describe objects that are not inside an array: Widest has the most members, Top is the first top-level
	// object, and Inner is the first object within Top.
	Widest, Top, Inner Array
	// Skimmed is set if only the first of several top-level values was searched for arrays.
	Skimmed bool
	// Unclosed is set if the stream stops inside a value.
	Unclosed bool
}

// Array is an array of a Document, or an object taken as a collection.
type Array struct {
	// Key is the path to the array, joined by dots: names, positions from 0, and TopArray, Members or Each.
	Key      string
	Elements int64
	// Of the elements, Nested are objects or arrays, Objects are objects, and Numbered have a digit in their name.
	Nested, Objects, Numbered int64
	// Start is the offset of the opening bracket, of the first array if there are several.
	Start, Bytes int64
	// Parts is how many arrays with this key were added up.
	Parts int64
	// Skimmed is set if some elements were not searched, so that the counts of arrays inside them are too low.
	Skimmed bool
	// Open is set if the stream stops inside the array.
	Open bool
	// StartsWithArray is set if the first element is an array. StartsWithNames is set if that array looks like a
	// header: it has only words, while the next elements have numbers.
	StartsWithArray, StartsWithNames bool
	// HasIDs is set if an element is an object with an id, as a record is and a page of records is not.
	HasIDs bool
}

func (a *Array) add(b *Array) {
	if a.Parts == 0 {
		a.Start = b.Start
	}
	a.Elements += b.Elements
	a.Nested += b.Nested
	a.Objects += b.Objects
	a.Bytes += b.Bytes
	a.Parts += b.Parts
	a.Skimmed = a.Skimmed || b.Skimmed
	a.Open = a.Open || b.Open
	a.HasIDs = a.HasIDs || b.HasIDs
}

// HoldsRows says whether the array has elements, and all of them are objects or arrays.
func (a Array) HoldsRows() bool { return a.Elements > 0 && a.Nested == a.Elements }

// HasUsualKey says whether the array has a name that APIs commonly give to their results, such as "data" or "items".
func (a Array) HasUsualKey() bool {
	last := strings.ToLower(a.Key[strings.LastIndexByte(a.Key, '.')+1:])
	return slices.Contains([]string{"data", "results", "items", "records", "rows",
		"features", "value", "values", "hits", "entries"}, last)
}

// Page returns the rows of a document that looks like a page of API results: mostly one array of
// rows, under a usual key.
func (d *Document) Page() (rows Array, found bool) {
	if len(d.Arrays) == 0 {
		return Array{}, false
	}
	rows = d.Arrays[0]
	return rows, rows.HoldsRows() && rows.HasUsualKey() && 3*rows.Bytes > d.Top.Bytes
}

// frame is a JSON object or array that has opened and not yet closed, and whose content is parsed token by token.
type frame struct {
	closer byte
	start  int64
	// key is an object's current key, as written.
	key []byte
	// array counts the frame's own elements so far, and inner adds up the arrays directly inside the frame.
	array, inner Array
	// words counts an array's strings, and figures its numbers, booleans and strings that start with a digit.
	words, figures int64
	// rowBytes and rows are the size and the elements of the arrays of rows at any depth inside the frame.
	rowBytes, rows int64
	withinArray    bool
	// hasID is set for an object with a member called id.
	hasID bool
	// holdsRecords is set only for a parser that has onRecord.
	holdsRecords bool
}

func (p *jsonParser) open(opener byte, at int) {
	f := frame{closer: closerOf(opener), start: p.offset + int64(at)}
	if len(p.frames) > 0 {
		parent := p.top()
		parent.array.Nested++
		if opener == '{' {
			parent.array.Objects++
		}
		f.withinArray = parent.withinArray || p.inArray()
	}
	if !p.looksInto(opener, f.start) {
		p.skipping = append(p.skipping, f.closer)
		return
	}
	p.expects = aKeyOrEnd
	if opener == '[' {
		f.array.Key, p.expects = cmp.Or(p.path(), TopArray), aValueOrEnd
	}
	f.holdsRecords = p.onRecord != nil && p.isWanted(opener)
	p.frames = append(p.frames, f)
}

// isWanted says whether the wanted key names the array or object that opens next.
func (p *jsonParser) isWanted(opener byte) bool {
	path := p.path()
	switch {
	case opener == '{':
		return p.wanted == strings.TrimPrefix(path+"."+Members, ".")
	case p.wanted == cmp.Or(path, TopArray):
		return true
	case p.inArray():
		return p.wanted == strings.TrimSuffix(path, Each)+strconv.FormatInt(p.top().array.Elements, 10)
	case len(p.frames) == 0:
		return false
	}
	outer := jsonParser{frames: p.frames[:len(p.frames)-1]}
	return p.wanted == strings.TrimPrefix(outer.path()+"."+Each, ".")
}

// looksInto decides whether the object or array that opens at an offset is parsed, or skipped by
// matching brackets only.
func (p *jsonParser) looksInto(opener byte, offset int64) bool {
	switch {
	case p.isAmongRecords():
		return false
	case len(p.frames) == 0:
		// Several top-level objects are themselves the records, unless they are pages of results.
		if opener == '{' && p.found.Values == 1 && p.wanted == "" {
			_, isPage := p.found.Page()
			p.found.Skimmed = !isPage
		}
		return opener == '[' || !p.found.Skimmed
	case len(p.frames) > maxKeyDepth:
		return false
	case !p.inArray():
		return true
	}
	f := p.top()
	if f.array.Elements == 0 {
		f.array.StartsWithArray = opener == '['
	}
	switch {
	case f.array.Skimmed:
	case p.wanted != "" && p.wanted != f.array.Key:
		return true
	case f.array.Elements >= openedElements:
		f.array.Skimmed = p.wanted != "" || 2*f.rowBytes < offset-f.start || f.rows < fewestPageRows*f.array.Elements
	}
	return !f.array.Skimmed
}

// path returns the [Array.Key] of the value that comes next.
func (p *jsonParser) path() string {
	var path []byte
	for i := range p.frames {
		f := &p.frames[i]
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

func (p *jsonParser) closeFrame(at int) {
	if p.top().holdsRecords {
		p.onRecord(p.offset+int64(at), false)
	}
	p.popFrame(p.offset+int64(at)+1, false)
	p.endValue()
}

// popFrame removes the innermost frame, and adds its counts to its parent and to the document.
func (p *jsonParser) popFrame(end int64, isOpen bool) {
	f := p.top()
	p.frames = p.frames[:len(p.frames)-1]
	a := &f.array
	a.Start, a.Bytes, a.Parts, a.Open = f.start, end-f.start, 1, isOpen
	if f.closer == '}' {
		p.noteObject(f)
	} else {
		a.StartsWithNames = a.StartsWithNames && a.Elements > 1
		p.noteArray(a)
	}
	if len(p.frames) == 0 {
		return
	}
	parent := p.top()
	if f.closer == ']' && a.HoldsRows() && (p.inArray() || a.HasUsualKey() || a.Elements >= longListRows) {
		f.rowBytes, f.rows = a.Bytes, a.Elements
	}
	parent.rowBytes += f.rowBytes
	parent.rows += f.rows
	if f.closer == ']' {
		parent.inner.add(a)
	}
	if p.inArray() {
		p.noteElement(f)
	}
}

// noteElement updates the innermost array for one of its elements, whose frame has just been popped.
func (p *jsonParser) noteElement(f *frame) {
	parent := &p.top().array
	position := parent.Elements
	parent.HasIDs = parent.HasIDs || f.hasID
	switch {
	case position == 0:
		parent.StartsWithNames = f.words > 1 && f.words == f.array.Elements
	case position < openedElements && !f.array.Open:
		parent.StartsWithNames = parent.StartsWithNames && f.figures > 0
	}
	if f.closer == ']' && (p.wanted != "" || position < openedElements && f.array.HoldsRows()) {
		alone := f.array
		alone.Key = strings.TrimSuffix(alone.Key, Each) + strconv.FormatInt(position, 10)
		p.noteArray(&alone)
	}
}

func (p *jsonParser) noteObject(f *frame) {
	d := &p.found
	isTop := len(p.frames) == 0 && d.Values == 0
	isInner := len(p.frames) == 1 && d.Inner.Key == ""
	isWidest := f.array.Elements > d.Widest.Elements
	isGroups := f.inner.Parts > 1 && f.inner.HoldsRows()
	if p.wanted == "" && (f.withinArray || !isTop && !isInner && !isWidest && !isGroups) {
		return
	}
	path := p.path()
	if path != "" {
		path += "."
	}
	f.array.Key, f.inner.Key = path+Members, path+Each
	if p.wanted != "" {
		p.noteArray(&f.array)
	}
	if f.inner.Parts > 0 && (isGroups || p.wanted != "") {
		p.noteArray(&f.inner)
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

func (p *jsonParser) noteArray(a *Array) {
	if p.wanted != "" && a.Key != p.wanted {
		return
	}
	arrays := p.found.Arrays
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
	p.found.Arrays = arrays[:min(len(arrays), maxArrays)]
}

// document describes what has been parsed, as if every open frame closed here. It leaves the parser as it is.
func (p *jsonParser) document() Document {
	rest := *p
	rest.frames, rest.found.Arrays = slices.Clone(p.frames), slices.Clone(p.found.Arrays)
	rest.found.Unclosed = len(p.frames) > 0 || len(p.skipping) > 0 || p.expects == endOfString
	for hasBegun := len(p.skipping) > 0; len(rest.frames) > 0; hasBegun = true {
		a := &rest.top().array
		if hasBegun {
			a.Elements++
		}
		a.Numbered = min(a.Numbered, a.Elements)
		rest.popFrame(p.offset, true)
	}
	return rest.found
}

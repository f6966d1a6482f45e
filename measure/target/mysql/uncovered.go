package mysql

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/ddl"
	"github.com/weighbridge/weighbridge/measure/target/keys"
)

// doubt is the factors by which a size may be less or more than the model makes it.
type doubt struct{ low, high float64 }

var certain = doubt{1, 1}

func (d *doubt) widen(other doubt) { *d = doubt{min(d.low, other.low), max(d.high, other.high)} }

func (t *table) note(sentence string, args ...any) {
	t.uncovered = append(t.uncovered, fmt.Sprintf(sentence, args...))
}

// doubtTypes widens the range for arrays and unknown types, which may take from a quarter of their text to three times as much.
func (t *table) doubtTypes() {
	var unknown layout
	for place, column := range t.Columns {
		if _, isCovered := storageOf(column.Type); !isCovered {
			t.note("The column %s, of type %s, is sized as its text.", column.Name.Text, column.Type.Written)
			unknown = append(unknown, t.columns[place])
		}
	}
	if len(unknown) > 0 && len(t.Rows) > 0 {
		share := t.valueBytes(unknown) / t.valueBytes(t.clustered.fields)
		t.clustered.doubt.widen(doubt{1 - 0.75*share, 1 + 2*share})
	}
}

// doubtOptions widens the range for what the schema says of the table and its definition does not hold.
func (t *table) doubtOptions() {
	for _, option := range t.Omitted {
		d := optionDoubt(option)
		if d == certain {
			continue
		}
		t.note("The table is sized with InnoDB's defaults, and without this: %s.", option)
		t.clustered.doubt.widen(d)
		for i := range t.secondary {
			t.secondary[i].doubt.widen(d)
		}
	}
}

func optionDoubt(option string) doubt {
	option = strings.ToLower(option)
	hasAny := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(option, part) })
	}
	name, _, _ := splitType(strings.ReplaceAll(option, "=", " "))
	switch name {
	case "engine", "row_format", "key_block_size", "page_compressed":
		return doubt{0.25, 1.3}
	case "charset", "character":
		if hasAny("ucs2", "utf16", "utf32") {
			return doubt{1, 4}
		}
		return doubt{0.85, 1}
	case "partition":
		return doubt{0.9, 1.3}
	case "index":
		if hasAny("not known") {
			return doubt{1, 2}
		}
	}
	return certain
}

// valueBytes is what those fields take in all the table's rows.
func (t *table) valueBytes(fields layout) float64 {
	total := t.sum(t.records(fields, mySQL))
	return max(0, total.bytes+total.offBytes-headerBytes*float64(t.Records))
}

// sizeSearch is a guess for an index that is no B-tree.
func (t *table) sizeSearch(i ddl.Index) tree {
	t.note("The index %s uses %s, and is taken to be as large as the values in it.", i.Name, strings.ToUpper(i.Method))
	var fields layout
	for _, key := range i.Keys {
		if key.Column < 0 {
			// An expression could use any of them.
			fields = t.columns
			break
		}
		fields = append(fields, t.columns[key.Column])
	}
	pages := max(1, math.Ceil(t.valueBytes(fields)/pageBytes))
	// A FULLTEXT index has eleven tables of its own, and adds a key to the rows.
	const leastHighPages, bytesPerRow = 16, 60
	high := reserved(3*pages+bytesPerRow*float64(t.Records)/pageBytes, spare{}) + leastHighPages
	return tree{order: keys.Random, likely: pages, high: high}
}

package json

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text/detect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// This file chooses what the records of a JSON document are.

const (
	// wholeValues is the json-key that makes each value at the top a record.
	wholeValues = "none"
	// Fewer than fewestRows objects may be the fields of one record. From pageRows on, they are
	// likelier the rows of a page than the items of a record.
	fewestRows = 3
	pageRows   = 10
)

// reading is one way to count a document, and the json-key that asks for it.
type reading struct {
	key     string
	records int64
	// grows is set if the rest of an unfinished document can be expected to hold more of the same.
	grows  bool
	header bool
}

// choice is the likeliest reading of a document. If the count is in doubt, other is a second reading and has a key.
type choice struct {
	likeliest, other reading
	// isSet says that json-key chose, and missing that it matched nothing.
	isSet, missing bool
	guessedHeader  bool
}

// readingOf counts the elements of an array. An unfinished array of plain values is not taken to grow, since it
// may be one column of many.
func readingOf(a scan.Array) reading {
	return reading{key: a.Key, records: a.Elements, grows: a.Open && (a.Nested > 0 || a.Key == scan.TopArray) || a.Parts > 1}
}

func valuesOf(d *scan.Document) reading {
	return reading{key: wholeValues, records: max(d.Values, 1), grows: d.Values > 1}
}

func choose(d scan.Document, settings dialect.Settings) (c choice) {
	arrays := completeArrays(d.Arrays)
	c.isSet = settings.JSONKey != ""
	switch {
	case c.isSet && len(d.Arrays) > 0:
		arrays = d.Arrays
		c.likeliest = readingOf(arrays[0])
	case c.isSet:
		c.likeliest, c.missing = valuesOf(&d), !strings.EqualFold(settings.JSONKey, wholeValues)
		c.likeliest.grows = c.likeliest.grows && !c.missing
	case d.Values == 0 && !d.Unclosed:
		c.likeliest.key = wholeValues
	case d.Values > 1 || d.Values == 1 && d.Unclosed:
		c.likeliest, c.other = chooseAmongValues(&d, arrays)
	case len(arrays) > 0 && arrays[0].Key == scan.TopArray:
		c.likeliest, c.other = chooseInArray(arrays[0], arrays)
	default:
		c.likeliest, c.other = chooseInObject(&d, arrays)
	}
	if c.other.records == c.likeliest.records {
		c.other = reading{}
	}
	c.takeHeader(&c.likeliest, arrays, settings)
	c.takeHeader(&c.other, arrays, settings)
	return c
}

// takeHeader leaves out the names above rows that are arrays.
func (c *choice) takeHeader(r *reading, arrays []scan.Array, settings dialect.Settings) {
	i := slices.IndexFunc(arrays, func(a scan.Array) bool { return a.Key == r.key })
	if i < 0 || !arrays[i].StartsWithArray {
		return
	}
	guessed := arrays[i].StartsWithNames && arrays[i].Parts == 1 && !settings.IsHeaderSet()
	if guessed || settings.HasHeader() {
		r.header, c.guessedHeader = true, guessed
		r.records--
	}
}

// completeArrays leaves out those inside an array of which only some elements were looked into.
func completeArrays(all []scan.Array) []scan.Array {
	return slices.DeleteFunc(slices.Clone(all), func(a scan.Array) bool {
		return slices.ContainsFunc(all, func(outer scan.Array) bool { return outer.Skimmed && isInside(a, outer) })
	})
}

func isInside(a, outer scan.Array) bool {
	if outer.Key == scan.TopArray {
		return a.Key != outer.Key
	}
	return len(a.Key) > len(outer.Key) && strings.HasPrefix(a.Key, outer.Key) && a.Key[len(outer.Key)] == '.'
}

// chooseAmongValues takes several values at the top for records, unless they are pages of records.
func chooseAmongValues(d *scan.Document, arrays []scan.Array) (likeliest, other reading) {
	values := valuesOf(d)
	rows, isPage := d.Page()
	switch {
	case len(arrays) > 0 && arrays[0].Key == scan.TopArray:
		return readingOf(arrays[0]), values
	case !isPage || d.Skimmed:
		return values, other
	case rows.Elements >= pageRows*rows.Parts:
		return readingOf(rows), values
	}
	return values, readingOf(rows)
}

// chooseInArray chooses between an array's elements and the rows that they may hold.
func chooseInArray(outer scan.Array, arrays []scan.Array) (likeliest, other reading) {
	rows, rival := unwrap(outer, arrays)
	return readingOf(rows), readingOf(rival)
}

// unwrap goes into an array for as long as its elements only wrap the rows, or are pages of them.
func unwrap(outer scan.Array, arrays []scan.Array) (rows, rival scan.Array) {
	i := slices.IndexFunc(arrays, func(a scan.Array) bool {
		return isInside(a, outer) && a.HoldsRows() && (2*a.Bytes > outer.Bytes || isOnlyElement(a, outer))
	})
	if i < 0 {
		// One array beside an object or two is the data beside its paging, even if it is empty.
		i = slices.IndexFunc(arrays, func(a scan.Array) bool { return isOnlyElement(a, outer) })
		if i >= 0 && outer.Objects > 0 && outer.Objects < fewestRows {
			return arrays[i], outer
		}
		return outer, rival
	}
	inner := arrays[i]
	if isOnlyElement(inner, outer) {
		return unwrap(inner, arrays)
	}
	rows, _ = unwrap(inner, arrays)
	each := rows.Elements / outer.Elements
	isNamedOtherwise := !rows.HasUsualKey() && !isElement(inner, outer)
	switch {
	// A record may hold a long list, as each feature of a map does.
	case isNamedOtherwise && (rows.Objects == 0 || each < pageRows):
		return outer, rival
	case isNamedOtherwise && outer.Elements > 1:
		return outer, rows
	case !outer.HasIDs && (outer.Elements == 1 || each >= max(pageRows, outer.Elements)):
		return rows, outer
	case isElement(inner, outer), each >= pageRows, outer.Elements < fewestRows:
		return outer, rows
	}
	return outer, rival
}

// isElement says whether a lies directly in outer, at one position or at each.
func isElement(a, outer scan.Array) bool {
	step := strings.TrimPrefix(a.Key, outer.Key+".")
	return isInside(a, outer) && (step == scan.Each || strings.Trim(step, "0123456789") == "")
}

func isOnlyElement(a, outer scan.Array) bool { return a.Parts == 1 && isElement(a, outer) }

// chooseInObject chooses among the members of one object, the arrays in it, and the object itself.
func chooseInObject(d *scan.Document, all []scan.Array) (likeliest, other reading) {
	var arrays []scan.Array
	var groups scan.Array
	for _, a := range all {
		switch {
		case slices.ContainsFunc(all, func(outer scan.Array) bool { return isInside(a, outer) }):
		case !strings.HasSuffix(a.Key, scan.Each):
			arrays = append(arrays, a)
		case groups.Key == "":
			groups = a
		}
	}
	if rows, found := keyedRows(d, arrays); found {
		return chooseKeyed(d, rows, groups)
	}
	if len(arrays) == 0 {
		// A long or numbered list of plain values may be one column under its index.
		w := d.Widest
		if w.Elements >= 100 || isNumbered(w) && w.Elements >= fewestRows {
			other = readingOf(w)
		}
		return valuesOf(d), other
	}

	chosen := likeliestArray(arrays)
	isTable := chosen.HasUsualKey() || 2*chosen.Bytes > d.Top.Bytes
	rival := slices.IndexFunc(arrays, func(a scan.Array) bool {
		return a.Elements != chosen.Elements && (a.Nested > 0 || !chosen.HoldsRows() || !chosen.HasUsualKey())
	})
	likeliest, other = chooseInArray(chosen, all)
	switch {
	case other.key != "":
	case !isTable && chosen.Elements > 0 && chosen.Nested == 0 && d.Top.Nested < d.Top.Elements && len(arrays) == 1:
		return valuesOf(d), likeliest
	case rival >= 0:
		other = readingOf(arrays[rival])
	case groups.Key != "":
		other = readingOf(groups)
	case !chosen.HasUsualKey() && d.Top.Nested < d.Top.Elements && (chosen.Elements < fewestRows || !isTable && len(arrays) == 1):
		other = valuesOf(d)
	}
	return likeliest, other
}

// likeliestArray prefers a usual name, then objects to a longer list of names or numbers, then size.
func likeliestArray(arrays []scan.Array) scan.Array {
	i := slices.IndexFunc(arrays, scan.Array.HasUsualKey)
	if i >= 0 && (arrays[i].Elements == 0 || 4*arrays[i].Bytes > arrays[0].Bytes) {
		return arrays[i]
	}
	return arrays[max(slices.IndexFunc(arrays, func(a scan.Array) bool { return a.Nested > 0 }), 0)]
}

func isNumbered(object scan.Array) bool {
	return object.Elements > 1 && object.Numbered == object.Elements
}

// keyedRows finds an object whose members are the records: rows by their ids, or the cells of a
// column by their row numbers, as pandas writes them.
func keyedRows(d *scan.Document, arrays []scan.Array) (rows scan.Array, found bool) {
	isOfObjects := d.Top.Objects > 0 && d.Top.Objects == d.Top.Elements
	switch {
	case isOfObjects && isNumbered(d.Top) && d.Top.Elements >= d.Inner.Numbered:
		return d.Top, true
	case isOfObjects && isNumbered(d.Inner) && d.Inner.Nested == 0 && len(arrays) == 0:
		return d.Inner, true
	}
	rows = d.Widest
	if !rows.HoldsRows() && isOfObjects && d.Top.Elements >= fewestRows && !isNumbered(rows) {
		rows = d.Top
	}
	for _, a := range arrays {
		// An array that is small beside all the rows together is only a field of one.
		isField := 4*a.Bytes <= rows.Bytes && (a.Elements < rows.Elements || rows.Objects == rows.Elements)
		if !isField || a.HasUsualKey() && !strings.Contains(a.Key, ".") {
			return rows, false
		}
	}
	return rows, rows.Elements >= fewestRows && (rows.HoldsRows() || d.Top.HoldsRows())
}

// chooseKeyed sets against keyed rows what else their object could be: groups of rows, the same
// table turned on its side, or one record.
func chooseKeyed(d *scan.Document, rows, groups scan.Array) (likeliest, other reading) {
	likeliest, other = readingOf(rows), valuesOf(d)
	switch {
	case groups.Key != "" && 2*groups.Bytes > rows.Bytes:
		return readingOf(groups), likeliest
	case rows.Key != d.Top.Key && rows.Nested == 0 && d.Top.Elements > 1:
		other = readingOf(d.Top)
	case rows.Key == d.Top.Key && d.Inner.Elements > 0 && (!isNumbered(rows) && rows.Elements < d.Inner.Elements || isNumbered(d.Inner)):
		other = readingOf(d.Inner)
	case isNumbered(rows) && rows.Objects == rows.Elements && rows.Elements >= pageRows:
		other = reading{}
	}
	return likeliest, other
}

// result gives the count. For a prefix, factor scales the figures in its findings up to the whole.
func (c choice) result(factor float64) format.Result {
	r := c.likeliest
	count := format.NewResult(weight.Outcome{Format: dialect.Format{Kind: dialect.JSON, Header: r.header}}, &weight.Weight{Records: r.records})
	if r.key != scan.TopArray && r.key != wholeValues {
		count.Format.JSONKey = r.key
	}
	scaled := func(r reading) int64 {
		if r.grows {
			return format.Round(float64(r.records) * max(factor, 1))
		}
		return r.records
	}
	add := func(finding weight.Finding) { count.Findings = append(count.Findings, finding) }
	if c.guessedHeader && r.header {
		add(detect.Doubt{
			If: "the first array is a record, and no header", Difference: 1,
			Setting: detect.Choice{Header: "no"}, Instead: detect.Choice{Header: "yes"},
		}.Finding(scaled(r)))
	}
	switch {
	case c.other.key != "":
		add(detect.Doubt{
			If:      fmt.Sprintf("the records are %s, and not %s", c.other.describe(), r.describe()),
			Setting: detect.Choice{JSONKey: c.other.key}, Instead: detect.Choice{JSONKey: r.key},
			Difference: scaled(c.other) - scaled(r),
		}.Finding(scaled(r)))
	case c.isSet:
	case count.Format.JSONKey != "":
		add(weight.Finding{Code: "json_key", Total: 1, Message: fmt.Sprintf(
			"The records are %s; set json-key to none if the whole value is one record.", r.describe())})
	case r.key == wholeValues && r.records == 1:
		add(weight.Finding{Code: "single_value", Total: 1, Message: "The file is one JSON value with no array in it, and counts as one record."})
	}
	return count
}

func (r reading) describe() string {
	object, isObject := strings.CutSuffix(r.key, "."+scan.Members)
	switch {
	case r.key == wholeValues:
		return "the whole values"
	case r.key == scan.TopArray:
		return "the outermost elements"
	case r.key == scan.Members:
		return "the outermost members"
	case isObject:
		return fmt.Sprintf("the members of %q", object)
	}
	return fmt.Sprintf("the elements under %q", r.key)
}

// onlyArray finds the array that holds all the records, if one does.
func (c choice) onlyArray(d *scan.Document) (array scan.Array, found bool) {
	i := slices.IndexFunc(d.Arrays, func(a scan.Array) bool { return a.Key == c.likeliest.key })
	if i < 0 || c.likeliest.key == wholeValues && !c.isSet {
		return array, false
	}
	array = d.Arrays[i]
	return array, array.Parts == 1 && !strings.HasSuffix(array.Key, scan.Members)
}

package postgres

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/weighbridge/weighbridge/measure/ddl"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/target"
	"github.com/weighbridge/weighbridge/measure/target/keys"
)

// indexLoad is the load of one index.
type indexLoad struct {
	*load
	ddl.Index
	// indexed is the table, or the part of it that a partial index holds.
	indexed *target.Table
	// isScattered is set if the load touches pages all over the index.
	isScattered bool
}

// indexOverhead is an index's meta page, and the empty copy that an unlogged one is reset to.
func (l *load) indexOverhead() float64 {
	if l.Unlogged {
		return 2
	}
	return 1
}

func (l *load) sizeIndex(index ddl.Index) (size estimate, isScattered bool) {
	x := &indexLoad{load: l, Index: index, indexed: l.Table}
	isUnderstood := true
	var margin float64
	if index.Where != "" {
		x.indexed, margin, isUnderstood = filter(l.Table, index.Where)
	}
	switch index.Method {
	case "", "btree":
		size = x.sizeBtree()
	case "hash":
		size = x.sizeHash()
	case "brin":
		size = x.sizeBRIN()
		if clauses := clausesOf(&l.Table.Table, "index", index.Name); len(clauses) > 0 {
			l.note("The index %s is sized without its options, as the bounds of every 128 pages.", index.Name)
			size.high += l.heapPages / 20
		}
	default:
		size = x.guessSize()
	}
	if !isUnderstood {
		l.note("The index %s holds only the rows where %s, which are taken to be half.", index.Name, index.Where)
		// Some of the rows may well fill their pages worse than all do.
		size = estimate{low: 1, likely: math.Ceil(size.likely / 2), high: 1.2 * size.high}
	}
	const usualPerPage = 200
	margin *= max(size.likely-l.indexOverhead()-1, 1) / max(float64(x.indexed.Records), usualPerPage)
	return size.widen(margin, margin), x.isScattered
}

// expressionBytes is the guess for the value of an expression.
const expressionBytes = 16

// entrySizes has the length of each sampled row's index tuple.
func (x *indexLoad) entrySizes() (sizes []int, types []*columnType) {
	var places []int
	for _, key := range x.Keys {
		places = append(places, key.Column)
	}
	places = append(places, x.Include...)
	for _, place := range places {
		if place < 0 {
			types = append(types, &columnType{length: expressionBytes, align: 4})
		} else {
			types = append(types, x.types[place])
		}
	}
	t := x.newTuple(types)
	sizes = make([]int, len(x.indexed.Rows))
	for i, row := range x.indexed.Rows {
		if i%x.stride > 0 {
			sizes[i] = sizes[i-1]
			continue
		}
		for part, place := range places {
			var value format.Value
			if place >= 0 {
				value = row.Values[place]
			}
			t.datums[part].set(value)
		}
		sizes[i] = t.indexSize()
	}
	return sizes, types
}

func (x *indexLoad) hasExpression() bool {
	return slices.ContainsFunc(x.Keys, func(key ddl.Key) bool { return key.Column < 0 })
}

// describe remembers the keys of the whole table, since a foreign key often has an index too.
func (l *load) describe(t *target.Table, parts []ddl.Key, isUnique bool) *keys.Key {
	// PostgreSQL indexes whole values.
	parts = slices.Clone(parts)
	for i := range parts {
		parts[i].Prefix = 0
	}
	if t != l.Table {
		return keys.Describe(t, parts, keys.Options{Unique: isUnique})
	}
	name := fmt.Sprint(parts)
	if l.keys[name] == nil || isUnique {
		l.keys[name] = keys.Describe(t, parts, keys.Options{Unique: isUnique})
	}
	return l.keys[name]
}

func (x *indexLoad) sizeBtree() estimate {
	records := float64(x.indexed.Records)
	if len(x.indexed.Rows) == 0 {
		return exactly(x.indexOverhead())
	}
	sizes, types := x.entrySizes()
	total := x.indexed.Total(func(row int) float64 { return float64(sizes[row] + linePointer) })
	entry := total.Sum / records
	key := x.describe(x.indexed, x.Keys, x.Unique)
	x.isScattered = key.Scattered()
	b := x.newBtree(types)
	rule := keys.Rule{Capacity: btreeRoom - slices.Max(sizes) - linePointer, Split: b.overflow}
	if b.deduplicates {
		rule.RepeatBytes = rowPointer
	}
	bytes := func(row int) int { return min(sizes[row], maxBtreeTuple) + linePointer }
	var leaves keys.Leaves
	if x.IgnoreKeys {
		leaves = key.Build(bytes, rule, b.build)
	} else {
		leaves = key.Insert(bytes, rule)
	}
	pages := max(1, math.Round(leaves.Pages))
	size := exactly(x.indexOverhead() + pages + innerPages(pages, x.pivotBytes(entry, key, pages)))
	x.wal.addBtree(x, b, pages, entry-linePointer)

	// Long keys leave gaps that vary from page to page.
	margin := leaves.Margin + pages*(total.Margin/total.Sum+x.modelError(key, b, sizes)+entry/pageBytes)
	if !x.Whole && (b.deduplicates && key.Distinct < 0.9*records || !x.IgnoreKeys && key.Order != keys.Ascending) {
		// A few runs show little of how keys repeat and arrive.
		margin += pages * min(0.5, 2/float64(key.Runs()))
	}
	size = size.widen(margin, margin)
	if b.deduplicates {
		// Each further key takes an entry of its own in place of a pointer in a list.
		perKey := pages * entry / (rowPointer*records + entry*key.Distinct)
		size = size.widen(perKey*(key.Distinct-key.LowDistinct), perKey*(key.HighDistinct-key.Distinct))
	}
	return x.withDoubts(size, sizes, types)
}

func (x *indexLoad) newBtree(types []*columnType) *btree {
	b := &btree{
		fill: defaultLeafFill, isComposite: len(x.Keys) > 1, rowsPerPage: float64(x.Records) / max(1, x.heapPages),
		random: rand.New(rand.NewPCG(1, 1)),
	}
	if x.FillFactor > 0 {
		b.fill = float64(x.FillFactor) / 100
	}
	// Only NULLs repeat in a unique index. An insert merges them, and a build does not.
	b.deduplicates = len(x.Include) == 0 && (!x.Unique || !x.IgnoreKeys) &&
		!slices.ContainsFunc(types, func(t *columnType) bool { return t.keepsRepeats }) &&
		!slices.ContainsFunc(clausesOf(&x.Table.Table, "index", x.Name), turnsOffDeduplication)
	return b
}

// pivotBytes is the size of an entry in an inner page. It has a row's address too where a key spans leaves.
func (x *indexLoad) pivotBytes(entry float64, key *keys.Key, leaves float64) float64 {
	return entry + maxAlign*max(0, 1-key.Distinct/leaves)
}

// modelError is the share of the leaves by which the rules and the miniature may be out.
func (x *indexLoad) modelError(key *keys.Key, b *btree, sizes []int) float64 {
	repeats := float64(x.indexed.Records) / key.Distinct
	merges := b.deduplicates && repeats > 1.1
	isSorted := x.IgnoreKeys || key.Order == keys.Ascending || key.Order == keys.Descending
	switch {
	case isSorted && !merges:
		return 0.01
	case x.Whole:
		return 0.03
	case merges && repeats > 100 && repeats < 10_000 && key.Order != keys.Random && !x.IgnoreKeys:
		// Where a key takes about a page, a small change in its records decides whether it takes two.
		return 0.3
	case isSorted || merges && repeats > 10_000:
		return 0.06
	case slices.Min(sizes) != slices.Max(sizes) && !merges:
		// Text that looks random, such as a word and a counter, is many short streams that a sample cannot show.
		return 0.12
	case key.Order == keys.Random && !merges:
		return 0.06
	case key.Order == keys.Random:
		return 0.08
	}
	return 0.12
}

func (x *indexLoad) withDoubts(size estimate, sizes []int, types []*columnType) estimate {
	var oversized int
	for _, size := range sizes {
		if size > maxBtreeTuple {
			oversized++
		}
	}
	if oversized > 0 {
		x.note("Some keys are too long for the index %s (%s), which will fail the load.", x.Name, x.share(oversized))
	}
	if x.hasExpression() {
		x.note("The index %s is on an expression, whose values are taken to be distinct, of %d bytes and in no order.", x.Name, expressionBytes)
	} else if !slices.ContainsFunc(types, func(t *columnType) bool { return t.isGuessed }) {
		return size
	}
	// At best every key is a repeat.
	least := math.Ceil(rowPointer * float64(x.indexed.Records) / btreeRoom)
	return estimate{low: min(size.low, least), likely: size.likely, high: 3 * size.high}
}

// guessSize is for the methods whose size depends on what their operator class makes of a value.
func (x *indexLoad) guessSize() estimate {
	x.note("The index %s uses %s, and is taken to be as large as the text of what it indexes.", x.Name, x.Method)
	x.isScattered = true
	bytes := x.indexed.Total(func(row int) float64 {
		text := float64(indexTupleHeader + linePointer)
		for _, key := range x.Keys {
			if key.Column >= 0 {
				text += float64(len(x.indexed.Rows[row].Values[key.Column].Text))
			} else {
				text += float64(x.indexed.Rows[row].Record.Bytes) / 2
			}
		}
		return text
	}).Sum
	pages := 2 + math.Ceil(bytes/pageBytes)
	x.wal.addGuessed(x, pages)
	// GIN keeps up to 4 MB of new entries in a list of their own.
	const pendingPages = 512
	return estimate{low: 1, likely: pages, high: 5*pages + min(pendingPages, 10*pages)}
}

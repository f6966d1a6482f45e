package postgres

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/weighbridge/weighbridge/measure/target/keys"
)

const (
	// btreeRoom is a page without its header and its links.
	btreeRoom     = pageBytes - pageHeader - 16
	maxBtreeTuple = 2704
	// rowPointer is a row's address, which is all that a repeat takes in a posting list.
	rowPointer = 6
	// The most that a posting list takes when an insert makes it, and when a sorted build does.
	maxPosting, maxBuiltPosting = maxBtreeTuple / 2, 812
	// How full a split leaves the left page.
	defaultLeafFill, innerFill, singleValueFill = 0.9, 0.7, 0.96
)

// btree has PostgreSQL's rules for the leaves of one index.
type btree struct {
	fill                      float64
	deduplicates, isComposite bool
	// rowsPerPage is of the table.
	rowsPerPage float64
	random      *rand.Rand

	// What the rules did, for the write-ahead log.
	splits, movedBytes, passes, postings float64
}

// keyBytes is an entry's size without its posting list and its line pointer.
func keyBytes(e keys.Entry) int {
	if e.Rows == 1 {
		return int(e.Bytes) - linePointer
	}
	return int(e.Bytes) - linePointer - align(rowPointer*int(e.Rows), maxAlign)
}

// merge adds an entry to a posting list of its key, unless that would pass the limit.
func merge(list *keys.Entry, e keys.Entry, limit int) bool {
	size := align(keyBytes(*list)+rowPointer*int(list.Rows+e.Rows), maxAlign)
	if list.Key != e.Key || size > limit {
		return false
	}
	list.Bytes = int32(size + linePointer)
	list.Rows += e.Rows
	list.Weight += e.Weight
	return true
}

// overflow is the rule for a full leaf: merge its repeats, and split it if that frees too little.
func (b *btree) overflow(leaf *keys.Leaf, at int) (left int) {
	room := btreeRoom
	if !leaf.Rightmost {
		// The high key is about as large as the last key.
		room -= keyBytes(leaf.Entries[len(leaf.Entries)-1]) + linePointer
	}
	if leaf.Bytes > room && b.deduplicates {
		at = b.deduplicate(leaf, at)
	}
	if leaf.Bytes <= room {
		return 0
	}
	left = b.split(leaf, at, room)
	b.splits++
	for _, e := range leaf.Entries[left:] {
		b.movedBytes += float64(e.Bytes - linePointer)
	}
	return left
}

// deduplicate leaves the new entry as it is, and returns its new place.
func (b *btree) deduplicate(leaf *keys.Leaf, at int) int {
	added := leaf.Entries[at]
	// A page of one value is made ready for its split: a sixth list fills it to singleValueFill, and the rest stay apart.
	isSingleValue := leaf.Entries[0].Key == leaf.Entries[len(leaf.Entries)-1].Key
	limit, fullLists := maxPosting, 0
	merged := leaf.Entries[:0]
	var lists float64
	var isGrowing bool
	for i, e := range leaf.Entries {
		if i == at {
			continue
		}
		if len(merged) > 0 && merge(&merged[len(merged)-1], e, limit) {
			if !isGrowing {
				lists++
			}
			isGrowing = true
			continue
		}
		if isSingleValue && len(merged) > 0 && merged[len(merged)-1].Rows > 50 {
			fullLists++
			switch fullLists {
			case 5:
				limit -= int(float64(btreeRoom-added.Bytes-maxAlign) * (1 - singleValueFill))
			case 6:
				limit = 0
			}
		}
		merged, isGrowing = append(merged, e), false
	}
	at, _ = slices.BinarySearchFunc(merged, added.Place, func(e keys.Entry, place int32) int { return int(e.Place - place) })
	leaf.Entries, leaf.Bytes = slices.Insert(merged, at, added), 0
	for _, e := range leaf.Entries {
		leaf.Bytes += int(e.Bytes)
	}
	b.passes += min(1, lists)
	b.postings += lists
	return at
}

// splitPoint is a place to split a leaf, with the space that it leaves on each side.
type splitPoint struct {
	left                int
	leftFree, rightFree float64
	// penalty is how much of the key the parent needs to tell the sides apart.
	penalty int
}

const (
	leadingColumnsDiffer = iota
	keysDiffer
	keysEqual
)

func splitPoints(leaf *keys.Leaf, room int) []splitPoint {
	points := make([]splitPoint, 0, len(leaf.Entries))
	var bytes int
	for left := 1; left < len(leaf.Entries); left++ {
		last, first := leaf.Entries[left-1], leaf.Entries[left]
		bytes += int(last.Bytes)
		highKey := keyBytes(first) + linePointer + maxAlign
		point := splitPoint{left, float64(btreeRoom - bytes - highKey), float64(room - leaf.Bytes + bytes), keysEqual}
		if last.Group != first.Group {
			point.penalty = leadingColumnsDiffer
		} else if last.Key != first.Key {
			point.penalty = keysDiffer
		}
		if point.leftFree >= 0 && point.rightFree >= 0 {
			points = append(points, point)
		}
	}
	return points
}

// nearest is the point that comes closest to the fill, of those that qualify.
func nearest(points []splitPoint, fill float64, qualifies func(splitPoint) bool) (best splitPoint, ok bool) {
	least := math.Inf(1)
	for _, point := range points {
		distance := math.Abs(fill*point.leftFree - (1-fill)*point.rightFree)
		if distance < least && qualifies(point) {
			best, least, ok = point, distance, true
		}
	}
	return best, ok
}

func anyPoint(splitPoint) bool { return true }

func (b *btree) split(leaf *keys.Leaf, at, room int) (left int) {
	fill := 0.5
	if leaf.Rightmost {
		fill = b.fill
	} else if b.extendsStream(leaf, at) {
		if float64(at+2) <= b.fill*float64(len(leaf.Entries)+1) && at < len(leaf.Entries)-1 {
			return at + 1
		}
		fill = b.fill
	}
	points := splitPoints(leaf, room)
	even, ok := nearest(points, fill, anyPoint)
	if !ok {
		return len(leaf.Entries) / 2
	}
	// A point nearby is better if it gives the parent a shorter key.
	tolerance := 0.05 * float64(leaf.Bytes)
	for penalty := range keysEqual {
		if point, ok := nearest(points, fill, func(p splitPoint) bool {
			return p.penalty == penalty && math.Abs(p.leftFree-even.leftFree) <= tolerance && math.Abs(p.rightFree-even.rightFree) <= tolerance
		}); ok {
			return point.left
		}
	}
	// Any point is better than one among repeats, unless falling keys would split there again and again.
	if point, ok := nearest(points, fill, func(p splitPoint) bool { return p.penalty < keysEqual }); ok {
		if !leaf.Rightmost && point.left == at {
			return even.left
		}
		return point.left
	}
	if leaf.NextKey != leaf.Entries[at].Key {
		even, _ = nearest(points, singleValueFill, anyPoint)
	}
	return even.left
}

// extendsStream reports whether the server takes the new entry for the latest of a rising sequence within its leading
// column. It looks for that only among narrow keys of equal size.
func (b *btree) extendsStream(leaf *keys.Leaf, at int) bool {
	const widest = indexTupleHeader + 16 + linePointer
	added := leaf.Entries[at]
	if !b.isComposite || at == 0 || added.Bytes > widest {
		return false
	}
	before := leaf.Entries[at-1]
	if before.Group != added.Group || before.Key == added.Key ||
		slices.ContainsFunc(leaf.Entries, func(e keys.Entry) bool { return e.Bytes != added.Bytes }) {
		return false
	}
	// In the middle of a leaf, the two rows must also be in the same page of the table.
	return at == len(leaf.Entries)-1 || float64(added.Gap) <= 1+b.random.Float64()*b.rowsPerPage
}

// build fills leaves from sorted entries, as CREATE INDEX does.
func (b *btree) build(entries []keys.Entry, page func([]keys.Entry)) {
	if b.deduplicates {
		var merged []keys.Entry
		for _, e := range entries {
			if len(merged) == 0 || !merge(&merged[len(merged)-1], e, maxBuiltPosting) {
				merged = append(merged, e)
			}
		}
		entries = merged
	}
	reserve := int(pageBytes * (1 - b.fill))
	const empty = btreeRoom - 2*linePointer
	start, free := 0, empty
	for i, e := range entries {
		if i-start >= 2 {
			// The last entry moves on to the next page, and leaves its key behind as the high key.
			last := entries[i-1]
			list := int(last.Bytes) - linePointer - keyBytes(last)
			if free < int(e.Bytes)-linePointer+maxAlign || free+list < reserve {
				page(entries[start : i-1])
				start, free = i-1, empty-int(last.Bytes)
			}
		}
		free -= int(e.Bytes)
	}
	page(entries[start:])
}

// innerPages is the pages above the leaves, whose entries take that many bytes each.
func innerPages(leaves, entry float64) (pages float64) {
	full := max(3, math.Floor(btreeRoom/entry))
	for children := leaves; children > 1; {
		children = 1 + math.Ceil(max(0, children-full)/max(2, math.Floor(innerFill*full)))
		pages += children
	}
	return pages
}

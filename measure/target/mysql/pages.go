package mysql

import (
	"math"

	"github.com/weighbridge/weighbridge/measure/target/keys"
)

const (
	pageBytes = 16 << 10
	// pageSpace is what a page's headers and trailer leave for records and their directory.
	pageSpace = 16252
	// updateSpace stays free in a clustered index's page that is filled in order.
	updateSpace = pageBytes / 16
	// A segment gets its first pages one by one, and the rest in extents.
	singlePages, extentPages = 32, 64
)

// halfBytes is a record's space in the unit of the simulation. The directory has two bytes for every four records.
func halfBytes(recordBytes int) int { return 2*min(recordBytes, maxRecordBytes) + 1 }

// splitRule follows btr_page_split_and_insert. An insert next to the page's latest one is taken for part of a
// sequence, and the page splits there. Any other splits it in the middle.
func splitRule(isClustered, isWhole bool) keys.Rule {
	const full = 2 * pageSpace
	rule := keys.Rule{Capacity: full, NextCapacity: full}
	if isClustered {
		rule.Capacity -= 2 * updateSpace
	}
	rule.Split = func(leaf *keys.Leaf, at int) int {
		entries := leaf.Entries
		rises := at > 0 && entries[at-1].Place == leaf.Latest
		falls := at+1 < len(entries) && entries[at+1].Place == leaf.Latest
		var left int
		switch {
		case leaf.Bytes <= full && (!rises && !falls || len(entries) <= 2):
			return 0
		case isWhole && leaf.Leftmost && leaf.Rightmost:
			// The root's records move to a new page first, which has no latest insert. That happens once, and must not be scaled up.
			left = len(entries) / 2
		case rises && at+2 >= len(entries):
			left = at
		case rises:
			left = at + 2
		case falls && at > 1:
			left = at - 1
		case falls:
			left = at + 1
		default:
			left = len(entries) / 2
		}
		return fitting(leaf, left, full)
	}
	return rule
}

// fitting moves a split until both halves fit, which long records may prevent.
func fitting(leaf *keys.Leaf, left, capacity int) int {
	var bytes int
	for i, entry := range leaf.Entries {
		if i >= left && leaf.Bytes-bytes <= capacity || bytes+int(entry.Bytes) > capacity {
			return i
		}
		bytes += int(entry.Bytes)
	}
	return left
}

// packer fills pages in turn, as a sorted build does.
func packer(capacity int) func(entries []keys.Entry, page func([]keys.Entry)) {
	return func(entries []keys.Entry, page func([]keys.Entry)) {
		var start, bytes int
		for i, entry := range entries {
			bytes += int(entry.Bytes)
			if bytes > capacity && i >= start+2 {
				page(entries[start:i])
				start, bytes = i, int(entry.Bytes)
			}
		}
		page(entries[start:])
	}
}

// innerPages are those above the leaves, each of which points to fanOut pages.
func innerPages(leaves, fanOut float64) (pages float64) {
	for level := leaves; level > 1; pages += level {
		level = math.Ceil(level / max(2, fanOut))
	}
	return pages
}

// spare is how many free pages a segment keeps, as a share of those in use and at most.
type spare struct{ share, most float64 }

// A new page goes next to the one that split. If that place is taken, as it is unless keys come in order,
// the segment gets a new extent until an eighth of it is free.
var fullSpare = spare{1.0 / 7, math.Inf(1)}

// reserved is the pages of a segment that uses that many.
func reserved(used float64, s spare) float64 {
	used = math.Round(used)
	if used <= singlePages {
		return used
	}
	wanted := used + min(used*s.share, s.most)
	return singlePages + math.Ceil((wanted-singlePages)/extentPages)*extentPages
}

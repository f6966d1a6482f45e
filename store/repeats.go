package store

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"github.com/weighbridge/weighbridge/measure/weight"
)

// repeats is what a sum of sources would hold more than once.
type repeats struct {
	files    int
	bySource map[int64]repeat
}

// repeat is the part of one source that others have brought into the total already.
type repeat struct {
	bytes, records int64
	// some is set if any of its files or parts is a repeat, and fresh if any is not.
	some, fresh bool
}

// claim is what the total has taken of one file.
type claim struct {
	// parts gives the source of each.
	parts     map[string]int64
	bytesLeft int64
	repeated  bool
}

// findRepeats gives each file to a count before an estimate, and then to the latest run.
func (s *Store) findRepeats(ctx context.Context, db querier, rows []summaryRow) (repeats, error) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(r summaryRow) bool { return !r.overlaps || r.runID == 0 })
	rank := func(r summaryRow) int {
		if r.records != nil {
			return 0
		}
		return 1
	}
	slices.SortFunc(rows, func(a, b summaryRow) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(b.runID, a.runID)) })
	ids := make([]int64, len(rows))
	var key []byte
	for i, row := range rows {
		ids[i], key = row.id, binary.AppendVarint(key, row.runID*2+int64(rank(row)))
	}
	return s.repeats.get(0, string(key), func() (repeats, error) {
		files, err := presentFiles(context.WithoutCancel(ctx), db, ids)
		return shareOut(files), err
	})
}

func shareOut(files []presentFile) repeats {
	found := repeats{bySource: map[int64]repeat{}}
	claims := make(map[int64]*claim, len(files))
	// A path joins the versions of a file, and a version the paths to it, in any number of steps.
	same := make(aliases, len(files))
	for _, file := range files {
		same.join(file.IdentityKey, file.PathKey)
	}
	for _, file := range files {
		key := same.find(file.PathKey)
		c := claims[key]
		if c == nil {
			c = &claim{parts: map[string]int64{}, bytesLeft: file.FileBytes}
			claims[key] = c
		}
		r := found.bySource[file.sourceID]
		if c.covers(file) {
			r.bytes, r.records, r.some = r.bytes+file.Bytes, r.records+file.Records, true
			if !c.repeated {
				found.files++
			}
			c.repeated = true
		} else {
			// Two sheets of a workbook add their records, but no more bytes than the file has.
			bytes := min(file.Bytes, c.bytesLeft)
			c.parts[file.Part], c.bytesLeft = file.sourceID, c.bytesLeft-bytes
			r.bytes, r.fresh = r.bytes+file.Bytes-bytes, true
		}
		found.bySource[file.sourceID] = r
	}
	return found
}

// aliases is a union-find of keys.
type aliases map[int64]int64

func (a aliases) find(key int64) int64 {
	next, joined := a[key]
	if !joined {
		return key
	}
	a[key] = a.find(next)
	return a[key]
}

func (a aliases) join(x, y int64) {
	if x, y = a.find(x), a.find(y); x != y {
		a[x] = y
	}
}

// covers reports whether another source has this part of the file, or one of the two has all of it.
func (c *claim) covers(file presentFile) bool {
	other := func(part string) bool { return c.parts[part] != 0 && c.parts[part] != file.sourceID }
	if file.Part != "" {
		return other(file.Part) || other("")
	}
	for part := range c.parts {
		if other(part) {
			return true
		}
	}
	return false
}

// takeFrom keeps the width of an interval, since what is left of a sample varies no more than all of it.
func (r repeat) takeFrom(total weight.EstimateTotal) weight.EstimateTotal {
	if r.some && !r.fresh {
		return certain(0, 0)
	}
	left := *total.Approximation
	left.Bytes, left.Records = left.Bytes-r.bytes, max(0, left.Records-r.records)
	left.BytesRead = min(left.BytesRead, left.Bytes)
	if left.Interval != nil {
		bounds := *left.Interval
		bounds.Low, bounds.High = max(0, bounds.Low-r.records), max(left.Records, bounds.High-r.records)
		bounds.DoubtBelow = min(bounds.DoubtBelow, left.Records-bounds.Low)
		left.Interval = &bounds
	}
	total.Approximation = &left
	return total
}

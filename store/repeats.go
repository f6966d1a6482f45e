package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/weighbridge/weighbridge/measure"
)

func digest(parts ...any) int64 {
	sum := sha256.Sum256(fmt.Appendln(nil, parts...))
	return int64(binary.BigEndian.Uint64(sum[:]))
}

// savePresentFiles also marks the sources that share a file with this one, so that a total need look
// at the files of no others.
func savePresentFiles(ctx context.Context, tx *sql.Tx, sourceID int64, rows []fileRow) error {
	if _, err := tx.ExecContext(ctx, `DELETE FROM present_files WHERE source_id = ?`, sourceID); err != nil {
		return err
	}
	rows = slices.DeleteFunc(slices.Clone(rows), func(r fileRow) bool { return r.figures.records == nil })
	err := each(ctx, tx, `
		INSERT INTO present_files (source_id, path_key, identity_key, part, file_bytes, bytes, records)
		VALUES (?, ?, ?, ?, ?, ?, ?)`, len(rows), func(i int) []any {
		file, f := rows[i].outcome, rows[i].figures
		// A node alone is not enough: a filesystem gives that of a deleted file to the next.
		identity := digest(cmp.Or(file.Identity.Node, file.File()), file.Identity.SizeBytes, file.Identity.ModifiedNS)
		return []any{sourceID, digest(file.File()), identity, file.Member + file.Format.JSONKey, file.Identity.SizeBytes, *f.bytes, *f.records}
	})
	if err != nil {
		return err
	}
	others, err := all(ctx, tx, oneColumn[int64], `
		SELECT source_id FROM present_files
		WHERE source_id <> ?1 AND path_key IN (SELECT path_key FROM present_files WHERE source_id = ?1)
		UNION SELECT source_id FROM present_files
		WHERE source_id <> ?1 AND identity_key IN (SELECT identity_key FROM present_files WHERE source_id = ?1)`, sourceID)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `UPDATE sources SET overlaps = ? WHERE id IN (SELECT value FROM json_each(?))`,
		len(others) > 0, asJSON{append(others, sourceID)})
	return err
}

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

type presentFile struct {
	sourceID, pathKey, identityKey int64
	part                           string
	fileBytes, bytes, records      int64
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
	return s.repeats.get(string(key), func() (repeats, error) {
		files, err := all(ctx, db, func(f *presentFile) []any {
			return []any{&f.sourceID, &f.pathKey, &f.identityKey, &f.part, &f.fileBytes, &f.bytes, &f.records}
		}, `
			SELECT source_id, path_key, identity_key, part, file_bytes, bytes, records
			FROM json_each(?) turn CROSS JOIN present_files ON source_id = turn.value ORDER BY turn.key`, asJSON{ids})
		return shareOut(files), err
	})
}

func shareOut(files []presentFile) repeats {
	found := repeats{bySource: map[int64]repeat{}}
	claims := make(map[int64]*claim, len(files))
	// A path joins the versions of a file, and a version the paths to it, in any number of steps.
	same := make(aliases, len(files))
	for _, file := range files {
		same.join(file.identityKey, file.pathKey)
	}
	for _, file := range files {
		key := same.find(file.pathKey)
		c := claims[key]
		if c == nil {
			c = &claim{parts: map[string]int64{}, bytesLeft: file.fileBytes}
			claims[key] = c
		}
		r := found.bySource[file.sourceID]
		if c.covers(file) {
			r.bytes, r.records, r.some = r.bytes+file.bytes, r.records+file.records, true
			if !c.repeated {
				found.files++
			}
			c.repeated = true
		} else {
			// Two sheets of a workbook add their records, but no more bytes than the file has.
			bytes := min(file.bytes, c.bytesLeft)
			c.parts[file.part], c.bytesLeft = file.sourceID, c.bytesLeft-bytes
			r.bytes, r.fresh = r.bytes+file.bytes-bytes, true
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
	if file.part != "" {
		return other(file.part) || other("")
	}
	for part := range c.parts {
		if other(part) {
			return true
		}
	}
	return false
}

// takeFrom keeps the width of an interval, since what is left of a sample varies no more than all of it.
func (r repeat) takeFrom(total measure.EstimateTotal) measure.EstimateTotal {
	if r.some && !r.fresh {
		return certain(0, 0)
	}
	left := *total.Approximation
	left.Bytes, left.Records = left.Bytes-r.bytes, max(0, left.Records-r.records)
	if left.Interval != nil {
		bounds := *left.Interval
		bounds.Low, bounds.High = max(0, bounds.Low-r.records), max(left.Records, bounds.High-r.records)
		bounds.DoubtBelow = min(bounds.DoubtBelow, left.Records-bounds.Low)
		left.Interval = &bounds
	}
	total.Approximation = &left
	return total
}

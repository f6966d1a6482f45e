package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"slices"
	"strconv"
)

// presentFile is a file in a source's present figures.
type presentFile struct {
	sourceID    int64
	PathKey     int64 `json:"p"`
	IdentityKey int64 `json:"i"`
	// Part is the member, sheet or JSON key; "" is the whole file.
	Part      string `json:"part,omitempty"`
	FileBytes int64  `json:"f"`
	Bytes     int64  `json:"b"`
	Records   int64  `json:"r"`
}

// presentSet is a row of present_sets.
type presentSet struct{ keysJSON, filesJSON string }

// fileKey is stored, so its text must stay as it is.
func fileKey(name string, numbers ...int64) int64 {
	text := append(make([]byte, 0, 256), name...)
	for _, n := range numbers {
		text = strconv.AppendInt(append(text, ' '), n, 10)
	}
	sum := sha256.Sum256(append(text, '\n'))
	return int64(binary.BigEndian.Uint64(sum[:]))
}

func newPresentSet(rows []fileRow) presentSet {
	files, keys := make([]presentFile, 0, len(rows)), make([]int64, 0, 2*len(rows))
	for _, row := range rows {
		file, f := row.outcome, row.figures
		if f.records == nil {
			continue
		}
		// A node alone is not enough: a filesystem gives that of a deleted file to the next.
		path, identity := fileKey(file.File()), fileKey(cmp.Or(file.Identity.Node, file.File()), file.Identity.SizeBytes, file.Identity.ModifiedNS)
		files = append(files, presentFile{0, path, identity, file.Member + file.Format.JSONKey, file.Identity.SizeBytes, *f.bytes, *f.records})
		keys = append(keys, path, identity)
	}
	slices.Sort(keys)
	keysJSON, _ := json.Marshal(slices.Compact(keys)) // Numbers and strings cannot fail.
	filesJSON, _ := json.Marshal(files)
	return presentSet{string(keysJSON), string(filesJSON)}
}

// save also marks the sources that share a file with this one, so that a total need look at the files
// of no others.
func (p presentSet) save(ctx context.Context, tx *database, sourceID int64) error {
	sameFiles, err := all(ctx, tx, oneColumn[int], `
		UPDATE present_sets SET files_json = ? WHERE source_id = ? AND keys_json = ? RETURNING 1`, p.filesJSON, sourceID, p.keysJSON)
	if err != nil || len(sameFiles) > 0 {
		return err
	}
	if _, err := tx.ExecContext(ctx, `DELETE FROM present_sets WHERE source_id = ?`, sourceID); err != nil {
		return err
	}
	others, err := all(ctx, tx, oneColumn[int64], `
		SELECT DISTINCT source_id FROM json_each(?) own CROSS JOIN present_keys ON present_keys.key = own.value`, p.keysJSON)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `INSERT INTO present_sets (source_id, keys_json, files_json) VALUES (?, ?, ?)`, sourceID, p.keysJSON, p.filesJSON)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `UPDATE sources SET overlaps = ?1 WHERE id IN (SELECT value FROM json_each(?2)) AND overlaps <> ?1`,
		len(others) > 0, asJSON{append(others, sourceID)})
	return err
}

// presentFiles gives the files of each of the sources in turn.
func presentFiles(ctx context.Context, db querier, sourceIDs []int64) (files []presentFile, err error) {
	type set struct {
		sourceID int64
		files    []presentFile
	}
	sets, err := all(ctx, db, func(s *set) []any { return []any{&s.sourceID, asJSON{&s.files}} }, `
		SELECT source_id, files_json FROM json_each(?) turn CROSS JOIN present_sets ON source_id = turn.value ORDER BY turn.key`, asJSON{sourceIDs})
	for _, s := range sets {
		for _, file := range s.files {
			file.sourceID = s.sourceID
			files = append(files, file)
		}
	}
	return files, err
}

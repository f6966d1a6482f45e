package store

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// span is a run of results in a set that is not whole: that many from a position in its base, or in its own rows.
type span struct {
	Base    bool `json:"base,omitempty"`
	From    int  `json:"from"`
	Results int  `json:"n"`
}

// previousBatch is a batch of the set before the one that is being saved.
type previousBatch struct {
	storedBatch
	rows []fileRow
	// places has the position of each result in the new set, or -1 if that lacks it.
	places []int
}

// saveAfter stores the results as a whole set, and makes that the base of the previous one. The newest set is
// the whole one, since it is read most, and since old ones can then be deleted without touching any other.
func (f *fileSet) saveAfter(t transaction, kind app.Mode, previousID, id int64) error {
	previous, err := t.loadPrevious(kind, previousID)
	if err != nil {
		return err
	}
	spans, own := f.findPlaces(previous)
	if !slices.ContainsFunc(spans, func(s span) bool { return s.Base }) {
		return f.saveWhole(t, id)
	}
	if err := f.takeBatches(t, previous, previousID, id); err != nil {
		return err
	}
	if err := t.exec(`DELETE FROM set_files WHERE set_id = ?`, previousID); err != nil {
		return err
	}
	if err := t.addRows(previousID, 0, own); err != nil {
		return err
	}
	if len(own) == 0 && len(spans) == 1 && spans[0].Results == len(f.rows) {
		merged, err := t.mergeReplacedSet(previousID, id)
		if err != nil || merged {
			return err
		}
	}
	return t.exec(`UPDATE file_sets SET base_id = ?, spans_json = ? WHERE id = ?`, id, asJSON{spans}, previousID)
}

// mergeReplacedSet takes a set with the same results as its successor. If it was kept only as a base, the
// successor takes its place, so that weighing the same files again and again stores nothing.
func (t transaction) mergeReplacedSet(id, successorID int64) (merged bool, err error) {
	deleted, err := all(t.ctx, t.db, oneColumn[int], `DELETE FROM file_sets WHERE id = ? AND version = 'replaced ' || id RETURNING 1`, id)
	if err != nil || len(deleted) == 0 {
		return false, err
	}
	return true, t.exec(`UPDATE file_sets SET base_id = ? WHERE base_id = ?`, successorID, id)
}

func (t transaction) loadPrevious(kind app.Mode, setID int64) ([]previousBatch, error) {
	stored, err := storedBatches(t.ctx, t.db, setID, 0, maxPosition)
	previous := make([]previousBatch, len(stored))
	for i := 0; err == nil && i < len(stored); i++ {
		var files app.Files
		if kind == app.EstimateOnly {
			files.Estimated, err = decodeBatch[weight.FileEstimate](stored[i].batch)
		} else {
			files.Counted, err = t.counts.decode(stored[i].batch)
		}
		previous[i] = previousBatch{storedBatch: stored[i], rows: rowsOf(files)}
	}
	return previous, err
}

// findPlaces sets the places of the previous batches. It returns the spans that give the previous set, and its
// results that this set lacks.
func (f *fileSet) findPlaces(previous []previousBatch) (spans []span, own []fileRow) {
	byPath := make(map[string]int, len(f.rows))
	for i, row := range f.rows {
		byPath[row.outcome.Path] = i
	}
	for i := range previous {
		b := &previous[i]
		b.places = make([]int, len(b.rows))
		for j, row := range b.rows {
			place, found := byPath[row.outcome.Path]
			next := span{Base: true, From: place, Results: 1}
			if !found || !row.equals(f.rows[place]) {
				place, next = -1, span{From: len(own), Results: 1}
				own = append(own, row)
			}
			b.places[j] = place
			last := len(spans) - 1
			if last >= 0 && spans[last].Base == next.Base && spans[last].From+spans[last].Results == next.From {
				spans[last].Results++
			} else {
				spans = append(spans, next)
			}
		}
	}
	return spans, own
}

// equals reports whether two results would be stored alike.
func (r fileRow) equals(other fileRow) bool {
	if r.outcome.Identity != other.outcome.Identity {
		return false
	}
	// A reused result shares its pointers with the cached one, which makes this quick.
	if reflect.DeepEqual(r.result, other.result) {
		return true
	}
	text, err := json.Marshal(r.result)
	otherText, otherErr := json.Marshal(other.result)
	return err == nil && otherErr == nil && bytes.Equal(text, otherText)
}

// isIntact reports whether the new set has all of the batch's results, side by side.
func (b previousBatch) isIntact() bool {
	for i, place := range b.places {
		if place < 0 || place != b.places[0]+i {
			return false
		}
	}
	return len(b.places) > 0
}

// takeBatches fills the new set with the previous batches that are intact, and encodes only the results between them.
func (f *fileSet) takeBatches(t transaction, previous []previousBatch, previousID, id int64) error {
	filled := 0
	for _, b := range previous {
		// A small batch is encoded again with its neighbours, or each new file would stay in a batch of its own.
		if len(b.rows) < filesPerRow/2 || !b.isIntact() || b.places[0] < filled {
			t.counts.forget(b.batch)
			continue
		}
		start := b.places[0]
		if err := t.addRows(id, filled, f.rows[filled:start]); err != nil {
			return err
		}
		err := t.exec(`UPDATE set_files SET set_id = ?, position = ? WHERE set_id = ? AND position = ?`, id, start, previousID, b.position)
		if err != nil {
			return err
		}
		filled = start + len(b.rows)
	}
	return t.addRows(id, filled, f.rows[filled:])
}

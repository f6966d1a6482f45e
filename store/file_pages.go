package store

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/weight"
)

const maxPosition = math.MaxInt32

var errBrokenSet = errors.New("the stored results of this run's files are incomplete")

// CountedFiles returns a page of a run's count: failures, then files with findings, then the rest.
// The results are those of the source's latest count of the same files, which may be a later run's.
func (s *Store) CountedFiles(ctx context.Context, runID int64, page app.Page) ([]weight.FileCount, error) {
	return files(ctx, s, `SELECT set_id FROM counts WHERE run_id = ?`, runID, page, decodeBatch[weight.FileCount])
}

// EstimatedFiles is CountedFiles for a run's estimate.
func (s *Store) EstimatedFiles(ctx context.Context, runID int64, page app.Page) ([]weight.FileEstimate, error) {
	return files(ctx, s, `SELECT set_id FROM estimates WHERE run_id = ?`, runID, page, decodeBatch[weight.FileEstimate])
}

// CurrentCountedFiles returns all the files of a source's current count, if it has one.
func (s *Store) CurrentCountedFiles(ctx context.Context, sourceID int64) ([]weight.FileCount, error) {
	const query = `SELECT c.set_id FROM sources s JOIN counts c ON c.run_id = s.count_run_id WHERE s.id = ?`
	return files(ctx, s, query, sourceID, everything, s.counts.decode)
}

func decodeBatch[F any](b batch) (results []F, err error) {
	err = b.decode(&results)
	return results, err
}

func files[F any](ctx context.Context, s *Store, setQuery string, id int64, page app.Page, decode func(batch) ([]F, error)) ([]F, error) {
	found := []F{}
	err := s.snapshot(ctx, func(db querier) error {
		sets, err := all(ctx, db, oneColumn[int64], setQuery, id)
		if err == nil && len(sets) > 0 {
			found, err = readSet(ctx, db, sets[0], page, decode)
		}
		return err
	})
	return found, err
}

// extent is a run of results that a page needs: at positions in the rows of a set, or else in the set being resolved.
type extent struct {
	// setID is 0 until it is known which set's rows have them.
	setID     int64
	from, end int
}

// readSet follows a set's bases until it knows where each result of a page is stored. It needs a snapshot.
func readSet[F any](ctx context.Context, db querier, setID int64, page app.Page, decode func(batch) ([]F, error)) ([]F, error) {
	extents := []extent{{end: maxPosition}}
	if page != everything {
		from := min(page.Offset, maxPosition)
		extents[0] = extent{from: from, end: from + min(page.Limit, maxPosition-from)}
	}
	extents, err := resolve(ctx, db, setID, extents)
	if err != nil {
		return nil, err
	}
	type key struct {
		setID    int64
		position int
	}
	decoded := map[key][]F{}
	parts := [][]F{}
	for _, e := range extents {
		batches, err := storedBatches(ctx, db, e.setID, e.from, e.end)
		for i := 0; err == nil && i < len(batches); i++ {
			b := batches[i]
			results, found := decoded[key{e.setID, b.position}]
			if !found {
				results, err = decode(b.batch)
				decoded[key{e.setID, b.position}] = results
			}
			within := func(position int) int { return min(max(position-b.position, 0), len(results)) }
			parts = append(parts, results[within(e.from):within(e.end)])
		}
		if err != nil {
			return nil, err
		}
	}
	if found := slices.Concat(parts...); found != nil {
		return found, nil
	}
	return []F{}, nil
}

// resolve gives each extent of a set the ID of the set whose rows have it, and splits those that lie in several.
func resolve(ctx context.Context, db querier, setID int64, extents []extent) ([]extent, error) {
	rows, err := db.QueryContext(ctx, `
		WITH RECURSIVE chain AS (
			SELECT id, base_id, spans_json FROM file_sets WHERE id = ?
			UNION ALL SELECT f.id, f.base_id, f.spans_json FROM chain JOIN file_sets f ON f.id = chain.base_id)
		SELECT id, base_id IS NULL, spans_json FROM chain`, setID)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var isWhole bool
		var spans []span
		if err := rows.Scan(&setID, &isWhole, asJSON{&spans}); err != nil {
			return nil, err
		}
		if isWhole {
			spans = []span{{Results: maxPosition}}
		}
		extents = throughSpans(extents, setID, spans)
		if !slices.ContainsFunc(extents, func(e extent) bool { return e.setID == 0 }) {
			return extents, nil
		}
	}
	if err := rows.Err(); err != nil {
		return nil, err
	}
	return nil, errBrokenSet
}

// throughSpans turns the open extents of a set into extents of its rows, and open ones of its base.
func throughSpans(extents []extent, setID int64, spans []span) []extent {
	next := make([]extent, 0, len(extents)+1)
	for _, e := range extents {
		if e.setID != 0 {
			next = append(next, e)
			continue
		}
		start := 0
		for _, s := range spans {
			part := extent{from: s.From + max(e.from-start, 0), end: s.From + min(e.end-start, s.Results)}
			if !s.Base {
				part.setID = setID
			}
			if part.from < part.end {
				next = append(next, part)
			}
			start += s.Results
		}
	}
	return next
}

// storedBatch is a row of set_files.
type storedBatch struct {
	position int
	batch
}

// storedBatches returns at least the rows of a set that have the results between two positions.
func storedBatches(ctx context.Context, db querier, setID int64, from, end int) ([]storedBatch, error) {
	return all(ctx, db, func(b *storedBatch) []any { return []any{&b.position, &b.text, &b.packed} }, `
		SELECT position, results_json, results_zstd FROM set_files
		WHERE set_id = ? AND position > ? AND position < ? ORDER BY position`, setID, from-filesPerRow, end)
}

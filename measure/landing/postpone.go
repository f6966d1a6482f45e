package landing

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/input"
)

// Above smallFileBytes, a look at the ends of a file costs far less than its count. Among fewer than
// manyFiles, nobody notices it.
const (
	smallFileBytes = 1 << 20
	manyFiles      = 100
)

func (j *judgement) postpones(e input.Entry) bool {
	return j.Postpone && !j.Unpack && j.policy.ExpectRecords == nil && len(j.data) >= manyFiles && e.Identity.SizeBytes <= smallFileBytes
}

// Confirm reports whether a delivery that has landed, and been weighed since, is still there as it
// was, and whether the files that were postponed end well. If one does not, Check will say so.
func (w *Watcher) Confirm(ctx context.Context, delivery string, counted []measure.FileCount) bool {
	var doubted []string
	for _, file := range counted {
		if mayEndBadly(file) && w.proof.postponed[filepath.Clean(file.File())] {
			doubted = append(doubted, file.File())
		}
	}
	endings, err := measure.Endings(ctx, slices.Compact(doubted), w.options)
	if err != nil || slices.ContainsFunc(endings, func(e measure.Ending) bool { return e.Err != nil || e.ShortRow }) {
		w.Postpone, w.proof = false, nil
		return false
	}
	now, _, err := w.look(ctx)
	if err != nil {
		return false
	}
	if now.state() != w.state { // Its quiet is reckoned from now.
		w.follow(&now)
	}
	return now.delivery == delivery
}

// mayEndBadly is false only for a count that shows the file's last line to be a whole record.
func mayEndBadly(file measure.FileCount) bool {
	return file.Weight == nil || len(file.Findings) > 0 || file.Format.Kind == dialect.FixedWidth ||
		file.LineCount != nil && file.OtherLines.Footer > 0
}

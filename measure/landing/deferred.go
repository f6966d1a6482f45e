package landing

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// The ends of a file are checked after its count, and not before, only in a delivery of manyFiles or more
// and only up to smallFileBytes. Otherwise the check costs too little to matter.
const (
	smallFileBytes = 1 << 20
	manyFiles      = 100
)

func (ev *evaluation) defersEnd(e storage.Entry) bool {
	return (ev.CallerCounts || ev.CountFiles) && !ev.policy.needsRecords() &&
		len(ev.data) >= manyFiles && e.Identity.SizeBytes <= smallFileBytes
}

// Confirm reports whether a delivery that landed, and has been counted since, is unchanged and whole. If a
// file turns out to end badly, the next Check gives the reason.
func (w *Watcher) Confirm(ctx context.Context, delivery string, counted []weight.FileCount) bool {
	defect, err := w.defectAmongDeferred(ctx, w.verification, counted)
	if err != nil || defect != "" {
		w.CallerCounts = false
		w.verification = nil
		return false
	}
	now, _, err := w.takeSnapshot(ctx)
	if err != nil {
		return false
	}
	if now.state() != w.state { // A new quiet period starts.
		w.observe(&now)
	}
	return now.delivery == delivery
}

// Defect says why the count of a file shows that it is not whole, or is "". Call it only after Check has
// reported the delivery as landed.
func (w *Watcher) Defect(file weight.FileCount) string {
	return storage.RestoreURLs(w.verification.defectOf(file))
}

// defectAmongDeferred checks the ends of the deferred files whose counts leave doubt about their last
// rows.
func (w *Watcher) defectAmongDeferred(
	ctx context.Context, v *verification, counted []weight.FileCount,
) (defect string, err error) {
	var doubtful []string
	for _, file := range counted {
		if mayEndBadly(file) && v.deferred[filepath.Clean(file.File())] {
			doubtful = append(doubtful, file.File())
		}
	}
	doubtful = slices.Compact(doubtful)
	endings, err := measure.Endings(ctx, doubtful, w.options)
	for i, ending := range endings {
		defect = cmp.Or(defect, v.defectAtEnd(doubtful[i], ending))
	}
	return defect, err
}

// mayEndBadly is false only for a count that shows the file's last line to be a whole record.
func mayEndBadly(file weight.FileCount) bool {
	return file.Weight == nil || len(file.Findings) > 0 || file.Format.Kind == dialect.FixedWidth ||
		file.LineCount != nil && file.OtherLines.Footer > 0
}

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

// Above smallFileBytes, a look at the ends of a file costs far less than its count. Among fewer than
// manyFiles, nobody notices it.
const (
	smallFileBytes = 1 << 20
	manyFiles      = 100
)

func (j *judgement) postpones(e storage.Entry) bool {
	return (j.Postpone || j.Unpack) && j.policy.ExpectRecords == nil && len(j.data) >= manyFiles && e.Identity.SizeBytes <= smallFileBytes
}

// Confirm reports whether a delivery that has landed, and been weighed since, is still there as it
// was, and whether the files that were postponed end well. If one does not, Check will say so.
func (w *Watcher) Confirm(ctx context.Context, delivery string, counted []weight.FileCount) bool {
	if flaw, err := w.flawAmongPostponed(ctx, w.proof, counted); err != nil || flaw != "" {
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

// Flaw says why a file has not landed after all, going by its count. It is "" for a whole one, and may
// be asked once Check has let the delivery through.
func (w *Watcher) Flaw(file weight.FileCount) string { return w.proof.flawOf(file) }

// flawAmongPostponed looks at the ends of the postponed files that their counts do not vouch for.
func (w *Watcher) flawAmongPostponed(ctx context.Context, p *proof, counted []weight.FileCount) (flaw string, err error) {
	var doubted []string
	for _, file := range counted {
		if mayEndBadly(file) && p.postponed[filepath.Clean(file.File())] {
			doubted = append(doubted, file.File())
		}
	}
	doubted = slices.Compact(doubted)
	endings, err := measure.Endings(ctx, doubted, w.options)
	for i, ending := range endings {
		flaw = cmp.Or(flaw, p.flawAtEnd(doubted[i], ending))
	}
	return flaw, err
}

// mayEndBadly is false only for a count that shows the file's last line to be a whole record.
func mayEndBadly(file weight.FileCount) bool {
	return file.Weight == nil || len(file.Findings) > 0 || file.Format.Kind == dialect.FixedWidth ||
		file.LineCount != nil && file.OtherLines.Footer > 0
}

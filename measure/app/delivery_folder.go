package app

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Files that are already in a folder are taken for separate deliveries where their times are arrivalGap apart, if
// they span minHistorySpan. One export can take hours to write, but not days.
const (
	arrivalGap     = 30 * time.Minute
	minHistorySpan = 47 * time.Hour
)

// finishFolder makes a delivery of what is new in the files of a source with no date in its path.
func (in *intake) finishFolder(ctx context.Context, found *result) (deliveryChanges, error) {
	always := func(*comparedFile) bool { return true }
	c := in.compareFiles(ctx, entriesOf(found.files.Counted), always)
	in.adopt(&c, always)
	if err := in.markSentAgain(ctx, c); err != nil {
		return deliveryChanges{}, err
	}
	changes := deliveryChanges{earlierPath: c.isOtherFeed}
	counts := byFile(found.files.Counted)
	fresh := arrivedTogether(c.files)
	if len(fresh) == 0 {
		in.recountLatest(ctx, &changes, c, counts)
	}
	groups := [][]*comparedFile{fresh}
	isFirst := in.isFirstLook() && len(fresh) == len(c.files)
	if isFirst && len(feed.LayoutsOf(found.files.Counted)) <= 1 {
		groups = splitByTime(fresh)
	}
	// Each delivery's total leaves out those that come after it.
	var arrived []Delivery
	totalFiles, totalRecords := len(found.files.Counted), found.Count.Total.Records
	for _, files := range slices.Backward(groups) {
		if len(files) == 0 {
			continue
		}
		d := in.deliveryOf(ctx, files, counts)
		d.TotalFiles, d.TotalRecords = totalFiles, totalRecords
		d.Cumulative = len(groups) == 1 && len(files) > 1 && (isFirst || slices.ContainsFunc(files, isUnchanged))
		totalFiles, totalRecords = totalFiles-d.Files, totalRecords-d.Records
		arrived = append(arrived, d)
	}
	slices.Reverse(arrived)
	for i, d := range arrived {
		assign(groups[i], changes.add(d))
	}
	changes.delivered = in.remember(c)
	return changes, in.addDigests(ctx, changes.arrived, c.filesOf)
}

// keepsOldFiles is false for one export that is being overwritten, whose old files are those that have yet to come.
func (in *intake) keepsOldFiles(data []storage.Entry) bool {
	known := in.delivered.byPath()
	deliveries := map[int64]bool{}
	var isOverwritten bool
	for _, e := range data {
		file, isKnown := known[hashText(storage.RestoreURLs(e.Path))]
		if !isKnown {
			return true
		}
		deliveries[file.DeliveryID] = true
		isOverwritten = isOverwritten || file.ModifiedNS != e.Identity.ModifiedNS
	}
	return len(deliveries) > 1 || !isOverwritten
}

func isUnchanged(f *comparedFile) bool { return f.change == fileUnchanged }

// arrivedTogether picks the files of the new delivery. Where files are only added, it is those. Where some are
// replaced, the sender exports them afresh, and so a file with the same content as before is part of it too.
func arrivedTogether(files []*comparedFile) []*comparedFile {
	only := func(keep func(*comparedFile) bool) []*comparedFile {
		return slices.DeleteFunc(slices.Clone(files), func(f *comparedFile) bool { return !keep(f) })
	}
	overwritten := map[int64]bool{}
	for _, f := range files {
		if f.change == fileReplaced {
			overwritten[f.DeliveryID] = true
		}
	}
	switch {
	case len(overwritten) == 0:
		return only((*comparedFile).isFresh)
	// The folder holds one export, of which only the files that differ were copied.
	case !slices.ContainsFunc(files, func(f *comparedFile) bool { return isUnchanged(f) && !overwritten[f.DeliveryID] }):
		return files
	default:
		return only(func(f *comparedFile) bool { return !isUnchanged(f) })
	}
}

// splitByTime divides the files that were already in a folder into the deliveries that they came in, oldest first.
func splitByTime(files []*comparedFile) (groups [][]*comparedFile) {
	sorted := slices.SortedStableFunc(slices.Values(files), func(a, b *comparedFile) int { return cmp.Compare(a.ModifiedNS, b.ModifiedNS) })
	for i, f := range sorted {
		if i == 0 || time.Duration(f.ModifiedNS-sorted[i-1].ModifiedNS) >= arrivalGap {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], f)
	}
	const minDeliveries = 3
	if len(groups) < minDeliveries || time.Duration(sorted[len(sorted)-1].ModifiedNS-sorted[0].ModifiedNS) < minHistorySpan {
		return [][]*comparedFile{files}
	}
	return groups
}

// deliveryOf describes some files of an undated source. counts has their results, by path.
func (in *intake) deliveryOf(ctx context.Context, files []*comparedFile, counts map[string][]weight.FileCount) Delivery {
	var counted []weight.FileCount
	var replaces []int64
	for _, f := range files {
		counted = append(counted, counts[f.entry.Path]...)
		if f.change == fileReplaced && f.DeliveryID != 0 {
			replaces = append(replaces, f.DeliveryID)
		}
	}
	slices.Sort(replaces)
	d := newDelivery(in.job.id, counted)
	d.Replaces, d.Parts = slices.Compact(replaces), len(files)
	d.AlreadyThere = in.wasAlreadyThere(entriesIn(files))
	in.sampleLayouts(ctx, &d)
	return d
}

func assign(files []*comparedFile, deliveryID int64) {
	for _, f := range files {
		f.DeliveryID = deliveryID
	}
}

// recountLatest updates the latest delivery if all of its files were counted again, perhaps with other settings.
func (in *intake) recountLatest(ctx context.Context, changes *deliveryChanges, c fileComparison, counts map[string][]weight.FileCount) {
	files := slices.DeleteFunc(slices.Clone(c.files), func(f *comparedFile) bool {
		return f.DeliveryID != in.latest.ID || counts[f.entry.Path] == nil
	})
	if in.latest.ID == 0 || in.latest.Failure != "" || c.isOtherFeed || len(files) == 0 {
		return
	}
	d := in.deliveryOf(ctx, files, counts)
	if d.Parts == in.latest.Parts || in.latest.Parts == 0 && d.Files == in.latest.Files {
		changes.recount(in.latest, d)
	}
}

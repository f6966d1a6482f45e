package app

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// minGoneFiles is the least number of files that a source remembers after they have gone, in case they come back.
const minGoneFiles = 1000

// fileChange is how a file of an undated source differs from what was delivered.
type fileChange int

const (
	fileUnchanged fileChange = iota
	// fileTouched has a new time or path, and no sign of new content.
	fileTouched
	fileReplaced
	fileAdded
)

// comparedFile is a file as it is now. Its DeliveryID is that of the file that it was, until it is given another.
type comparedFile struct {
	entry storage.Entry
	DeliveredFile
	change fileChange
	// wasModifiedNS is the time that a touched file had when it was last seen, or 0 if that is not known.
	wasModifiedNS int64
}

func (f *comparedFile) isFresh() bool { return f.change >= fileReplaced }

// fileComparison sets the files of an undated source beside those of its deliveries.
type fileComparison struct {
	files []*comparedFile
	// gone are the delivered files that are no longer there.
	gone []DeliveredFile
	// isOtherFeed is set if a new path shares no file with the deliveries.
	isOtherFeed bool
}

// compareFiles reads only the files whose name, size or time has changed, and of those only the ones that mayRead allows.
func (in *intake) compareFiles(ctx context.Context, entries []storage.Entry, mayRead func(*comparedFile) bool) (c fileComparison) {
	unmatched := in.delivered.byPath()
	was := map[*comparedFile]DeliveredFile{}
	var suspects []*comparedFile
	for _, e := range entries {
		f := &comparedFile{entry: e, change: fileAdded, DeliveredFile: DeliveredFile{
			PathKey: hashText(e.Path), NameKey: hashText(filepath.Base(e.Path)), SizeBytes: e.Identity.SizeBytes, ModifiedNS: e.Identity.ModifiedNS,
		}}
		c.files = append(c.files, f)
		known, isKnown := unmatched[f.PathKey]
		delete(unmatched, f.PathKey)
		if isKnown && known.SizeBytes == f.SizeBytes && known.ModifiedNS == f.ModifiedNS {
			f.DeliveredFile, f.change = known, fileUnchanged
			continue
		}
		if isKnown {
			was[f] = known
		}
		suspects = append(suspects, f)
	}
	in.matchMoved(suspects, unmatched, was)

	toRead := slices.DeleteFunc(slices.Clone(suspects), func(f *comparedFile) bool { return was[f].Content == 0 && !mayRead(f) })
	for i, hash := range in.hasher.contentHashes(ctx, entriesIn(toRead)) {
		toRead[i].Content = hash
	}
	for f, known := range was {
		isSame := f.SizeBytes == known.SizeBytes && (f.Content == known.Content || f.Content == 0 || known.Content == 0)
		switch {
		case isSame:
			f.change, f.Content, f.DeliveryID = fileTouched, cmp.Or(f.Content, known.Content), known.DeliveryID
			f.wasModifiedNS = known.ModifiedNS
		case f.PathKey == known.PathKey || in.isNewPath():
			f.change, f.DeliveryID = fileReplaced, known.DeliveryID
		}
	}
	for _, file := range in.delivered.Files {
		if _, isGone := unmatched[file.PathKey]; isGone {
			c.gone = append(c.gone, file)
		}
	}
	sharesFiles := len(was) > 0 || len(suspects) < len(c.files)
	c.isOtherFeed = in.latest.Date != "" || in.isNewPath() && in.delivered.Path != "" && !sharesFiles
	return c
}

// matchMoved pairs files at new paths with files that have gone: by size and time, or under a new path also by name.
func (in *intake) matchMoved(files []*comparedFile, unmatched map[uint64]DeliveredFile, was map[*comparedFile]DeliveredFile) {
	type key struct {
		name           uint64
		size, modified int64
	}
	keys := []func(DeliveredFile) key{
		func(f DeliveredFile) key { return key{f.NameKey, f.SizeBytes, f.ModifiedNS} },
		func(f DeliveredFile) key { return key{0, f.SizeBytes, f.ModifiedNS} },
	}
	if in.isNewPath() {
		keys = append(keys,
			func(f DeliveredFile) key { return key{f.NameKey, f.SizeBytes, 0} },
			func(f DeliveredFile) key { return key{name: f.NameKey} })
	}
	for _, keyOf := range keys {
		candidates := map[key][]DeliveredFile{}
		for _, file := range in.delivered.Files {
			if _, isGone := unmatched[file.PathKey]; isGone {
				candidates[keyOf(file)] = append(candidates[keyOf(file)], file)
			}
		}
		for _, f := range files {
			_, isMatched := was[f]
			found := candidates[keyOf(f.DeliveredFile)]
			if !isMatched && len(found) > 0 {
				was[f], candidates[keyOf(f.DeliveredFile)] = found[0], found[1:]
				delete(unmatched, found[0].PathKey)
			}
		}
	}
}

// predatesHistory reports whether a file that the source sees for the first time was there when its last delivery
// was counted. A change of path brings such files into view, and they are no delivery.
func (in *intake) predatesHistory(f *comparedFile) bool {
	if !in.isFirstLook() || in.latest.ID == 0 {
		return false
	}
	// With no change of path, the deliveries were stored with no list of their files.
	if !in.isNewPath() {
		size, wasCounted := in.unlistedSizes[f.entry.Path]
		return f.ModifiedNS <= in.latest.ModifiedAt.UnixNano() || wasCounted && size == f.SizeBytes
	}
	return f.ModifiedNS <= in.latest.CountedAt.UnixNano()
}

// adopt takes the files that predate the history as known. Those that isCounted are of the latest delivery if that has no list.
func (in *intake) adopt(c *fileComparison, isCounted func(*comparedFile) bool) {
	for _, f := range c.files {
		if f.isFresh() && in.predatesHistory(f) {
			f.change, f.DeliveryID = fileTouched, 0
			if !in.isNewPath() && isCounted(f) {
				f.DeliveryID = in.latest.ID
			}
		}
	}
}

// readUnlisted notes the files of a source whose deliveries were stored with no list of them, from its count.
func (in *intake) readUnlisted(ctx context.Context) error {
	if in.latest.ID == 0 || !in.isFirstLook() || in.isNewPath() {
		return nil
	}
	counted, err := in.service.config.Store.CurrentCountedFiles(ctx, in.job.source.ID)
	in.unlistedSizes = map[string]int64{}
	for _, e := range entriesOf(counted) {
		if e.Identity.ModifiedNS <= in.latest.ModifiedAt.UnixNano() {
			in.unlistedSizes[e.Path] = e.Identity.SizeBytes
		}
	}
	return err
}

// markSentAgain takes files for a new delivery if all were written again as they were, nearer to the time of the
// next delivery than to that of the last. A feed that is stuck on one content is then a duplicate, and is not late.
func (in *intake) markSentAgain(ctx context.Context, c fileComparison) error {
	source := in.job.source
	isOther := func(f *comparedFile) bool { return f.change != fileTouched || f.DeliveryID != in.latest.ID }
	if !source.IsMonitored() || in.latest.ID == 0 || in.isNewPath() || slices.ContainsFunc(c.files, isOther) {
		return nil
	}
	history, err := in.service.config.Store.RecentDeliveries(ctx, source.ID, feed.HistoryLength)
	halfGap := correctionTime(history, in.latest)
	if due := source.Expect.DueTimes(in.latest.ModifiedAt, 2); len(due) == 2 {
		halfGap = min(halfGap, due[1].Sub(due[0])/2)
	}
	isTooSoon := func(f *comparedFile) bool { return time.Unix(0, f.ModifiedNS).Sub(in.latest.ModifiedAt) <= halfGap }
	if err != nil || slices.ContainsFunc(c.files, isTooSoon) {
		return err
	}
	for _, f := range c.files {
		f.change = fileReplaced
	}
	return nil
}

// remember is the list of files to store, or nil if it is as it was.
func (in *intake) remember(c fileComparison) *Delivered {
	if !in.isFirstLook() && !slices.ContainsFunc(c.files, func(f *comparedFile) bool { return f.change != fileUnchanged }) {
		return nil
	}
	files := make([]DeliveredFile, 0, len(c.files)+len(c.gone))
	for _, f := range c.files {
		files = append(files, f.DeliveredFile)
	}
	// The files that went last are at the front.
	if !c.isOtherFeed {
		files = append(files, c.gone[:min(len(c.gone), max(minGoneFiles, len(c.files)))]...)
	}
	return &Delivered{Path: in.job.source.Path, Newest: in.job.source.Newest, Files: files}
}

// filesOf returns those of a delivery's files that are still as they were.
func (c fileComparison) filesOf(d Delivery) []storage.Entry {
	return entriesIn(slices.DeleteFunc(slices.Clone(c.files), func(f *comparedFile) bool { return f.DeliveryID != d.ID }))
}

func entriesIn(files []*comparedFile) []storage.Entry {
	entries := make([]storage.Entry, len(files))
	for i, f := range files {
		entries[i] = f.entry
	}
	return entries
}

package app

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// retriedFailures is how many files that failed beside a newer one are tried again at each run.
const retriedFailures = 10

// startNewest keeps the job from taking an old file for the newest because it was touched.
func (in *intake) startNewest(ctx context.Context) error {
	j := in.job
	entries, err := in.listAll(ctx)
	if err != nil {
		return err
	}
	touched := in.compareFiles(ctx, entries, func(*comparedFile) bool { return false }).touchedSince(j.source.Touched)
	if touched == nil {
		return nil
	}
	in.service.updateJob(ctx, j, func() error {
		j.source.Touched, j.target.Touched = touched, touched
		return nil
	})
	return in.record(ctx, deliveryChanges{touched: touched}, nil)
}

// listAll lists the files among which the newest is chosen.
func (in *intake) listAll(ctx context.Context) ([]storage.Entry, error) {
	all := in.job.source
	all.Newest = false
	entries, _, err := in.service.list(ctx, all)
	return slices.DeleteFunc(entries, func(e storage.Entry) bool { return e.Err != nil }), err
}

// touchedSince is the next [Source.Touched], or nil if it is the same. It leaves out files that a later one outranks anyway.
func (c fileComparison) touchedSince(earlier map[string]measure.Touch) map[string]measure.Touch {
	if len(c.files) == 0 { // They may only be unmounted.
		return nil
	}
	touched := map[string]measure.Touch{}
	var newestNS int64
	for _, f := range c.files {
		writtenNS := f.ModifiedNS
		if !f.isFresh() {
			writtenNS = cmp.Or(earlier[f.entry.Path].FromNS, f.wasModifiedNS, f.ModifiedNS)
		}
		if writtenNS != f.ModifiedNS {
			touched[f.entry.Path] = measure.Touch{FromNS: writtenNS, ToNS: f.ModifiedNS}
		}
		newestNS = max(newestNS, writtenNS)
	}
	maps.DeleteFunc(touched, func(_ string, t measure.Touch) bool { return max(t.FromNS, t.ToNS) < newestNS })
	if maps.Equal(touched, earlier) {
		return nil
	}
	return touched
}

// finishNewest makes a delivery of each file that is new, oldest first, for a source whose weight is only the newest.
// The older files that were there before the source are not read: sparing those is what the setting is for.
func (in *intake) finishNewest(ctx context.Context, found *result) (changes deliveryChanges, err error) {
	s, j := in.service, in.job
	if in.isFirstLook() && !found.isDelivered() {
		return changes, nil
	}
	entries, err := in.listAll(ctx)
	if err != nil {
		return changes, err
	}
	failed, err := s.config.Store.FailedDeliveries(ctx, j.source.ID, retriedFailures)
	if err != nil {
		return changes, err
	}
	counts := byFile(found.files.Counted)
	tried := map[string]storage.Identity{}
	for _, e := range entriesOf(found.files.Counted) {
		tried[e.Path] = e.Identity
	}
	isTried := func(f *comparedFile) bool { return tried[f.entry.Path] == f.entry.Identity }
	c := in.compareFiles(ctx, entries, func(f *comparedFile) bool { return isTried(f) || !in.isFirstLook() })
	in.adopt(&c, isTried)
	if err := in.markSentAgain(ctx, c); err != nil {
		return changes, err
	}
	changes.earlierPath, changes.touched = c.isOtherFeed, c.touchedSince(j.source.Touched)

	undecided := map[*comparedFile]bool{}
	groups := separateDeliveries(c.files)
	for n, files := range groups {
		var stored Delivery
		if i := slices.IndexFunc(failed, func(d Delivery) bool { return d.ID == files[0].DeliveryID }); i >= 0 {
			stored = failed[i]
		}
		var d *Delivery
		isNewest := !slices.ContainsFunc(files, func(f *comparedFile) bool { return !isTried(f) })
		switch {
		case stored.ID == 0 && !slices.ContainsFunc(files, (*comparedFile).isFresh):
			continue
		case isNewest && found.isDelivered():
			d = new(in.deliveryOf(ctx, files, counts))
		case !found.isDelivered() && n == len(groups)-1: // The run itself says what is wrong.
		case in.wasAlreadyThere(entriesIn(files)):
			continue
		default:
			d, err = in.weighOlder(ctx, files, stored)
		}
		if err != nil {
			return changes, err
		}
		for _, f := range files {
			undecided[f] = d == nil && f.isFresh()
		}
		if d != nil {
			d.ID = stored.ID
			assign(files, changes.add(*d))
		}
	}
	if len(changes.arrived) == 0 && found.isDelivered() {
		in.recountLatest(ctx, &changes, c, counts)
	}
	c.files = slices.DeleteFunc(c.files, func(f *comparedFile) bool { return undecided[f] })
	changes.delivered = in.remember(c)
	return changes, in.addDigests(ctx, changes.arrived, c.filesOf)
}

// separateDeliveries gives each file by itself, oldest first, but keeps those of a dump that is a folder together.
func separateDeliveries(files []*comparedFile) (groups [][]*comparedFile) {
	dumps := map[string]int{}
	for _, f := range files {
		folder := filepath.Dir(f.entry.Path)
		i, isKnown := dumps[folder]
		switch {
		case f.entry.FolderVersion == "":
			groups = append(groups, []*comparedFile{f})
		case isKnown:
			groups[i] = append(groups[i], f)
		default:
			dumps[folder] = len(groups)
			groups = append(groups, []*comparedFile{f})
		}
	}
	newest := func(files []*comparedFile) (modifiedNS int64) {
		for _, f := range files {
			modifiedNS = max(modifiedNS, f.ModifiedNS)
		}
		return modifiedNS
	}
	slices.SortStableFunc(groups, func(a, b []*comparedFile) int { return cmp.Compare(newest(a), newest(b)) })
	return groups
}

// weighOlder waits out the quiet period of files that are not the newest, and weighs them. It returns nil if they
// change meanwhile, which makes them the newest for the next run, or if they failed before and are as they were.
func (in *intake) weighOlder(ctx context.Context, files []*comparedFile, stored Delivery) (*Delivery, error) {
	s, j := in.service, in.job
	group := measure.DatedFiles{Location: files[0].entry.Path, Entries: entriesIn(files)}
	if files[0].entry.FolderVersion != "" {
		group.Location, _ = filepath.Split(group.Location)
	}
	if stored.ID != 0 {
		digest, err := s.historyWatcher(j.source, group.Location).Digest(ctx)
		if err != nil || digest == stored.LandingDigest {
			return nil, err
		}
	}
	var first string
	for {
		turn := s.countSlots.request(ctx)
		if !turn.wait(ctx) {
			return nil, ctx.Err()
		}
		d, status, err := in.weighAside(ctx, group, Delivery{})
		turn.release()
		first = cmp.Or(first, status.Delivery)
		if d != nil || err != nil || status.Delivery != first || j.waiting.Err() != nil {
			return d, err
		}
		s.landingPolls.sleep(j.waiting, status.Next)
	}
}

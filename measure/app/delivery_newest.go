package app

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// retriedFailures is how many files that failed beside a newer one are tried again at each run.
const retriedFailures = 10

// finishNewest makes a delivery of each file that is new, oldest first, for a source whose weight is only the newest.
// The older files that were there before the source are not read: sparing those is what the setting is for.
func (in *intake) finishNewest(ctx context.Context, found *result) (changes deliveryChanges, err error) {
	s, j := in.service, in.job
	if in.isFirstLook() && !found.isDelivered() {
		return changes, nil
	}
	all := j.source
	all.Newest = false
	entries, _, err := s.list(ctx, all)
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
	entries = slices.DeleteFunc(entries, func(e storage.Entry) bool { return e.Err != nil })
	c := in.compareFiles(ctx, entries, func(f *comparedFile) bool { return isTried(f) || !in.isFirstLook() })
	in.adopt(&c, isTried)
	changes.earlierPath = c.isOtherFeed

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
			d = new(in.deliveryOf(files, counts))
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
		in.recountLatest(&changes, c, counts)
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

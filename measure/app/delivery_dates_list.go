package app

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/feed"
)

// watchedFailures is how many of the dates that failed a watch keeps an eye on, in case a marker or the like mends
// one with no change to its data. Each costs a listing at every poll. Weighing by hand tries all of them again.
const watchedFailures = 10

// dateListing is the files of a dated source, oldest date first.
type dateListing []measure.DatedFiles

// listDates gives no dates if the path names no such files. A listing of the path then says why.
func (s *Service) listDates(ctx context.Context, source Source) (_ dateListing, isDated bool) {
	if !feed.IsDated(source.Path) {
		return nil, false
	}
	dates, err := measure.ListDates(ctx, source.Path, s.options(source))
	if err != nil {
		return nil, !errors.Is(err, measure.ErrNotDated)
	}
	return dates, true
}

func (l dateListing) latest() measure.DatedFiles { return l[len(l)-1] }

func (l dateListing) find(date feed.Date) (measure.DatedFiles, bool) {
	i, found := slices.BinarySearchFunc(l, date, func(g measure.DatedFiles, date feed.Date) int {
		return strings.Compare(string(g.Date), string(date))
	})
	if !found {
		return measure.DatedFiles{}, false
	}
	return l[i], true
}

// checkAhead fails if a new date is too far ahead of the stored ones, which the listing cannot tell once their files have gone.
func (l dateListing) checkAhead(versions map[feed.Date]string) error {
	dates := slices.Collect(maps.Keys(versions))
	for _, group := range l {
		dates = append(dates, group.Date)
	}
	slices.Sort(dates)
	for _, date := range feed.FarAhead(slices.Compact(dates), time.Now()) {
		if group, isListed := l.find(date); isListed && versions[date] == "" {
			return fmt.Errorf("%s %s; rename it, or move it away", group.Entries[0].Path, date.TooFarAhead())
		}
	}
	return nil
}

// checkOrder fails if files that were stored under one date now read with their day and month swapped, as they can
// once the names that settled the order have gone. versions has the stored dates.
func (l dateListing) checkOrder(source Source, versions map[feed.Date]string) error {
	if l.latest().Spelled == "" {
		return nil
	}
	for _, group := range l {
		was := group.Date.Swapped()
		if was != group.Date && versions[was] == deliveryVersion(source, group.Entries) {
			return fmt.Errorf("%s was read as %s, and newer names make it %s; rename those, or spell the order out in the path, as in {date:DD-MM-YYYY}",
				group.Entries[0].Path, was, group.Date)
		}
	}
	return nil
}

// digest changes when a file of any date does.
func (l dateListing) digest() string {
	d := newDigest()
	for _, group := range l {
		d.entries(group.Entries)
		for _, finding := range group.Findings {
			d.text(finding.Message).endLine()
		}
	}
	return d.String()
}

// datesLanding is how the dates of a source stand that may land with no change to their data.
type datesLanding struct {
	// digest is the [Service.landingDigest] of the source.
	digest string
	// hasFailures is set if a date that failed is still there. changed has those whose files or companions have changed since.
	hasFailures bool
	changed     map[feed.Date]bool
}

func (s *Service) datesLanding(ctx context.Context, source Source, dates dateListing, datesDigest string) (found datesLanding, err error) {
	failed, err := s.config.Store.FailedDeliveries(ctx, source.ID, watchedFailures)
	if err != nil {
		return found, err
	}
	latest, err := s.historyWatcher(source, dates.latest().Location).Digest(ctx)
	if err != nil {
		return found, err
	}
	all := newDigest()
	all.text(datesDigest, " ", latest, " ", source.Landing.MaxAge.String(), " ").number(source.Landing.NewerThan.Unix()).endLine()
	found.changed = map[feed.Date]bool{}
	for _, d := range failed {
		group, isThere := dates.find(d.Date)
		if !isThere {
			continue
		}
		digest, err := s.historyWatcher(source, group.Location).Digest(ctx)
		if err != nil {
			return found, err
		}
		all.text(digest).endLine()
		found.hasFailures = true
		found.changed[d.Date] = digest != d.LandingDigest
	}
	found.digest = all.String()
	return found, nil
}

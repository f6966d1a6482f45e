package listing

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/storage/filename"
	"github.com/weighbridge/weighbridge/measure/storage/tidy"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// ErrNotDated says that a location is to be listed like any other.
var ErrNotDated = errors.New("has no {date}, or names a file that has those letters in its name")

// DatedFiles is the data files of one date.
type DatedFiles struct {
	Date feed.Date
	// Location names these files and no others, with no {date} in it. Weighing it does not list the other dates.
	Location string
	// Entries are chosen by their names alone, so one may prove to be a manifest. One with Err set could not be listed.
	Entries []storage.Entry
	// Findings are about the whole location, such as names that nearly match it. Only the latest date has them.
	Findings []weight.Finding
	// Spelled is the [feed.Reading.Spelled] of the whole location.
	Spelled string
}

// Dates lists a source whose location has {date} in it, oldest date first.
func (l Lister) Dates(ctx context.Context, s *Source) (dates []DatedFiles, err error) {
	if !feed.IsDated(s.Location) {
		return nil, ErrNotDated
	}
	if err := s.checkMounted(); err != nil {
		return nil, err
	}
	outcome, _, _ := tidy.List(ctx, func(ctx context.Context, location string) []storage.Entry {
		dates, err = l.listDates(ctx, location, l.FS.List)
		return []storage.Entry{{Path: location, Err: err}}
	}, s.Location)
	if outcome[0].Err != nil {
		return nil, outcome[0].Err
	}
	if s.Newest {
		for i := range dates {
			dates[i].Entries = l.keepNewest(ctx, dates[i].Entries)
		}
	}
	return dates, nil
}

// listLatest lists a location, or its latest date if it has dates. plain is then the location of that date.
func (l Lister) listLatest(ctx context.Context, location string, list listFunc) (_ []storage.Entry, plain string, _ []weight.Finding) {
	if !feed.IsDated(location) {
		return list(ctx, location), "", nil
	}
	dates, err := l.listDates(ctx, location, list)
	switch {
	case errors.Is(err, ErrNotDated):
		return list(ctx, location), "", shadowFindings(dates)
	case err != nil:
		return []storage.Entry{{Path: location, Err: err}}, "", nil
	}
	latest := dates[len(dates)-1]
	return list(ctx, latest.Location), latest.Location, latest.Findings
}

// listDates gives at least one date, or an error. With ErrNotDated it gives any dates that a real {date} hides.
func (l Lister) listDates(ctx context.Context, location string, list listFunc) (dates []DatedFiles, err error) {
	var entries []storage.Entry
	pattern, err := feed.ParsePattern(location)
	if err != nil {
		err = storage.Errorf(storage.StatusUnclearDate, "%v", err)
	} else {
		entries = list(storage.WithNameEnding(ctx, pattern.Ending()), pattern.Glob())
		dates, err = l.groupByDate(ctx, pattern, entries)
	}
	// A file can be open to someone who may not list its folder.
	mayBeReal := entries == nil || storage.HasStatus(err, storage.StatusDenied, storage.StatusNoMatch) || slices.ContainsFunc(entries, hasRealBraces)
	if mayBeReal && slices.ContainsFunc(l.FS.List(storage.WithoutHints(ctx), location), hasRealBraces) {
		return dates, ErrNotDated
	}
	return dates, err
}

func hasRealBraces(e storage.Entry) bool { return isData(e) && feed.IsDated(e.Path) }

func isData(e storage.Entry) bool { return e.Err == nil && e.Role == storage.Data }

func (l Lister) groupByDate(ctx context.Context, pattern feed.Pattern, entries []storage.Entry) ([]DatedFiles, error) {
	if err := entries[0].Err; err != nil && strings.HasSuffix(entries[0].Path, path.Base(pattern.Glob())) {
		if !storage.HasStatus(err, storage.StatusNoMatch) {
			return nil, err
		}
		entries = entries[1:]
	}
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = nameToRead(pattern, e)
		if names[i] == "" && e.Err != nil && !storage.HasStatus(e.Err, storage.StatusMissing, storage.StatusNotRegular) {
			return nil, withPath(e.Path, e.Err) // It may hide the latest date.
		}
	}
	reading, err := pattern.Read(names)
	if err != nil {
		return nil, err
	}
	reading.LeaveOutFarAhead(time.Now())
	dates := make([]DatedFiles, len(reading.Dates))
	for i, d := range reading.Dates {
		dates[i] = DatedFiles{Date: d.Date, Location: d.Location, Spelled: reading.Spelled}
		for _, index := range d.Names {
			dates[i].Entries = append(dates[i].Entries, entries[index])
		}
	}
	for len(dates) > 0 && l.holdsOnlyCompanions(ctx, dates[len(dates)-1]) {
		dates = dates[:len(dates)-1]
	}
	misfits := slices.DeleteFunc(reading.Misfits, func(m feed.Misfit) bool { return entries[m.Name].Role != storage.Data })
	if len(dates) == 0 {
		return nil, noDates(entries, misfits)
	}
	latest := &dates[len(dates)-1]
	latest.Findings, err = reportMisfits(entries, misfits, latest.Entries)
	latest.Findings = append(latest.Findings, orderFindings(reading.Spelled)...)
	return dates, err
}

// nameToRead gives the name that dates an entry, or "". A folder that cannot be read and a transfer under way have
// the date of the files that they stand for, so that the date before them is not taken for the latest.
func nameToRead(pattern feed.Pattern, e storage.Entry) string {
	name := pattern.Name(e.Root, e.Path)
	switch {
	case isData(e):
		return name
	case e.Err != nil && pattern.Matches(name):
		return name
	case e.Err != nil, filename.IsUnfinishedJob(name):
		for ; name != "." && name != "/"; name = path.Dir(name) {
			if inside := pattern.NameInside(name); pattern.Matches(inside) {
				return inside
			}
		}
	case e.Role == storage.Temporary:
		if final := filename.FinalName(path.Base(name)); final != "" {
			return path.Join(path.Dir(name), final)
		}
	}
	return ""
}

// holdsOnlyCompanions finds a date whose manifest or checksums have come before its data.
func (l Lister) holdsOnlyCompanions(ctx context.Context, d DatedFiles) bool {
	isSurelyData := func(e storage.Entry) bool {
		return !isData(e) || !MayBeCompanion(path.Base(e.Path), e.Identity.SizeBytes)
	}
	return !slices.ContainsFunc(d.Entries, isSurelyData) &&
		errors.Is(l.identifyCompanions(ctx, slices.Clone(d.Entries), d.Location)[0].Err, ErrNoData)
}

func withPath(path string, err error) error {
	if cause, isNamed := errors.AsType[*storage.Error](err); isNamed {
		return storage.Errorf(cause.Status, "%s: %s", path, cause.Message)
	}
	return err
}

package measure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/storage/tidy"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// List gives the files that [Count] would weigh, and the causes that it would report in place of
// files. Its errors are those of Count.
func List(ctx context.Context, locations []string, opts Options) ([]storage.Entry, error) {
	j, err := newJob(opts)
	if err != nil {
		return nil, err
	}
	return untilCancelled(ctx, func() (entries []storage.Entry) {
		targets := j.list(ctx, locations)
		entries = make([]storage.Entry, len(targets))
		for i := range targets {
			entries[i] = targets[i].Entry
		}
		return entries
	})
}

// ListWithCompanions is [List] for one location, followed by the files that accompany its data; see
// [storage.FS]. It also returns the location as it was understood.
func ListWithCompanions(ctx context.Context, location string, opts Options) (entries []storage.Entry, used string, err error) {
	j, err := newJob(opts)
	if err != nil {
		return nil, "", err
	}
	type survey struct {
		entries []storage.Entry
		used    string
	}
	found, err := untilCancelled(ctx, func() (s survey) {
		s.entries, s.used, _ = j.find(ctx, j.source(location), j.FS.ListAll)
		return s
	})
	return found.entries, found.used, err
}

// target is a file to weigh.
type target struct {
	storage.Entry
	source *Source
	stdin  bool
	// aliases are the other paths by which the locations reach it.
	aliases []string
	// removed is what had to be taken off the location to find it.
	removed string
}

func (j *job) source(location string) *Source {
	return &Source{Location: location, Format: j.Format, Newest: j.Newest, Mount: j.Mount}
}

// list expands the locations and the sources, keeping each file once.
func (j *job) list(ctx context.Context, locations []string) []target {
	var sources []*Source
	for _, location := range locations {
		sources = append(sources, j.source(location))
	}
	for i := range j.Sources {
		sources = append(sources, &j.Sources[i])
	}

	// Two sheets of a workbook, or two arrays of a document, are not the same thing twice.
	type key struct {
		identity         storage.Identity
		path, sheet, key string
	}
	var targets []target
	var seen map[key]int
	for _, source := range sources {
		stdin := source.Location == StdinPath && j.Stdin != nil
		entries, removed := []storage.Entry{{Path: source.Location}}, ""
		if !stdin {
			var used string
			entries, used, removed = j.find(ctx, source, j.FS.List)
			entries = j.checkParts(ctx, entries, used, source.Newest)
		}
		if targets = slices.Grow(targets, len(entries)); seen == nil {
			seen = make(map[key]int, len(entries))
		}
		for _, entry := range entries {
			k := key{identity: entry.Identity, sheet: source.Format.Sheet, key: source.Format.JSONKey}
			if entry.Identity.Node == "" {
				k.path = entry.Path
			}
			if first, again := seen[k]; !again {
				seen[k] = len(targets)
				targets = append(targets, target{Entry: entry, source: source, stdin: stdin, removed: removed})
			} else if entry.Path != targets[first].Path {
				targets[first].aliases = append(targets[first].aliases, entry.Path)
			}
			removed = "" // said once is enough
		}
	}
	targets = j.withoutExcluded(targets)
	targets = j.withoutZipParts(ctx, targets)
	j.widenFor(targets)
	return targets
}

// withoutExcluded keeps the targets if none else would be left, since a list is never empty.
func (j *job) withoutExcluded(targets []target) []target {
	if len(j.Exclude) == 0 {
		return targets
	}
	isExcluded := map[string]bool{}
	for _, path := range j.Exclude {
		isExcluded[absolute(path)] = true
	}
	kept := slices.DeleteFunc(slices.Clone(targets), func(t target) bool { return !t.stdin && isExcluded[absolute(t.Path)] })
	if len(kept) == 0 {
		return targets
	}
	return kept
}

func absolute(path string) string {
	full, _ := filepath.Abs(path) // It fails only without a working directory.
	return cmp.Or(full, path)
}

func (j *job) find(ctx context.Context, s *Source, list func(context.Context, string) []storage.Entry) (entries []storage.Entry, used, removed string) {
	if s.Mount != "" {
		if err := storage.CheckMounted(s.Mount); err != nil {
			return []storage.Entry{{Path: s.Location, Err: err}}, s.Location, ""
		}
	}
	entries, used, removed = tidy.List(ctx, list, s.Location)
	entries = j.identifyCompanions(ctx, entries, used)
	if s.Newest {
		entries = keepNewest(entries)
	}
	return entries, used, removed
}

// keepNewest keeps the failures too, since any of them may hide a newer file.
func keepNewest(entries []storage.Entry) []storage.Entry {
	isData := func(e storage.Entry) bool { return e.Err == nil && e.Role == storage.Data }
	var newest storage.Entry
	for _, e := range entries {
		if isData(e) && (newest.Path == "" || cmp.Or(cmp.Compare(e.Identity.ModifiedNS, newest.Identity.ModifiedNS), cmp.Compare(e.Path, newest.Path)) > 0) {
			newest = e
		}
	}
	return slices.DeleteFunc(entries, func(e storage.Entry) bool { return isData(e) && e.Path != newest.Path })
}

// outcome completes the outcome of a target that was weighed, or that failed with err.
func (t *target) outcome(o weight.Outcome, err error) weight.Outcome {
	if err != nil {
		o = failure(o.Member, err)
		o.Identity = t.Identity
	}
	if o.Path, o.Source = t.Path, t.source.Name; o.Member != "" {
		o.Path += "/" + o.Member
	}
	if o.Error != "" {
		return o
	}
	o.Status = storage.StatusOK
	if o.Findings == nil {
		o.Findings = []weight.Finding{}
	}
	if t.removed != "" {
		o.Findings = append(o.Findings, weight.Finding{
			Code: "path_tidied", Total: 1,
			Message: fmt.Sprintf("The path %+q does not exist as given, and was found without its %s.", t.source.Location, t.removed),
		})
	}
	if len(t.aliases) > 0 {
		o.Findings = append(o.Findings, sameFile(t.aliases))
	}
	return o
}

func sameFile(aliases []string) weight.Finding {
	return weight.Finding{
		Code: "same_file", Total: int64(len(aliases)),
		Message: fmt.Sprintf("The same file is also reached as %s; it is weighed once.", aliases[0]),
	}
}

func failure(member string, err error) weight.Outcome {
	failed := weight.Outcome{Member: member, Status: storage.StatusUnreadable, Error: err.Error()}
	if cause, named := errors.AsType[*storage.Error](err); named {
		failed.Status = cause.Status
	}
	return failed
}

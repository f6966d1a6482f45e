// Package revisit goes back to tables that were weighed. It opens each file once, however many of its tables are wanted.
package revisit

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/listing"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

var (
	errChanged  = storage.Errorf(storage.StatusChanged, "has changed since it was weighed; weigh it again once it is complete")
	errNotFound = storage.Errorf(storage.StatusUnreadable, "was weighed, but is not found in its file now; use the settings that it was weighed with")
	errSeveral  = storage.Errorf(storage.StatusUnsupported, "holds several tables, which only a count tells apart")
	errPipeRead = storage.Errorf(storage.StatusUnsupported, "standard input was used up when it was weighed; save it as a file")
)

// Visit is given a wanted table, by its index. It may be called from several goroutines, and
// again for a member of a tar that replaces an earlier one.
type Visit func(ctx context.Context, i int, t format.Table) (weight.Outcome, error)

// File is a file with the tables that are wanted of it.
type File struct {
	*listing.File
	wanted []format.RowRequest
	// byPath has the indexes of the wanted tables. The file's own path stands for its only table.
	byPath map[string][]int

	mu       sync.Mutex
	outcomes map[string]weight.Outcome
	// onlyMembers are those that have been taken for the only table.
	onlyMembers []string
}

// Files groups the wanted tables by file. source gives a source's settings by its name.
func Files(ctx context.Context, lister listing.Lister, wanted []format.RowRequest, source func(name string) listing.Source) []*File {
	type key struct{ path, source string }
	byKey := map[key]*File{}
	var files []*File
	var pieces []listing.File
	for i := range wanted {
		table := &wanted[i].Table
		k := key{table.File(), table.Source}
		if byKey[k] == nil {
			byKey[k] = &File{File: newFile(ctx, lister, table, source(table.Source)), wanted: wanted, byPath: map[string][]int{}}
			files = append(files, byKey[k])
			if table.FolderVersion != "" {
				pieces = append(pieces, *byKey[k].File)
			}
		}
		byKey[k].byPath[table.Path] = append(byKey[k].byPath[table.Path], i)
	}
	for _, piece := range lister.WithFolders(ctx, pieces) {
		f := byKey[key{piece.Path, piece.Source.Name}]
		if f != nil {
			f.File = &piece
		}
	}
	return files
}

// newFile lists only a file that was never weighed, since opening one shows whether it has changed.
func newFile(ctx context.Context, lister listing.Lister, table *weight.Outcome, source listing.Source) *listing.File {
	f := &listing.File{Entry: storage.Entry{Path: table.File(), Identity: table.Identity}, Source: &source}
	switch {
	case table.Error != "":
		f.Err = &storage.Error{Status: table.Status, Message: table.Error}
	case table.Status == "":
		source.Location = f.Path
		listed := lister.Files(ctx, []listing.Source{source})
		f = &listed[0]
		if len(listed) > 1 || f.Path != table.Path {
			f.Path, f.Err = table.Path, cmp.Or(f.Err, errSeveral)
		}
	case f.Path == lister.PipePath:
		f.Err = errPipeRead
	}
	return f
}

// Walk hands the wanted tables of the open file to visit.
func (f *File) Walk(ctx context.Context, in *format.Input, visit Visit) error {
	file := in.StoredFile()
	if file != nil && f.Identity != (storage.Identity{}) && file.Identity() != f.Identity {
		return errChanged
	}
	f.outcomes = map[string]weight.Outcome{}
	in.WantedRows = func(member string) *format.RowRequest {
		_, indexes := f.find(member)
		if indexes == nil {
			return nil
		}
		return &f.wanted[indexes[0]]
	}
	v := new(format.Visitor)
	v.Table = func(ctx context.Context, in *format.Input, t format.Table) (format.Result, error) {
		path, indexes := f.find(in.Member)
		if indexes != nil {
			outcome, err := visit(ctx, indexes[0], t)
			if err != nil {
				outcome = weight.FailedOutcome("", err)
			}
			in.Describe(&outcome)
			f.note(path, outcome)
		}
		if f.hasSeveral() {
			v.Stop()
		}
		return format.Result{}, ctx.Err()
	}
	results, _, err := in.Complete(format.Walk(ctx, in, v))
	if f.hasSeveral() {
		return errSeveral
	}
	for _, result := range results {
		if result.Error != "" {
			path, _ := f.find(result.Member)
			f.note(path, result.Outcome)
		}
	}
	if file != nil {
		// A change under the read explains whatever else went wrong.
		return cmp.Or(file.Verify(), err)
	}
	return err
}

// find gives the path under which a member is wanted, with the indexes of those who want it.
func (f *File) find(member string) (path string, indexes []int) {
	path = f.Label(weight.Outcome{Member: member}).Path
	if f.byPath[path] != nil || f.byPath[f.Path] == nil {
		return path, f.byPath[path]
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.onlyMembers) < 2 && !slices.Contains(f.onlyMembers, member) {
		f.onlyMembers = append(f.onlyMembers, member)
	}
	if len(f.onlyMembers) > 1 {
		return path, nil
	}
	return f.Path, f.byPath[f.Path]
}

func (f *File) hasSeveral() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(f.onlyMembers) > 1
}

func (f *File) note(path string, outcome weight.Outcome) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.outcomes[path] = outcome
}

// Outcome is what became of a wanted table.
type Outcome struct {
	weight.Outcome
	// Visited is the index that the visit was given, which is that of the first to want the table.
	Visited int
}

// Report takes the error of opening and walking the file, and fills in the outcomes of its wanted tables.
func (f *File) Report(err error, outcomes []Outcome) {
	for path, indexes := range f.byPath {
		weighed := f.wanted[indexes[0]].Table
		outcome, wasVisited := f.outcomes[path]
		switch {
		case err != nil:
			outcome = weight.FailedOutcome(weighed.Member, err)
		case !wasVisited:
			outcome = weight.FailedOutcome(weighed.Member, errNotFound)
		case outcome.Error == "" && weighed.Status != "":
			weighed.Findings = withNew(weighed.Findings, outcome.Findings)
			if outcome.Format.Kind == weighed.Format.Kind && weighed.Format.Dump == "" {
				outcome.Format.Names, outcome.Format.Columns = weighed.Format.Names, weighed.Format.Columns
				weighed.Format = outcome.Format // The sample may have had to count an estimated file.
			}
			outcome = weighed
		}
		if outcome.Path == "" {
			outcome = f.Label(outcome)
			outcome.Identity = f.Identity
		}
		for _, i := range indexes {
			outcomes[i] = Outcome{outcome, indexes[0]}
		}
	}
}

func withNew(known, more []weight.Finding) []weight.Finding {
	all := slices.Clone(known)
	for _, finding := range more {
		if !slices.ContainsFunc(known, func(k weight.Finding) bool { return k.Code == finding.Code }) {
			all = append(all, finding)
		}
	}
	return all
}

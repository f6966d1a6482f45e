package app

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// LoadFile is a file to load, and the source that led to it.
type LoadFile struct {
	plan.File
	SourceID int64
}

// LoadFiles lists each table once, however many sources have it, and then the failures. A source that
// has not been weighed is listed as one failed file.
//
// A shared table has the figures that [weight.FindOverlap] chooses, as in every total. Its path and its
// source's name, which match it to the schema, come from the narrowest source that has it.
func LoadFiles(sources []SourceFiles) []LoadFile {
	sources = slices.Clone(sources)
	slices.SortStableFunc(sources, func(a, b SourceFiles) int {
		return cmp.Or(len(a.Estimated)-len(b.Estimated), len(a.Counted)-len(b.Counted))
	})
	weighed := make([][]LoadFile, len(sources))
	tables := make([]weight.SourceTables, len(sources))
	var failed []LoadFile
	for i, source := range sources {
		current := weight.Decide(source.facts())
		tables[i] = weight.SourceTables{Counted: current.Counted, RunID: source.RunID, Tables: source.Tables()}
		for _, file := range source.planFiles(current) {
			if file.Size == nil {
				failed = append(failed, LoadFile{file, source.SourceID})
			} else {
				weighed[i] = append(weighed[i], LoadFile{file, source.SourceID})
			}
		}
	}
	return append(withoutDuplicates(weighed, tables), withoutWeighed(failed, sources)...)
}

func (f SourceFiles) planFiles(current weight.Current) []plan.File {
	files := plan.Files(f.Results)
	if len(files) == 0 {
		files = []plan.File{{Path: f.Path, Error: cmp.Or(current.Cause().Message, "not weighed yet")}}
	}
	// A name that only repeats the path's would turn a folder of tables into one table.
	if f.Name != filepath.Base(f.Path) {
		for i := range files {
			files[i].Source = f.Name
		}
	}
	return files
}

// withoutDuplicates lists each table at its first place in files, which are parallel to sources.
func withoutDuplicates(files [][]LoadFile, sources []weight.SourceTables) []LoadFile {
	duplicates := weight.FindOverlap(sources).Duplicates
	listedEarlier := map[weight.TableIndex]bool{}
	var kept []LoadFile
	for s := range files {
		for t, file := range files[s] {
			index := weight.TableIndex{Source: s, Table: t}
			winner, isDuplicate := duplicates[index]
			if !isDuplicate {
				if !listedEarlier[index] {
					kept = append(kept, file)
				}
				continue
			}
			// A whole archive cannot lend its name to one of its members, nor a member to the archive.
			samePart := sources[s].Tables[t].Part == sources[winner.Source].Tables[winner.Table].Part
			if samePart && winner.Source > s && !listedEarlier[winner] {
				listedEarlier[winner] = true
				renamed := files[winner.Source][winner.Table]
				renamed.Path, renamed.Source, renamed.SourceID = file.Path, file.Source, file.SourceID
				kept = append(kept, renamed)
			}
		}
	}
	return kept
}

// withoutWeighed drops the failure of a file that another source has weighed.
func withoutWeighed(failed []LoadFile, sources []SourceFiles) []LoadFile {
	if len(failed) == 0 {
		return nil
	}
	weighed := map[string]bool{}
	for _, source := range sources {
		for file, figures := range source.All() {
			if figures != nil {
				weighed[file.Path] = true
				weighed[file.File()] = true
			}
		}
	}
	return slices.DeleteFunc(failed, func(file LoadFile) bool { return weighed[file.Path] })
}

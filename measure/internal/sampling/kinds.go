package sampling

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
)

// maxKinds is how many kinds of file are looked into before very many files are sampled.
const maxKinds = 8

// byKind groups files by the suffix of their names, and gives the largest groups first.
func byKind(files []*file) [][]*file {
	groups := map[string][]*file{}
	for _, f := range files {
		suffix := path.Ext(f.Path)
		groups[suffix] = append(groups[suffix], f)
	}
	return slices.SortedFunc(maps.Values(groups), func(a, b []*file) int {
		return cmp.Or(len(b)-len(a), cmp.Compare(a[0].Path, b[0].Path))
	})
}

// countQuickFiles opens one file of each kind, and all of that kind if it is quick to count. It returns the
// files that are left to sample.
func (e *estimator) countQuickFiles(ctx context.Context, files []*file, budget fileBudget) []*file {
	open := func(f *file) {
		e.openAnySize(ctx, f, budget)
		f.close()
	}
	kinds := byKind(files)
	for _, kind := range kinds[:min(len(kinds), maxKinds)] {
		// A file that is broken tells nothing of its kind.
		for i, f := range kind[:min(len(kind), maxKinds)] {
			open(f)
			if f.countsQuickly {
				e.forEach(ctx, kind[i+1:], open)
			}
			if f.countsQuickly || !f.hasFailed() {
				break
			}
		}
	}
	return slices.DeleteFunc(files, func(f *file) bool { return !f.isSampled() })
}

package sampling

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/archive"
)

// maxKinds is how many kinds of file are looked into before very many files are sampled.
const maxKinds = 8

// byKind groups files by the suffix of their names, apart from any number, and gives the largest groups first.
func byKind(files []*file) [][]*file {
	groups := map[string][]*file{}
	for _, f := range files {
		suffix := strings.TrimRight(path.Ext(f.name()), "0123456789")
		groups[suffix] = append(groups[suffix], f)
	}
	return slices.SortedFunc(maps.Values(groups), func(a, b []*file) int {
		return cmp.Or(len(b)-len(a), cmp.Compare(a[0].Path, b[0].Path), cmp.Compare(a[0].name(), b[0].name()))
	})
}

// probeKinds opens one file of each kind. If that is quick to count, all of the kind are counted,
// and if it is packed, they are all taken to be.
func (e *estimator) probeKinds(ctx context.Context, files []*file, budget fileBudget) {
	open := func(f *file) {
		e.openAnySize(ctx, f, budget)
		f.close()
	}
	kinds := byKind(files)
	for _, kind := range kinds[:min(len(kinds), maxKinds)] {
		// A file that is broken tells nothing of its kind.
		for i, probed := range kind[:min(len(kind), maxKinds)] {
			open(probed)
			if probed.countsQuickly {
				e.forEach(ctx, kind[i+1:], open)
			}
			if probed.packing != archive.None {
				for _, f := range kind[i+1:] {
					f.packing = probed.packing
				}
			}
			if probed.countsQuickly || !probed.hasFailed() {
				break
			}
		}
	}
}

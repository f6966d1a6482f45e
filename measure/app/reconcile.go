package app

import (
	"io"

	"github.com/weighbridge/weighbridge/measure/plan"
)

// Reconcile compares the plan with counts from the target. It lists each outdated source as left out
// and its tables as unchecked, since figures that are out of date prove nothing.
func (p GroupPlan) Reconcile(counts io.Reader) (*plan.Reconciliation, error) {
	loaded, err := plan.ParseCounts(counts)
	if err != nil {
		return nil, invalidf("counts", "%v", err)
	}
	r := p.ReconcileExcept(loaded, p.outdatedPaths())
	for _, source := range p.Sources {
		if source.Outdated != "" {
			r.LeftOut = append(r.LeftOut, plan.LeftOut{Path: source.Path, Reason: source.Outdated})
		}
	}
	return r, nil
}

func (p GroupPlan) outdatedPaths() map[string]bool {
	paths := map[string]bool{}
	for _, source := range p.Sources {
		if source.Outdated == "" {
			continue
		}
		for file := range source.All() {
			paths[file.Path] = true
		}
	}
	return paths
}

package app

import (
	"context"
	"io"

	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Reconcile compares the plan of some sources with counts from the target. It lists the sources'
// files, since figures that are out of date prove nothing.
func (s *Service) Reconcile(ctx context.Context, made *plan.Plan, sources []SourceFiles, counts io.Reader) (*plan.Reconciliation, error) {
	loaded, err := plan.ParseCounts(counts)
	if err != nil {
		return nil, invalidf("counts", "%v", err)
	}
	all, err := s.config.Store.Sources(ctx, Filter{})
	if err != nil {
		return nil, err
	}
	byID := map[int64]Source{}
	for _, source := range all {
		byID[source.ID] = source
	}
	reasons := make([]string, len(sources))
	listEach(ctx, len(sources), func(ctx context.Context, i int) {
		reasons[i] = s.whyStale(ctx, byID[sources[i].SourceID], sources[i])
	})
	r := made.Reconcile(loaded)
	for i, reason := range reasons {
		if reason != "" {
			r.LeftOut = append(r.LeftOut, plan.LeftOut{Path: sources[i].Path, Reason: reason})
		}
	}
	return r, ctx.Err()
}

// whyStale says why a source's figures cannot be reconciled, or "" if they are up to date. It is also ""
// for a source with a failed file, which the plan already lists as left out.
func (s *Service) whyStale(ctx context.Context, source Source, files SourceFiles) string {
	current := s.checkedWeight(ctx, source, files.facts(), files.Results)
	switch {
	case len(current.Failures) > 0:
		return ""
	case current.Stale == weight.LastRunFailed:
		return "its last run failed, so its figures may be out of date: " + files.LastError
	case current.Unchecked:
		return weight.UncheckedReason
	case current.Stale != "":
		return "its files have changed since it was weighed; weigh it again"
	default:
		return ""
	}
}

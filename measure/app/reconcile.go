package app

import (
	"context"
	"io"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// knownDigest is that of one version of a file.
type knownDigest struct {
	identity storage.Identity
	digest   string
}

// PlanLoad plans from the present figures. It reads only files that may be copies, once for each version.
func (s *Service) PlanLoad(ctx context.Context, holdings []SourceFiles, settings LoadSettings) (LoadPlan, error) {
	var sourceOf map[string]int64
	made, err := planLoad(holdings, settings, func(file weight.Outcome) (string, error) {
		stored, _ := s.digests.Load(file.Path)
		if known, ok := stored.(knownDigest); ok && known.identity == file.Identity {
			return known.digest, nil
		}
		if sourceOf == nil {
			sourceOf = sourcesByPath(holdings)
		}
		return inspect(ctx, s, sourceOf[file.Path], func(ctx context.Context, source Source) (string, error) {
			digest, err := measure.Digest(ctx, file, s.options(source))
			if err == nil {
				s.digests.Store(file.Path, knownDigest{file.Identity, digest})
			}
			return digest, err
		})
	})
	if err != nil {
		return made, err
	}
	return made, ctx.Err()
}

func sourcesByPath(holdings []SourceFiles) map[string]int64 {
	ids := map[string]int64{}
	for _, source := range holdings {
		for file, figures := range source.All() {
			if figures != nil {
				ids[file.Path] = source.SourceID
			}
		}
	}
	return ids
}

// Reconcile compares the plan of some holdings with counts from the target. It lists the sources'
// files, since figures that are out of date prove nothing.
func (s *Service) Reconcile(ctx context.Context, made LoadPlan, holdings []SourceFiles, counts io.Reader) (*plan.Reconciliation, error) {
	loaded, err := plan.ParseCounts(counts)
	if err != nil {
		return nil, invalidf("counts", "%v", err)
	}
	all, err := s.config.Store.Sources(ctx, Filter{})
	if err != nil {
		return nil, err
	}
	sources := map[int64]Source{}
	for _, source := range all {
		sources[source.ID] = source
	}
	reasons := make([]string, len(holdings))
	listEach(ctx, len(holdings), func(ctx context.Context, i int) {
		reasons[i] = s.whyStale(ctx, sources[holdings[i].SourceID], holdings[i])
	})
	r := made.Reconcile(loaded)
	for i, reason := range reasons {
		if reason != "" {
			r.LeftOut = append(r.LeftOut, plan.LeftOut{Path: holdings[i].Path, Reason: reason})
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

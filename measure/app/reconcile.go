package app

import (
	"context"
	"io"
	"slices"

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
	for _, file := range LoadFiles(holdings) {
		ids[file.Path] = file.SourceID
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
	all, err := s.config.Store.AllSources(ctx)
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

// whyStale is "" if the figures are of the files as they are now, or if the plan itself lists what failed.
func (s *Service) whyStale(ctx context.Context, source Source, held SourceFiles) string {
	outcomes := held.outcomes()
	if len(outcomes) == 0 || slices.ContainsFunc(outcomes, func(o weight.Outcome) bool { return o.Status != storage.StatusOK }) {
		return ""
	}
	switch entries, _, err := s.list(ctx, source); {
	case held.Error != "":
		return "its last run failed, so its figures may be out of date: " + held.Error
	case err != nil:
		return "its files could not be listed in time, so they may have changed since it was weighed"
	case !held.hasJust(entries):
		return "its files have changed since it was weighed; weigh it again"
	}
	return ""
}

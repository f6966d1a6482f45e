package app

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/target"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// planSampling is what it takes to sample a plan's tables in the background.
type planSampling struct {
	// plan is a copy. A table whose weight may be out of date has no size in it, and the reason as its Unsized.
	plan *plan.Plan
	// sourceOf has, by the path of each file's outcome, the source that weighed it.
	sourceOf map[string]Source
}

func (s *Service) newSampling(ctx context.Context, p GroupPlan) (planSampling, error) {
	all, err := s.config.Store.Sources(ctx, Filter{})
	if err != nil {
		return planSampling{}, err
	}
	byID := sourcesByID(all)
	// Two sources may read one file in different ways, so a path does not tell whose figures the plan has.
	weighedBy := map[*weight.Outcome]*SourceFiles{}
	for i := range p.Sources {
		for outcome := range p.Sources[i].All() {
			weighedBy[outcome] = &p.Sources[i]
		}
	}
	sampling := planSampling{plan: new(*p.Plan), sourceOf: map[string]Source{}}
	sampling.plan.Tables = slices.Clone(p.Tables)
	if p.Total != nil {
		sampling.plan.Total = new(*p.Total)
	}
	for i := range sampling.plan.Tables {
		t := &sampling.plan.Tables[i]
		if t.Size == nil {
			continue
		}
		t.Size = new(*t.Size)
		for _, file := range t.Weighed {
			files := weighedBy[file.Outcome()]
			source := byID[files.SourceID]
			sampling.sourceOf[file.Outcome().Path] = source
			if files.Outdated != "" || source.FilesChanged {
				t.Size = nil
				t.Unsized = fmt.Sprintf("the weight of the source %s may be out of date; weigh it again", files.Name)
			}
		}
	}
	return sampling, nil
}

// digest is equal for plans whose samples and definitions are the same.
func (p planSampling) digest() string {
	hash := sha256.New()
	encoder := json.NewEncoder(hash)
	add := func(values ...any) { _ = encoder.Encode(values) } // All of them are stored as JSON too.
	add(p.plan.LeftOutFiles())
	for _, t := range p.plan.Tables {
		add(t.Name, t.Definition, t.Failed, t.Unsized)
		for _, file := range t.Weighed {
			o := file.Outcome()
			add(o.Path, o.Identity, o.FolderVersion, o.Format, p.sourceOf[o.Path].Format, file.Size)
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// sampleOptions keep reads within the served folders, and have the settings of each source.
func (s *Service) sampleOptions(p planSampling) measure.Options {
	opts := measure.Options{FS: s.config.FS, Pool: s.config.Pool, Seed: 1, Touched: map[string]measure.Touch{}}
	listed := map[int64]bool{}
	for _, source := range p.sourceOf {
		if !listed[source.ID] {
			listed[source.ID] = true
			own := s.options(source)
			maps.Copy(opts.Touched, own.Touched)
			opts.Sources = append(opts.Sources, measure.Source{
				Name: source.Name, Location: source.Path, Format: own.Format, Newest: own.Newest, Mount: own.Mount,
			})
		}
	}
	return opts
}

// sampler reads each file as the source that weighed it did.
func (s *Service) sampler(p planSampling) target.Sampler {
	return func(ctx context.Context, wanted []measure.RowsWanted) ([]format.RowSample, error) {
		wanted = slices.Clone(wanted)
		for i := range wanted {
			wanted[i].Table.Source = p.sourceOf[wanted[i].Table.Path].Name
		}
		return measure.SampleRows(ctx, wanted, s.sampleOptions(p))
	}
}

package app

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/target"
)

// sizeWait is how long a page waits for sizes that nobody has asked for yet.
const sizeWait = 100 * time.Millisecond

// SizePlan gives a plan its loaded sizes in the target of the settings. It waits while the files are sampled,
// unless their sizes are known. A table whose weight may be out of date is not sized.
func (s *Service) SizePlan(ctx context.Context, p GroupPlan, settings LoadSettings, opts target.Options) error {
	job, _, err := s.startSizing(ctx, p, settings, opts)
	if job == nil {
		return err
	}
	return s.awaitSizes(ctx, job, p.Plan)
}

// SizePlanSoon is [Service.SizePlan] for a page. If the sizes take more than a moment it reports that they
// are pending, and the sampling goes on.
func (s *Service) SizePlanSoon(ctx context.Context, p GroupPlan, settings LoadSettings, opts target.Options) (pending bool, err error) {
	job, isNew, err := s.startSizing(ctx, p, settings, opts)
	if job == nil {
		return false, err
	}
	if isNew {
		select {
		case <-job.done:
		case <-time.After(sizeWait):
		}
	}
	if !job.isDone() {
		s.sizes.release(job)
		return true, nil
	}
	return false, s.awaitSizes(ctx, job, p.Plan)
}

// awaitSizes releases the job.
func (s *Service) awaitSizes(ctx context.Context, job *sizeJob, p *plan.Plan) error {
	defer s.sizes.release(job)
	select {
	case <-job.done:
	case <-ctx.Done():
		return ctx.Err()
	}
	switch {
	case job.err == nil:
		job.sizes.applyTo(p)
		return nil
	case s.background.Err() != nil:
		return ErrStopping
	}
	return UnreadableError{job.err}
}

// startSizing returns the job that sizes the plan, which the caller must release. It is nil if there is nothing to size.
func (s *Service) startSizing(ctx context.Context, p GroupPlan, settings LoadSettings, opts target.Options) (job *sizeJob, isNew bool, err error) {
	model, ok := settings.Rates.Model()
	if !ok || p.Total == nil {
		return nil, false, nil
	}
	sampling, err := s.newSampling(ctx, p)
	if err != nil {
		return nil, false, err
	}
	variant := fmt.Sprint(model.Name, opts)
	job, jobCtx := s.sizes.acquire(s.background, variant+sampling.digest(), variant+settings.group, len(p.Tables))
	if jobCtx == nil {
		return job, false, nil
	}
	work := func() {
		if s.sizes.slots.request(jobCtx).wait(jobCtx) {
			job.finish(s.computeSizes(jobCtx, sampling, model, opts))
		} else {
			job.finish(planSizes{}, jobCtx.Err())
		}
	}
	if err := s.goBackground(work); err != nil {
		job.finish(planSizes{}, err)
	}
	return job, true, nil
}

// planSizes is what [target.Size] adds to a plan, without the samples that it came from.
type planSizes struct {
	target plan.Target
	total  *plan.Loaded
	// loaded and unsized are parallel to the plan's tables.
	loaded  []*plan.Loaded
	unsized []string
	// readFailed is set if a file could not be sampled, which may be for a passing reason.
	readFailed bool
}

func (s *Service) computeSizes(ctx context.Context, sampling planSampling, model target.Model, opts target.Options) (sizes planSizes, err error) {
	p := sampling.plan
	sampler := func(ctx context.Context, wanted []measure.RowsWanted) ([]format.RowSample, error) {
		samples, err := s.sampler(sampling)(ctx, wanted)
		sizes.readFailed = slices.ContainsFunc(samples, func(sample format.RowSample) bool { return sample.Error != "" })
		return samples, err
	}
	tables, err := target.Sample(ctx, p, sampler, target.SizeBudget)
	if err == nil {
		err = target.Size(ctx, p, tables, model, opts)
	}
	if err != nil {
		return sizes, err
	}
	sizes.target = *p.Target
	sizes.total = p.Total.Loaded
	for _, t := range p.Tables {
		var loaded *plan.Loaded
		if t.Size != nil {
			loaded = t.Loaded
		}
		sizes.loaded = append(sizes.loaded, loaded)
		sizes.unsized = append(sizes.unsized, t.Unsized)
	}
	return sizes, nil
}

// applyTo gives the plan copies, since other requests share the sizes.
func (s planSizes) applyTo(p *plan.Plan) {
	p.Target = &plan.Target{Name: s.target.Name, Title: s.target.Title, Assumptions: slices.Clone(s.target.Assumptions)}
	if s.total != nil {
		p.Total.Loaded = new(*s.total)
	}
	for i := range p.Tables {
		p.Tables[i].Unsized = s.unsized[i]
		if s.loaded[i] != nil {
			p.Tables[i].Loaded = new(*s.loaded[i])
		}
	}
}

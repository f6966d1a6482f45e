package app

import (
	"context"
	"io"

	"github.com/weighbridge/weighbridge/measure/plan"
)

// maxReconciliations bounds the load that the server's users can put on their databases at once.
const maxReconciliations = 4

// Reconcile compares the plan with counts from the target. It lists each outdated source as left out
// and its tables as unchecked, since figures that are out of date prove nothing.
func (p GroupPlan) Reconcile(counts io.Reader) (*plan.Reconciliation, error) {
	loaded, err := plan.ParseCounts(counts)
	if err != nil {
		return nil, invalidf("counts", "%v", err)
	}
	return p.withOutdatedLeftOut(p.ReconcileExcept(loaded, p.outdatedPaths())), nil
}

// ReconcileDatabase is [GroupPlan.Reconcile] with counts from one of the server's databases. Ending ctx,
// or stopping the Service, cancels the counting.
func (s *Service) ReconcileDatabase(ctx context.Context, p GroupPlan, name string) (*plan.Reconciliation, error) {
	db, err := s.database(name)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.background, cancel)()
	var r *plan.Reconciliation
	if s.reconcileSlots.request(ctx).wait(ctx) {
		r, err = p.ReconcileDatabase(ctx, db, p.outdatedPaths())
	}
	switch {
	case s.background.Err() != nil:
		return nil, ErrStopping
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, DatabaseError{err}
	}
	r.Database.Name = db.Name
	return p.withOutdatedLeftOut(r), nil
}

func (p GroupPlan) withOutdatedLeftOut(r *plan.Reconciliation) *plan.Reconciliation {
	for _, source := range p.Sources {
		if source.Outdated != "" {
			r.LeftOut = append(r.LeftOut, plan.LeftOut{Path: source.Path, Reason: source.Outdated})
		}
	}
	return r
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

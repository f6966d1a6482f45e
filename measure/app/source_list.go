package app

import "context"

// Source returns one source.
func (s *Service) Source(ctx context.Context, id int64) (Source, error) {
	return s.config.Store.Source(ctx, id)
}

// Sources returns those of the sources that exist, in order of name.
func (s *Service) Sources(ctx context.Context, ids []int64) ([]Source, error) {
	return s.config.Store.Sources(ctx, Filter{IDs: append([]int64{}, ids...)}) // Nil would match every source.
}

// SourceIDs returns the IDs of the sources that match.
func (s *Service) SourceIDs(ctx context.Context, filter Filter) ([]int64, error) {
	return s.config.Store.SourceIDs(ctx, filter)
}

// SourceStatus returns one source with its last run and its weights.
func (s *Service) SourceStatus(ctx context.Context, id int64) (SourceStatus, error) {
	return s.config.Store.SourceStatus(ctx, id)
}

// ListSources returns a page of the sources that match, and the sum of all that do. A sort that is not
// one of [SortKeys] is taken as "name".
func (s *Service) ListSources(ctx context.Context, filter Filter, sort string, page Page) ([]SourceStatus, Summary, error) {
	summary, err := s.Summary(ctx, filter)
	if err != nil {
		return nil, summary, err
	}
	sources, err := s.config.Store.SourceStatuses(ctx, filter, sort, page.Within(summary.Sources))
	return sources, summary, err
}

// Groups lists the groups by name. The sources that have no group are under "".
func (s *Service) Groups(ctx context.Context) ([]Group, error) { return s.config.Store.Groups(ctx) }

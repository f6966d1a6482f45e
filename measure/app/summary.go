package app

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/weighbridge/weighbridge/measure/weight"
)

// Summary is the weight of some sources together, and what that total leaves out.
type Summary struct {
	// Each of the Sources is Counted, Estimated (and not counted), or has no weight.
	Sources, Counted, Estimated int
	// Failed sources have no weight because all their files failed. Partial sources have a weight that
	// leaves out some files.
	Failed, Partial int
	// PartlyCounted sources are both Counted and Partial.
	PartlyCounted int
	// SharedFiles belong to several sources, and are in Total once.
	SharedFiles int
	// Total is nil when no source has a weight. It has no unpacked size.
	Total     *weight.Figures
	Attention Attention
	Feeds     FeedCounts
	// NewestRunID is the highest ID among the sources' last runs.
	NewestRunID int64
}

// Attention counts the sources that someone should look at. A source can be of several kinds,
// such as stale and waiting, so the kinds may add up to more than Sources.
type Attention struct {
	Sources int `json:"sources"`
	Failed  int `json:"failed"`
	Stopped int `json:"stopped"`
	Waiting int `json:"waiting"`
	Warned  int `json:"warned"`
	Stale   int `json:"stale"`
	InDoubt int `json:"in_doubt"`
	// Incidents is the sources that have an open one.
	Incidents int `json:"incidents"`
}

// SummaryRow is one source, or the sum of several that differ only in the size of their counts. The
// store adds those up itself, which keeps a summary of thousands of sources quick.
type SummaryRow struct {
	Sources int
	// LastRunID is the highest among the Sources.
	LastRunID           int64
	LastState           State
	Warned, HasIncident bool
	// FilesChanged is [Source.FilesChanged].
	FilesChanged bool
	// Count has only the failed files, those in doubt, the bytes and the records. Estimate is nil if there is a Count.
	Count    *weight.CountTotal
	Estimate *weight.EstimateTotal
	// MayOverlap marks a single source that may share a file with another. SourceID and RunID, the run
	// that took its weight, have a meaning only then.
	MayOverlap      bool
	SourceID, RunID int64
}

// SummaryStore is the part of the [Store] that summaries and comparisons read.
type SummaryStore interface {
	// Version rises with each change to the stored data.
	Version() uint64
	// SummaryRows covers the sources that match. The rows that may overlap come first, in order of ID.
	SummaryRows(ctx context.Context, filter Filter) ([]SummaryRow, error)
	// CurrentTables returns, for each of the sources in turn, the tables of its current weight.
	CurrentTables(ctx context.Context, sourceIDs []int64) ([][]weight.Table, error)
	// ComparisonRows lists, by name, the sources that have an estimate and a count of the same files.
	ComparisonRows(ctx context.Context) ([]ComparisonRow, error)
	// TestedIntervals gives [Comparisons.Tested] and [Comparisons.Held].
	TestedIntervals(ctx context.Context) (tested, held int, err error)
}

type summaryCache struct {
	summaries   memo[string, Summary]
	overlaps    memo[string, weight.Overlap]
	comparisons memo[struct{}, Comparisons]
	feeds       memo[string, map[int64]FeedOverview]
}

// Summary adds up the current weights of the sources that match.
func (s *Service) Summary(ctx context.Context, filter Filter) (Summary, error) {
	// The minute is in the key because a source becomes overdue without any change to the store.
	key := fmt.Sprintf("%d %#v", time.Now().Unix()/60, filter)
	return s.cache.summaries.get(s.config.Store.Version(), key, func() (Summary, error) {
		return s.loadSummary(context.WithoutCancel(ctx), filter)
	})
}

func (s *Service) loadSummary(ctx context.Context, filter Filter) (Summary, error) {
	rows, err := s.config.Store.SummaryRows(ctx, filter)
	if err != nil {
		return Summary{}, err
	}
	var summary Summary
	summary.Feeds, err = s.config.Store.FeedCounts(ctx, filter)
	if err != nil {
		return Summary{}, err
	}
	var sourceIDs []int64
	var mayOverlap []weight.SourceTables
	figures := make([]*weight.Figures, len(rows))
	for i, row := range rows {
		current := weight.Decide(weight.Facts{
			Count: row.Count, Estimate: row.Estimate, LastRun: runResult(row.LastState, ""), ChangeSeen: row.FilesChanged,
		})
		summary.add(row, current)
		figures[i] = current.Figures
		if row.MayOverlap {
			sourceIDs = append(sourceIDs, row.SourceID)
			mayOverlap = append(mayOverlap, weight.SourceTables{Counted: current.Counted, RunID: row.RunID})
		}
	}
	overlap, err := s.findOverlap(ctx, sourceIDs, mayOverlap)
	summary.SharedFiles = overlap.SharedFiles
	summary.Total = weight.Sum(figures, overlap)
	if summary.Total != nil {
		summary.Total.ExpandedBytes = 0 // The rows have it only for estimates.
	}
	return summary, err
}

// findOverlap loads the sources' tables only if one of these sources has a new weight.
func (s *Service) findOverlap(ctx context.Context, sourceIDs []int64, sources []weight.SourceTables) (weight.Overlap, error) {
	var key []byte
	for _, source := range sources {
		key = strconv.AppendInt(key, source.RunID, 10)
		key = strconv.AppendBool(key, source.Counted)
	}
	return s.cache.overlaps.get(0, string(key), func() (weight.Overlap, error) {
		tables, err := s.config.Store.CurrentTables(ctx, sourceIDs)
		if err != nil {
			return weight.Overlap{}, err
		}
		for i := range sources {
			sources[i].Tables = tables[i]
		}
		overlap := weight.FindOverlap(sources)
		overlap.Duplicates = nil // A sum does not need them, and they are too large to cache.
		return overlap, nil
	})
}

func (s *Summary) add(row SummaryRow, current weight.Current) {
	s.Sources += row.Sources
	s.NewestRunID = max(s.NewestRunID, row.LastRunID)
	switch {
	case current.Counted:
		s.Counted += row.Sources
	case current.Figures != nil:
		s.Estimated += row.Sources
	case current.FailedFiles > 0:
		s.Failed += row.Sources
	}
	if current.Partial() {
		s.Partial += row.Sources
	}
	if current.Partial() && current.Counted {
		s.PartlyCounted += row.Sources
	}
	s.Attention.add(row, current)
}

func (a *Attention) add(row SummaryRow, current weight.Current) {
	before := *a
	switch StatusOf(row.LastState, row.Count != nil) {
	case StatusFailed:
		a.Failed += row.Sources
	case StatusStopped:
		a.Stopped += row.Sources
	case StatusWaiting:
		a.Waiting += row.Sources
	}
	if row.HasIncident {
		a.Incidents += row.Sources
	}
	if row.Warned {
		a.Warned += row.Sources
	}
	if current.Stale != "" {
		a.Stale += row.Sources
	}
	if current.InDoubt() {
		a.InDoubt += row.Sources
	}
	if *a != before {
		a.Sources += row.Sources
	}
}

// SourceComparison is the current estimate of a source beside its count.
type SourceComparison struct {
	SourceID int64
	Name     string
	Comparison
	// Stale and InDoubt are those of the source's current weight.
	Stale   weight.Staleness
	InDoubt bool
}

// ComparisonRow is a [SourceComparison] as it is stored, with the facts that decide whether it is stale.
type ComparisonRow struct {
	SourceComparison
	LastState    State
	FilesChanged bool
	FailedFiles  int
}

// Comparisons says how good the estimates have been.
type Comparisons struct {
	Sources []SourceComparison
	// Tested is the number of intervals, in all runs, that a count could check. Held is how many of
	// them contained the count.
	Tested, Held int
}

// Comparisons sets each source's estimate beside its count. Callers share the list, and must not change it.
func (s *Service) Comparisons(ctx context.Context) (Comparisons, error) {
	return s.cache.comparisons.get(s.config.Store.Version(), struct{}{}, func() (Comparisons, error) {
		return s.loadComparisons(context.WithoutCancel(ctx))
	})
}

func (s *Service) loadComparisons(ctx context.Context) (found Comparisons, err error) {
	rows, err := s.config.Store.ComparisonRows(ctx)
	if err != nil {
		return found, err
	}
	found.Sources = make([]SourceComparison, len(rows))
	for i, row := range rows {
		count := weight.CountTotal{Failed: row.FailedFiles, Weight: &weight.Weight{Records: row.Records}}
		facts := weight.Facts{Count: &count, LastRun: runResult(row.LastState, ""), ChangeSeen: row.FilesChanged}
		row.Stale = weight.Decide(facts).Stale
		found.Sources[i] = row.SourceComparison
	}
	found.Tested, found.Held, err = s.config.Store.TestedIntervals(ctx)
	return found, err
}

// Group is a name that sources share.
type Group struct {
	Name    string `json:"name"`
	Sources int    `json:"sources"`
}

package app

import (
	"context"
	"errors"
	"time"
)

const (
	pruneEvery = time.Hour
	// Small transactions with a pause between them keep other changes from waiting.
	runsPerPrune    = 200
	reportsPerPrune = 10
	prunePause      = 50 * time.Millisecond
)

// Pruner deletes old history, up to a limit at a time.
type Pruner interface {
	// OldRuns returns runs that ended before a time, oldest first. It leaves out each source's last run,
	// the runs of its current weight, and that of an incident which is not resolved.
	OldRuns(before time.Time, limit int) ([]int64, error)
	// DeleteRuns also deletes the runs' weights and files. Their deliveries and incidents stay, with no RunID.
	DeleteRuns(ids []int64) error
	// DeleteOldReports deletes scheduled reports from before a time, and returns how many. It leaves each
	// schedule's latest, and any that has a share link of its own.
	DeleteOldReports(before time.Time, limit int) (int, error)
}

// PruneValues is the [Event.After] of [HistoryPruned].
type PruneValues struct {
	Before  time.Time `json:"before"`
	Runs    int       `json:"runs"`
	Reports int       `json:"reports"`
}

// errNothingToPrune ends a transaction that would have no event.
var errNothingToPrune = errors.New("nothing is old enough to prune")

// keepPruning applies [Config.Keep], at once and then from time to time, until the Service closes.
func (s *Service) keepPruning() {
	for ctx := s.background; s.config.Keep > 0 && ctx.Err() == nil; sleep(ctx, pruneEvery) {
		before := time.Now().Add(-s.config.Keep)
		var err error
		for ; err == nil && ctx.Err() == nil; sleep(ctx, prunePause) {
			err = s.pruneSome(ctx, before)
		}
		if err != nil && !errors.Is(err, errNothingToPrune) {
			s.config.Log.Error("prune old runs and reports", "error", err)
		}
	}
}

func (s *Service) pruneSome(ctx context.Context, before time.Time) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.commit(ctx, func(tx Tx) ([]Event, error) {
		runs, err := tx.OldRuns(before, runsPerPrune)
		if err != nil {
			return nil, err
		}
		reports, err := tx.DeleteOldReports(before, reportsPerPrune)
		if err != nil {
			return nil, err
		}
		if len(runs)+reports == 0 {
			return nil, errNothingToPrune
		}
		values := PruneValues{Before: before, Runs: len(runs), Reports: reports}
		return []Event{newEvent(ActorServer, HistoryPruned, Subject{Kind: "server"}, nil, values)}, tx.DeleteRuns(runs)
	})
}

package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/catalog"
	"github.com/weighbridge/weighbridge/measure/database"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/target"
)

// TrialRunner runs trial loads. It is plugged in, as it needs the driver of PostgreSQL.
type TrialRunner struct {
	// Budget is how much to sample.
	Budget target.Budget
	Run    func(ctx context.Context, order TrialOrder) (*plan.Trial, error)
}

// TrialOrder is what one trial is to load, and where.
type TrialOrder struct {
	// Database is a [database.Postgres].
	Database database.Database
	Tables   []*target.Table
	Workers  int
	// Files are the options that the tables were sampled with.
	Files measure.Options
	// Progress is told in a few words what the trial starts to do.
	Progress func(step string)
}

// TrialState is how far a trial has come.
type TrialState string

// The states, as they appear in JSON.
const (
	TrialRunning   TrialState = "running"
	TrialDone      TrialState = "done"
	TrialFailed    TrialState = "failed"
	TrialCancelled TrialState = "cancelled"
)

// TrialStatus is the state of a group's last trial since the server started. State is "" if there was none.
type TrialStatus struct {
	State     TrialState `json:"state"`
	Database  string     `json:"database,omitempty"`
	Step      string     `json:"step,omitempty"`
	Error     string     `json:"error,omitempty"`
	StartedAt time.Time  `json:"started_at,omitzero"`
}

// trialJob is one trial. It stays in [Service.trials] after its end, until its group has another.
type trialJob struct {
	db        Database
	sourceIDs []int64
	cancel    context.CancelCauseFunc
	done      chan struct{}
	// group belongs to the Service's mutex.
	group string

	mu     sync.Mutex
	status TrialStatus
}

func (j *trialJob) currentStatus() TrialStatus {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.status
}

func (j *trialJob) setStatus(state TrialState, step, errorText string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.status.State, j.status.Step, j.status.Error = state, step, errorText
}

// cancelledByError is the cause of a trial's context that someone has cancelled.
type cancelledByError Actor

func (e cancelledByError) Error() string { return "cancelled by " + string(e) }

// StartTrial starts to load samples of a group's tables into one of the server's databases. A group has one trial
// at a time, and so has a database, since two would slow each other.
func (s *Service) StartTrial(ctx context.Context, actor Actor, group, databaseName string) error {
	db, err := s.database(databaseName)
	if err != nil {
		return err
	}
	if db.Kind() != database.Postgres {
		return invalidf("database", "a trial needs PostgreSQL, and %s is not", db.Name)
	}
	settings, err := s.LoadSettings(ctx, group)
	if err != nil {
		return err
	}
	p, err := s.PlanGroup(ctx, group, settings)
	if err != nil {
		return err
	}
	sampling, err := s.newSampling(ctx, p)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(sampling.plan.Tables, func(t plan.Table) bool { return t.Size != nil }) {
		return invalidf("database", "no table of the plan has a current weight; weigh the sources first")
	}
	job := &trialJob{db: db, group: group, done: make(chan struct{})}
	job.status = TrialStatus{State: TrialRunning, Database: db.Name, Step: "sampling the files", StartedAt: time.Now().UTC()}
	for _, source := range p.Sources {
		job.sourceIDs = append(job.sourceIDs, source.SourceID)
	}
	return s.launchTrial(ctx, actor, job, func(ctx context.Context) (*SavedTrial, error) {
		return s.runTrial(ctx, job, sampling, settings.Rates.Workers)
	})
}

func (s *Service) launchTrial(ctx context.Context, actor Actor, job *trialJob, run func(context.Context) (*SavedTrial, error)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.background.Err() != nil {
		return ErrStopping
	}
	for _, other := range s.trials {
		if other.currentStatus().State == TrialRunning && (other.isOf(job.group) || other.db.String() == job.db.String()) {
			return fmt.Errorf("%w in %s; wait for it or cancel it", ErrTrialRunning, other.db.Name)
		}
	}
	event := newEvent(actor, TrialStarted, planSubject(job.group), nil, trialValues{Database: job.db.Name})
	if err := s.commit(ctx, func(Tx) ([]Event, error) { return []Event{event}, nil }); err != nil {
		return err
	}
	s.trials = append(slices.DeleteFunc(s.trials, func(other *trialJob) bool { return other.isOf(job.group) }), job)
	ctx, job.cancel = context.WithCancelCause(s.background)
	s.backgroundTasks.Go(func() {
		defer close(job.done)
		defer job.cancel(nil)
		result, err := run(ctx)
		s.endTrial(ctx, job, result, err)
	})
	return nil
}

func (j *trialJob) isOf(group string) bool { return catalog.NameKey(j.group) == catalog.NameKey(group) }

func (s *Service) runTrial(ctx context.Context, job *trialJob, sampling planSampling, workers int) (*SavedTrial, error) {
	tables, err := target.Sample(ctx, sampling.plan, s.sampler(sampling), s.config.Trials.Budget)
	if err != nil {
		return nil, err
	}
	result := &SavedTrial{Database: job.db.Name, URL: job.db.String(), Versions: map[string]string{}}
	for _, t := range sampling.plan.Tables {
		result.Versions[t.Name] = tableVersion(t)
		if t.Unsized != "" {
			result.LeftOut = append(result.LeftOut, plan.Unchecked{Table: t.Name, Reason: t.Unsized})
		}
	}
	if len(tables) == 0 {
		return nil, fmt.Errorf("no table could be sampled; %s: %s", result.LeftOut[0].Table, result.LeftOut[0].Reason)
	}
	result.Trial, err = s.config.Trials.Run(ctx, TrialOrder{
		Database: job.db.Database, Tables: tables, Workers: workers, Files: s.sampleOptions(sampling),
		Progress: func(step string) { job.setStatus(TrialRunning, step, "") },
	})
	return result, err
}

// endTrial stores a result. After a failure, the group keeps the result that it had.
func (s *Service) endTrial(jobCtx context.Context, job *trialJob, result *SavedTrial, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	ctx := context.WithoutCancel(jobCtx)
	if err == nil {
		err = s.checkTrialSources(ctx, job)
	}
	actor, state, errorText := ActorServer, TrialDone, ""
	switch {
	case jobCtx.Err() != nil:
		state = TrialCancelled
		if by, ok := errors.AsType[cancelledByError](context.Cause(jobCtx)); ok {
			actor = Actor(by)
		}
	case err != nil:
		state, errorText = TrialFailed, err.Error()
	}
	events := []Event{newEvent(actor, TrialEnded, planSubject(job.group), nil, trialValues{job.db.Name, state})}
	err = s.commit(ctx, func(tx Tx) ([]Event, error) {
		if state != TrialDone {
			return events, nil
		}
		return events, tx.SaveTrial(job.group, result)
	})
	if err != nil {
		s.config.Log.Error("store the end of a trial", "database", job.db.Name, "error", err)
		state, errorText = TrialFailed, "its result could not be stored; the server's log has the details"
	}
	job.setStatus(state, "", errorText)
}

func (s *Service) checkTrialSources(ctx context.Context, job *trialJob) error {
	ids, err := s.SourceIDs(ctx, Filter{Group: job.group})
	if err == nil && !slices.ContainsFunc(ids, func(id int64) bool { return slices.Contains(job.sourceIDs, id) }) {
		return errors.New("its sources were moved or deleted while it ran")
	}
	return err
}

// trialOf is nil if the group has had no trial since the server started. The caller holds s.mu.
func (s *Service) trialOf(group string) *trialJob {
	i := slices.IndexFunc(s.trials, func(job *trialJob) bool { return job.isOf(group) })
	if i < 0 {
		return nil
	}
	return s.trials[i]
}

// renameTrial takes a trial to its group's new name, in place of any that a former group of that name had.
// The caller holds s.mu.
func (s *Service) renameTrial(job *trialJob, group string) {
	former := s.trialOf(group)
	if former != nil {
		former.cancel(nil)
		s.trials = slices.DeleteFunc(s.trials, func(other *trialJob) bool { return other == former })
	}
	job.group = group
}

// TrialStatus gives the state of a group's last trial. If that is running, it first waits for the end, for at most patience.
// Call it before reading the settings, so that a trial which is done has its result in them.
func (s *Service) TrialStatus(ctx context.Context, group string, patience time.Duration) TrialStatus {
	s.mu.Lock()
	job := s.trialOf(group)
	s.mu.Unlock()
	if job == nil {
		return TrialStatus{}
	}
	select {
	case <-job.done:
	case <-ctx.Done():
	case <-time.After(patience):
	}
	return job.currentStatus()
}

// CancelTrial returns once a group's trial has ended. It does nothing if none is running.
func (s *Service) CancelTrial(ctx context.Context, actor Actor, group string) error {
	s.mu.Lock()
	job := s.trialOf(group)
	s.mu.Unlock()
	if job == nil {
		return nil
	}
	job.cancel(cancelledByError(actor))
	select {
	case <-job.done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

package cluster

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/weighbridge/weighbridge/measure"
)

const (
	pollInterval = 250 * time.Millisecond
	// outageFactor times StartTimeout is how long a running count waits for Temporal or a worker to
	// return.
	outageFactor = 12
	// maxWorkflowTime ends the work of a count whose process has died.
	maxWorkflowTime = 7 * 24 * time.Hour
)

// ErrDetach is a cause for cancelling a count that leaves its workflows running, for a later Executor of
// the same name to pick up.
var ErrDetach = errors.New("the count will be taken up again")

// Executor runs the tasks of one count as Temporal workflows. A later Executor of the same name picks up
// the workflows that this one started.
type Executor struct {
	*Cluster
	name     string
	ready    sync.Once
	readyErr error
	// started is set once a worker has picked up any task of the count.
	started atomic.Bool
	// running counts the calls of Run, for Wait.
	running sync.WaitGroup
}

// NewExecutor makes a [measure.Executor] for one count.
func (c *Cluster) NewExecutor(name string) *Executor { return &Executor{Cluster: c, name: name} }

// Wait returns once Temporal has been told of every cancelled workflow.
func (e *Executor) Wait() { e.running.Wait() }

// Run implements [measure.Executor]. The tasks share one workflow, and files that their worker does not
// serve are then offered to the other workers.
func (e *Executor) Run(ctx context.Context, tasks []measure.Task, progress func(tasks int)) ([]measure.TaskResult, error) {
	e.running.Add(1)
	defer e.running.Done()
	e.ready.Do(func() { _, e.readyErr = e.awaitWorkers(ctx, e.StartTimeout) })
	if e.readyErr != nil {
		return nil, e.readyErr
	}
	results, err := e.run(ctx, tasks, nil, progress)
	if err != nil {
		return nil, err
	}
	return results, e.reassign(ctx, tasks, results)
}

// run sends tasks[i] to workers[i], or to any worker if workers is nil. The result of a task whose named
// worker has stopped is the zero value.
func (e *Executor) run(ctx context.Context, tasks []measure.Task, workers []string, progress func(int)) ([]measure.TaskResult, error) {
	payloads := make([][]byte, len(tasks))
	// The workflow ID must be the same after a restart. The payloads are not, since gob numbers types in
	// the order in which a process meets them.
	id := sha256.New()
	for i, task := range tasks {
		var err error
		payloads[i], err = encode(task)
		if err != nil {
			return nil, err
		}
		_, _ = fmt.Fprintf(id, "%#v %v %v %#v\n", task.Files, task.Density, task.DDL, task.Part)
	}
	_, _ = fmt.Fprintf(id, "%q", workers)
	encoded, err := e.execute(ctx, fmt.Sprintf("weighbridge-%s-%x", e.name, id.Sum(nil)[:12]), payloads, workers, progress)
	results := make([]measure.TaskResult, len(encoded))
	for i := 0; i < len(encoded) && err == nil; i++ {
		if len(encoded[i]) > 0 {
			results[i], err = decode[measure.TaskResult](encoded[i])
		}
	}
	return results, err
}

func (e *Executor) awaitWorkers(ctx context.Context, timeout time.Duration) ([]string, error) {
	deadline := time.Now().Add(timeout)
	for {
		workers, err := e.workers(ctx)
		switch {
		case len(workers) > 0, ctx.Err() != nil:
			return workers, ctx.Err()
		case time.Now().Before(deadline):
			time.Sleep(pollInterval)
		case err != nil:
			return nil, e.describeError(err)
		default:
			return nil, e.noWorkerError()
		}
	}
}

// execute starts a workflow, or finds it by its ID, and waits for its results. It retries while Temporal
// may be restarting.
func (e *Executor) execute(
	parent context.Context, id string, payloads [][]byte, workers []string, progress func(int),
) (results [][]byte, err error) {
	ctx, stop := context.WithCancelCause(parent)
	var monitoring sync.WaitGroup
	monitoring.Go(func() { stop(e.monitor(ctx, id, len(payloads), progress)) })
	defer monitoring.Wait()
	defer stop(nil)

	for ; ctx.Err() == nil; time.Sleep(pollInterval) {
		run, err := e.client.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
			ID: id, TaskQueue: taskQueue, WorkflowExecutionTimeout: maxWorkflowTime,
			WorkflowIDReusePolicy:    enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE_FAILED_ONLY,
			WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
		}, workflowName, payloads, workers)
		if err == nil {
			err = run.Get(ctx, &results)
		}
		_, failed := errors.AsType[*temporal.WorkflowExecutionError](err)
		switch {
		case err == nil:
			e.started.Store(true)
			return results, nil
		case failed:
			return nil, fmt.Errorf("the workers could not finish: %w", err)
		case isRefusal(err):
			return nil, e.describeError(err)
		}
	}
	if !errors.Is(context.Cause(parent), ErrDetach) {
		cancelCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_ = e.client.CancelWorkflow(cancelCtx, id, "") // If this fails, the workflow finishes and nobody reads it.
	}
	return nil, context.Cause(ctx)
}

func isRefusal(err error) bool {
	_, denied := errors.AsType[*serviceerror.PermissionDenied](err)
	_, invalid := errors.AsType[*serviceerror.InvalidArgument](err)
	_, noNamespace := errors.AsType[*serviceerror.NamespaceNotFound](err)
	return denied || invalid || noNamespace
}

// monitor reports progress until ctx ends, or until Temporal or all the workers have been gone too long.
func (e *Executor) monitor(ctx context.Context, id string, tasks int, progress func(int)) error {
	began := time.Now()
	lastProgress, scheduledSince := began, began
	finished := 0
	for {
		// Long workflows are polled less often, as Temporal limits the rate of requests.
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(min(max(pollInterval, time.Since(began)/20), 20*pollInterval)):
		}
		requestCtx, cancel := context.WithTimeout(ctx, e.StartTimeout)
		state, _ := e.client.WorkflowService().DescribeWorkflowExecution(requestCtx, &workflowservice.DescribeWorkflowExecutionRequest{
			Namespace: e.namespace, Execution: &common.WorkflowExecution{WorkflowId: id},
		})
		cancel()
		pending := len(state.GetPendingActivities())
		if pending > 0 && tasks-pending > finished {
			finished, lastProgress = tasks-pending, time.Now()
			progress(finished)
		}
		// Temporal still lists a worker that has just stopped, but then nobody takes the workflow's first step.
		switch {
		case pending > 0:
			e.started.Store(true)
		case state.GetPendingWorkflowTask().GetState() != enums.PENDING_WORKFLOW_TASK_STATE_SCHEDULED:
			scheduledSince = time.Now()
		case time.Since(scheduledSince) > e.StartTimeout && !e.started.Load():
			return e.noWorkerError()
		}
		if time.Since(lastProgress) > e.StartTimeout {
			if _, err := e.awaitWorkers(ctx, outageFactor*e.StartTimeout); err != nil {
				return err
			}
			lastProgress = time.Now()
		}
	}
}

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
	pollEvery = 250 * time.Millisecond
	// outageFactor times the Patience is how long a count that is under way waits.
	outageFactor = 12
	// maxWorkflowTime ends the work of a count whose process has died.
	maxWorkflowTime = 7 * 24 * time.Hour
)

// ErrDetach is the cause for a count's context that leaves its workflows running, for a later count of
// the same name to find.
var ErrDetach = errors.New("the count will be taken up again")

// Farm is for one count. Another by the same name takes over whatever workflows this one began.
type Farm struct {
	*Cluster
	name    string
	ready   sync.Once
	unready error
	// begun is set once a worker has taken up any of the count.
	begun atomic.Bool
	// running lets Wait see the cancellations through.
	running sync.WaitGroup
}

// Farm makes a [measure.Farm].
func (c *Cluster) Farm(name string) *Farm { return &Farm{Cluster: c, name: name} }

// Wait returns once Temporal has been told of every cancelled workflow.
func (f *Farm) Wait() { f.running.Wait() }

// Run implements [measure.Farm] with one workflow, and more for files that their worker does not serve.
func (f *Farm) Run(ctx context.Context, tasks []measure.Task, done func(tasks int)) ([]measure.TaskResult, error) {
	f.running.Add(1)
	defer f.running.Done()
	if f.ready.Do(func() { _, f.unready = f.awaitWorkers(ctx, f.Patience) }); f.unready != nil {
		return nil, f.unready
	}
	results, err := f.run(ctx, tasks, nil, done)
	if err != nil {
		return nil, err
	}
	return results, f.handOver(ctx, tasks, results)
}

// run gives the tasks to any workers, or each to the one named for it. One that is gone leaves a zero result.
func (f *Farm) run(ctx context.Context, tasks []measure.Task, workers []string, done func(int)) ([]measure.TaskResult, error) {
	// The ID leaves out gob's numbers for types, which depend on what a process has encoded before.
	payloads, id := make([][]byte, len(tasks)), sha256.New()
	for i, task := range tasks {
		var err error
		if payloads[i], err = pack(task); err != nil {
			return nil, err
		}
		_, _ = fmt.Fprintf(id, "%#v %v %#v\n", task.Files, task.Density, task.Chunks)
	}
	_, _ = fmt.Fprintf(id, "%q", workers)
	packed, err := f.execute(ctx, fmt.Sprintf("weighbridge-%s-%x", f.name, id.Sum(nil)[:12]), payloads, workers, done)
	results := make([]measure.TaskResult, len(packed))
	for i := 0; i < len(packed) && err == nil; i++ {
		if len(packed[i]) > 0 {
			results[i], err = unpack[measure.TaskResult](packed[i])
		}
	}
	return results, err
}

func (f *Farm) awaitWorkers(ctx context.Context, patience time.Duration) ([]string, error) {
	for deadline := time.Now().Add(patience); ; {
		workers, err := f.workers(ctx)
		switch {
		case len(workers) > 0, ctx.Err() != nil:
			return workers, ctx.Err()
		case time.Now().Before(deadline):
			time.Sleep(pollEvery)
		case err != nil:
			return nil, f.explain(err)
		default:
			return nil, f.noWorker()
		}
	}
}

// execute starts a workflow, or finds it by its ID, and asks again for as long as Temporal may be restarting.
func (f *Farm) execute(parent context.Context, id string, payloads [][]byte, workers []string, done func(int)) (results [][]byte, err error) {
	ctx, stop := context.WithCancelCause(parent)
	var following sync.WaitGroup
	following.Go(func() { stop(f.follow(ctx, id, len(payloads), done)) })
	defer following.Wait()
	defer stop(nil)

	for ; ctx.Err() == nil; time.Sleep(pollEvery) {
		run, err := f.client.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
			ID: id, TaskQueue: taskQueue, WorkflowExecutionTimeout: maxWorkflowTime,
			WorkflowIDReusePolicy:    enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE_FAILED_ONLY,
			WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
		}, workflowName, payloads, workers)
		if err == nil {
			err = run.Get(ctx, &results)
		}
		if _, failed := errors.AsType[*temporal.WorkflowExecutionError](err); failed {
			return nil, fmt.Errorf("the workers could not finish: %w", err)
		} else if err == nil {
			f.begun.Store(true)
			return results, nil
		} else if isRefusal(err) {
			return nil, f.explain(err)
		}
	}
	if !errors.Is(context.Cause(parent), ErrDetach) {
		telling, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_ = f.client.CancelWorkflow(telling, id, "") // if this is not heard, the workflow runs to its end unread
	}
	return nil, context.Cause(ctx)
}

func isRefusal(err error) bool {
	_, denied := errors.AsType[*serviceerror.PermissionDenied](err)
	_, invalid := errors.AsType[*serviceerror.InvalidArgument](err)
	_, noNamespace := errors.AsType[*serviceerror.NamespaceNotFound](err)
	return denied || invalid || noNamespace
}

// follow reports progress until ctx ends, or until Temporal or all the workers have been gone too long.
func (f *Farm) follow(ctx context.Context, id string, tasks int, done func(int)) error {
	finished, moved, offered := 0, time.Now(), time.Now()
	// Long workflows are asked about less often, as Temporal limits the rate of requests.
	for began := moved; ; {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(min(max(pollEvery, time.Since(began)/20), 20*pollEvery)):
		}
		asking, cancel := context.WithTimeout(ctx, f.Patience)
		state, _ := f.client.WorkflowService().DescribeWorkflowExecution(asking, &workflowservice.DescribeWorkflowExecutionRequest{
			Namespace: f.namespace, Execution: &common.WorkflowExecution{WorkflowId: id},
		})
		cancel()
		if pending := len(state.GetPendingActivities()); pending > 0 && tasks-pending > finished {
			finished, moved = tasks-pending, time.Now()
			done(finished)
		}
		// Temporal still lists a worker that has just stopped, but then nobody takes the workflow's first step.
		switch {
		case len(state.GetPendingActivities()) > 0:
			f.begun.Store(true)
		case state.GetPendingWorkflowTask().GetState() != enums.PENDING_WORKFLOW_TASK_STATE_SCHEDULED:
			offered = time.Now()
		case time.Since(offered) > f.Patience && !f.begun.Load():
			return f.noWorker()
		}
		if time.Since(moved) > f.Patience {
			if _, err := f.awaitWorkers(ctx, outageFactor*f.Patience); err != nil {
				return err
			}
			moved = time.Now()
		}
	}
}

package cluster

import (
	"context"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/weighbridge/weighbridge/measure"
)

const (
	// The number in these names changes with the meaning of a task, so that versions never mix.
	taskQueue    = "weighbridge-2"
	workflowName = "weighbridge.FanOut"
	activityName = "weighbridge.Perform"

	// A worker that has died loses its task after heartbeatTimeout.
	heartbeatEvery   = time.Second
	heartbeatTimeout = 5 * time.Second
	// maxTaskTime is enough to decompress a terabyte.
	maxTaskTime = 24 * time.Hour
	maxAttempts = 10
)

// Work does tasks, so many at a time, with the FS and Pool of opts, until ctx ends.
func (c *Cluster) Work(ctx context.Context, opts measure.Options, tasksAtOnce int) error {
	if err := c.checkReachable(ctx); err != nil {
		return err
	}
	failed := make(chan error, 1)
	w := worker.New(c.client, taskQueue, worker.Options{
		MaxConcurrentActivityExecutionSize: tasksAtOnce,
		// Every task is long, so none should go to a worker merely because it ran the workflow.
		DisableEagerActivities: true,
		OnFatalError:           func(err error) { failed <- err },
	})
	w.RegisterWorkflowWithOptions(fanOut, workflow.RegisterOptions{Name: workflowName})
	w.RegisterActivityWithOptions(func(ctx context.Context, task []byte) ([]byte, error) { return perform(ctx, task, opts) },
		activity.RegisterOptions{Name: activityName})
	if err := w.Start(); err != nil {
		return c.explain(err)
	}
	defer w.Stop()
	select {
	case <-ctx.Done():
		return nil
	case err := <-failed:
		return c.explain(err)
	}
}

func fanOut(ctx workflow.Context, tasks [][]byte) ([][]byte, error) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: maxTaskTime, HeartbeatTimeout: heartbeatTimeout,
		RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: maxAttempts, MaximumInterval: heartbeatTimeout},
	})
	futures := make([]workflow.Future, len(tasks))
	for i, task := range tasks {
		futures[i] = workflow.ExecuteActivity(ctx, activityName, task)
	}
	results := make([][]byte, len(tasks))
	for i, future := range futures {
		if err := future.Get(ctx, &results[i]); err != nil {
			return nil, err
		}
	}
	return results, nil
}

func perform(ctx context.Context, data []byte, opts measure.Options) ([]byte, error) {
	task, err := unpack[measure.Task](data)
	if err != nil {
		return nil, temporal.NewNonRetryableApplicationError("the task cannot be read", "", err)
	}
	beating, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		for tick := time.Tick(heartbeatEvery); ; {
			select {
			case <-tick:
				activity.RecordHeartbeat(ctx)
			case <-beating.Done():
				return
			}
		}
	}()
	result, err := measure.Perform(ctx, task, opts)
	if err != nil {
		return nil, err
	}
	return packResult(result)
}

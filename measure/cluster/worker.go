package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/weighbridge/weighbridge/measure"
)

const (
	// The number in taskQueue changes whenever the encoding or meaning of a task does, so that a worker
	// never gets a task from another version.
	taskQueue    = "weighbridge-4"
	workflowName = "weighbridge.FanOut"
	activityName = "weighbridge.Perform"

	// A worker that has died loses its task after heartbeatTimeout.
	heartbeatInterval = time.Second
	heartbeatTimeout  = 5 * time.Second
	// maxTaskTime is enough to decompress a terabyte.
	maxTaskTime = 24 * time.Hour
	maxAttempts = 10

	// A worker accepts tasks from its own queue at once, however busy it is. A worker that has not
	// accepted one within pickupTimeout has stopped.
	maxAssignedTasks = 1 << 12
	pickupTimeout    = 10 * time.Second
)

// ownQueue names the task queue that only one worker polls.
func ownQueue(worker string) string { return taskQueue + "@" + worker }

// Work runs a worker until ctx ends. It does up to tasksAtOnce tasks at a time, with the FS and Pool of
// opts.
func (c *Cluster) Work(ctx context.Context, opts measure.Options, tasksAtOnce int) error {
	if _, err := c.workers(ctx); err != nil {
		return c.describeError(err)
	}
	host, _ := os.Hostname()
	name := host + "-" + rand.Text()
	slots := make(chan struct{}, tasksAtOnce)
	failed := make(chan error, 2)
	doTask := func(ctx context.Context, task []byte) ([]byte, error) { return perform(ctx, task, opts, slots) }
	for queue, capacity := range map[string]int{taskQueue: tasksAtOnce, ownQueue(name): maxAssignedTasks} {
		w := worker.New(c.client, queue, worker.Options{
			Identity: name, MaxConcurrentActivityExecutionSize: capacity, DisableWorkflowWorker: queue != taskQueue,
			// Every task is long, so none should go to a worker merely because it ran the workflow.
			DisableEagerActivities: true,
			OnFatalError:           func(err error) { failed <- err },
		})
		if queue == taskQueue {
			w.RegisterWorkflowWithOptions(fanOut, workflow.RegisterOptions{Name: workflowName})
		}
		w.RegisterActivityWithOptions(doTask, activity.RegisterOptions{Name: activityName})
		if err := w.Start(); err != nil {
			return c.describeError(err)
		}
		defer w.Stop()
	}
	select {
	case <-ctx.Done():
		return nil
	case err := <-failed:
		return c.describeError(err)
	}
}

// fanOut is the workflow. It runs each task as an activity, on workers[i] if workers are named.
func fanOut(ctx workflow.Context, tasks [][]byte, workers []string) ([][]byte, error) {
	options := workflow.ActivityOptions{
		StartToCloseTimeout: maxTaskTime, HeartbeatTimeout: heartbeatTimeout,
		RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: maxAttempts, MaximumInterval: heartbeatTimeout},
	}
	futures := make([]workflow.Future, len(tasks))
	for i, task := range tasks {
		if len(workers) > 0 {
			options.TaskQueue, options.ScheduleToStartTimeout = ownQueue(workers[i]), pickupTimeout
		}
		futures[i] = workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, options), activityName, task)
	}
	results := make([][]byte, len(tasks))
	for i, future := range futures {
		if err := future.Get(ctx, &results[i]); err != nil && !wasNotPickedUp(err) {
			return nil, err
		}
	}
	return results, nil
}

func wasNotPickedUp(err error) bool {
	timeout, ok := errors.AsType[*temporal.TimeoutError](err)
	return ok && timeout.TimeoutType() == enums.TIMEOUT_TYPE_SCHEDULE_TO_START
}

// perform is the activity. It sends heartbeats while it waits for a slot and does the task. A worker's two
// queues share the slots.
func perform(ctx context.Context, data []byte, opts measure.Options, slots chan struct{}) ([]byte, error) {
	task, err := decode[measure.Task](data)
	if err != nil {
		return nil, temporal.NewNonRetryableApplicationError("the task cannot be read", "", err)
	}
	heartbeatCtx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		tick := time.Tick(heartbeatInterval)
		for {
			select {
			case <-tick:
				activity.RecordHeartbeat(ctx)
			case <-heartbeatCtx.Done():
				return
			}
		}
	}()
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	result, err := measure.Perform(ctx, task, opts)
	if err != nil {
		return nil, err
	}
	return encodeResult(result)
}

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
	// The number in these names changes with the meaning of a task, so that versions never mix.
	taskQueue    = "weighbridge-3"
	workflowName = "weighbridge.FanOut"
	activityName = "weighbridge.Perform"

	// A worker that has died loses its task after heartbeatTimeout.
	heartbeatEvery   = time.Second
	heartbeatTimeout = 5 * time.Second
	// maxTaskTime is enough to decompress a terabyte.
	maxTaskTime = 24 * time.Hour
	maxAttempts = 10

	// A worker takes what is handed to it by name at once, however busy, so one that does not is gone.
	maxHandedTasks = 1 << 12
	takingTimeout  = 10 * time.Second
)

func ownQueue(worker string) string { return taskQueue + "@" + worker }

// Work does tasks, so many at a time, with the FS and Pool of opts, until ctx ends.
func (c *Cluster) Work(ctx context.Context, opts measure.Options, tasksAtOnce int) error {
	if err := c.checkReachable(ctx); err != nil {
		return err
	}
	host, _ := os.Hostname()
	name, slots, failed := host+"-"+rand.Text(), make(chan struct{}, tasksAtOnce), make(chan error, 2)
	for queue, taken := range map[string]int{taskQueue: tasksAtOnce, ownQueue(name): maxHandedTasks} {
		w := worker.New(c.client, queue, worker.Options{
			Identity: name, MaxConcurrentActivityExecutionSize: taken, DisableWorkflowWorker: queue != taskQueue,
			// Every task is long, so none should go to a worker merely because it ran the workflow.
			DisableEagerActivities: true,
			OnFatalError:           func(err error) { failed <- err },
		})
		if queue == taskQueue {
			w.RegisterWorkflowWithOptions(fanOut, workflow.RegisterOptions{Name: workflowName})
		}
		w.RegisterActivityWithOptions(func(ctx context.Context, task []byte) ([]byte, error) { return perform(ctx, task, opts, slots) },
			activity.RegisterOptions{Name: activityName})
		if err := w.Start(); err != nil {
			return c.explain(err)
		}
		defer w.Stop()
	}
	select {
	case <-ctx.Done():
		return nil
	case err := <-failed:
		return c.explain(err)
	}
}

// fanOut gives each task to the worker named for it, if any are named.
func fanOut(ctx workflow.Context, tasks [][]byte, workers []string) ([][]byte, error) {
	options := workflow.ActivityOptions{
		StartToCloseTimeout: maxTaskTime, HeartbeatTimeout: heartbeatTimeout,
		RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: maxAttempts, MaximumInterval: heartbeatTimeout},
	}
	futures := make([]workflow.Future, len(tasks))
	for i, task := range tasks {
		if len(workers) > 0 {
			options.TaskQueue, options.ScheduleToStartTimeout = ownQueue(workers[i]), takingTimeout
		}
		futures[i] = workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, options), activityName, task)
	}
	results := make([][]byte, len(tasks))
	for i, future := range futures {
		if err := future.Get(ctx, &results[i]); err != nil && !wasNotTaken(err) {
			return nil, err
		}
	}
	return results, nil
}

func wasNotTaken(err error) bool {
	timeout, ok := errors.AsType[*temporal.TimeoutError](err)
	return ok && timeout.TimeoutType() == enums.TIMEOUT_TYPE_SCHEDULE_TO_START
}

// perform waits for one of the slots, which a worker's two queues share.
func perform(ctx context.Context, data []byte, opts measure.Options, slots chan struct{}) ([]byte, error) {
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
	return packResult(result)
}

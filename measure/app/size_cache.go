package app

import (
	"context"
	"slices"
	"sync"
	"time"
)

const (
	// The cache keeps the sizes of this many plans, or of as many as have this many tables together.
	maxSizedPlans  = 64
	maxSizedTables = 100_000
	// retrySizesAfter is how long a failure to read a file is remembered.
	retrySizesAfter = 30 * time.Second
	// abandonAfter ends a job that nobody asks about, since packed files are read to their ends.
	abandonAfter = time.Minute
	// maxSizings is low because each holds its samples in memory, and above 1 so that a small plan can overtake a slow one.
	maxSizings = 2
)

// sizeCache has the loaded sizes of the plans that were last asked for, and the jobs that are computing some.
type sizeCache struct {
	slots *slotQueue

	mu sync.Mutex
	// jobs has the most recently used last.
	jobs []*sizeJob
}

// sizeJob is the sizing of one plan.
type sizeJob struct {
	// key is equal for jobs with the same result, and scope for those of one page as its files change.
	key, scope string
	tables     int
	cancel     context.CancelFunc
	// waiters and released belong to the cache's mutex.
	waiters  int
	released time.Time

	// done closes once the fields below it are set.
	done  chan struct{}
	ended time.Time
	sizes planSizes
	err   error
}

func (j *sizeJob) finish(sizes planSizes, err error) {
	j.sizes, j.err, j.ended = sizes, err, time.Now()
	close(j.done)
	j.cancel()
}

func (j *sizeJob) isDone() bool {
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}

func (j *sizeJob) isExpired() bool {
	return j.isDone() && (j.err != nil || j.sizes.readFailed) && time.Since(j.ended) > retrySizesAfter
}

// acquire returns the job for a key, which is not cancelled until it is released. If the job is new, the
// caller gets its context and must finish it. A new job cancels those of its scope that nobody waits for.
func (c *sizeCache) acquire(parent context.Context, key, scope string, tables int) (job *sizeJob, ctx context.Context) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.jobs = slices.DeleteFunc(c.jobs, (*sizeJob).isExpired)
	i := slices.IndexFunc(c.jobs, func(j *sizeJob) bool { return j.key == key })
	if i >= 0 {
		job = c.jobs[i]
		c.jobs = slices.Delete(c.jobs, i, i+1)
	} else {
		job = &sizeJob{key: key, scope: scope, tables: tables, done: make(chan struct{})}
		ctx, job.cancel = context.WithCancel(parent)
		c.makeRoom(job)
	}
	job.waiters++
	c.jobs = append(c.jobs, job)
	return job, ctx
}

func (c *sizeCache) makeRoom(newest *sizeJob) {
	plans, tables := 1, newest.tables
	for i, job := range slices.Backward(slices.Clone(c.jobs)) {
		isSuperseded := job.scope == newest.scope && !job.isDone()
		if job.waiters == 0 && (isSuperseded || plans >= maxSizedPlans || tables+job.tables > maxSizedTables) {
			job.cancel()
			c.jobs = slices.Delete(c.jobs, i, i+1)
			continue
		}
		plans++
		tables += job.tables
	}
}

func (c *sizeCache) release(job *sizeJob) {
	c.mu.Lock()
	defer c.mu.Unlock()
	job.waiters--
	job.released = time.Now()
	if job.waiters == 0 && !job.isDone() {
		time.AfterFunc(abandonAfter, func() { c.dropIfAbandoned(job) })
	}
}

func (c *sizeCache) dropIfAbandoned(job *sizeJob) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if job.waiters == 0 && !job.isDone() && time.Since(job.released) >= abandonAfter {
		job.cancel()
		c.jobs = slices.DeleteFunc(c.jobs, func(other *sizeJob) bool { return other == job })
	}
}

package app

import (
	"context"
	"sync/atomic"
	"time"
)

// sleepPerPoller keeps the goroutines of one pollLimiter to about a thousand polls a second. Without
// a limit, some thousands of waiting runs would take every core.
const sleepPerPoller = time.Millisecond

// pollLimiter lengthens the sleep between polls when very many goroutines are polling.
type pollLimiter struct{ sleeping atomic.Int64 }

// sleep waits for at least that long, or until ctx ends.
func (p *pollLimiter) sleep(ctx context.Context, least time.Duration) {
	defer p.sleeping.Add(-1)
	sleep(ctx, max(least, time.Duration(p.sleeping.Add(1))*sleepPerPoller))
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

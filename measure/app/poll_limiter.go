package app

import (
	"context"
	"sync/atomic"
	"time"
)

// sleepPerPoller keeps all the pollers of one kind to about a thousand polls a second. Without it,
// some thousands of waiting runs would take every core.
const sleepPerPoller = time.Millisecond

// pollLimiter counts those that rest between two polls.
type pollLimiter struct{ sleeping atomic.Int64 }

// sleep sleeps for least, or longer if very many do.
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

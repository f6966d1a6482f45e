package app

import (
	"context"
	"sync/atomic"
	"time"
)

// restPerPoller keeps all the pollers of one kind to about a thousand polls a second. Without it,
// some thousands of waiting runs would take every core.
const restPerPoller = time.Millisecond

// pollers counts those that rest between two polls.
type pollers struct{ resting atomic.Int64 }

// rest sleeps for least, or longer if very many do.
func (p *pollers) rest(ctx context.Context, least time.Duration) {
	defer p.resting.Add(-1)
	sleep(ctx, max(least, time.Duration(p.resting.Add(1))*restPerPoller))
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

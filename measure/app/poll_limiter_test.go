package app

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestPollersSlowDownOnlyWhenThereAreThousands(t *testing.T) {
	for count, wantASecond := range map[int]int64{10: 10, 5000: 1000} {
		synctest.Test(t, func(t *testing.T) {
			const seconds = 30
			ctx, cancel := context.WithTimeout(t.Context(), seconds*time.Second)
			defer cancel()
			var p pollLimiter
			var polls atomic.Int64
			var group sync.WaitGroup
			for range count {
				group.Go(func() {
					for p.sleep(ctx, time.Second); ctx.Err() == nil; p.sleep(ctx, time.Second) {
						polls.Add(1)
					}
				})
			}
			group.Wait()
			got := polls.Load() / seconds
			if got < wantASecond*8/10 || got > wantASecond*12/10 {
				t.Errorf("%d pollers made %d polls a second, want about %d", count, got, wantASecond)
			}
		})
	}
}

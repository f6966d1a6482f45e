package app

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"
)

func TestTheSizeCacheIsBounded(t *testing.T) {
	for tables, want := range map[int]int{1: maxSizedPlans, maxSizedTables / 4: 4} {
		var c sizeCache
		for i := range 3 * maxSizedPlans {
			for _, key := range []string{"often", fmt.Sprint(i)} {
				job, ctx := c.acquire(t.Context(), key, "", tables)
				if ctx != nil {
					job.finish(planSizes{}, nil)
				}
				if (ctx != nil) != (i == 0 || key != "often") {
					t.Fatalf("in round %d, %s is new: %t", i, key, ctx != nil)
				}
				c.release(job)
			}
		}
		if len(c.jobs) != want {
			t.Errorf("it keeps %d plans of %d tables, want %d", len(c.jobs), tables, want)
		}
	}
}

func TestASizingEndsWhenNobodyWantsIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c sizeCache
		_, awaited := c.acquire(t.Context(), "awaited", "page", 1)
		job, superseded := c.acquire(t.Context(), "superseded", "page", 1)
		c.release(job)
		job, newest := c.acquire(t.Context(), "newest", "page", 1)
		c.release(job)
		time.Sleep(abandonAfter - time.Second)
		job, _ = c.acquire(t.Context(), "newest", "page", 1)
		c.release(job)
		time.Sleep(abandonAfter - time.Second)
		if superseded.Err() == nil || newest.Err() != nil {
			t.Errorf("the earlier job has %v, and the one that was asked for again %v", superseded.Err(), newest.Err())
		}
		time.Sleep(2 * time.Second)
		if newest.Err() == nil || awaited.Err() != nil {
			t.Errorf("the abandoned job has %v, and the awaited one %v", newest.Err(), awaited.Err())
		}
	})
}

func TestAFailedReadIsTriedAgainLater(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c sizeCache
		for _, failed := range []bool{false, true} {
			job, _ := c.acquire(t.Context(), fmt.Sprint(failed), "", 1)
			job.finish(planSizes{readFailed: failed}, nil)
			time.Sleep(retrySizesAfter + time.Second)
			if _, ctx := c.acquire(t.Context(), fmt.Sprint(failed), "", 1); (ctx != nil) != failed {
				t.Errorf("failed: %t, sampled again: %t", failed, ctx != nil)
			}
		}
	})
}

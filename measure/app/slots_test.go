package app

import (
	"slices"
	"testing"
	"testing/synctest"
)

func TestSlotsAreGrantedInOrderAndNotAfterRelease(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue := newSlotQueue(2)
		var requests []*slot
		for range 5 {
			requests = append(requests, queue.request(t.Context()))
		}
		expect := func(want ...int) {
			t.Helper()
			synctest.Wait()
			var granted []int
			for i, request := range requests {
				select {
				case <-request.granted:
					granted = append(granted, i)
				default:
				}
			}
			if !slices.Equal(granted, want) {
				t.Fatalf("granted %v, want %v", granted, want)
			}
		}
		expect(0, 1)
		requests[2].release()
		expect(0, 1)
		requests[1].release()
		expect(0, 1, 3)
		requests[1].release()
		expect(0, 1, 3)
		requests[0].release()
		expect(0, 1, 3, 4)
	})
}

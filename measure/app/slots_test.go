package app

import (
	"slices"
	"testing"
	"testing/synctest"
)

func TestALaneAdmitsInOrderAndSkipsThoseWhoLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newSlotQueue(2)
		var places []stage
		for range 5 {
			places = append(places, joinLane(t.Context(), l))
		}
		expect := func(want ...int) {
			t.Helper()
			synctest.Wait()
			var admitted []int
			for i, place := range places {
				select {
				case <-place.admitted:
					admitted = append(admitted, i)
				default:
				}
			}
			if !slices.Equal(admitted, want) {
				t.Fatalf("admitted %v, want %v", admitted, want)
			}
		}
		expect(0, 1)
		places[2].leave()
		expect(0, 1)
		places[1].leave()
		expect(0, 1, 3)
		places[1].leave()
		expect(0, 1, 3)
		places[0].leave()
		expect(0, 1, 3, 4)
	})
}

package app

import (
	"context"
	"sync"
)

// slotQueue admits a few runs at a time, in the order in which they joined it. A semaphore would admit
// them in the order in which their goroutines happened to start.
type slotQueue struct {
	mu      sync.Mutex
	free    int
	waiting []*ticket
}

type ticket struct {
	admitted chan struct{}
	left     bool
}

func newSlotQueue(slots int) *slotQueue { return &slotQueue{free: slots} }

// join takes a place in the lane. The channel closes on admission; the place, or the slot, is given
// up when ctx ends, so a cancelled run frees its slot even if its read never returns.
func (l *slotQueue) join(ctx context.Context) <-chan struct{} {
	t := &ticket{admitted: make(chan struct{})}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.waiting = append(l.waiting, t)
	l.admit()
	context.AfterFunc(ctx, func() { l.leave(t) })
	return t.admitted
}

func (l *slotQueue) leave(t *ticket) {
	l.mu.Lock()
	defer l.mu.Unlock()
	t.left = true
	select {
	case <-t.admitted:
		l.free++
		l.admit()
	default:
	}
}

func (l *slotQueue) admit() {
	for l.free > 0 && len(l.waiting) > 0 {
		next := l.waiting[0]
		l.waiting = l.waiting[1:]
		if !next.left {
			l.free--
			close(next.admitted)
		}
	}
}

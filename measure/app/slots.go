package app

import (
	"context"
	"sync"
)

// slotQueue is a semaphore that grants its slots in the order of the calls to request. With an
// ordinary semaphore, the order would be that in which the goroutines happened to start.
type slotQueue struct {
	mu      sync.Mutex
	free    int
	waiting []*slot
}

// slot is a place in a slotQueue, which becomes one of its slots when granted closes.
type slot struct {
	granted chan struct{}
	// release gives up the slot or the slot. It may be called more than once.
	release context.CancelFunc
	// released belongs to the queue's mutex.
	released bool
}

func newSlotQueue(slots int) *slotQueue { return &slotQueue{free: slots} }

// request joins the queue without blocking. The slot is also released when ctx ends, so a cancelled
// run frees its slot even if its read never returns.
func (q *slotQueue) request(ctx context.Context) *slot {
	ctx, release := context.WithCancel(ctx)
	s := &slot{granted: make(chan struct{}), release: release}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = append(q.waiting, s)
	q.grant()
	context.AfterFunc(ctx, func() { q.release(s) })
	return s
}

// wait reports whether the slot was granted before ctx ended.
func (s *slot) wait(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-s.granted:
		return true
	}
}

func (q *slotQueue) release(s *slot) {
	q.mu.Lock()
	defer q.mu.Unlock()
	s.released = true
	select {
	case <-s.granted:
		q.free++
		q.grant()
	default:
	}
}

func (q *slotQueue) grant() {
	for q.free > 0 && len(q.waiting) > 0 {
		next := q.waiting[0]
		q.waiting = q.waiting[1:]
		if !next.released {
			q.free--
			close(next.granted)
		}
	}
}

package blocks

import (
	"container/list"
	"time"
)

// Reason says why a group was released.
type Reason string

// The reasons, as they appear in JSON.
const (
	ReachedCount Reason = "count"
	ReachedAge   Reason = "age"
	WentIdle     Reason = "idle"
	BufferFull   Reason = "full"
	InputEnded   Reason = "end"
)

// BatchLimits say when a group is released: at whichever it reaches first. One that is 0 does not apply.
type BatchLimits struct {
	Records int
	// Age counts from a group's first value, and Idle from its last.
	Age, Idle time.Duration
	// When all groups together reach Buffered values or BufferedBytes, the oldest is released.
	Buffered, BufferedBytes int
}

// Buffer groups values by key, and releases each group in the order that its values came. It has no
// clock or goroutine of its own: the owner calls Expire at the Deadline.
type Buffer[K comparable, V any] struct {
	limits  BatchLimits
	release func(key K, values []V, reason Reason) error
	groups  map[K]*group[K, V]
	// byAge and byIdleness have the group that is due first at the front.
	byAge, byIdleness list.List
	values, bytes     int
}

type group[K comparable, V any] struct {
	key           K
	values        []V
	bytes         int
	first, last   time.Time
	aging, idling *list.Element
}

// NewBuffer makes a Buffer whose methods return the errors of release.
func NewBuffer[K comparable, V any](limits BatchLimits, release func(key K, values []V, reason Reason) error) *Buffer[K, V] {
	return &Buffer[K, V]{limits: limits, release: release, groups: map[K]*group[K, V]{}}
}

// Add takes a value and its size. Groups that were due by now should have been expired first.
func (b *Buffer[K, V]) Add(now time.Time, key K, value V, bytes int) error {
	g := b.groups[key]
	if g == nil {
		g = &group[K, V]{key: key, first: now}
		g.aging, g.idling = b.byAge.PushBack(g), b.byIdleness.PushBack(g)
		b.groups[key] = g
	}
	g.values = append(g.values, value)
	g.bytes += bytes
	g.last = now
	b.values++
	b.bytes += bytes
	b.byIdleness.MoveToBack(g.idling)
	if len(g.values) == b.limits.Records {
		if err := b.drop(g, ReachedCount); err != nil {
			return err
		}
	}
	for reached(b.values, b.limits.Buffered) || reached(b.bytes, b.limits.BufferedBytes) {
		if err := b.drop(b.front(&b.byAge), BufferFull); err != nil {
			return err
		}
	}
	return nil
}

func reached(amount, limit int) bool { return limit > 0 && amount >= limit }

// Deadline is when the next group is due, or zero if none ever will be.
func (b *Buffer[K, V]) Deadline() time.Time {
	_, _, at := b.due()
	return at
}

func (b *Buffer[K, V]) due() (g *group[K, V], reason Reason, at time.Time) {
	oldest, idlest := b.front(&b.byAge), b.front(&b.byIdleness)
	if oldest != nil && b.limits.Age > 0 {
		g, reason, at = oldest, ReachedAge, oldest.first.Add(b.limits.Age)
	}
	if idlest != nil && b.limits.Idle > 0 && (g == nil || idlest.last.Add(b.limits.Idle).Before(at)) {
		g, reason, at = idlest, WentIdle, idlest.last.Add(b.limits.Idle)
	}
	return g, reason, at
}

// Expire releases the groups that are due by now.
func (b *Buffer[K, V]) Expire(now time.Time) error {
	for g, reason, at := b.due(); g != nil && !at.After(now); g, reason, at = b.due() {
		if err := b.drop(g, reason); err != nil {
			return err
		}
	}
	return nil
}

// Flush releases every group, the oldest first.
func (b *Buffer[K, V]) Flush() error {
	for g := b.front(&b.byAge); g != nil; g = b.front(&b.byAge) {
		if err := b.drop(g, InputEnded); err != nil {
			return err
		}
	}
	return nil
}

func (b *Buffer[K, V]) front(order *list.List) (g *group[K, V]) {
	first := order.Front()
	if first != nil {
		g, _ = first.Value.(*group[K, V])
	}
	return g
}

func (b *Buffer[K, V]) drop(g *group[K, V], reason Reason) error {
	delete(b.groups, g.key)
	b.byAge.Remove(g.aging)
	b.byIdleness.Remove(g.idling)
	b.values -= len(g.values)
	b.bytes -= g.bytes
	return b.release(g.key, g.values, reason)
}

package archive

import (
	"context"
	"slices"
	"sync"

	"github.com/weighbridge/weighbridge/measure/storage"
)

const (
	// A budget has one half for windows up to ordinaryWindowBytes, which covers the default of every compressor, and
	// one for larger windows. An ordinary file thus never waits for a large window.
	ordinaryWindowBytes = 8 << 20
	halfBudgetBytes     = 256 << 20
	// maxAccountBytes bounds the memory for one file's decompression windows, where compressed layers are nested.
	maxAccountBytes = 1 << 30
)

var errNestedWindows = storage.Errorf(storage.StatusTooLarge,
	"needs more than 1 GiB of memory to decompress all its layers at once; unpack the outer ones first")

// Budget bounds the memory of the decompression windows that are in use at once. A window is the recent output that a
// decoder keeps to copy from. The zero Budget is ready to use.
//
// A file holds the window of an outer layer while it asks for that of an inner one, so all holders could end up
// waiting for each other. To prevent that deadlock, the oldest holder never waits, and may exceed the budget.
type Budget struct {
	mu sync.Mutex
	// used is the bytes reserved for ordinary windows, and for large ones.
	used [2]int64
	// holders are the accounts that hold memory, oldest first.
	holders []*Account
	// released is closed at the next release, and is nil while nobody waits.
	released chan struct{}
	idle     idleDecoders
}

// Account is the share of a Budget that one file's decoders hold. It is for one goroutine at a time.
type Account struct {
	budget *Budget
	ctx    context.Context
	pause  func(wait func()) error
	// heldBytes is guarded by the budget's mutex.
	heldBytes    int64
	reservations []*reservation
}

// NewAccount opens an account, whose waits for memory end when ctx does. Unless pause is nil, each wait runs inside
// it, so that the caller can release its CPU slot meanwhile.
func (b *Budget) NewAccount(ctx context.Context, pause func(wait func()) error) *Account {
	if pause == nil {
		pause = func(wait func()) error {
			wait()
			return nil
		}
	}
	return &Account{budget: b, ctx: ctx, pause: pause}
}

// Scope returns a function that closes the decoders, and releases the memory, that the account acquires between now
// and the call of that function. Scopes nest.
func (a *Account) Scope() (end func()) {
	start := len(a.reservations)
	return func() {
		for _, r := range a.reservations[start:] {
			r.close()
		}
		a.reservations = slices.Delete(a.reservations, start, len(a.reservations))
	}
}

// Reserve waits until the budget has room for a buffer, and holds that room until the end of the current scope.
func (a *Account) Reserve(bytes int64) error { return a.newReservation(func() {}).grow(bytes) }

// reservation is the part of a budget that is held for one window or buffer.
type reservation struct {
	account *Account
	bytes   int64
	// onClose tells the reservation's owner to drop the memory.
	onClose func()
}

func (a *Account) newReservation(onClose func()) *reservation {
	r := &reservation{account: a, onClose: onClose}
	a.reservations = append(a.reservations, r)
	return r
}

func (r *reservation) close() {
	r.onClose()
	b := r.account.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	r.resize(0)
}

// grow enlarges the reservation to at least the given size, and waits if the budget has no room.
func (r *reservation) grow(bytes int64) error {
	if bytes <= r.bytes {
		return nil
	}
	released, err := r.tryGrow(bytes)
	if released == nil {
		return err
	}
	ctx := r.account.ctx
	paused := r.account.pause(func() {
		for released != nil {
			select {
			case <-released:
				released, err = r.tryGrow(bytes)
			case <-ctx.Done():
				released, err = nil, ctx.Err()
			}
		}
	})
	if err != nil {
		return err
	}
	return paused
}

// tryGrow resizes the reservation if the budget has room. Otherwise it returns a channel that
// closes at the next release.
func (r *reservation) tryGrow(bytes int64) (released <-chan struct{}, err error) {
	a, b := r.account, r.account.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	if a.heldBytes-r.bytes+bytes > maxAccountBytes {
		return nil, errNestedWindows
	}
	used := *b.half(bytes)
	isOldest := len(b.holders) > 0 && b.holders[0] == a
	if used == 0 || used+bytes <= halfBudgetBytes || isOldest {
		r.resize(bytes)
		return nil, nil
	}
	if b.released == nil {
		b.released = make(chan struct{})
	}
	return b.released, nil
}

// resize changes the reservation's size and the budget's totals. The caller must hold the budget's mutex.
func (r *reservation) resize(bytes int64) {
	a, b := r.account, r.account.budget
	if r.bytes > 0 && b.released != nil {
		close(b.released)
		b.released = nil
	}
	wasHolder := a.heldBytes > 0
	*b.half(r.bytes) -= r.bytes
	*b.half(bytes) += bytes
	a.heldBytes += bytes - r.bytes
	r.bytes = bytes
	isHolder := a.heldBytes > 0
	switch {
	case isHolder && !wasHolder:
		b.holders = append(b.holders, a)
	case wasHolder && !isHolder:
		b.holders = slices.DeleteFunc(b.holders, func(holder *Account) bool { return holder == a })
	}
}

func (b *Budget) half(windowBytes int64) *int64 {
	if windowBytes > ordinaryWindowBytes {
		return &b.used[1]
	}
	return &b.used[0]
}

package osfile

import "golang.org/x/sys/unix"

// prefetchBytes is the usual read-ahead size. Linux shortens a larger request, so a long range takes many.
const prefetchBytes = 128 << 10

// Advise tells the kernel that a range will be read in order, and with prefetch asks for all of it now.
func (h *Handle) Advise(from, to int64, prefetch bool) {
	if !h.acquire() {
		return
	}
	defer func() { _ = h.release() }()
	// Advice that is not taken costs only time.
	_ = unix.Fadvise(h.fd, 0, 0, unix.FADV_SEQUENTIAL)
	for ; prefetch && from < to; from += prefetchBytes {
		_ = unix.Fadvise(h.fd, from, min(prefetchBytes, to-from), unix.FADV_WILLNEED)
	}
}

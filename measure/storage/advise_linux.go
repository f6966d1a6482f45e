package storage

import "golang.org/x/sys/unix"

// fetchBytes is the usual read-ahead. Linux cuts a request to that or to the device's longest read.
const fetchBytes = 128 << 10

func (h *handle) advise(from, to int64, fetch bool) {
	if !h.enter() {
		return
	}
	defer func() { _ = h.leave() }()
	// Advice that is not taken costs only time.
	_ = unix.Fadvise(h.fd, 0, 0, unix.FADV_SEQUENTIAL)
	for ; fetch && from < to; from += fetchBytes {
		_ = unix.Fadvise(h.fd, from, min(fetchBytes, to-from), unix.FADV_WILLNEED)
	}
}

package osfile

import "golang.org/x/sys/unix"

// AdviseSequential tells the kernel that the file will be read in order.
func (h *Handle) AdviseSequential() {
	if !h.acquire() {
		return
	}
	defer func() { _ = h.release() }()
	// Advice that is not taken costs only time.
	_ = unix.Fadvise(h.fd, 0, 0, unix.FADV_SEQUENTIAL)
}

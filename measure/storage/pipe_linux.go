package storage

import (
	"io"
	"syscall"

	"golang.org/x/sys/unix"
)

// GrowPipeBuffer enlarges the buffer of a pipe, so that its writer and reader wait less for each other. It
// does nothing to another kind of stream.
func GrowPipeBuffer(stream io.Reader) {
	const maxUnprivilegedBytes = 1 << 20
	if file, ok := stream.(syscall.Conn); ok {
		if raw, err := file.SyscallConn(); err == nil {
			_ = raw.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, maxUnprivilegedBytes) })
		}
	}
}

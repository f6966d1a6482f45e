package storage

import (
	"io"
	"syscall"

	"golang.org/x/sys/unix"
)

// GrowPipeBuffer lets the writer of a pipe run further ahead, so that the two sides take fewer turns. It
// does nothing to another stream.
func GrowPipeBuffer(stream io.Reader) {
	const mostForAnyUser = 1 << 20
	if file, ok := stream.(syscall.Conn); ok {
		if raw, err := file.SyscallConn(); err == nil {
			_ = raw.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, mostForAnyUser) })
		}
	}
}

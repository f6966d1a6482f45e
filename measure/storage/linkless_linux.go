package storage

import (
	"path/filepath"

	"golang.org/x/sys/unix"
)

// openLinkless is openDirect in one system call. It fails before Linux 5.6.
func openLinkless(root, below string) (*handle, error) {
	fd, err := unix.Openat2(unix.AT_FDCWD, filepath.Join(root, below), &unix.OpenHow{Flags: readFlags | unix.O_LARGEFILE, Resolve: unix.RESOLVE_NO_SYMLINKS})
	if err != nil {
		return nil, err
	}
	return newHandle(fd), nil
}

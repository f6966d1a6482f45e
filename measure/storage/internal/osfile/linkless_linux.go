package osfile

import (
	"path/filepath"

	"golang.org/x/sys/unix"
)

// OpenDirectFast is OpenDirect in one system call. It fails before Linux 5.6.
func OpenDirectFast(root, below string) (*Handle, error) {
	how := unix.OpenHow{Flags: readFlags | unix.O_LARGEFILE, Resolve: unix.RESOLVE_NO_SYMLINKS}
	fd, err := unix.Openat2(unix.AT_FDCWD, filepath.Join(root, below), &how)
	if err != nil {
		return nil, err
	}
	return newHandle(fd), nil
}

//go:build unix

package storage

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// handle is a bare descriptor. An os.File would spend system calls on offering each file to the
// poller, which shows when the files are many and small.
type handle struct {
	fd int
	// users counts the owner and the reads under way. The last to leave closes the descriptor, so
	// close never waits for a hung read, and no read lands on a number that has been reused.
	users  atomic.Int64
	closed atomic.Bool
}

// Without O_NONBLOCK, opening a FIFO waits for a writer. Reads of regular files ignore it.
const readFlags = unix.O_RDONLY | unix.O_CLOEXEC | unix.O_NOCTTY | unix.O_NONBLOCK

func open(path string) (*handle, error) { return openAt(unix.AT_FDCWD, path, 0) }

func openAt(dir int, name string, flags int) (*handle, error) {
	flags |= readFlags
	fd, err := restarting(func() (int, error) { return unix.Openat(dir, name, flags, 0) })
	if errors.Is(err, unix.EWOULDBLOCK) {
		// A file server holds a lease on the file, and has now been asked to give it up.
		fd, err = restarting(func() (int, error) { return unix.Openat(dir, name, flags&^unix.O_NONBLOCK, 0) })
	}
	if err != nil {
		return nil, err
	}
	return newHandle(fd), nil
}

func newHandle(fd int) *handle {
	h := &handle{fd: fd}
	h.users.Store(1)
	return h
}

// borrow gives a handle whose close leaves the file open.
func borrow(f *os.File) *handle {
	h := &handle{fd: int(f.Fd())}
	h.users.Store(2)
	return h
}

// openDirect opens root/below, and fails if root or any name below it is a symbolic link. os.Root
// would follow a link that stays under the root, and so into the parts of it that are not served.
func openDirect(root, below string) (*handle, error) {
	dir, name, err := openParent(root, below)
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.close() }()
	return openAt(dir.fd, name, unix.O_NOFOLLOW)
}

// statDirect is to stat as openDirect is to open.
func statDirect(root, below string) (metadata, error) {
	dir, name, err := openParent(root, below)
	if err != nil {
		return metadata{}, err
	}
	defer func() { _ = dir.close() }()
	return dir.lstat(name)
}

func openParent(root, below string) (dir *handle, last string, err error) {
	const flags = unix.O_DIRECTORY | unix.O_NOFOLLOW
	names := strings.Split(below, "/")
	dir, err = openAt(unix.AT_FDCWD, root, flags)
	for ; err == nil && len(names) > 1; names = names[1:] {
		parent := dir
		dir, err = openAt(parent.fd, names[0], flags)
		_ = parent.close()
	}
	return dir, names[0], err
}

func (h *handle) readAt(p []byte, offset int64) (int, error) {
	if !h.enter() {
		return 0, fs.ErrClosed
	}
	defer func() { _ = h.leave() }()
	done := 0
	for done < len(p) {
		n, err := restarting(func() (int, error) { return unix.Pread(h.fd, p[done:], offset+int64(done)) })
		if err != nil {
			return done, err
		}
		if n == 0 {
			return done, io.EOF
		}
		done += n
	}
	return done, nil
}

func (h *handle) enter() bool {
	for {
		users := h.users.Load()
		if users == 0 || h.closed.Load() {
			return false
		}
		if h.users.CompareAndSwap(users, users+1) {
			return true
		}
	}
}

func (h *handle) leave() error {
	if h.users.Add(-1) > 0 {
		return nil
	}
	return unix.Close(h.fd)
}

func (h *handle) close() error {
	if h.closed.Swap(true) {
		return fs.ErrClosed
	}
	return h.leave()
}

// names lists a folder, and may stop once it has enough.
func (h *handle) names(enough int) ([]string, error) {
	var names []string
	buffer := make([]byte, 16<<10)
	for enough == allNames || len(names) < enough {
		n, err := restarting(func() (int, error) { return unix.ReadDirent(h.fd, buffer) })
		if err != nil || n == 0 {
			return names, err
		}
		_, _, names = unix.ParseDirent(buffer[:n], -1, names)
	}
	return names, nil
}

func stat(path string) (metadata, error) { return statAt(unix.AT_FDCWD, path, 0) }

func lstat(path string) (metadata, error) {
	return statAt(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW)
}

func (h *handle) lstat(name string) (metadata, error) {
	return statAt(h.fd, name, unix.AT_SYMLINK_NOFOLLOW)
}

func (h *handle) stat() (metadata, error) {
	var st unix.Stat_t
	_, err := restarting(func() (int, error) { return 0, unix.Fstat(h.fd, &st) })
	return describe(&st), err
}

func statAt(dir int, name string, flags int) (metadata, error) {
	var st unix.Stat_t
	_, err := restarting(func() (int, error) { return 0, unix.Fstatat(dir, name, &st, flags) })
	return describe(&st), err
}

func describe(st *unix.Stat_t) metadata {
	kind := fs.ModeIrregular
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		kind = 0
	case unix.S_IFDIR:
		kind = fs.ModeDir
	case unix.S_IFLNK:
		kind = fs.ModeSymlink
	case unix.S_IFIFO:
		kind = fs.ModeNamedPipe
	case unix.S_IFSOCK:
		kind = fs.ModeSocket
	case unix.S_IFCHR, unix.S_IFBLK:
		kind = fs.ModeDevice
	}
	device := uint64(st.Dev) //nolint:unconvert // its type differs by system
	return metadata{kind: kind, changedNS: st.Ctim.Nano(), identity: Identity{
		SizeBytes:  st.Size,
		ModifiedNS: st.Mtim.Nano(),
		Node:       strconv.FormatUint(device, 10) + ":" + strconv.FormatUint(st.Ino, 10),
		Version:    strconv.FormatInt(st.Ctim.Nano(), 10),
	}}
}

// restarting repeats a call that a signal interrupted, as happens on FUSE and network mounts.
func restarting(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); !errors.Is(err, unix.EINTR) {
			return n, err
		}
	}
}

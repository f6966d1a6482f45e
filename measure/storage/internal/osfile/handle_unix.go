//go:build unix

package osfile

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

// Handle is an open file or folder, as a bare descriptor. An os.File would spend system calls on offering
// each file to the poller, which shows when the files are many and small.
type Handle struct {
	fd int
	// refs counts the owner and the reads under way. The last release closes the descriptor, so Close
	// never waits for a hung read, and no read lands on a descriptor that has been reused.
	refs   atomic.Int64
	closed atomic.Bool
}

// Without O_NONBLOCK, opening a FIFO waits for a writer. Reads of regular files ignore it.
const readFlags = unix.O_RDONLY | unix.O_CLOEXEC | unix.O_NOCTTY | unix.O_NONBLOCK

// Open opens a file or a folder for reading, and follows symbolic links.
func Open(path string) (*Handle, error) { return openAt(unix.AT_FDCWD, path, 0) }

func openAt(dir int, name string, flags int) (*Handle, error) {
	flags |= readFlags
	fd, err := retryOnEINTR(func() (int, error) { return unix.Openat(dir, name, flags, 0) })
	if errors.Is(err, unix.EWOULDBLOCK) {
		// A file server holds a lease on the file, and has now been asked to give it up.
		fd, err = retryOnEINTR(func() (int, error) { return unix.Openat(dir, name, flags&^unix.O_NONBLOCK, 0) })
	}
	if err != nil {
		return nil, err
	}
	return newHandle(fd), nil
}

func newHandle(fd int) *Handle {
	h := &Handle{fd: fd}
	h.refs.Store(1)
	return h
}

// Borrow gives a handle whose Close leaves the file open.
func Borrow(f *os.File) *Handle {
	h := &Handle{fd: int(f.Fd())}
	h.refs.Store(2)
	return h
}

// OpenDirect opens root/below, and fails if root or any name below it is a symbolic link. os.Root
// would follow a link that stays under the root, and so into the parts of it that are not served.
func OpenDirect(root, below string) (*Handle, error) {
	dir, name, err := openParent(root, below)
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }()
	return openAt(dir.fd, name, unix.O_NOFOLLOW)
}

// StatDirect describes root/below without following a symbolic link in any part of it.
func StatDirect(root, below string) (Metadata, error) {
	dir, name, err := openParent(root, below)
	if err != nil {
		return Metadata{}, err
	}
	defer func() { _ = dir.Close() }()
	return dir.Lstat(name)
}

func openParent(root, below string) (dir *Handle, last string, err error) {
	const flags = unix.O_DIRECTORY | unix.O_NOFOLLOW
	names := strings.Split(below, "/")
	dir, err = openAt(unix.AT_FDCWD, root, flags)
	for ; err == nil && len(names) > 1; names = names[1:] {
		parent := dir
		dir, err = openAt(parent.fd, names[0], flags)
		_ = parent.Close()
	}
	return dir, names[0], err
}

// ReadAt implements [io.ReaderAt].
func (h *Handle) ReadAt(p []byte, offset int64) (int, error) {
	if !h.acquire() {
		return 0, fs.ErrClosed
	}
	defer func() { _ = h.release() }()
	done := 0
	for done < len(p) {
		n, err := retryOnEINTR(func() (int, error) { return unix.Pread(h.fd, p[done:], offset+int64(done)) })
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

func (h *Handle) acquire() bool {
	for {
		refs := h.refs.Load()
		if refs == 0 || h.closed.Load() {
			return false
		}
		if h.refs.CompareAndSwap(refs, refs+1) {
			return true
		}
	}
}

func (h *Handle) release() error {
	if h.refs.Add(-1) > 0 {
		return nil
	}
	return unix.Close(h.fd)
}

// Close does not wait for reads that are under way.
func (h *Handle) Close() error {
	if h.closed.Swap(true) {
		return fs.ErrClosed
	}
	return h.release()
}

// Names lists a folder. It may stop once it has enough names.
func (h *Handle) Names(enough int) ([]string, error) {
	var names []string
	buffer := make([]byte, 16<<10)
	for enough == AllNames || len(names) < enough {
		n, err := retryOnEINTR(func() (int, error) { return unix.ReadDirent(h.fd, buffer) })
		if err != nil || n == 0 {
			return names, err
		}
		_, _, names = unix.ParseDirent(buffer[:n], -1, names)
	}
	return names, nil
}

// Stat follows symbolic links.
func Stat(path string) (Metadata, error) { return statAt(unix.AT_FDCWD, path, 0) }

// Lstat describes a symbolic link itself.
func Lstat(path string) (Metadata, error) {
	return statAt(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW)
}

// Lstat describes a name in this folder, and does not follow a symbolic link.
func (h *Handle) Lstat(name string) (Metadata, error) {
	return statAt(h.fd, name, unix.AT_SYMLINK_NOFOLLOW)
}

// Stat describes the open file.
func (h *Handle) Stat() (Metadata, error) {
	var st unix.Stat_t
	_, err := retryOnEINTR(func() (int, error) { return 0, unix.Fstat(h.fd, &st) })
	return newMetadata(&st), err
}

func statAt(dir int, name string, flags int) (Metadata, error) {
	var st unix.Stat_t
	_, err := retryOnEINTR(func() (int, error) { return 0, unix.Fstatat(dir, name, &st, flags) })
	return newMetadata(&st), err
}

func newMetadata(st *unix.Stat_t) Metadata {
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
	return Metadata{Kind: kind, ChangedNS: st.Ctim.Nano(), Identity: Identity{
		SizeBytes:  st.Size,
		ModifiedNS: st.Mtim.Nano(),
		Node:       strconv.FormatUint(device, 10) + ":" + strconv.FormatUint(st.Ino, 10),
		Version:    strconv.FormatInt(st.Ctim.Nano(), 10),
	}}
}

// retryOnEINTR repeats a call that a signal interrupted, as happens on FUSE and network mounts.
func retryOnEINTR(call func() (int, error)) (int, error) {
	for {
		n, err := call()
		if !errors.Is(err, unix.EINTR) {
			return n, err
		}
	}
}

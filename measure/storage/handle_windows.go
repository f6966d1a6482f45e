package storage

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"
)

type handle struct {
	file     *os.File
	borrowed bool
}

func open(path string) (*handle, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return &handle{file: f}, nil
}

// borrow gives a handle whose close leaves the file open.
func borrow(f *os.File) *handle { return &handle{file: f, borrowed: true} }

func (h *handle) close() error {
	if h.borrowed {
		return nil
	}
	return h.file.Close()
}

// openDirect opens root/below, and fails if a link, a junction or a short name led elsewhere.
func openDirect(root, below string) (*handle, error) {
	rootHandle, err := open(root)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rootHandle.close() }()
	h, err := open(filepath.Join(root, below))
	if err != nil {
		return nil, err
	}
	rootPath := rootHandle.finalPath()
	if rootPath == "" || !strings.EqualFold(filepath.Clean(h.finalPath()), filepath.Join(rootPath, below)) {
		_ = h.close()
		return nil, fs.ErrPermission
	}
	return h, nil
}

// finalPath is where the open file really lies, or empty if Windows cannot tell.
func (h *handle) finalPath() string {
	path := make([]uint16, windows.MAX_LONG_PATH)
	if _, err := windows.GetFinalPathNameByHandle(windows.Handle(h.file.Fd()), &path[0], windows.MAX_LONG_PATH, 0); err != nil {
		return ""
	}
	return windows.UTF16ToString(path)
}

func (h *handle) readAt(p []byte, offset int64) (int, error) { return h.file.ReadAt(p, offset) }
func (h *handle) names(enough int) ([]string, error)         { return h.file.Readdirnames(enough) }

func (h *handle) lstat(name string) (metadata, error) {
	return lstat(filepath.Join(h.file.Name(), name))
}

// stat leaves Version empty: Windows lets a writer set the change time too.
func (h *handle) stat() (metadata, error) {
	info, err := h.file.Stat()
	if err != nil {
		return metadata{}, err
	}
	// A reparse point that is no link, such as a file in OneDrive, reads like any other.
	meta := metadata{
		kind:     info.Mode().Type() &^ fs.ModeIrregular,
		identity: Identity{SizeBytes: info.Size(), ModifiedNS: info.ModTime().UnixNano()},
	}
	if !meta.kind.IsRegular() && !meta.kind.IsDir() {
		return meta, nil
	}
	var id windows.ByHandleFileInformation
	err = windows.GetFileInformationByHandle(windows.Handle(h.file.Fd()), &id)
	meta.identity.Node = fmt.Sprintf("%d:%d", id.VolumeSerialNumber, uint64(id.FileIndexHigh)<<32|uint64(id.FileIndexLow))
	return meta, err
}

func stat(path string) (metadata, error)              { return statAndClose(open(path)) }
func statDirect(root, below string) (metadata, error) { return statAndClose(openDirect(root, below)) }

// lstat takes junctions for symbolic links.
func lstat(path string) (metadata, error) {
	if _, err := os.Readlink(path); err == nil {
		return metadata{kind: fs.ModeSymlink}, nil
	}
	return stat(path)
}

func statAndClose(h *handle, err error) (metadata, error) {
	if err != nil {
		return metadata{}, err
	}
	defer func() { _ = h.close() }()
	return h.stat()
}

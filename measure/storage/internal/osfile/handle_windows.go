package osfile

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"
)

// Handle is an open file or folder. The functions of this file are documented in handle_unix.go.
type Handle struct {
	file     *os.File
	borrowed bool
}

func Open(path string) (*Handle, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return &Handle{file: f}, nil
}

// Borrow gives a handle whose Close leaves the file open.
func Borrow(f *os.File) *Handle { return &Handle{file: f, borrowed: true} }

func (h *Handle) Close() error {
	if h.borrowed {
		return nil
	}
	return h.file.Close()
}

// OpenDirect opens root/below, and fails if a link, a junction or a short name led elsewhere.
func OpenDirect(root, below string) (*Handle, error) {
	rootHandle, err := Open(root)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rootHandle.Close() }()
	h, err := Open(filepath.Join(root, below))
	if err != nil {
		return nil, err
	}
	rootPath := rootHandle.finalPath()
	if rootPath == "" || !strings.EqualFold(filepath.Clean(h.finalPath()), filepath.Join(rootPath, below)) {
		_ = h.Close()
		return nil, fs.ErrPermission
	}
	return h, nil
}

// finalPath is where the open file really lies, or empty if Windows cannot tell.
func (h *Handle) finalPath() string {
	path := make([]uint16, windows.MAX_LONG_PATH)
	if _, err := windows.GetFinalPathNameByHandle(windows.Handle(h.file.Fd()), &path[0], windows.MAX_LONG_PATH, 0); err != nil {
		return ""
	}
	return windows.UTF16ToString(path)
}

func (h *Handle) ReadAt(p []byte, offset int64) (int, error) { return h.file.ReadAt(p, offset) }
func (h *Handle) Names(enough int) ([]string, error)         { return h.file.Readdirnames(enough) }

func (h *Handle) Lstat(name string) (Metadata, error) {
	return Lstat(filepath.Join(h.file.Name(), name))
}

// Stat leaves Version empty: Windows lets a writer set the change time too.
func (h *Handle) Stat() (Metadata, error) {
	info, err := h.file.Stat()
	if err != nil {
		return Metadata{}, err
	}
	// A reparse point that is no link, such as a file in OneDrive, reads like any other.
	meta := Metadata{
		Kind:     info.Mode().Type() &^ fs.ModeIrregular,
		Identity: Identity{SizeBytes: info.Size(), ModifiedNS: info.ModTime().UnixNano()},
	}
	if !meta.Kind.IsRegular() && !meta.Kind.IsDir() {
		return meta, nil
	}
	var id windows.ByHandleFileInformation
	err = windows.GetFileInformationByHandle(windows.Handle(h.file.Fd()), &id)
	meta.Identity.Node = fmt.Sprintf("%d:%d", id.VolumeSerialNumber, uint64(id.FileIndexHigh)<<32|uint64(id.FileIndexLow))
	return meta, err
}

func Stat(path string) (Metadata, error)              { return statAndClose(Open(path)) }
func StatDirect(root, below string) (Metadata, error) { return statAndClose(OpenDirect(root, below)) }

// Lstat takes junctions for symbolic links.
func Lstat(path string) (Metadata, error) {
	if _, err := os.Readlink(path); err == nil {
		return Metadata{Kind: fs.ModeSymlink}, nil
	}
	return Stat(path)
}

func statAndClose(h *Handle, err error) (Metadata, error) {
	if err != nil {
		return Metadata{}, err
	}
	defer func() { _ = h.Close() }()
	return h.Stat()
}

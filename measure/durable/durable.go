// Package durable writes files that outlast a power cut.
package durable

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
)

// WriteFile makes or replaces a file that only its owner can read, and waits until its content is on the
// disk. Its name is durable only after [SyncFolders].
func WriteFile(path string, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	if err = write(file); err == nil {
		err = file.Sync()
	}
	return cmp.Or(err, file.Close())
}

// SyncFile waits until the content of a file that was written earlier is on the disk.
func SyncFile(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return cmp.Or(file.Sync(), file.Close())
}

// MakeFolder is [os.MkdirAll], and waits until the name of each new folder is on the disk.
func MakeFolder(path string) error {
	var parents []string
	for at := filepath.Clean(path); at != filepath.Dir(at); at = filepath.Dir(at) {
		if _, err := os.Stat(at); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		parents = append(parents, filepath.Dir(at))
	}
	if err := os.MkdirAll(path, 0o777); err != nil {
		return err
	}
	return SyncFolders(parents...)
}

// SyncFolders waits until the names in the folders are on the disk, where the system supports that.
func SyncFolders(paths ...string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	for _, path := range paths {
		folder, err := os.Open(path)
		if errors.Is(err, fs.ErrPermission) { // A drop folder may be written but not read.
			continue
		}
		if err != nil {
			return err
		}
		err = cmp.Or(folder.Sync(), folder.Close())
		unsupported := errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported)
		if err != nil && !unsupported {
			return err
		}
	}
	return nil
}

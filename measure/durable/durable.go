// Package durable writes files that outlast a power cut.
package durable

import (
	"cmp"
	"errors"
	"io"
	"os"
	"runtime"
	"syscall"
)

// WriteFile makes or replaces a file that only its owner can read, and waits until its content is on
// the disk. Its name is there once its folder has been synced.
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

// SyncFolders waits until the names in these folders are on the disk, where the system has a way to.
func SyncFolders(paths ...string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	for _, path := range paths {
		folder, err := os.Open(path)
		if err != nil {
			return err
		}
		if err := cmp.Or(folder.Sync(), folder.Close()); err != nil && !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
	}
	return nil
}

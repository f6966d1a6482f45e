package blocks

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/weighbridge/weighbridge/measure/durable"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// Folder takes files that are written under a hidden folder and then published by their real names,
// never over one that is there.
type Folder struct {
	path, staging string
}

// NewFolder makes the folder if it is missing. The Folder must be closed.
func NewFolder(path string) (*Folder, error) {
	if err := makeFolder(path); err != nil {
		return nil, err
	}
	staging, err := os.MkdirTemp(path, ".weighbridge-*.part")
	return &Folder{path, staging}, err
}

func makeFolder(path string) error {
	if err := checkLocal(path); err != nil {
		return err
	}
	return durable.MakeFolder(path)
}

func checkLocal(path string) error {
	if driver, found := storage.DriverOf(path); found {
		return fmt.Errorf("%s: %s is only read; write to a local folder, and upload that", path, driver.Name)
	}
	return nil
}

// NearestFolder is a folder itself if it exists, or else the one that it would be made in.
func NearestFolder(path string) (string, error) {
	if err := checkLocal(path); err != nil {
		return "", err
	}
	for {
		if _, err := os.Stat(path); !errors.Is(err, os.ErrNotExist) || path == filepath.Dir(path) {
			return path, err
		}
		path = filepath.Dir(path)
	}
}

// Path is where a file will be once it is published.
func (f *Folder) Path(name string) string { return filepath.Join(f.path, name) }

// Taken says whether something has that name already.
func (f *Folder) Taken(name string) bool {
	_, err := os.Lstat(f.Path(name))
	return err == nil
}

func (f *Folder) checkFree(name string) error {
	if f.Taken(name) {
		return f.inTheWay(name)
	}
	return nil
}

func (f *Folder) inTheWay(name string) error {
	return fmt.Errorf("%s is in the way, and is never overwritten; remove it or choose another folder", f.Path(name))
}

func (f *Folder) stagedPath(name string) string { return filepath.Join(f.staging, name) }

// Stage writes a file into the hidden folder, for Publish to move. It may be called from many goroutines.
func (f *Folder) Stage(name string, write func(io.Writer) error) error {
	staged := f.stagedPath(name)
	file, err := os.Create(staged)
	if err == nil {
		err = cmp.Or(write(file), file.Close())
	}
	if failed, ok := errors.AsType[*os.PathError](err); ok && failed.Path == staged {
		return fmt.Errorf("%s was not written: %w", f.Path(name), failed.Err)
	}
	return err
}

// Publish gives a staged file its real name.
func (f *Folder) Publish(name string) error {
	staged := f.stagedPath(name)
	// A link fails if the name is taken, where a rename would not; but not every filesystem has links.
	if os.Link(staged, f.Path(name)) == nil {
		return os.Remove(staged)
	}
	if err := f.checkFree(name); err != nil {
		return err
	}
	return os.Rename(staged, f.Path(name))
}

// Close removes whatever was not published.
func (f *Folder) Close() error { return os.RemoveAll(f.staging) }

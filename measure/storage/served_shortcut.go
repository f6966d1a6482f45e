package storage

import (
	"path/filepath"
	"sync"
	"time"

	"github.com/weighbridge/weighbridge/measure/storage/filename"
	"github.com/weighbridge/weighbridge/measure/storage/internal/osfile"
)

// shortcutTTL is how long a folder is trusted not to have become the data folder through a mount or a
// rename. Every open still checks that the folder has not become a link.
const shortcutTTL = time.Second

// shortcutCache has the folders that were lately found to be served and free of links. Checking that for
// each of many small files would take longer than counting them.
type shortcutCache struct {
	mu    sync.Mutex
	known map[string]shortcut
	since time.Time
}

// shortcut is a volume that opens the files of one checked folder in a single system call. It cannot open
// folders.
type shortcut struct {
	*servedFolders
	root, below string
}

func (s shortcut) open(path string) (*osfile.Handle, error) {
	return osfile.OpenDirectFast(s.root, filepath.Join(s.below, filepath.Base(path)))
}

// shortcutTo finds the shortcut for the file at a clean absolute path, if its folder allows one.
func (s *servedFolders) shortcutTo(path string) (_ shortcut, found bool) {
	if filename.IsHidden(filepath.Base(path)) {
		return shortcut{}, false
	}
	folder := filepath.Dir(path)
	if known, found := s.shortcuts.find(folder); found {
		return known, true
	}
	root, below, err := s.resolve(folder)
	if err != nil || filepath.Join(root, below) != folder {
		return shortcut{}, false
	}
	return s.shortcuts.add(folder, shortcut{s, root, below}), true
}

func (c *shortcutCache) find(folder string) (_ shortcut, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.since) > shortcutTTL {
		c.known = map[string]shortcut{}
		c.since = time.Now()
	}
	known, found := c.known[folder]
	return known, found
}

func (c *shortcutCache) add(folder string, s shortcut) shortcut {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.known[folder] = s
	return s
}

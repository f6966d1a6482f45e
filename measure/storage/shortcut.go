package storage

import (
	"path/filepath"
	"sync"
	"time"

	"github.com/weighbridge/weighbridge/measure/storage/filename"
)

// plainFolderLife is how long a folder is taken not to have become the data folder, by a mount or a
// rename. That it has not become a link is checked at each open.
const plainFolderLife = time.Second

// plainFolders are those whose paths were lately found to be in bounds and free of links. Working
// that out for each of many small files would take longer than counting them.
type plainFolders struct {
	mu    sync.Mutex
	known map[string]shortcut
	since time.Time
}

// shortcut is the volume of the files in one plain folder. It is of no use for opening folders.
type shortcut struct {
	*servedFolders
	root, below string
}

func (s shortcut) open(path string) (*handle, error) {
	return openLinkless(s.root, filepath.Join(s.below, filepath.Base(path)))
}

// shortcutTo takes a clean absolute path.
func (s *servedFolders) shortcutTo(path string) (_ shortcut, found bool) {
	if filename.IsHidden(filepath.Base(path)) {
		return shortcut{}, false
	}
	folder := filepath.Dir(path)
	if known, found := s.plain.find(folder); found {
		return known, true
	}
	root, below, err := s.resolve(folder)
	if err != nil || filepath.Join(root, below) != folder {
		return shortcut{}, false
	}
	return s.plain.add(folder, shortcut{s, root, below}), true
}

func (p *plainFolders) find(folder string) (_ shortcut, found bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.since) > plainFolderLife {
		p.known, p.since = map[string]shortcut{}, time.Now()
	}
	known, found := p.known[folder]
	return known, found
}

func (p *plainFolders) add(folder string, s shortcut) shortcut {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.known[folder] = s
	return s
}

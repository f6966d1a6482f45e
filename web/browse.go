package web

import (
	"net/url"
	"path/filepath"
	"strings"

	"github.com/weighbridge/weighbridge/measure/storage"
)

// Browse is a page of one folder, or of the served folders if Folder is "".
type Browse struct {
	Dirs     []string
	Folder   string
	Children []storage.Child
	Pager    Pager
	// Fault is why the folder cannot be listed.
	Fault string
}

func withPath(address, path string) string { return withQuery(url.URL{Path: address}, "path", path) }

func browseURL(folder string) string { return withPath("/browse", folder) }

// trail leads from the served folder down to this one. Each choice has a folder and its name.
func (b Browse) trail() (steps []choice) {
	if len(b.Dirs) > 1 {
		steps = append(steps, choice{"", "Served folders"})
	}
	if b.Folder == "" {
		return steps
	}
	for _, dir := range b.Dirs {
		below, err := filepath.Rel(dir, b.Folder)
		if err != nil || !filepath.IsLocal(below) {
			continue
		}
		steps = append(steps, choice{dir, dir})
		for name := range strings.SplitSeq(below, string(filepath.Separator)) {
			if dir = filepath.Join(dir, name); name != "." {
				steps = append(steps, choice{dir, name})
			}
		}
		return steps
	}
	return append(steps, choice{b.Folder, b.Folder})
}

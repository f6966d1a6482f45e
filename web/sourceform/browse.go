package sourceform

import (
	"net/url"
	"path/filepath"
	"strings"

	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/web"
)

// FolderListing is a page of one folder, or of the served folders if Folder is "".
type FolderListing struct {
	Dirs     []string
	Folder   string
	Children []storage.Child
	Pager    web.Pager
	// Error is why the folder cannot be listed.
	Error string
}

func withPath(address, path string) string {
	return web.WithQuery(url.URL{Path: address}, "path", path)
}

func browseURL(folder string) string { return withPath("/browse", folder) }

// trail leads from the served folder down to this one. Each choice has a folder and its name.
func (b FolderListing) trail() (steps []web.Option) {
	if len(b.Dirs) > 1 {
		steps = append(steps, web.Option{Value: "", Label: "Served folders"})
	}
	if b.Folder == "" {
		return steps
	}
	for _, dir := range b.Dirs {
		below, err := filepath.Rel(dir, b.Folder)
		if err != nil || !filepath.IsLocal(below) {
			continue
		}
		steps = append(steps, web.Option{Value: dir, Label: dir})
		for name := range strings.SplitSeq(below, string(filepath.Separator)) {
			if dir = filepath.Join(dir, name); name != "." {
				steps = append(steps, web.Option{Value: dir, Label: name})
			}
		}
		return steps
	}
	return append(steps, web.Option{Value: b.Folder, Label: b.Folder})
}

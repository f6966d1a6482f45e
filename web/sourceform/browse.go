package sourceform

import (
	"net/url"
	"path/filepath"
	"strings"

	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/web"
)

// FolderListing is one page of a folder's entries. If Folder is "", it lists Dirs, the served folders.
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

// breadcrumbs links to each folder from the served folder down to the listed one.
func (b FolderListing) breadcrumbs() (links []web.Link) {
	if len(b.Dirs) > 1 {
		links = append(links, web.Link{URL: browseURL(""), Label: "Served folders"})
	}
	if b.Folder == "" {
		return links
	}
	for _, dir := range b.Dirs {
		below, err := filepath.Rel(dir, b.Folder)
		if err != nil || !filepath.IsLocal(below) {
			continue
		}
		links = append(links, web.Link{URL: browseURL(dir), Label: dir})
		for name := range strings.SplitSeq(below, string(filepath.Separator)) {
			dir = filepath.Join(dir, name)
			if name != "." {
				links = append(links, web.Link{URL: browseURL(dir), Label: name})
			}
		}
		return links
	}
	return append(links, web.Link{URL: browseURL(b.Folder), Label: b.Folder})
}

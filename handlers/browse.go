package handlers

import (
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/web"
	"github.com/weighbridge/weighbridge/web/sourceform"
)

const childrenPerPage = 100

// children lists a folder, subfolders first. No folder means the served folders themselves.
func (s *Server) children(c echo.Context, folder string) (children []storage.Child, err error) {
	if folder == "" {
		for _, dir := range s.config.Dirs {
			children = append(children, storage.Child{Name: dir, Path: dir, Folder: true})
		}
		return children, nil
	}
	children, err = s.config.App.Browse(c.Request().Context(), folder)
	folders := slices.DeleteFunc(slices.Clone(children), func(c storage.Child) bool { return !c.Folder })
	return append(folders, slices.DeleteFunc(children, func(c storage.Child) bool { return c.Folder })...), err
}

func (s *Server) showBrowse(c echo.Context) error {
	shown := sourceform.FolderListing{Dirs: s.config.Dirs}
	if folder := c.QueryParam("path"); folder != "" {
		shown.Folder = storage.Clean(folder)
	} else if len(s.config.Dirs) == 1 {
		shown.Folder = s.config.Dirs[0]
	}
	children, err := s.children(c, shown.Folder)
	if shown.Error, err = fieldFault(err); err != nil {
		return err
	}
	shown.Pager = newPager("/browse", c.QueryParams(), "page", childrenPerPage, len(children))
	shown.Children = slice(children, pageOf(shown.Pager))
	return render(c, http.StatusOK, web.Page{Title: "Browse", Section: web.SourcesSection, Content: sourceform.BrowsePage(shown)})
}

func (s *Server) apiBrowse(c echo.Context) error {
	page, err := readPage(c)
	if err != nil {
		return err
	}
	children, err := s.children(c, c.QueryParam("path"))
	if err != nil {
		return err
	}
	type childJSON struct {
		Name       string `json:"name"`
		Path       string `json:"path"`
		Folder     bool   `json:"folder"`
		SizeBytes  int64  `json:"size_bytes"`
		ModifiedNS int64  `json:"modified_ns"`
	}
	listed := []childJSON{}
	for _, child := range slice(children, page) {
		listed = append(listed, childJSON(child))
	}
	return c.JSON(http.StatusOK, struct {
		Children []childJSON `json:"children"`
		listing
	}{listed, newListing(c, page, len(children))})
}

package handlers

import (
	"bytes"
	"io"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/catalog"
	"github.com/weighbridge/weighbridge/web"
	"github.com/weighbridge/weighbridge/web/sourceform"
)

const (
	importPath        = "/sources/import"
	importPreviewPath = "/sources/import/preview"
	apiImportPath     = "/api/v1/import"
)

func (s *Server) showImport(c echo.Context) error {
	return render(c, http.StatusOK, web.Page{Title: "Import sources", Section: web.SourcesSection, Content: sourceform.ImportPage()})
}

// readImportForm takes the chosen file, or else what was pasted.
func readImportForm(c echo.Context) ([]byte, error) {
	form, err := readForm(c)
	if err != nil {
		return nil, err
	}
	if parts := c.Request().MultipartForm; parts == nil || len(parts.File["file"]) == 0 {
		return bytes.TrimRight([]byte(form.Get("yaml")), " \r\n"), nil
	}
	file, _, err := c.Request().FormFile("file")
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // It was only read.
	return io.ReadAll(file)
}

func (s *Server) previewImport(c echo.Context) error {
	yaml, err := readImportForm(c)
	var shown sourceform.BulkPreview
	if err == nil && len(yaml) > 0 {
		shown.Proposal, err = s.config.App.ProposeImport(c.Request().Context(), yaml)
	}
	if shown.Error, err = fieldFault(err); err != nil {
		return err
	}
	return renderPart(c, http.StatusOK, sourceform.ImportFragment(shown))
}

func (s *Server) importSources(c echo.Context) error {
	yaml, err := readImportForm(c)
	if err != nil {
		return err
	}
	proposal, err := s.config.App.ProposeImport(c.Request().Context(), yaml)
	if err != nil {
		return err
	}
	if _, err := s.apply(c, proposal, c.FormValue("weigh") != ""); err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, "/")
}

func (s *Server) apiImport(c echo.Context) error {
	yaml, err := readBody(c)
	if err != nil {
		return err
	}
	proposal, err := s.config.App.ProposeImport(c.Request().Context(), yaml)
	if err != nil {
		return err
	}
	return s.sendProposal(c, proposal)
}

func (s *Server) apiExport(c echo.Context) error {
	ids, err := s.matching(c)
	if err != nil {
		return err
	}
	sources, err := s.config.Store.Sources(c.Request().Context(), ids)
	if err != nil {
		return err
	}
	var yaml bytes.Buffer
	if err := catalog.Write(&yaml, app.Catalog(sources)); err != nil {
		return err
	}
	c.Response().Header().Set("Content-Disposition", `attachment; filename="sources.yml"`)
	return c.Blob(http.StatusOK, "application/yaml", yaml.Bytes())
}

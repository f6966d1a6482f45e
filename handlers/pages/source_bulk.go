package pages

import (
	"net/http"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/handlers/internal/respond"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/web/sourceform"
	"github.com/weighbridge/weighbridge/web/sourcepage"
)

var childrenPage = pageParam{"page", 100}

func (h Handler) showBrowse(c echo.Context) error {
	shown := sourceform.FolderListing{Dirs: h.App.ServedFolders()}
	if c.QueryParam("path") != "" {
		shown.Folder = storage.Clean(c.QueryParam("path"))
	} else if len(shown.Dirs) == 1 {
		shown.Folder = shown.Dirs[0]
	}
	children, err := h.App.Browse(c.Request().Context(), shown.Folder)
	shown.Error, err = invalidMessage(err)
	if err != nil {
		return err
	}
	shown.Pager = childrenPage.pager("/browse", c.QueryParams(), len(children))
	shown.Children = app.PageOf(children, childrenPage.page(c.QueryParams())).Items
	return sourcesSection(c, http.StatusOK, "Browse", sourceform.BrowsePage(shown))
}

func (h Handler) showAddFolder(c echo.Context) error {
	form := sourceform.SourceForm{Source: app.Source{Path: c.QueryParam("path")}}
	if form.Source.Path != "" && !strings.ContainsAny(form.Source.Path, "*?[{") {
		form.Source.Group = filepath.Base(form.Source.Path)
	}
	return h.renderAddFolder(c, http.StatusOK, form, nil)
}

// folderPreview lists the sources that a form would add, or shows formErr if there is one.
func (h Handler) folderPreview(c echo.Context, template app.Source, formErr error) (sourceform.BulkPreview, error) {
	var shown sourceform.BulkPreview
	err := formErr
	if err == nil && template.Path != "" {
		shown.Proposal, err = h.App.ProposeFolder(c.Request().Context(), template)
	}
	shown.Error, err = invalidMessage(err)
	return shown, err
}

func (h Handler) renderAddFolder(c echo.Context, status int, form sourceform.SourceForm, formErr error) error {
	preview, err := h.folderPreview(c, form.Source, formErr)
	if err != nil {
		return err
	}
	return h.renderFolderPreview(c, status, form, preview)
}

func (h Handler) renderFolderPreview(c echo.Context, status int, form sourceform.SourceForm, preview sourceform.BulkPreview) error {
	if err := h.addChoices(c, &form); err != nil {
		return err
	}
	return sourcesSection(c, status, "Add a source for each file", sourceform.BulkPage(form, preview))
}

func (h Handler) previewFolder(c echo.Context) error {
	form, err := readSourceForm(c)
	preview, err := h.folderPreview(c, form.Source, err)
	if err != nil {
		return err
	}
	return respond.HTML(c, http.StatusOK, sourceform.BulkFragment(preview))
}

func (h Handler) addFolder(c echo.Context) error {
	form, err := readSourceForm(c)
	var proposal app.Proposal
	if err == nil {
		proposal, err = h.App.ProposeFolder(c.Request().Context(), form.Source)
	}
	if err != nil {
		return h.renderAddFolder(c, http.StatusBadRequest, form, err)
	}
	if differsFromPreview(c, proposal) {
		preview := sourceform.BulkPreview{Proposal: proposal, Outdated: true}
		return h.renderFolderPreview(c, http.StatusConflict, form, preview)
	}
	next := "/"
	group := strings.TrimSpace(form.Source.Group)
	if group != "" && proposal.Count(app.StepKeep) == 0 { // The group then has all of the folder's sources.
		next = "/?group=" + url.QueryEscape(group)
	}
	return redirect(c, next, h.applyProposal(c, proposal))
}

// differsFromPreview reports whether the form, the files or the sources changed after the preview was drawn.
func differsFromPreview(c echo.Context, proposal app.Proposal) bool {
	previewed := c.FormValue("previewed")
	return previewed != "" && previewed != proposal.Version()
}

func (h Handler) applyProposal(c echo.Context, proposal app.Proposal) error {
	_, err := h.App.ApplyProposal(c.Request().Context(), request.Actor(c), proposal, c.FormValue("weigh") != "")
	if err == nil && len(proposal.Steps) > 0 {
		h.leaveNotice(c, notice{text: sourcepage.ProposalNotice(proposal)})
	}
	return err
}

func showImport(c echo.Context) error {
	return sourcesSection(c, http.StatusOK, "Import sources", sourceform.ImportPage("", sourceform.BulkPreview{}))
}

func (h Handler) previewImport(c echo.Context) error {
	form, err := readImportForm(c)
	shown := sourceform.BulkPreview{PartsNote: form.note()}
	if err == nil && len(form.yaml) > 0 {
		shown.Proposal, err = h.App.ProposeImport(c.Request().Context(), form.yaml)
	}
	shown.Error, err = invalidMessage(err)
	if err != nil {
		return err
	}
	return respond.HTML(c, http.StatusOK, sourceform.ImportFragment(shown))
}

func (h Handler) importSources(c echo.Context) error {
	form, err := readImportForm(c)
	if err != nil {
		return err
	}
	proposal, err := h.App.ProposeImport(c.Request().Context(), form.yaml)
	if err != nil {
		return err
	}
	if differsFromPreview(c, proposal) {
		page := sourceform.ImportPage(string(form.yaml), sourceform.BulkPreview{Proposal: proposal, Outdated: true})
		return sourcesSection(c, http.StatusConflict, "Import sources", page)
	}
	return redirect(c, "/", h.applyProposal(c, proposal))
}

func (h Handler) showUpload(c echo.Context) error {
	return sourcesSection(c, http.StatusOK, "Upload", sourceform.UploadPage(h.MaxUploadBytes))
}

func (h Handler) addSamples(c echo.Context) error {
	return stayOnPage(c, h.App.AddSamples(c.Request().Context(), request.Actor(c)))
}

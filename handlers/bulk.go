package handlers

import (
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/web"
	"github.com/weighbridge/weighbridge/web/sourceform"
)

func (s *Server) showBulk(c echo.Context) error {
	form := sourceform.SourceForm{Source: app.Source{Path: c.QueryParam("path")}}
	if form.Source.Path != "" && !strings.ContainsAny(form.Source.Path, "*?[{") {
		form.Source.Group = filepath.Base(form.Source.Path)
	}
	return s.renderBulk(c, http.StatusOK, form, nil)
}

// proposeBulk puts a fault of the form, such as unread, in the proposal that is shown.
func (s *Server) proposeBulk(c echo.Context, model app.Source, unread error) (shown sourceform.BulkPreview, err error) {
	if err = unread; err == nil && model.Path != "" {
		shown.Proposal, err = s.config.App.ProposeFolder(c.Request().Context(), model)
	}
	shown.Error, err = fieldFault(err)
	return shown, err
}

func (s *Server) renderBulk(c echo.Context, status int, form sourceform.SourceForm, fault error) error {
	proposal, err := s.proposeBulk(c, form.Source, fault)
	if err == nil {
		err = s.completeForm(c, &form)
	}
	if err != nil {
		return err
	}
	return render(c, status, web.Page{Title: "Add a source for each file", Section: web.SourcesSection, Content: sourceform.BulkPage(form, proposal)})
}

func (s *Server) previewBulk(c echo.Context) error {
	form, err := readSourceForm(c)
	proposal, err := s.proposeBulk(c, form.Source, err)
	if err != nil {
		return err
	}
	return renderPart(c, http.StatusOK, sourceform.BulkFragment(proposal))
}

func (s *Server) addBulk(c echo.Context) error {
	form, err := readSourceForm(c)
	var proposal app.Proposal
	if err == nil {
		proposal, err = s.config.App.ProposeFolder(c.Request().Context(), form.Source)
	}
	if err != nil {
		return s.renderBulk(c, http.StatusBadRequest, form, err)
	}
	if _, err := s.apply(c, proposal, c.FormValue("weigh") != ""); err != nil {
		return err
	}
	if group := strings.TrimSpace(form.Source.Group); group != "" && proposal.Count(app.StepKeep) == 0 {
		return c.Redirect(http.StatusSeeOther, "/?group="+url.QueryEscape(group))
	}
	return c.Redirect(http.StatusSeeOther, "/")
}

// apply saves a proposal and, if asked, weighs all the sources that it covers.
func (s *Server) apply(c echo.Context, proposal app.Proposal, weigh bool) (runIDs []int64, err error) {
	if err := s.config.App.ApplyProposal(c.Request().Context(), proposal); err != nil || !weigh {
		return nil, err
	}
	if runIDs, err = s.config.App.StartRuns(c.Request().Context(), proposal.SourceIDs(), app.RunRequest{Mode: app.Both}); err != nil {
		return nil, fmt.Errorf("the sources were saved, but %w", err)
	}
	return runIDs, nil
}

func (s *Server) apiBulk(c echo.Context) error {
	var fields sourceFields
	model, err := fields.read(c, 0)
	if err != nil {
		return err
	}
	if model.Name != "" || model.Newest {
		return refusal(http.StatusBadRequest, "each source is one file and takes its name, so name and newest have no meaning here")
	}
	proposal, err := s.config.App.ProposeFolder(c.Request().Context(), model)
	if err != nil {
		return err
	}
	return s.sendProposal(c, proposal)
}

type stepJSON struct {
	ID        int64          `json:"id,omitempty"`
	Name      string         `json:"name"`
	Path      string         `json:"path"`
	Action    app.StepAction `json:"action"`
	Reason    string         `json:"reason,omitempty"`
	SizeBytes *int64         `json:"size_bytes,omitempty"`
}

type proposalJSON struct {
	Applied bool       `json:"applied"`
	Sources []stepJSON `json:"sources"`
	Notes   []string   `json:"notes,omitempty"`
	RunIDs  []int64    `json:"run_ids,omitempty"`
}

// sendProposal applies the proposal too, unless the address asks only for a preview.
func (s *Server) sendProposal(c echo.Context, proposal app.Proposal) error {
	if err := onlyParameters(c, "preview", "weigh"); err != nil { // A mistyped "preview" must not apply the proposal.
		return err
	}
	preview, err := queryFlag(c, "preview")
	if err != nil {
		return err
	}
	weigh, err := queryFlag(c, "weigh")
	answer := proposalJSON{Applied: !preview, Sources: []stepJSON{}, Notes: proposal.Notes}
	if err == nil && !preview {
		answer.RunIDs, err = s.apply(c, proposal, weigh)
	}
	if err != nil {
		return err
	}
	for _, step := range proposal.Steps {
		answer.Sources = append(answer.Sources,
			stepJSON{step.Source.ID, step.Source.Name, step.Source.Path, step.Action, step.Reason, step.SizeBytes})
	}
	return c.JSON(http.StatusOK, answer)
}

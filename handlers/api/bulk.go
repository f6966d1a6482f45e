package api

import (
	"bytes"
	"cmp"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/handlers/internal/respond"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/catalog"
)

// Proposal is an [app.Proposal], and the runs that applying it started.
type Proposal struct {
	Applied bool           `json:"applied"`
	Sources []proposalStep `json:"sources"`
	Notes   []string       `json:"notes,omitempty"`
	RunIDs  []int64        `json:"run_ids,omitempty"`
}

type proposalStep struct {
	ID        int64          `json:"id,omitempty"`
	Name      string         `json:"name"`
	Path      string         `json:"path"`
	Action    app.StepAction `json:"action"`
	Reason    string         `json:"reason,omitempty"`
	Warnings  []string       `json:"warnings,omitempty"`
	SizeBytes *int64         `json:"size_bytes,omitempty"`
}

func (h handler) addFolder(c echo.Context) error {
	template, err := readSource(c, app.Source{})
	if err != nil {
		return err
	}
	if template.Name != "" || template.Newest {
		return respond.Errorf(http.StatusBadRequest,
			"each source is one file and takes its name, so name and newest have no meaning here")
	}
	proposal, err := h.app.ProposeFolder(c.Request().Context(), template)
	if err != nil {
		return err
	}
	return h.applyOrPreview(c, proposal)
}

func (h handler) importSources(c echo.Context) error {
	yaml, err := readBody(c)
	if err != nil {
		return err
	}
	proposal, err := h.app.ProposeImport(c.Request().Context(), yaml)
	if err != nil {
		return err
	}
	return h.applyOrPreview(c, proposal)
}

func (h handler) applyOrPreview(c echo.Context, proposal app.Proposal) (err error) {
	preview, previewErr := queryFlag(c, "preview")
	weigh, weighErr := queryFlag(c, "weigh")
	// A mistyped "preview" must not apply the proposal.
	if err := cmp.Or(onlyParameters(c, "preview", "weigh"), previewErr, weighErr); err != nil {
		return err
	}
	answer := Proposal{Applied: !preview, Notes: proposal.Notes}
	if !preview {
		answer.RunIDs, err = h.app.ApplyProposal(c.Request().Context(), request.Actor(c), proposal, weigh)
		if err != nil {
			return err
		}
	}
	answer.Sources = convert(proposal.Steps, func(step app.Step) proposalStep {
		return proposalStep{step.Source.ID, step.Source.Name, step.Source.Path, step.Action, step.Reason, step.Warnings, step.SizeBytes}
	})
	return c.JSON(http.StatusOK, answer)
}

func (h handler) exportSources(c echo.Context) error {
	filter, err := request.Filter(c.QueryParams())
	if err != nil {
		return err
	}
	sources, err := h.app.ExportSources(c.Request().Context(), filter)
	if err != nil {
		return err
	}
	var yaml bytes.Buffer
	if err := catalog.Write(&yaml, sources); err != nil {
		return err
	}
	c.Response().Header().Set("Content-Disposition", `attachment; filename="sources.yml"`)
	return c.Blob(http.StatusOK, yamlType, yaml.Bytes())
}

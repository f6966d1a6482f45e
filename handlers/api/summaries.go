package api

import (
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Summary is an [app.Summary].
type Summary struct {
	Sources     int                   `json:"sources"`
	Counted     int                   `json:"counted"`
	Estimated   int                   `json:"estimated"`
	Failed      int                   `json:"failed"`
	Partial     int                   `json:"partial"`
	SharedFiles int                   `json:"shared_files"`
	Total       *weight.Approximation `json:"total,omitempty"`
	Attention   app.Attention         `json:"attention"`
}

func (h handler) getSummary(c echo.Context) error {
	filter, err := request.Filter(c.QueryParams())
	if err != nil {
		return err
	}
	sum, err := h.app.Summary(c.Request().Context(), filter)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, Summary{
		Sources: sum.Sources, Counted: sum.Counted, Estimated: sum.Estimated, Failed: sum.Failed, Partial: sum.Partial,
		SharedFiles: sum.SharedFiles, Total: sum.Total.Approximation(), Attention: sum.Attention,
	})
}

func (h handler) listGroups(c echo.Context) error {
	groups, err := h.app.Groups(c.Request().Context())
	if err != nil {
		return err
	}
	named := slices.DeleteFunc(groups, func(g app.Group) bool { return g.Name == "" })
	return c.JSON(http.StatusOK, map[string][]app.Group{"groups": named})
}

type sourceComparison struct {
	SourceID int64                `json:"source_id"`
	Name     string               `json:"name"`
	Records  int64                `json:"records"`
	Estimate weight.Approximation `json:"estimate"`
	Stale    weight.Staleness     `json:"stale,omitempty"`
	InDoubt  bool                 `json:"in_doubt,omitempty"`
	comparison
}

func (h handler) listComparisons(c echo.Context) error {
	page, err := readPage(c)
	if err != nil {
		return err
	}
	found, err := h.app.Comparisons(c.Request().Context())
	if err != nil {
		return err
	}
	listed := convert(app.PageOf(found.Sources, page).Items, func(s app.SourceComparison) sourceComparison {
		return sourceComparison{s.SourceID, s.Name, s.Records, s.Estimate, s.Stale, s.InDoubt, newComparison(s.Comparison)}
	})
	return c.JSON(http.StatusOK, struct {
		Comparisons []sourceComparison `json:"comparisons"`
		Tested      int                `json:"tested"`
		Held        int                `json:"held"`
		Paging
	}{listed, found.Tested, found.Held, newPaging(c, page, len(found.Sources))})
}

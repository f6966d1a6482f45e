package handlers

import (
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/weight"
)

type summaryJSON struct {
	Sources     int                   `json:"sources"`
	Counted     int                   `json:"counted"`
	Estimated   int                   `json:"estimated"`
	Failed      int                   `json:"failed"`
	Partial     int                   `json:"partial"`
	SharedFiles int                   `json:"shared_files"`
	Total       *weight.Approximation `json:"total,omitempty"`
	Attention   app.Attention         `json:"attention"`
}

func (s *Server) apiSummary(c echo.Context) error {
	filter, err := readFilter(c.QueryParams())
	if err != nil {
		return err
	}
	sum, err := s.config.App.Summary(c.Request().Context(), filter)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, summaryJSON{sum.Sources, sum.Counted, sum.Estimated, sum.Failed, sum.Partial, sum.SharedFiles, sum.Total.Approximation(), sum.Attention})
}

func (s *Server) apiGroups(c echo.Context) error {
	groups, err := s.config.Store.Groups(c.Request().Context())
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, map[string][]app.Group{"groups": slices.DeleteFunc(groups, func(g app.Group) bool { return g.Name == "" })})
}

func (s *Server) apiListDeliveries(c echo.Context) error {
	ctx := c.Request().Context()
	page, err := readPage(c)
	if err != nil {
		return err
	}
	source, err := s.config.Store.Source(ctx, pathID(c))
	if err != nil {
		return err
	}
	total, err := s.config.Store.DeliveryCount(ctx, source.ID)
	if err != nil {
		return err
	}
	deliveries, err := s.config.Store.Deliveries(ctx, source.ID, page)
	if err != nil {
		return err
	}
	for i, d := range deliveries {
		deliveries[i].ModifiedAt, deliveries[i].SeenAt = d.ModifiedAt.UTC(), d.SeenAt.UTC()
	}
	return c.JSON(http.StatusOK, struct {
		Deliveries []app.Delivery `json:"deliveries"`
		listing
	}{deliveries, newListing(c, page, total)})
}

type sourceComparisonJSON struct {
	SourceID int64                `json:"source_id"`
	Name     string               `json:"name"`
	Records  int64                `json:"records"`
	Estimate weight.Approximation `json:"estimate"`
	comparisonJSON
}

func (s *Server) apiComparisons(c echo.Context) error {
	page, err := readPage(c)
	if err != nil {
		return err
	}
	found, err := s.config.App.Comparisons(c.Request().Context())
	if err != nil {
		return err
	}
	listed := []sourceComparisonJSON{}
	for _, source := range slice(found.Sources, page) {
		listed = append(listed, sourceComparisonJSON{source.SourceID, source.Name, source.Records, source.Estimate, newComparisonJSON(source.Comparison)})
	}
	return c.JSON(http.StatusOK, struct {
		Comparisons []sourceComparisonJSON `json:"comparisons"`
		Tested      int                    `json:"tested"`
		Held        int                    `json:"held"`
		listing
	}{listed, found.Tested, found.Held, newListing(c, page, len(found.Sources))})
}

package handlers

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/report"
)

// reportOrder asks for a report of the sources with those IDs or, if there are none, of those that match.
type reportOrder struct {
	app.Caption
	IDs []int64 `json:"ids"`
	// Earlier is the report to compare with: 0 for none, and nil for the last of the same scope.
	Earlier *int64 `json:"earlier"`
	filter  app.Filter
}

func (o reportOrder) scope() string {
	if o.IDs != nil {
		return "Selected sources"
	}
	var parts []string
	for _, part := range [][2]string{{"Group ", o.filter.Group}, {"Status ", o.filter.Status}, {"Search for ", o.filter.Search}} {
		if part[1] != "" {
			parts = append(parts, part[0]+part[1])
		}
	}
	return cmp.Or(strings.Join(parts, " · "), "All sources")
}

func (o reportOrder) scopeKey() string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, strings.ToLower(o.scope()), slices.Compact(slices.Sorted(slices.Values(o.IDs))))))
}

func (s *Server) earlierReport(ctx context.Context, order reportOrder) (*report.Report, error) {
	if order.Earlier == nil {
		last, err := s.config.Store.LastReport(ctx, order.scopeKey())
		if errors.Is(err, app.ErrNotFound) {
			return nil, nil
		}
		return &last, err
	}
	if *order.Earlier == 0 {
		return nil, nil
	}
	chosen, err := s.config.Store.Report(ctx, *order.Earlier)
	if errors.Is(err, app.ErrNotFound) {
		err = &app.InvalidError{Field: "earlier", Message: "the report to compare with does not exist; choose another"}
	}
	return &chosen, err
}

func (s *Server) inventory(ctx context.Context, order reportOrder) (inventory app.Inventory, err error) {
	filter := order.filter
	if order.IDs != nil {
		filter = app.Filter{IDs: order.IDs}
	}
	inventory, err = s.config.Store.Inventory(ctx, filter)
	switch found := len(inventory.Holdings); {
	case err != nil:
	case found == 0:
		err = refusal(http.StatusBadRequest, "there is no source to report on; add some, or choose others")
	case found < len(slices.Compact(slices.Sorted(slices.Values(order.IDs)))):
		err = &app.InvalidError{Field: "ids", Message: "some of the chosen sources do not exist; choose again"}
	}
	return inventory, err
}

// freeze stores a report, and returns its ID.
func (s *Server) freeze(ctx context.Context, order reportOrder) (int64, error) {
	if err := order.Validate(); err != nil {
		return 0, err
	}
	if strings.TrimSpace(order.Title) == "" && order.filter.Group != "" {
		order.Title = report.DefaultTitle + ": " + order.filter.Group
	}
	earlier, err := s.earlierReport(ctx, order)
	if err != nil {
		return 0, err
	}
	settings, err := s.config.Store.LoadSettings(ctx, order.filter.Group)
	if err != nil {
		return 0, err
	}
	inventory, err := s.inventory(ctx, order)
	if err != nil {
		return 0, err
	}
	frozen, err := s.config.App.Freeze(ctx, inventory, settings, earlier)
	if err != nil {
		return 0, err
	}
	return s.config.Store.AddReport(ctx, order.On(frozen), order.scope(), order.scopeKey())
}

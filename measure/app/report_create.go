package app

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/report"
)

// ReportRequest asks for a report.
type ReportRequest struct {
	Caption
	// IDs, unless nil, are the sources. Filter then chooses only the load settings and the default title.
	IDs    []int64 `json:"ids"`
	Filter Filter  `json:"-"`
	// Earlier is the ID of the report to compare with: 0 for none, and nil for the last of the same scope.
	Earlier *int64 `json:"earlier"`
}

// scope says in words which sources were chosen.
func (r ReportRequest) scope() string {
	if r.IDs != nil {
		return "Selected sources"
	}
	var parts []string
	add := func(label, value string) {
		if value != "" {
			parts = append(parts, label+value)
		}
	}
	add("Group ", r.Filter.Group)
	add("Status ", r.Filter.Status)
	add("Search for ", r.Filter.Search)
	return cmp.Or(strings.Join(parts, " · "), "All sources")
}

// scopeKey is equal for requests that choose the same way. It is stored, so it must stay as it is.
func (r ReportRequest) scopeKey() string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, strings.ToLower(r.scope()), r.distinctIDs())))
}

func (r ReportRequest) distinctIDs() []int64 {
	return slices.Compact(slices.Sorted(slices.Values(r.IDs)))
}

// CreateReport stores a report of the sources' current weights, and returns its ID.
func (s *Service) CreateReport(ctx context.Context, actor Actor, request ReportRequest) (id int64, err error) {
	if err := request.Validate(); err != nil {
		return 0, err
	}
	if strings.TrimSpace(request.Title) == "" && request.Filter.Group != "" {
		request.Title = report.DefaultTitle + ": " + request.Filter.Group
	}
	earlier, err := s.earlierReport(ctx, request)
	if err != nil {
		return 0, err
	}
	settings, err := s.loadSettings(ctx, request.Filter.Group)
	if err != nil {
		return 0, err
	}
	inventory, err := s.reportInventory(ctx, request)
	if err != nil {
		return 0, err
	}
	built, err := s.buildReport(ctx, inventory, settings, earlier)
	if err != nil {
		return 0, err
	}
	built = request.applyTo(built)
	err = s.commit(ctx, func(tx Tx) (_ []Event, err error) {
		id, err = tx.AddReport(built, request.scope(), request.scopeKey())
		entry := ReportEntry{ID: id, Title: built.Title, Scope: request.scope()}
		return []Event{newEvent(actor, ReportCreated, entry.subject(), nil, entry.values())}, err
	})
	return id, err
}

// earlierReport returns nil if there is no report to compare with.
func (s *Service) earlierReport(ctx context.Context, request ReportRequest) (*report.Report, error) {
	if request.Earlier == nil {
		last, err := s.config.Store.LastReport(ctx, request.scopeKey())
		if errors.Is(err, ErrNotFound) {
			return nil, nil
		}
		return &last, err
	}
	if *request.Earlier == 0 {
		return nil, nil
	}
	chosen, err := s.Report(ctx, *request.Earlier)
	if errors.Is(err, ErrNotFound) {
		err = invalidf("earlier", "the report to compare with does not exist; choose another")
	}
	return &chosen, err
}

func (s *Service) reportInventory(ctx context.Context, request ReportRequest) (Inventory, error) {
	filter := request.Filter
	if request.IDs != nil {
		filter = Filter{IDs: request.IDs}
	}
	inventory, err := s.config.Store.Inventory(ctx, filter)
	found := len(inventory.Files)
	switch {
	case err != nil:
	case found == 0:
		err = ErrNoSources
	case found < len(request.distinctIDs()):
		err = invalidf("ids", "some of the chosen sources do not exist; choose again")
	}
	return inventory, err
}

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
func (s *Service) CreateReport(ctx context.Context, actor Actor, request ReportRequest) (int64, error) {
	built, err := s.requestedReport(ctx, request)
	if err != nil {
		return 0, err
	}
	var created Event
	err = s.commit(ctx, func(tx Tx) (_ []Event, err error) {
		created, err = addReport(tx, actor, request, built)
		return []Event{created}, err
	})
	return created.Subject.ID, err
}

// addReport returns an event whose subject is the new report.
func addReport(tx Tx, actor Actor, request ReportRequest, built report.Report) (Event, error) {
	id, err := tx.AddReport(built, request.scope(), request.scopeKey())
	entry := ReportEntry{ID: id, Title: built.Title, Scope: request.scope()}
	return newEvent(actor, ReportCreated, entry.subject(), nil, entry.values()), err
}

// defaultTitle is that of a report of a group, or of all sources if group is "".
func defaultTitle(group string) string {
	if group == "" {
		return report.DefaultTitle
	}
	return report.DefaultTitle + ": " + group
}

func (s *Service) requestedReport(ctx context.Context, request ReportRequest) (report.Report, error) {
	if err := request.Validate(); err != nil {
		return report.Report{}, err
	}
	if strings.TrimSpace(request.Title) == "" {
		request.Title = defaultTitle(request.Filter.Group)
	}
	earlier, err := s.earlierReport(ctx, request)
	if err != nil {
		return report.Report{}, err
	}
	settings, err := s.loadSettings(ctx, request.Filter.Group)
	if err != nil {
		return report.Report{}, err
	}
	inventory, err := s.reportInventory(ctx, request)
	if err != nil {
		return report.Report{}, err
	}
	built, err := s.buildReport(ctx, inventory, settings, earlier)
	return request.applyTo(built), err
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

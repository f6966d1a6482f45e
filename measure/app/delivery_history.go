package app

import (
	"context"

	"github.com/weighbridge/weighbridge/measure/feed"
)

// Deliveries returns a page of a source's deliveries, newest first, without their Layouts.
func (s *Service) Deliveries(ctx context.Context, sourceID int64, page Page) (List[Delivery], error) {
	// One more delivery gives the last of the page its Change.
	list, err := s.config.Store.Deliveries(ctx, sourceID, Page{Offset: page.Offset, Limit: page.Limit + 1})
	if err != nil {
		return list, err
	}
	if page.Within(list.Total) != page {
		return s.Deliveries(ctx, sourceID, page.Within(list.Total))
	}
	if list.Total == 0 {
		_, err = s.Source(ctx, sourceID) // Tell a source with no deliveries from one that does not exist.
	}
	for i := 1; i < len(list.Items); i++ {
		later, earlier := &list.Items[i-1], list.Items[i]
		isAddition := earlier.Cumulative && later.Files < later.TotalFiles
		if later.Failure == "" && earlier.Failure == "" && later.EarlierPath == earlier.EarlierPath && !isAddition {
			later.Change = &Change{Bytes: later.Bytes - earlier.Bytes, Records: later.Records - earlier.Records}
		}
	}
	list.Items = list.Items[:min(len(list.Items), page.Limit)]
	return list, err
}

// DeliveryOn returns the delivery of a date, or the latest one if date is "". It may have a Failure.
func (s *Service) DeliveryOn(ctx context.Context, sourceID int64, date feed.Date) (Delivery, error) {
	return s.config.Store.DeliveryOn(ctx, sourceID, date)
}

// LatestDeliveries returns, by source ID, the last n deliveries of each source, oldest first. Some may have a Failure.
func (s *Service) LatestDeliveries(ctx context.Context, sourceIDs []int64, n int) (map[int64][]Delivery, error) {
	return s.config.Store.LatestDeliveries(ctx, sourceIDs, n)
}

// DeliveryOverview is what is known of a source's deliveries as a whole.
type DeliveryOverview struct {
	// Sum is nil unless each delivery has files of its own: those of a date, or the newest file.
	Sum *DeliverySum
	// Missing has the dates that were due between the first delivery and the last and never came, oldest first.
	Missing []feed.Date
}

// DeliveryOverview adds up a source's deliveries, and finds the dates that are missing among them.
func (s *Service) DeliveryOverview(ctx context.Context, source Source) (overview DeliveryOverview, err error) {
	if !source.Newest && !feed.IsDated(source.Path) {
		return overview, nil
	}
	sum, err := s.config.Store.DeliverySum(ctx, source.ID)
	if err != nil || sum == (DeliverySum{}) {
		return overview, err
	}
	dates, err := s.config.Store.DeliveryDates(ctx, source.ID)
	return DeliveryOverview{Sum: &sum, Missing: source.Expect.Missing(dates)}, err
}

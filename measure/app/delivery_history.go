package app

import "context"

// Deliveries returns a page of a source's deliveries, newest first, without their ColumnSets.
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
		later.Change = &Change{Bytes: later.Bytes - earlier.Bytes, Records: later.Records - earlier.Records}
	}
	list.Items = list.Items[:min(len(list.Items), page.Limit)]
	return list, err
}

// recordDelivery adds a whole count to its source's deliveries, and returns the warnings about it.
// Counting the same files again updates their delivery, which keeps its place in the history.
func recordDelivery(tx DeliveryWriter, sourceID int64, delivery Delivery) ([]Warning, error) {
	delivery, err := tx.SaveDelivery(sourceID, delivery)
	if err != nil {
		return nil, err
	}
	earlier, err := tx.DeliveriesBefore(sourceID, delivery.ID, recentDeliveries)
	if err != nil {
		return nil, err
	}
	health := delivery.Assess(earlier)
	return health.Warnings, tx.SetDeliveryHealth(sourceID, delivery.ID, health)
}

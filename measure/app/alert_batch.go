package app

import (
	"context"
	"errors"
	"slices"
	"time"
)

const (
	// A batch is closed when no event has come for batchQuiet, or batchLongest after its first.
	// The quiet spans two rounds of the watches, which find deliveries in bursts.
	batchQuiet   = 2 * defaultWatchEvery
	batchLongest = 45 * time.Second
	// maxBatch bounds the memory of a message.
	maxBatch = 10_000

	messageIDPrefix = "msg_"
)

// nextQueued returns a channel's oldest queued message, and makes one if there is none. The message is stored before
// its first attempt, so a restart changes neither its ID nor its events. If there is nothing to send yet, it has
// no ID, and its RetryAt is when to ask again, if ever.
func (s *Service) nextQueued(ctx context.Context, c Channel) (OutboxMessage, error) {
	message, err := s.config.Store.FirstMessage(ctx, c.ID, MessageQueued)
	if !errors.Is(err, ErrNotFound) {
		return message, err
	}
	kind, _ := s.ChannelKind(c.Kind) // An unknown kind fails each attempt, with its reason.
	limit := 1
	if kind.Batches {
		limit = maxBatch
	}
	events, err := s.config.Store.OutboxEvents(ctx, c.ID, 0, limit)
	if err != nil || len(events) == 0 {
		return OutboxMessage{}, err
	}
	// A scheduled report goes alone.
	if report := slices.IndexFunc(events, func(e Event) bool { return e.Action == ScheduleRan }); report >= 0 {
		events = events[:max(report, 1)]
	} else if wait := batchWait(events); wait > 0 && len(events) < limit {
		return OutboxMessage{RetryAt: time.Now().Add(wait)}, nil
	}
	first, last := events[0], events[len(events)-1]
	message = OutboxMessage{
		// A backup that is restored gives the same ID to the same events, and to no others.
		PublicID: messageIDPrefix + versionOf([]int64{c.CreatedAt.UnixNano(), c.ID, first.ID, last.ID, last.At.UnixNano()}),
		Title:    alertTitle(events), State: MessageQueued,
	}
	err = s.config.Store.UpdateOutbox(ctx, func(tx OutboxWriter) error { return tx.AddMessage(c.ID, message, last.ID) })
	if err != nil {
		return OutboxMessage{}, err
	}
	return s.config.Store.FirstMessage(ctx, c.ID, MessageQueued)
}

// batchWait is how long more events may still join these.
func batchWait(events []Event) time.Duration {
	sinceFirst, sinceLast := time.Since(events[0].At), time.Since(events[len(events)-1].At)
	if sinceLast < 0 { // The clock was set back.
		return 0
	}
	return min(batchQuiet-sinceLast, batchLongest-sinceFirst)
}

package app

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"
)

// Alerts take two steps. One goroutine copies events from the log to the outbox of each channel that wants them
// (this file). Each channel then has a goroutine of its own, which makes messages of those events
// (alert_batch.go, alert_message.go) and sends them (alert_send.go, alert_retry.go).

const (
	dispatchPage = 1000
	// dispatchPause lets a busy log be read in few steps.
	dispatchPause = 200 * time.Millisecond
	// storeRetryPause follows an error of the Store, such as a full disk.
	storeRetryPause = 5 * time.Second
)

// startAlerts starts the dispatcher, the sender of each channel, and the warning of a full disk.
func (s *Service) startAlerts(ctx context.Context) error {
	channels, err := s.config.Store.ChannelFilters(ctx)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.senders = map[int64]sender{}
	for _, c := range channels {
		s.startSender(c.ID)
	}
	s.backgroundTasks.Go(func() { s.dispatchAlerts(s.background) })
	full := s.diskFull.next()
	s.backgroundTasks.Go(func() { s.warnOfFullDisk(s.background, full) })
	return nil
}

func (s *Service) dispatchAlerts(ctx context.Context) {
	var readTo int64
	for ctx.Err() == nil {
		appended := s.EventAppended()
		more, err := s.dispatchNext(ctx, &readTo)
		if err != nil {
			s.pauseAfter(ctx, err)
		} else if !more {
			select {
			case <-ctx.Done():
			case <-appended:
				sleep(ctx, dispatchPause)
			}
		}
	}
}

func (s *Service) pauseAfter(ctx context.Context, err error) {
	if ctx.Err() == nil {
		s.config.Log.Error("alerts are held up", "error", err)
		sleep(ctx, storeRetryPause)
	}
}

// dispatchNext handles the page of the log that follows readTo, and moves that on.
func (s *Service) dispatchNext(ctx context.Context, readTo *int64) (more bool, err error) {
	// In this order, a channel that is added too late to be listed starts at or after the end.
	end, endErr := s.LastEventID(ctx)
	channels, channelsErr := s.config.Store.ChannelFilters(ctx)
	if err := cmp.Or(endErr, channelsErr); err != nil || len(channels) == 0 {
		return false, err
	}
	stored := slices.MinFunc(channels, func(a, b Channel) int { return cmp.Compare(a.EventID, b.EventID) }).EventID
	events, err := s.Events(ctx, EventQuery{AfterID: max(*readTo, stored), BeforeID: end + 1, Limit: dispatchPage})
	if err != nil || len(events) == 0 {
		return false, err
	}
	last := events[len(events)-1].ID
	events = slices.DeleteFunc(events, func(e Event) bool {
		return e.Action != IncidentOpened && e.Action != IncidentResolved && e.Action != ScheduleRan
	})
	// Other events are worth no write, until there are many that a restart would read again.
	if len(events) > 0 || last-stored >= dispatchPage {
		err := s.config.Store.UpdateOutbox(ctx, func(tx OutboxWriter) error {
			if err := addToOutboxes(tx, channels, events); err != nil {
				return err
			}
			return tx.AdvanceChannels(last)
		})
		if err != nil {
			return false, err
		}
		s.outboxChanged.notify()
	}
	*readTo = last
	return last < end, nil
}

func addToOutboxes(tx OutboxWriter, channels []Channel, events []Event) error {
	for _, event := range events {
		wants := audienceOf(event)
		for _, c := range channels {
			if event.ID <= c.EventID || !wants(c) {
				continue
			}
			if err := tx.AddToOutbox(c.ID, event); err != nil {
				return err
			}
		}
	}
	return nil
}

func audienceOf(event Event) func(Channel) bool {
	if event.Action == ScheduleRan {
		run := valuesOf[ScheduleRunValues](event)
		return func(c Channel) bool { return c.ID == run.ChannelID }
	}
	values := valuesOf[IncidentValues](event)
	return func(c Channel) bool {
		return (len(c.Groups) == 0 || c.HasGroup(values.Group)) && (len(c.Kinds) == 0 || slices.Contains(c.Kinds, values.Incident.Kind))
	}
}

func valuesOf[T any](event Event) (values T) {
	_ = json.Unmarshal(event.After, &values) // newEvent wrote it from the same type.
	return values
}

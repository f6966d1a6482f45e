package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"math"
	"time"

	"github.com/weighbridge/weighbridge/measure/channel"
)

// TestChannel makes one attempt to send a test message, ahead of any that wait. A failure to send is in the
// Attempt, and is no error.
func (s *Service) TestChannel(ctx context.Context, actor Actor, id int64) (Attempt, error) {
	c, secrets, err := s.config.Store.ChannelSettings(ctx, id)
	if err != nil {
		return Attempt{}, err
	}
	attempt, _ := s.attempt(ctx, c.Kind, secrets, channel.Message{
		ID: messageIDPrefix + rand.Text(), Title: "Test of " + c.Name,
		Items:   []channel.Item{{Text: "This is a test. Nothing is wrong.", URL: s.link("/channels/%d", id)}},
		Payload: map[string]any{"type": "channel.test", "timestamp": time.Now().UTC(), "channel": map[string]any{"id": id, "name": c.Name}},
	})
	if ctx.Err() != nil {
		return Attempt{}, ctx.Err()
	}
	return attempt, s.changeOutbox(ctx, actor, ChannelTested, id, func(tx OutboxWriter) error {
		err := saveAttempt(tx, id, attempt)
		if err == nil && attempt.Error == "" {
			err = tx.RetryNow(id)
		}
		return err
	})
}

// RetryMessages has a channel try at once all that it has not sent, also what was set aside.
func (s *Service) RetryMessages(ctx context.Context, actor Actor, id int64) error {
	return s.changeOutbox(ctx, actor, ChannelRetried, id, func(tx OutboxWriter) error {
		return cmp.Or(tx.MoveMessages(id, math.MaxInt64, MessageUndelivered, MessageOvertaken), tx.RetryNow(id))
	})
}

// DiscardUndelivered deletes the messages that a channel has set aside.
func (s *Service) DiscardUndelivered(ctx context.Context, actor Actor, id int64) error {
	return s.changeOutbox(ctx, actor, ChannelDiscarded, id, func(tx OutboxWriter) error {
		return tx.DeleteMessages(id, MessageUndelivered)
	})
}

// changeOutbox commits a change with an event about its channel, and wakes the senders.
func (s *Service) changeOutbox(ctx context.Context, actor Actor, action Action, id int64, change func(OutboxWriter) error) error {
	defer s.outboxChanged.notify()
	return s.commit(ctx, func(tx Tx) ([]Event, error) {
		c, _, err := s.config.Store.ChannelSettings(ctx, id)
		if err != nil {
			return nil, err
		}
		return []Event{newEvent(actor, action, c.subject(), nil, nil)}, change(tx)
	})
}

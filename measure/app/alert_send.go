package app

import (
	"context"
	"errors"
	"time"

	"github.com/weighbridge/weighbridge/measure/channel"
)

// keptAttempts is the length of a channel's log.
const keptAttempts = 200

// sender is the goroutine that empties one channel's outbox.
type sender struct {
	stop context.CancelFunc
	done chan struct{}
}

// startSender takes over from the channel's earlier sender, if there is one. The caller holds s.mu.
func (s *Service) startSender(channelID int64) {
	if s.background.Err() != nil {
		return
	}
	earlier, running := s.senders[channelID]
	ctx, stop := context.WithCancel(s.background)
	own := sender{stop, make(chan struct{})}
	s.senders[channelID] = own
	s.backgroundTasks.Go(func() {
		defer close(own.done)
		if running {
			earlier.stop()
			<-earlier.done
		}
		s.sendMessages(ctx, channelID)
	})
}

// stopSender needs s.mu.
func (s *Service) stopSender(channelID int64) {
	if running, ok := s.senders[channelID]; ok {
		running.stop()
		delete(s.senders, channelID)
	}
}

func (s *Service) sendMessages(ctx context.Context, channelID int64) {
	for ctx.Err() == nil {
		changed := s.outboxChanged.next()
		again, err := s.sendNext(ctx, channelID)
		if errors.Is(err, ErrNotFound) {
			return // The channel was deleted.
		} else if err != nil {
			s.pauseAfter(ctx, err)
			continue
		}
		var due <-chan time.Time
		if !again.IsZero() {
			due = time.After(time.Until(again))
		}
		select {
		case <-ctx.Done():
		case <-changed:
		case <-due:
		}
	}
}

// sendNext makes the attempts that are due. It returns when there may be more, or zero if only a new event can bring any.
func (s *Service) sendNext(ctx context.Context, channelID int64) (again time.Time, err error) {
	c, secrets, err := s.config.Store.ChannelSettings(ctx, channelID)
	if err != nil {
		return again, err
	}
	first, err := s.config.Store.FirstMessage(ctx, channelID, MessageQueued, MessageStuck, MessageOvertaken)
	if errors.Is(err, ErrNotFound) {
		first, err = s.nextQueued(ctx, c)
	}
	var next OutboxMessage
	if err == nil && first.State == MessageStuck {
		next, err = s.nextQueued(ctx, c)
	}
	if err != nil {
		return again, err
	}
	if !first.due() && !next.due() {
		if !next.RetryAt.IsZero() && next.RetryAt.Before(first.RetryAt) {
			return next.RetryAt, nil
		}
		return first.RetryAt, nil
	}
	// A stuck message still goes first, so that a receiver that has come back gets them in order.
	first, err = s.send(ctx, c, secrets, first)
	if err == nil && first.State == MessageStuck && next.due() {
		c.Error = first.Error
		_, err = s.send(ctx, c, secrets, next)
	}
	return time.Now(), err
}

// send makes one attempt and stores the outcome. It returns the message if that is still unsent.
func (s *Service) send(ctx context.Context, c Channel, secrets ChannelSecrets, stored OutboxMessage) (unsent OutboxMessage, err error) {
	message, err := s.writeMessage(ctx, c.ID, stored)
	if errors.Is(err, ErrNotFound) {
		return unsent, s.config.Store.UpdateOutbox(ctx, func(tx OutboxWriter) error { return tx.DeleteMessage(stored.ID) })
	} else if err != nil {
		return unsent, err
	}
	attempt, failure := s.attempt(ctx, c.Kind, secrets, message)
	if failure != nil && ctx.Err() != nil {
		return unsent, ctx.Err() // The next sender sends it again.
	}
	if failure != nil && !failure.Partial {
		unsent = stored.failed(*failure)
	}
	if unsent.State == MessageUndelivered {
		// The fault is the message's, so the channel's own state stays.
		return unsent, s.changeOutbox(ctx, ActorServer, ChannelSetAside, c.ID, func(tx OutboxWriter) error {
			if err := tx.AddAttempt(c.ID, attempt, keptAttempts); err != nil {
				return err
			}
			return tx.UpdateMessage(unsent)
		})
	}
	save := func(tx OutboxWriter) error {
		if err := saveAttempt(tx, c.ID, attempt); err != nil {
			return err
		}
		if unsent.ID != 0 {
			return tx.UpdateMessage(unsent)
		}
		err := tx.DeleteMessage(stored.ID)
		if err == nil {
			err = tx.MoveMessages(c.ID, stored.ID, MessageStuck, MessageOvertaken)
		}
		if err == nil {
			err = tx.RetryNow(c.ID)
		}
		return err
	}
	// While the disk is full, only the saving is repeated, and not the message.
	for {
		err := s.saveOutcome(context.WithoutCancel(ctx), c, attempt, save)
		if err == nil || errors.Is(err, ErrNotFound) || ctx.Err() != nil {
			return unsent, err
		}
		s.pauseAfter(ctx, err)
	}
}

// saveOutcome appends an event if the channel has started or stopped failing. The open pages update either way.
func (s *Service) saveOutcome(ctx context.Context, c Channel, attempt Attempt, save func(OutboxWriter) error) error {
	switch {
	case c.Error == "" && attempt.Error != "":
		s.config.Log.Warn("a channel is failing", "channel", c.Name, "error", attempt.Error)
		return s.changeOutbox(ctx, ActorServer, ChannelFailed, c.ID, save)
	case c.Error != "" && attempt.Error == "":
		return s.changeOutbox(ctx, ActorServer, ChannelRecovered, c.ID, save)
	default:
		defer s.appended.notify()
		return s.config.Store.UpdateOutbox(ctx, save)
	}
}

func saveAttempt(tx OutboxWriter, channelID int64, attempt Attempt) error {
	if err := tx.SetChannelError(channelID, attempt.At, attempt.Error); err != nil {
		return err
	}
	if attempt.Error == "" {
		if err := tx.SetLastSent(channelID, attempt.At); err != nil {
			return err
		}
	}
	return tx.AddAttempt(channelID, attempt, keptAttempts)
}

func (s *Service) attempt(ctx context.Context, kindName string, secrets ChannelSecrets, message channel.Message) (Attempt, *channel.Failure) {
	ctx, cancel := context.WithTimeout(ctx, channel.Timeout)
	defer cancel()
	attempt := Attempt{At: time.Now(), MessageID: message.ID, Title: message.Title}
	var receiver channel.Sender
	kind, err := s.ChannelKind(kindName)
	if err == nil {
		receiver, err = kind.Open(secrets.URL, secrets.SigningKey)
	}
	var failure *channel.Failure
	if err != nil {
		failure = &channel.Failure{Reason: err.Error()}
	} else {
		failure = receiver.Send(ctx, message)
	}
	attempt.ElapsedMS = time.Since(attempt.At).Milliseconds()
	if failure != nil {
		attempt.Error = failure.Reason
	}
	return attempt, failure
}

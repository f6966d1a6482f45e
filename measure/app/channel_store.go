package app

import (
	"context"
	"time"
)

// ChannelStore reads channels and their outboxes.
type ChannelStore interface {
	// Channels is in order of name.
	Channels(ctx context.Context) ([]Channel, error)
	Channel(ctx context.Context, id int64) (Channel, error)
	// ChannelFilters and ChannelSettings leave out the counts of an outbox, which take longer as that grows.
	ChannelFilters(ctx context.Context) ([]Channel, error)
	ChannelSettings(ctx context.Context, id int64) (Channel, ChannelSecrets, error)
	Attempts(ctx context.Context, channelID int64, page Page) (List[Attempt], error)
	Messages(ctx context.Context, channelID int64, page Page) (List[OutboxMessage], error)
	// FirstMessage returns the oldest that has one of the states.
	FirstMessage(ctx context.Context, channelID int64, states ...MessageState) (OutboxMessage, error)
	// OutboxEvents returns the first events of a message or, for 0, of those that are in no message yet.
	OutboxEvents(ctx context.Context, channelID, messageID int64, limit int) ([]Event, error)
	// UpdateOutbox is [Store.Update] for the steps of sending, which append no event.
	UpdateOutbox(ctx context.Context, change func(OutboxWriter) error) error
}

// ChannelWriter changes channels. AddChannel and UpdateChannel may return [ErrNameTaken].
type ChannelWriter interface {
	OutboxWriter
	// AddChannel sets the channel's EventID to the end of the log.
	AddChannel(c Channel, secrets ChannelSecrets) (id int64, err error)
	UpdateChannel(c Channel, secrets ChannelSecrets) error
	DeleteChannel(id int64) error
}

// OutboxWriter stores what channels have to send, and how that went.
type OutboxWriter interface {
	// AddToOutbox does nothing if the channel has been deleted.
	AddToOutbox(channelID int64, event Event) error
	// AdvanceChannels raises each channel's EventID to that one.
	AdvanceChannels(eventID int64) error
	// AddMessage gives the message the events, up to that one, that are in no message yet.
	AddMessage(channelID int64, message OutboxMessage, lastEventID int64) error
	UpdateMessage(message OutboxMessage) error
	// DeleteMessage and DeleteMessages also take the messages' events from the outbox.
	DeleteMessage(id int64) error
	DeleteMessages(channelID int64, state MessageState) error
	// MoveMessages changes the state of the messages before that one, and makes them due.
	MoveMessages(channelID, beforeID int64, from, to MessageState) error
	// RetryNow makes all of a channel's messages due.
	RetryNow(channelID int64) error
	// AddAttempt keeps only that many of a channel's attempts.
	AddAttempt(channelID int64, attempt Attempt, keep int) error
	// SetChannelError takes "" for a channel that is not failing.
	SetChannelError(channelID int64, at time.Time, reason string) error
	SetLastSent(channelID int64, at time.Time) error
}

package app

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/weighbridge/weighbridge/measure/catalog"
	"github.com/weighbridge/weighbridge/measure/channel"
	"github.com/weighbridge/weighbridge/measure/feed"
)

// The actions on channels.
const (
	ChannelAdded         Action = "channel.added"
	ChannelEdited        Action = "channel.edited"
	ChannelDeleted       Action = "channel.deleted"
	ChannelSecretChanged Action = "channel.secret_changed"
	ChannelTested        Action = "channel.tested"
	// ChannelFailed is for the first attempt of a series that fails, and ChannelRecovered for the success that ends it.
	ChannelFailed    Action = "channel.failed"
	ChannelRecovered Action = "channel.recovered"
	// ChannelSetAside is for a message that became [MessageUndelivered].
	ChannelSetAside Action = "channel.set_aside"
	// ChannelRetried and ChannelDiscarded are what a user did with the messages that were not delivered.
	ChannelRetried   Action = "channel.retried"
	ChannelDiscarded Action = "channel.discarded"
)

// Channel is somewhere that alerts and scheduled reports are sent. It holds nothing secret.
type Channel struct {
	ID   int64  `json:"id"`
	Name string `json:"name"`
	Kind string `json:"kind"`
	// Receiver is the part of the URL that may be shown.
	Receiver string `json:"receiver"`
	// Groups and Kinds, unless empty, are the only ones whose incidents it gets.
	Groups    []string    `json:"groups"`
	Kinds     []feed.Kind `json:"kinds"`
	CreatedAt time.Time   `json:"created_at"`
	// EventID is the last event of the log that was considered for it.
	EventID int64 `json:"-"`

	LastSentAt time.Time `json:"last_sent_at,omitzero"`
	// FailingSince and Error are set while the last attempt is one that failed.
	FailingSince time.Time `json:"failing_since,omitzero"`
	Error        string    `json:"error,omitempty"`
	// Waiting counts the events that it has yet to send, apart from those of Undelivered messages.
	Waiting         int       `json:"waiting"`
	OldestWaitingAt time.Time `json:"oldest_waiting_at,omitzero"`
	// Undelivered counts the messages that were set aside.
	Undelivered int `json:"undelivered"`
}

// ChannelSecrets is what only the sending of a message reads.
type ChannelSecrets struct{ URL, SigningKey string }

// Attempt is one try at sending a message.
type Attempt struct {
	At        time.Time `json:"at"`
	ElapsedMS int64     `json:"elapsed_ms"`
	MessageID string    `json:"message_id"`
	Title     string    `json:"title"`
	// Error is "" if the receiver took the message.
	Error string `json:"error,omitempty"`
}

// Failing reports whether the channel needs someone's attention.
func (c Channel) Failing() bool { return c.Error != "" || c.Undelivered > 0 }

// Version changes when a setting that a form shows does.
func (c Channel) Version() string { return versionOf(c.values()) }

func (c Channel) subject() Subject { return Subject{Kind: "channel", ID: c.ID, Name: c.Name} }

// values is a channel as the event log shows it.
func (c Channel) values() map[string]any {
	return map[string]any{"name": c.Name, "kind": c.Kind, "receiver": c.Receiver, "groups": c.Groups, "kinds": c.Kinds}
}

// HasGroup reports whether the channel's filter names a group.
func (c Channel) HasGroup(group string) bool {
	return slices.ContainsFunc(c.Groups, func(own string) bool { return catalog.NameKey(own) == catalog.NameKey(group) })
}

// ChannelKinds lists the kinds of channel that can be added.
func (s *Service) ChannelKinds() []channel.Kind { return s.config.ChannelKinds }

// ChannelKind finds a kind by its name.
func (s *Service) ChannelKind(name string) (channel.Kind, error) {
	var names []string
	for _, kind := range s.config.ChannelKinds {
		if kind.Name == name {
			return kind, nil
		}
		names = append(names, kind.Name)
	}
	return channel.Kind{}, invalidf("kind", "kind must be one of %s", strings.Join(names, ", "))
}

// PublicURL is what the links in messages start with.
func (s *Service) PublicURL() string { return s.config.PublicURL }

// Channels returns all the channels, in order of name.
func (s *Service) Channels(ctx context.Context) ([]Channel, error) {
	return s.config.Store.Channels(ctx)
}

// Channel returns one channel.
func (s *Service) Channel(ctx context.Context, id int64) (Channel, error) {
	return s.config.Store.Channel(ctx, id)
}

// Attempts returns a page of a channel's latest attempts, newest first.
func (s *Service) Attempts(ctx context.Context, channelID int64, page Page) (List[Attempt], error) {
	if _, err := s.Channel(ctx, channelID); err != nil {
		return List[Attempt]{}, err
	}
	return s.config.Store.Attempts(ctx, channelID, page)
}

// UnsentMessages returns a page of the messages that a channel's receiver has not taken, oldest first.
func (s *Service) UnsentMessages(ctx context.Context, channelID int64, page Page) (List[OutboxMessage], error) {
	if _, err := s.Channel(ctx, channelID); err != nil {
		return List[OutboxMessage]{}, err
	}
	return s.config.Store.Messages(ctx, channelID, page)
}

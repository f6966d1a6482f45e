package app

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/weighbridge/weighbridge/measure/feed"
)

const (
	maxChannels      = 100
	maxChannelGroups = 1000
	maxURLLength     = 4000
)

// ChannelSettings is what a user sets of a channel.
type ChannelSettings struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
	// URL is "" in an edit that keeps the stored one.
	URL    string      `json:"url"`
	Groups []string    `json:"groups"`
	Kinds  []feed.Kind `json:"kinds"`
	// BaseVersion, unless "", is the [Channel.Version] that an edit may replace.
	BaseVersion string `json:"-"`
}

// Settings returns those that leave the channel as it is.
func (c Channel) Settings() ChannelSettings {
	return ChannelSettings{Name: c.Name, Kind: c.Kind, Groups: c.Groups, Kinds: c.Kinds}
}

// applySettings checks the settings, and puts them in a channel and its secrets.
func (s *Service) applySettings(settings ChannelSettings, c *Channel, secrets *ChannelSecrets) error {
	c.Name = strings.TrimSpace(settings.Name)
	if c.Name == "" {
		return invalidf("name", "a channel needs a name")
	}
	kind, err := s.ChannelKind(strings.ToLower(strings.TrimSpace(settings.Kind)))
	secrets.URL = cmp.Or(strings.TrimSpace(settings.URL), secrets.URL)
	err = cmp.Or(checkText("name", c.Name, MaxNameLength), err, checkText("url", secrets.URL, maxURLLength), c.setFilter(settings))
	if err != nil {
		return err
	}
	if c.Kind != "" && c.Kind != kind.Name {
		return invalidf("kind", "a channel's kind cannot change; add another channel")
	}
	if secrets.SigningKey == "" && kind.NewSecret != nil {
		secrets.SigningKey = kind.NewSecret()
	}
	sender, err := kind.Open(secrets.URL, secrets.SigningKey)
	if err != nil {
		return invalidf("url", "%s", err)
	}
	c.Kind, c.Receiver = kind.Name, sender.Receiver()
	return nil
}

func (c *Channel) setFilter(settings ChannelSettings) error {
	if len(settings.Groups) > maxChannelGroups {
		return invalidf("groups", "a channel can name at most %d groups", maxChannelGroups)
	}
	c.Groups, c.Kinds = []string{}, []feed.Kind{}
	for _, group := range settings.Groups {
		group = strings.TrimSpace(group)
		if group == "" || checkText("group", group, MaxNameLength) != nil {
			return invalidf("groups", "each of groups must be the name of a group")
		}
		if !c.HasGroup(group) {
			c.Groups = append(c.Groups, group)
		}
	}
	for _, typed := range settings.Kinds {
		kind := feed.Kind(strings.ToLower(strings.TrimSpace(string(typed))))
		if !slices.Contains(feed.Kinds, kind) {
			return invalidf("kinds", "each of kinds must be one of %v", feed.Kinds)
		}
		if !slices.Contains(c.Kinds, kind) {
			c.Kinds = append(c.Kinds, kind)
		}
	}
	return nil
}

func explainChannelName(err error) error {
	if errors.Is(err, ErrNameTaken) {
		return invalidf("name", "another channel has that name; choose a different one")
	}
	return err
}

// AddChannel adds a channel, which gets only the events that come after it. If its kind signs messages, this is
// the one time that the key is returned.
func (s *Service) AddChannel(ctx context.Context, actor Actor, settings ChannelSettings) (_ Channel, signingKey string, err error) {
	c := Channel{CreatedAt: time.Now()}
	var secrets ChannelSecrets
	if err := s.applySettings(settings, &c, &secrets); err != nil {
		return Channel{}, "", err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.senders) >= maxChannels {
		return Channel{}, "", invalidf("name", "a server can have at most %d channels", maxChannels)
	}
	err = s.commit(ctx, func(tx Tx) (_ []Event, err error) {
		c.ID, err = tx.AddChannel(c, secrets)
		return []Event{newEvent(actor, ChannelAdded, c.subject(), nil, c.values())}, err
	})
	if err != nil {
		return Channel{}, "", explainChannelName(err)
	}
	s.startSender(c.ID)
	return c, secrets.SigningKey, nil
}

// EditChannel changes a channel's settings. What it has yet to send goes to a new URL at once.
func (s *Service) EditChannel(ctx context.Context, actor Actor, id int64, settings ChannelSettings) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	old, oldSecrets, err := s.config.Store.ChannelSettings(ctx, id)
	if err != nil {
		return err
	}
	if settings.BaseVersion != "" && settings.BaseVersion != old.Version() {
		return ErrOutdated
	}
	edited, secrets := old, oldSecrets
	if err := s.applySettings(settings, &edited, &secrets); err != nil {
		return err
	}
	moved := secrets.URL != oldSecrets.URL
	after := edited.values()
	after["url_changed"] = moved
	err = s.commit(ctx, func(tx Tx) ([]Event, error) {
		err := tx.UpdateChannel(edited, secrets)
		if err == nil && moved {
			// What the old URL did says nothing of the new one.
			err = cmp.Or(tx.SetChannelError(id, time.Now(), ""), tx.SetLastSent(id, time.Time{}), tx.RetryNow(id))
		}
		return []Event{newEvent(actor, ChannelEdited, edited.subject(), old.values(), after)}, err
	})
	if err == nil && moved {
		s.startSender(id)
	}
	return explainChannelName(err)
}

// ReplaceSigningKey gives a channel a new key, and returns it. The old one signs nothing more.
func (s *Service) ReplaceSigningKey(ctx context.Context, actor Actor, id int64) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c, secrets, err := s.config.Store.ChannelSettings(ctx, id)
	if err != nil {
		return "", err
	}
	kind, err := s.ChannelKind(c.Kind)
	if err != nil || kind.NewSecret == nil {
		return "", invalidf("kind", "a channel of this kind has no signing secret")
	}
	secrets.SigningKey = kind.NewSecret()
	return secrets.SigningKey, s.commit(ctx, func(tx Tx) ([]Event, error) {
		return []Event{newEvent(actor, ChannelSecretChanged, c.subject(), nil, nil)}, tx.UpdateChannel(c, secrets)
	})
}

// DeleteChannel deletes a channel with its attempts, and whatever it had yet to send.
func (s *Service) DeleteChannel(ctx context.Context, actor Actor, id int64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	c, err := s.Channel(ctx, id)
	if err != nil {
		return err
	}
	err = s.commit(ctx, func(tx Tx) ([]Event, error) {
		return []Event{newEvent(actor, ChannelDeleted, c.subject(), c.values(), nil)}, tx.DeleteChannel(id)
	})
	if err == nil {
		s.stopSender(id)
	}
	return err
}

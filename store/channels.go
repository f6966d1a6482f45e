package store

import (
	"context"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
)

const channelColumns = `c.id, c.name, c.kind, c.receiver, c.groups_json, c.kinds_json, c.created_ns, c.event_id,
	c.sent_ns, c.failing_ns, c.error`

func channelFields(c *app.Channel) []any {
	return []any{
		&c.ID, &c.Name, &c.Kind, &c.Receiver, asJSON{&c.Groups}, asJSON{&c.Kinds}, asNanos{&c.CreatedAt}, &c.EventID,
		asNanos{&c.LastSentAt}, asNanos{&c.FailingSince}, &c.Error,
	}
}

// Channels returns all the channels, in order of name.
func (s *Store) Channels(ctx context.Context) ([]app.Channel, error) {
	return s.channels(ctx, `ORDER BY c.name`)
}

// ChannelFilters returns all the channels, without the counts of their outboxes.
func (s *Store) ChannelFilters(ctx context.Context) ([]app.Channel, error) {
	return all(ctx, s.reader, channelFields, `SELECT `+channelColumns+` FROM channels c ORDER BY c.name`)
}

// Channel returns one channel.
func (s *Store) Channel(ctx context.Context, id int64) (app.Channel, error) {
	return first(s.channels(ctx, `WHERE c.id = ?`, id))
}

func (s *Store) channels(ctx context.Context, clauses string, args ...any) ([]app.Channel, error) {
	const (
		undelivered = ` FROM messages WHERE channel_id = c.id AND state = 'undelivered'`
		waiting     = ` FROM outbox o WHERE channel_id = c.id
			AND NOT EXISTS (SELECT 1 FROM messages WHERE id = o.message_id AND state = 'undelivered')`
	)
	fields := func(c *app.Channel) []any {
		return append(channelFields(c), &c.Waiting, asNanos{&c.OldestWaitingAt}, &c.Undelivered)
	}
	return all(ctx, s.reader, fields, `
		SELECT `+channelColumns+`, (SELECT count(*)`+waiting+`), (SELECT at_ns`+waiting+` ORDER BY event_id LIMIT 1),
			(SELECT count(*)`+undelivered+`)
		FROM channels c `+clauses, args...)
}

// ChannelSettings returns a channel with its secrets, and without the counts of its outbox.
func (s *Store) ChannelSettings(ctx context.Context, id int64) (c app.Channel, secrets app.ChannelSecrets, err error) {
	fields := func(c *app.Channel) []any { return append(channelFields(c), &secrets.URL, &secrets.SigningKey) }
	c, err = first(all(ctx, s.reader, fields, `SELECT `+channelColumns+`, c.url, c.secret FROM channels c WHERE c.id = ?`, id))
	return c, secrets, err
}

// Attempts returns a page of a channel's attempts, newest first.
func (s *Store) Attempts(ctx context.Context, channelID int64, page app.Page) (list app.List[app.Attempt], err error) {
	list.Total, err = s.count(ctx, `attempts WHERE channel_id = ?`, channelID)
	if err != nil {
		return list, err
	}
	fields := func(a *app.Attempt) []any {
		return []any{asNanos{&a.At}, &a.ElapsedMS, &a.MessageID, &a.Title, &a.Error}
	}
	list.Items, err = all(ctx, s.reader, fields, `
		SELECT at_ns, elapsed_ms, public_id, title, error FROM attempts WHERE channel_id = ? ORDER BY id DESC LIMIT ? OFFSET ?`,
		channelID, page.Limit, page.Within(list.Total).Offset)
	return list, err
}

func (t transaction) AddChannel(c app.Channel, secrets app.ChannelSecrets) (int64, error) {
	id, err := t.insert(`
		INSERT INTO channels (name, kind, receiver, groups_json, kinds_json, url, secret, created_ns, event_id)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, (SELECT coalesce(max(id), 0) FROM events))`,
		c.Name, c.Kind, c.Receiver, asJSON{c.Groups}, asJSON{c.Kinds}, secrets.URL, secrets.SigningKey, asNanos{&c.CreatedAt})
	return id, translateNameTaken(err)
}

func (t transaction) UpdateChannel(c app.Channel, secrets app.ChannelSecrets) error {
	return translateNameTaken(t.execOne(`
		UPDATE channels SET (name, receiver, groups_json, kinds_json, url, secret) = (?, ?, ?, ?, ?, ?) WHERE id = ?`,
		c.Name, c.Receiver, asJSON{c.Groups}, asJSON{c.Kinds}, secrets.URL, secrets.SigningKey, c.ID))
}

func (t transaction) DeleteChannel(id int64) error {
	return t.execOne(`DELETE FROM channels WHERE id = ?`, id)
}

func (t transaction) SetChannelError(channelID int64, at time.Time, reason string) error {
	return t.execOne(`UPDATE channels SET error = ?1, failing_ns = iif(?1 = '', NULL, coalesce(failing_ns, ?2)) WHERE id = ?3`,
		reason, asNanos{&at}, channelID)
}

func (t transaction) SetLastSent(channelID int64, at time.Time) error {
	return t.execOne(`UPDATE channels SET sent_ns = ? WHERE id = ?`, asNanos{&at}, channelID)
}

func (t transaction) AddAttempt(channelID int64, a app.Attempt, keep int) error {
	err := t.exec(`INSERT INTO attempts (channel_id, at_ns, elapsed_ms, public_id, title, error) VALUES (?, ?, ?, ?, ?, ?)`,
		channelID, asNanos{&a.At}, a.ElapsedMS, a.MessageID, a.Title, a.Error)
	if err != nil {
		return err
	}
	return t.exec(`
		DELETE FROM attempts WHERE channel_id = ?1
		AND id <= (SELECT id FROM attempts WHERE channel_id = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2)`, channelID, keep)
}

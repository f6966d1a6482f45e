package store

import (
	"context"

	"github.com/weighbridge/weighbridge/measure/app"
)

const messageColumns = `id, public_id, title, state, attempts, refusals, retry_ns, error`

func messageFields(m *app.OutboxMessage) []any {
	return []any{&m.ID, &m.PublicID, &m.Title, &m.State, &m.Attempts, &m.Refusals, asNanos{&m.RetryAt}, &m.Error}
}

// Messages returns a page of a channel's messages, oldest first.
func (s *Store) Messages(ctx context.Context, channelID int64, page app.Page) (list app.List[app.OutboxMessage], err error) {
	list.Total, err = s.count(ctx, `messages WHERE channel_id = ?`, channelID)
	if err != nil {
		return list, err
	}
	list.Items, err = all(ctx, s.reader, messageFields, `
		SELECT `+messageColumns+` FROM messages WHERE channel_id = ? ORDER BY id LIMIT ? OFFSET ?`,
		channelID, page.Limit, page.Within(list.Total).Offset)
	return list, err
}

// FirstMessage returns a channel's oldest message that has one of the states.
func (s *Store) FirstMessage(ctx context.Context, channelID int64, states ...app.MessageState) (app.OutboxMessage, error) {
	return first(all(ctx, s.reader, messageFields, `
		SELECT `+messageColumns+` FROM messages WHERE channel_id = ? AND state IN (SELECT value FROM json_each(?))
		ORDER BY id LIMIT 1`, channelID, asJSON{states}))
}

// OutboxEvents returns the first events of a message or, for 0, of those that are in no message yet.
func (s *Store) OutboxEvents(ctx context.Context, channelID, messageID int64, limit int) ([]app.Event, error) {
	return all(ctx, s.reader, jsonColumn[app.Event], `
		SELECT event_json FROM outbox WHERE message_id IS nullif(?, 0) AND channel_id = ? ORDER BY event_id LIMIT ?`,
		messageID, channelID, limit)
}

// UpdateOutbox runs change in a transaction, and returns once that is on the disk.
func (s *Store) UpdateOutbox(ctx context.Context, change func(app.OutboxWriter) error) error {
	return s.transact(ctx, true, func(t transaction) error { return change(t) })
}

func (t transaction) AddToOutbox(channelID int64, event app.Event) error {
	return t.exec(`INSERT INTO outbox (channel_id, event_id, at_ns, event_json) SELECT id, ?, ?, ? FROM channels WHERE id = ?`,
		event.ID, asNanos{&event.At}, asJSON{event}, channelID)
}

func (t transaction) AdvanceChannels(eventID int64) error {
	return t.exec(`UPDATE channels SET event_id = ?1 WHERE event_id < ?1`, eventID)
}

func (t transaction) AddMessage(channelID int64, m app.OutboxMessage, lastEventID int64) error {
	id, err := t.insert(`INSERT INTO messages (channel_id, public_id, title, state) VALUES (?, ?, ?, ?)`,
		channelID, m.PublicID, m.Title, m.State)
	if err != nil {
		return err
	}
	return t.exec(`UPDATE outbox SET message_id = ? WHERE message_id IS NULL AND channel_id = ? AND event_id <= ?`,
		id, channelID, lastEventID)
}

func (t transaction) UpdateMessage(m app.OutboxMessage) error {
	return t.exec(`UPDATE messages SET (state, attempts, refusals, retry_ns, error) = (?, ?, ?, ?, ?) WHERE id = ?`,
		m.State, m.Attempts, m.Refusals, asNanos{&m.RetryAt}, m.Error, m.ID)
}

func (t transaction) DeleteMessage(id int64) error {
	return t.exec(`DELETE FROM messages WHERE id = ?`, id)
}

func (t transaction) DeleteMessages(channelID int64, state app.MessageState) error {
	return t.exec(`DELETE FROM messages WHERE channel_id = ? AND state = ?`, channelID, state)
}

func (t transaction) MoveMessages(channelID, beforeID int64, from, to app.MessageState) error {
	return t.exec(`UPDATE messages SET state = ?, retry_ns = NULL WHERE channel_id = ? AND state = ? AND id < ?`,
		to, channelID, from, beforeID)
}

func (t transaction) RetryNow(channelID int64) error {
	return t.exec(`UPDATE messages SET retry_ns = NULL WHERE channel_id = ? AND retry_ns IS NOT NULL`, channelID)
}

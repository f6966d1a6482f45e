-- +goose Up

CREATE TABLE channels (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    name        TEXT NOT NULL UNIQUE COLLATE NOCASE,
    kind        TEXT NOT NULL,
    receiver    TEXT NOT NULL,
    groups_json TEXT NOT NULL,
    kinds_json  TEXT NOT NULL,
    url         TEXT NOT NULL,
    secret      TEXT NOT NULL,
    created_ns  INTEGER NOT NULL,
    -- The last event of the log that was considered for the outbox.
    event_id    INTEGER NOT NULL,
    sent_ns     INTEGER,
    failing_ns  INTEGER,
    error       TEXT NOT NULL DEFAULT ''
) STRICT;

-- A message is deleted once its receiver has it.
CREATE TABLE messages (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    channel_id INTEGER NOT NULL REFERENCES channels ON DELETE CASCADE,
    public_id  TEXT NOT NULL,
    title      TEXT NOT NULL,
    state      TEXT NOT NULL,
    attempts   INTEGER NOT NULL DEFAULT 0,
    refusals   INTEGER NOT NULL DEFAULT 0,
    retry_ns   INTEGER,
    error      TEXT NOT NULL DEFAULT ''
) STRICT;
CREATE INDEX messages_by_channel ON messages (channel_id, state);
CREATE INDEX messages_to_retry ON messages (channel_id) WHERE retry_ns IS NOT NULL;

-- The events that a channel has yet to send. They are copies, so pruning the log loses none.
CREATE TABLE outbox (
    channel_id INTEGER NOT NULL REFERENCES channels ON DELETE CASCADE,
    event_id   INTEGER NOT NULL,
    at_ns      INTEGER NOT NULL,
    event_json TEXT NOT NULL,
    message_id INTEGER REFERENCES messages ON DELETE CASCADE,
    PRIMARY KEY (channel_id, event_id)
) STRICT;
CREATE INDEX outbox_by_message ON outbox (message_id, channel_id, event_id);

CREATE TABLE attempts (
    id         INTEGER PRIMARY KEY,
    channel_id INTEGER NOT NULL REFERENCES channels ON DELETE CASCADE,
    at_ns      INTEGER NOT NULL,
    elapsed_ms INTEGER NOT NULL,
    public_id  TEXT NOT NULL,
    title      TEXT NOT NULL,
    error      TEXT NOT NULL
) STRICT;
CREATE INDEX attempts_by_channel ON attempts (channel_id);

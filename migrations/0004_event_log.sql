-- +goose Up

-- One row for each change, written in the change's own transaction. A row refers to no other table,
-- so it outlasts its subject. AUTOINCREMENT keeps a reader's cursor valid if old rows are deleted.
CREATE TABLE events (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    at_ns        INTEGER NOT NULL,
    actor        TEXT NOT NULL CHECK (actor <> ''),
    action       TEXT NOT NULL,
    subject_kind TEXT NOT NULL,
    subject_id   INTEGER NOT NULL,
    subject_name TEXT NOT NULL,
    before_json  TEXT,
    after_json   TEXT
) STRICT;

-- +goose Up

CREATE TABLE schedules (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    title         TEXT NOT NULL,
    notes         TEXT NOT NULL,
    -- '' for all sources.
    group_name    TEXT NOT NULL COLLATE NOCASE,
    cron          TEXT NOT NULL,
    zone          TEXT NOT NULL,
    -- A period, such as 30m.
    wait          TEXT NOT NULL,
    -- It stays set when the channel is deleted, so that the schedule can say that it has lost its channel.
    channel_id    INTEGER,
    paused        INTEGER NOT NULL CHECK (paused IN (0, 1)),
    share_code    TEXT UNIQUE,
    -- Its reports up to this ID were of other sources, so its share link never shows them.
    after_report_id INTEGER NOT NULL DEFAULT 0,
    -- NULL while it is paused.
    next_ns       INTEGER,
    -- NULL unless a run has started and has yet to end.
    started_ns    INTEGER,
    outcome_json  TEXT NOT NULL
) STRICT;

-- NULL for a report that was made by hand. It stays set when the schedule is deleted.
ALTER TABLE reports ADD COLUMN schedule_id INTEGER;
CREATE INDEX reports_by_schedule ON reports (schedule_id) WHERE schedule_id IS NOT NULL;

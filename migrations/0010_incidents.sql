-- +goose Up

-- An incident refers to its source, run and delivery by plain IDs, so that the link in an alert outlasts them.
CREATE TABLE incidents (
    id               INTEGER PRIMARY KEY AUTOINCREMENT,
    source_id        INTEGER NOT NULL,
    -- Set when the source is deleted.
    deleted_name     TEXT,
    kind             TEXT NOT NULL
        CHECK (kind IN ('late', 'failed', 'smaller', 'larger', 'columns_changed', 'format_changed', 'duplicate')),
    state            TEXT NOT NULL CHECK (state IN ('open', 'acknowledged', 'resolved')),
    message          TEXT NOT NULL,
    detail           TEXT NOT NULL,
    date             TEXT NOT NULL,
    -- Each of these two is 0 where there is none.
    run_id           INTEGER NOT NULL,
    delivery_id      INTEGER NOT NULL,
    delivery_content TEXT NOT NULL,
    opened_ns        INTEGER NOT NULL,
    acknowledged_ns  INTEGER,
    note             TEXT NOT NULL,
    resolved_ns      INTEGER,
    resolution       TEXT NOT NULL,
    -- An earlier date can fail while the source is in order.
    CHECK (kind = 'failed' OR (delivery_id = 0) = (kind = 'late')),
    CHECK ((resolved_ns IS NOT NULL) = (state = 'resolved')),
    CHECK (state = 'resolved' OR (acknowledged_ns IS NOT NULL) = (state = 'acknowledged'))
) STRICT;
CREATE INDEX incidents_by_source ON incidents (source_id);
CREATE INDEX incidents_by_state ON incidents (state);
CREATE INDEX open_incidents ON incidents (source_id, kind) WHERE state = 'open';
-- One fault is one incident. A source is late or failed, but not both.
CREATE UNIQUE INDEX one_outage_a_source ON incidents (source_id) WHERE state <> 'resolved' AND delivery_id = 0;
CREATE UNIQUE INDEX one_incident_a_fault ON incidents (source_id, delivery_id, kind) WHERE state <> 'resolved';

-- When the source's schedule was last changed. Until then it is NULL, and created_ns stands for it.
ALTER TABLE sources ADD COLUMN scheduled_ns INTEGER;
-- When the clock is next to check the source's files.
ALTER TABLE sources ADD COLUMN check_ns INTEGER;
CREATE INDEX sources_by_check ON sources (check_ns) WHERE check_ns IS NOT NULL;

-- A source that is overdue already keeps its warning and gets no incident, unless it has a max-age.
UPDATE sources SET check_ns = due_ns WHERE watch AND due_ns > unixepoch() * 1000000000;
UPDATE sources SET check_ns = created_ns WHERE watch AND landing_json ->> 'max_age_ns' > 0;

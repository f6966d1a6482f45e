-- +goose Up

-- Times are nanoseconds since 1970 UTC. IDs are AUTOINCREMENT so that a link to something deleted
-- never leads to something else. Each JSON column holds a type of package measure, to which fields
-- are only ever added; the figures that queries need are repeated beside it.

CREATE TABLE sources (
    id              INTEGER PRIMARY KEY AUTOINCREMENT,
    name            TEXT NOT NULL COLLATE NOCASE UNIQUE CHECK (name <> ''),
    path            TEXT NOT NULL CHECK (path <> ''),
    settings_json   TEXT NOT NULL,
    sample_file     TEXT NOT NULL DEFAULT '',
    created_ns      INTEGER NOT NULL,
    -- What is known under the present path and settings; an edit of either clears all three.
    -- The estimate and the count, when both are set, have the same fingerprint.
    last_run_id     INTEGER REFERENCES runs (id) ON DELETE SET NULL,
    estimate_run_id INTEGER REFERENCES estimates (run_id) ON DELETE SET NULL,
    count_run_id    INTEGER REFERENCES counts (run_id) ON DELETE SET NULL
) STRICT;
CREATE INDEX sources_by_last_run ON sources (last_run_id);
CREATE INDEX sources_by_estimate ON sources (estimate_run_id);
CREATE INDEX sources_by_count ON sources (count_run_id);

CREATE TABLE runs (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    source_id     INTEGER NOT NULL REFERENCES sources (id) ON DELETE CASCADE,
    mode          TEXT NOT NULL CHECK (mode IN ('both', 'exact', 'estimate')),
    state         TEXT NOT NULL
        CHECK (state IN ('queued', 'waiting', 'running', 'done', 'failed', 'cancelled', 'interrupted')),
    path          TEXT NOT NULL,
    settings_json TEXT NOT NULL,
    error         TEXT NOT NULL DEFAULT '',
    queued_ns     INTEGER NOT NULL,
    started_ns    INTEGER,
    finished_ns   INTEGER,
    CHECK ((finished_ns IS NULL) = (state IN ('queued', 'waiting', 'running')))
) STRICT;
CREATE INDEX runs_by_source ON runs (source_id);
CREATE UNIQUE INDEX one_active_run_a_source ON runs (source_id) WHERE finished_ns IS NULL;

-- A total over no files has NULL bytes and records: a failure is never a zero.
CREATE TABLE counts (
    run_id      INTEGER PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    fingerprint TEXT NOT NULL,
    taken_ns    INTEGER NOT NULL,
    elapsed_ns  INTEGER NOT NULL,
    failed      INTEGER NOT NULL,
    bytes       INTEGER CHECK (bytes >= 0),
    records     INTEGER CHECK (records >= 0),
    total_json  TEXT NOT NULL,
    CHECK ((bytes IS NULL) = (records IS NULL))
) STRICT;
CREATE INDEX counts_by_fingerprint ON counts (fingerprint);

CREATE TABLE estimates (
    run_id       INTEGER PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    fingerprint  TEXT NOT NULL,
    taken_ns     INTEGER NOT NULL,
    elapsed_ns   INTEGER NOT NULL,
    exact        INTEGER NOT NULL CHECK (exact IN (0, 1)),
    bytes        INTEGER CHECK (bytes >= 0),
    bytes_read   INTEGER,
    records      INTEGER,
    records_low  INTEGER,
    records_high INTEGER,
    no_interval  TEXT NOT NULL,
    -- Whether a count with the same fingerprint lay in the interval; NULL until that is tested.
    held         INTEGER CHECK (held IN (0, 1)),
    total_json   TEXT NOT NULL,
    CHECK ((bytes IS NULL) = (records IS NULL)),
    CHECK ((records_low IS NULL) = (records_high IS NULL)),
    CHECK (records_low <= records_high)
) STRICT;
CREATE INDEX untested_estimates ON estimates (fingerprint)
    WHERE held IS NULL AND exact = 0 AND records_low IS NOT NULL;
CREATE INDEX tested_estimates ON estimates (held) WHERE held IS NOT NULL;

-- One row for each result of a run's estimate and of its count. A path may have several.
CREATE TABLE run_files (
    run_id      INTEGER NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    weight      TEXT NOT NULL CHECK (weight IN ('estimate', 'exact')),
    -- From 0, with no gaps: failures first, then files with findings, then the rest.
    position    INTEGER NOT NULL,
    path        TEXT NOT NULL,
    status      TEXT NOT NULL,
    -- The same for every path that leads to one file.
    node        TEXT NOT NULL,
    bytes       INTEGER,
    records     INTEGER,
    result_json TEXT NOT NULL,
    PRIMARY KEY (run_id, weight, position),
    CHECK ((status = 'ok') OR (records IS NULL))
) STRICT;

-- Signed-in browsers. The digest is of the cookie and the token, so a new token signs them all out.
CREATE TABLE sign_ins (
    digest     BLOB PRIMARY KEY,
    expires_ns INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

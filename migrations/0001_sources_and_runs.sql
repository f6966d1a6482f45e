-- +goose Up

-- Times are nanoseconds since 1970 UTC. IDs are AUTOINCREMENT so that a link to something deleted
-- never leads to something else. Each JSON column holds a type of package measure, to which fields
-- are only ever added; the figures that queries need are repeated beside it.

CREATE TABLE sources (
    id              INTEGER PRIMARY KEY AUTOINCREMENT,
    name            TEXT NOT NULL COLLATE NOCASE UNIQUE CHECK (name <> ''),
    path            TEXT NOT NULL CHECK (path <> ''),
    newest          INTEGER NOT NULL CHECK (newest IN (0, 1)),
    settings_json   TEXT NOT NULL,
    group_name      TEXT NOT NULL COLLATE NOCASE,
    watch           INTEGER NOT NULL CHECK (watch IN (0, 1)),
    landing_json    TEXT NOT NULL,
    mount           TEXT NOT NULL,
    own_file        TEXT NOT NULL,
    -- The name, path and group in lower case, which SQLite can make only of ASCII.
    search_text     TEXT NOT NULL,
    created_ns      INTEGER NOT NULL,
    -- What is known under the present path and settings; an edit of either clears all that follows.
    -- The estimate and the count, when both are set, have the same fingerprint.
    last_run_id     INTEGER REFERENCES runs (id) ON DELETE SET NULL,
    estimate_run_id INTEGER REFERENCES estimates (run_id) ON DELETE SET NULL,
    count_run_id    INTEGER REFERENCES counts (run_id) ON DELETE SET NULL,
    listing         TEXT NOT NULL DEFAULT '',
    -- Set when another source is found to hold one of its present_files. It may outlast that.
    overlaps        INTEGER NOT NULL DEFAULT 0,
    -- The warnings about its last delivery, if any, and when the next will be overdue.
    warnings_json   TEXT,
    due_ns          INTEGER
) STRICT;
CREATE INDEX sources_by_group ON sources (group_name);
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
    newest        INTEGER NOT NULL,
    settings_json TEXT NOT NULL,
    course_json   TEXT NOT NULL,
    error         TEXT NOT NULL DEFAULT '',
    queued_ns     INTEGER NOT NULL,
    started_ns    INTEGER,
    finished_ns   INTEGER,
    CHECK ((finished_ns IS NULL) = (state IN ('queued', 'waiting', 'running')))
) STRICT;
CREATE INDEX runs_by_source ON runs (source_id);
CREATE UNIQUE INDEX one_active_run_a_source ON runs (source_id) WHERE finished_ns IS NULL;

-- The per-file results of a source's count, or estimate, of one version of its files. Weighing that
-- version again replaces them, so they grow with deliveries and not with runs.
CREATE TABLE file_sets (
    id        INTEGER PRIMARY KEY,
    source_id INTEGER NOT NULL REFERENCES sources (id) ON DELETE CASCADE,
    weight    TEXT NOT NULL CHECK (weight IN ('estimate', 'exact')),
    version   TEXT NOT NULL,
    UNIQUE (source_id, weight, version)
) STRICT;

-- An archive or a workbook has a row for each member or sheet.
CREATE TABLE set_files (
    set_id      INTEGER NOT NULL REFERENCES file_sets (id) ON DELETE CASCADE,
    -- From 0, with no gaps: failures first, then files with findings, then the rest.
    position    INTEGER NOT NULL,
    result_json TEXT NOT NULL,
    PRIMARY KEY (set_id, position)
) STRICT;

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
    set_id      INTEGER NOT NULL,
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
    set_id       INTEGER NOT NULL,
    CHECK ((bytes IS NULL) = (records IS NULL)),
    CHECK ((records_low IS NULL) = (records_high IS NULL)),
    CHECK (records_low <= records_high)
) STRICT;
CREATE INDEX untested_estimates ON estimates (fingerprint)
    WHERE held IS NULL AND exact = 0 AND records_low IS NOT NULL;
CREATE INDEX tested_estimates ON estimates (held) WHERE held IS NOT NULL;

-- The files in each source's present figures, so that a total can take each once.
CREATE TABLE present_files (
    source_id    INTEGER NOT NULL REFERENCES sources (id) ON DELETE CASCADE,
    -- Digests of the file's path, and of its node, size and time. Either shows two to be one file.
    path_key     INTEGER NOT NULL,
    identity_key INTEGER NOT NULL,
    -- The member, sheet or JSON key; '' is the whole file.
    part         TEXT NOT NULL,
    file_bytes   INTEGER NOT NULL,
    bytes        INTEGER NOT NULL,
    records      INTEGER NOT NULL
) STRICT;
CREATE INDEX present_files_by_source ON present_files (source_id);
CREATE INDEX present_files_by_path ON present_files (path_key, source_id);
CREATE INDEX present_files_by_identity ON present_files (identity_key, source_id);

-- One row for each version of a source's files that was counted whole.
CREATE TABLE deliveries (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    source_id     INTEGER NOT NULL REFERENCES sources (id) ON DELETE CASCADE,
    version       TEXT NOT NULL,
    run_id        INTEGER NOT NULL,
    modified_ns   INTEGER,
    seen_ns       INTEGER NOT NULL,
    files         INTEGER NOT NULL,
    bytes         INTEGER NOT NULL,
    records       INTEGER NOT NULL,
    warnings_json TEXT NOT NULL,
    layouts_json  TEXT NOT NULL,
    UNIQUE (source_id, version)
) STRICT;
CREATE INDEX deliveries_by_source ON deliveries (source_id);

-- Signed-in browsers. The digest is of the cookie and the token, so a new token signs them all out.
CREATE TABLE sign_ins (
    digest     BLOB PRIMARY KEY,
    expires_ns INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- What a plan needs besides weights, for one group or, under '', for all sources.
CREATE TABLE load_settings (
    group_name  TEXT PRIMARY KEY COLLATE NOCASE,
    pace_json   TEXT,
    -- The tables and keys that were read, and none of the text, which may hold data.
    schema_json TEXT
) STRICT;

-- A report refers to no source or run, so that it outlasts them unchanged.
CREATE TABLE reports (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    title        TEXT NOT NULL,
    -- Equal for reports of the same choice of sources.
    scope_key    TEXT NOT NULL,
    scope        TEXT NOT NULL,
    created_ns   INTEGER NOT NULL,
    tally_json   TEXT NOT NULL,
    total_json   TEXT NOT NULL,
    share_code   TEXT UNIQUE,
    report_json  TEXT NOT NULL
) STRICT;
CREATE INDEX reports_by_scope ON reports (scope_key);

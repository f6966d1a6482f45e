-- +goose Up

-- One row for each date of a dated source, and otherwise for each set of files that arrived together.
CREATE TABLE new_deliveries (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    source_id     INTEGER NOT NULL REFERENCES sources (id) ON DELETE CASCADE,
    -- '' unless the path has a date.
    date          TEXT NOT NULL DEFAULT '',
    -- Set if the source's path has since been changed to name other files.
    earlier_path  INTEGER NOT NULL DEFAULT 0 CHECK (earlier_path IN (0, 1)),
    -- Digests of a date's files: of their names, sizes and times; of their content; and, after a failure, of their companions.
    version       TEXT NOT NULL,
    content       TEXT NOT NULL DEFAULT '',
    landing       TEXT NOT NULL DEFAULT '',
    -- Equal for deliveries with the same content.
    digest        TEXT NOT NULL DEFAULT '',
    -- 0 once that run is pruned.
    run_id        INTEGER NOT NULL,
    modified_ns   INTEGER,
    seen_ns       INTEGER NOT NULL,
    counted_ns    INTEGER,
    -- An archive is one part, and each of its members a file. parts is 0 where it is not known.
    files         INTEGER NOT NULL,
    parts         INTEGER NOT NULL DEFAULT 0,
    -- A delivery that failed has NULL bytes and records: a failure is never a zero.
    bytes         INTEGER,
    records       INTEGER,
    failure       TEXT NOT NULL DEFAULT '',
    cause         TEXT NOT NULL DEFAULT '',
    in_doubt      INTEGER NOT NULL DEFAULT 0 CHECK (in_doubt IN (0, 1)),
    already_there INTEGER NOT NULL DEFAULT 0 CHECK (already_there IN (0, 1)),
    -- Set if its figures may include the files of earlier deliveries.
    cumulative    INTEGER NOT NULL DEFAULT 0 CHECK (cumulative IN (0, 1)),
    -- The source's weight with this delivery in it.
    total_files   INTEGER NOT NULL DEFAULT 0,
    total_records INTEGER NOT NULL DEFAULT 0,
    warnings_json TEXT NOT NULL,
    layouts_json  TEXT NOT NULL,
    CHECK ((bytes IS NULL) = (failure <> '') AND (records IS NULL) = (failure <> ''))
) STRICT;

-- Until now a delivery was all of a source's files.
INSERT INTO new_deliveries (id, source_id, version, run_id, modified_ns, seen_ns, counted_ns, files, bytes, records,
    cumulative, total_files, total_records, warnings_json, layouts_json)
SELECT id, source_id, version, run_id, modified_ns, seen_ns, seen_ns, files, bytes, records,
    files > 1, files, records, warnings_json, layouts_json
FROM deliveries;
DELETE FROM sqlite_sequence WHERE name = 'new_deliveries';
UPDATE sqlite_sequence SET name = 'new_deliveries' WHERE name = 'deliveries';
DROP TABLE deliveries;
ALTER TABLE new_deliveries RENAME TO deliveries;

CREATE INDEX deliveries_in_order ON deliveries (source_id, earlier_path DESC, date, id);
CREATE UNIQUE INDEX one_delivery_a_date ON deliveries (source_id, date) WHERE date <> '' AND earlier_path = 0;
CREATE INDEX failed_deliveries ON deliveries (source_id, date) WHERE failure <> '' AND earlier_path = 0;

-- What a source's deliveries have covered so far, and under which path.
CREATE TABLE delivered_files (
    source_id INTEGER PRIMARY KEY REFERENCES sources (id) ON DELETE CASCADE,
    path      TEXT NOT NULL,
    newest    INTEGER NOT NULL CHECK (newest IN (0, 1)),
    -- Records of fixed length, one a file (store/delivered_files.go). A dated source needs none.
    files     BLOB NOT NULL
) STRICT;

-- When the path or a format setting was last changed, or NULL if none ever was.
ALTER TABLE sources ADD COLUMN path_set_ns INTEGER;

-- For a source that takes its newest file: the files that were only touched, with the times that they had before.
ALTER TABLE sources ADD COLUMN touched_json TEXT;

-- Each watch takes one more look, which lists its delivered files before any can be touched. It reuses their counts.
UPDATE sources SET listing = '' WHERE watch AND count_run_id = last_run_id;

-- +goose Up

-- A row for each file made storing a run of many small files slower than counting them.

-- A row of set_files now holds an array: the results from its position up to that of the next row.
UPDATE set_files SET result_json = '[' || result_json || ']';
ALTER TABLE set_files RENAME COLUMN result_json TO results_json;

-- The files in each source's present figures, so that a total can take each once.
CREATE TABLE present_sets (
    source_id  INTEGER PRIMARY KEY REFERENCES sources (id) ON DELETE CASCADE,
    -- Digests of each file's path, and of its node, size and time. Either shows two to be one file.
    keys_json  TEXT NOT NULL,
    files_json TEXT NOT NULL
) STRICT;

-- An index of present_sets.keys_json, which the triggers keep.
CREATE TABLE present_keys (
    key       INTEGER NOT NULL,
    source_id INTEGER NOT NULL,
    PRIMARY KEY (key, source_id)
) STRICT, WITHOUT ROWID;

-- +goose StatementBegin
CREATE TRIGGER present_set_added AFTER INSERT ON present_sets BEGIN
    INSERT INTO present_keys SELECT value, new.source_id FROM json_each(new.keys_json);
END;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE TRIGGER present_set_deleted AFTER DELETE ON present_sets BEGIN
    DELETE FROM present_keys WHERE source_id = old.source_id AND key IN (SELECT value FROM json_each(old.keys_json));
END;
-- +goose StatementEnd

INSERT INTO present_sets
SELECT source_id,
    (SELECT json_group_array(key) FROM (
        SELECT path_key AS key FROM present_files WHERE source_id = f.source_id
        UNION SELECT identity_key FROM present_files WHERE source_id = f.source_id)),
    json_group_array(json_object('p', path_key, 'i', identity_key, 'part', part, 'f', file_bytes, 'b', bytes, 'r', records) ORDER BY rowid)
FROM present_files f GROUP BY source_id;

DROP TABLE present_files;

-- +goose Up

-- A set that shares results with the next set of its source keeps only the others in set_files. base_id is
-- then that next set, and spans_json puts the two together: for each run of results, whether they are the
-- base's, the position of the first, and their number. The latest set is always whole.
ALTER TABLE file_sets ADD COLUMN base_id INTEGER;
ALTER TABLE file_sets ADD COLUMN spans_json TEXT;
CREATE INDEX file_sets_by_base ON file_sets (base_id) WHERE base_id IS NOT NULL;
CREATE INDEX whole_file_sets ON file_sets (source_id, weight) WHERE base_id IS NULL;

-- A set is deleted with the last run that has it.
CREATE INDEX counts_by_set ON counts (set_id);
CREATE INDEX estimates_by_set ON estimates (set_id);

CREATE INDEX runs_by_end ON runs (finished_ns) WHERE finished_ns IS NOT NULL;

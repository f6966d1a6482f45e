-- +goose Up

-- Set while the latest listing of the source's files differs from those that its weight covers.
ALTER TABLE sources ADD COLUMN files_changed INTEGER NOT NULL DEFAULT 0 CHECK (files_changed IN (0, 1));

-- The digest of the listing that a count read, or '' if that is not known.
ALTER TABLE counts ADD COLUMN listing TEXT NOT NULL DEFAULT '';
UPDATE counts SET listing = s.listing FROM sources s
WHERE s.count_run_id = counts.run_id AND s.last_run_id = counts.run_id;

-- How many of the counted files have an ambiguous finding.
ALTER TABLE counts ADD COLUMN in_doubt INTEGER NOT NULL DEFAULT 0;
UPDATE counts SET in_doubt = total_json ->> 'in_doubt' WHERE total_json ->> 'in_doubt' > 0;

-- A watch tries once more the files that did not land, since their companions were not recorded.
UPDATE sources SET listing = ''
WHERE last_run_id IN (SELECT id FROM runs WHERE state = 'cancelled' OR course_json ->> 'not_landed');

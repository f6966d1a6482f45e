-- +goose Up

-- A long array of results is kept here as an S2 block, at a tenth of its size, and results_json is then ''.
ALTER TABLE set_files ADD COLUMN results_s2 BLOB;

-- +goose Up

-- A long array of results is kept here, compressed, and results_json is then ''.
ALTER TABLE set_files ADD COLUMN results_zstd BLOB;

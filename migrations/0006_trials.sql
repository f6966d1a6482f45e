-- +goose Up

-- The group's last trial load. It has no password, but the reasons for rejected rows quote values from the files.
ALTER TABLE load_settings ADD COLUMN trial_json TEXT;

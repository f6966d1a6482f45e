-- +goose Up

ALTER TABLE sources ADD COLUMN expect_json TEXT NOT NULL DEFAULT '{}';

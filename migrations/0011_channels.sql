-- +goose Up

SELECT 1; -- PENDING

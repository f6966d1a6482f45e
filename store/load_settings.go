package store

import (
	"context"

	"github.com/weighbridge/weighbridge/measure/app"
)

// Rates returns nil if none was saved for that group.
func (s *Store) Rates(ctx context.Context, group string) (*app.RateSettings, error) {
	return first(all(ctx, s.reader, jsonColumn[*app.RateSettings],
		`SELECT (SELECT pace_json FROM load_settings WHERE group_name = ?)`, group))
}

// Schema returns an empty schema if none was saved for that group.
func (s *Store) Schema(ctx context.Context, group string) (app.Schema, error) {
	return first(all(ctx, s.reader, jsonColumn[app.Schema],
		`SELECT (SELECT schema_json FROM load_settings WHERE group_name = ?)`, group))
}

// Trial returns nil if none was saved for that group.
func (s *Store) Trial(ctx context.Context, group string) (*app.SavedTrial, error) {
	return first(all(ctx, s.reader, jsonColumn[*app.SavedTrial],
		`SELECT (SELECT trial_json FROM load_settings WHERE group_name = ?)`, group))
}

func (t transaction) SaveRates(group string, rates app.RateSettings) error {
	return t.exec(`
		INSERT INTO load_settings (group_name, pace_json) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET pace_json = ?2`,
		group, asJSON{rates})
}

func (t transaction) SaveSchema(group string, schema app.Schema) error {
	return t.exec(`
		INSERT INTO load_settings (group_name, schema_json) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET schema_json = ?2`,
		group, asJSON{schema})
}

func (t transaction) SaveTrial(group string, trial *app.SavedTrial) error {
	return t.exec(`
		INSERT INTO load_settings (group_name, trial_json) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET trial_json = ?2`,
		group, asJSON{trial})
}

func (t transaction) DeleteLoadSettings(group string) error {
	return t.exec(`DELETE FROM load_settings WHERE group_name = ?`, group)
}

package store

import (
	"context"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/plan"
)

// LoadSettings returns those of a group or, for "", of all sources together. A group that has no Pace
// of its own takes theirs.
func (s *Store) LoadSettings(ctx context.Context, group string) (app.LoadSettings, error) {
	settings := app.LoadSettings{Pace: app.Pace{Workers: plan.DefaultWorkers}}
	err := s.reader.QueryRowContext(ctx, `
		SELECT coalesce((SELECT pace_json FROM load_settings WHERE group_name = ?1), (SELECT pace_json FROM load_settings WHERE group_name = '')),
			(SELECT schema_json FROM load_settings WHERE group_name = ?1)`, group).
		Scan(asJSON{&settings.Pace}, asJSON{&settings.Schema})
	return settings, err
}

// SavePace replaces that part of a group's settings.
func (s *Store) SavePace(ctx context.Context, group string, pace app.Pace) error {
	return s.exec(ctx, `INSERT INTO load_settings (group_name, pace_json) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET pace_json = ?2`,
		group, asJSON{pace})
}

// SaveSchema replaces that part of a group's settings.
func (s *Store) SaveSchema(ctx context.Context, group string, schema app.Schema) error {
	return s.exec(ctx, `INSERT INTO load_settings (group_name, schema_json) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET schema_json = ?2`,
		group, asJSON{schema})
}

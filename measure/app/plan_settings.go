package app

import (
	"context"
	"time"

	"github.com/weighbridge/weighbridge/measure/plan"
)

// GroupPlan is the load plan of a group or of all sources, with the sources that it was made from.
type GroupPlan struct {
	*plan.Plan
	Sources []SourceFiles
}

// PlanGroup plans the load of a group's sources, or of all sources if group is "".
func (s *Service) PlanGroup(ctx context.Context, group string, settings LoadSettings) (GroupPlan, error) {
	sources, err := s.config.Store.SourceFiles(ctx, Filter{Group: group})
	if err != nil {
		return GroupPlan{}, err
	}
	made, err := s.planLoad(ctx, sources, settings)
	return GroupPlan{made, sources}, err
}

// LoadSettings returns the settings of a group, or of all sources together if group is "".
func (s *Service) LoadSettings(ctx context.Context, group string) (LoadSettings, error) {
	if group != "" {
		ids, err := s.SourceIDs(ctx, Filter{Group: group})
		if err != nil {
			return LoadSettings{}, err
		}
		if len(ids) == 0 {
			return LoadSettings{}, UnknownGroupError(group)
		}
	}
	return s.loadSettings(ctx, group)
}

// loadSettings gives a group that has no rates of its own the rates of all sources. A schema is never inherited.
func (s *Service) loadSettings(ctx context.Context, group string) (LoadSettings, error) {
	rates, err := s.config.Store.Rates(ctx, group)
	if err == nil && rates == nil && group != "" {
		rates, err = s.config.Store.Rates(ctx, "")
	}
	if err != nil {
		return LoadSettings{}, err
	}
	if rates == nil {
		rates = &RateSettings{Workers: plan.DefaultWorkers}
	}
	schema, err := s.config.Store.Schema(ctx, group)
	return LoadSettings{Rates: *rates, Schema: schema}, err
}

// SaveRates replaces the workers and rates in a group's settings.
func (s *Service) SaveRates(ctx context.Context, actor Actor, group string, rates RateSettings) error {
	if err := rates.Validate(); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	old, err := s.LoadSettings(ctx, group)
	if err != nil {
		return err
	}
	return s.commit(ctx, func(tx Tx) ([]Event, error) {
		return []Event{newEvent(actor, RatesChanged, planSubject(group), old.Rates, rates)}, tx.SaveRates(group, rates)
	})
}

// SaveSchema replaces a group's schema.
func (s *Service) SaveSchema(ctx context.Context, actor Actor, group string, schema Schema) error {
	if schema.Empty() {
		return invalidf("schema", "no table or foreign key was found; give CREATE TABLE statements, or child,parent rows")
	}
	// A stored schema that cannot be planned would break the page on which to replace it.
	if _, err := plan.New(nil, &schema.Schema, plan.Options{}); err != nil {
		return invalidf("schema", "%v", err)
	}
	schema.SavedAt = time.Now().UTC()
	return s.replaceSchema(ctx, actor, group, schema)
}

// RemoveSchema leaves a group with no schema.
func (s *Service) RemoveSchema(ctx context.Context, actor Actor, group string) error {
	return s.replaceSchema(ctx, actor, group, Schema{})
}

func (s *Service) replaceSchema(ctx context.Context, actor Actor, group string, schema Schema) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	old, err := s.LoadSettings(ctx, group)
	if err != nil {
		return err
	}
	event := newEvent(actor, SchemaChanged, planSubject(group), schemaValues(old.Schema), schemaValues(schema))
	return s.commit(ctx, func(tx Tx) ([]Event, error) { return []Event{event}, tx.SaveSchema(group, schema) })
}

func planSubject(group string) Subject { return Subject{Kind: "plan", Name: group} }

// schemaValues is a schema as the event log shows it. The schema itself can take many megabytes.
func schemaValues(schema Schema) map[string]int {
	return map[string]int{"tables": len(schema.Tables), "foreign_keys": len(schema.Keys)}
}

package app

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/weighbridge/weighbridge/measure/plan"
)

// SaveSchema replaces a group's schema.
func (s *Service) SaveSchema(ctx context.Context, actor Actor, group string, schema Schema) error {
	_, err := s.saveSchema(ctx, actor, group, schema, nil)
	return err
}

// ReviseSchema is [Service.SaveSchema] for text that a person typed or pasted. Any two words are a valid
// child,parent row, so it refuses a list that is unrelated to the saved schema.
func (s *Service) ReviseSchema(ctx context.Context, actor Actor, group string, schema Schema) (Undo, error) {
	return s.saveSchema(ctx, actor, group, schema, func(old Schema) error {
		if len(schema.Tables) > 0 || schema.isRelatedTo(old) { // Only SQL fills Tables.
			return nil
		}
		return invalidf("schema", "this has no CREATE TABLE, and as child,parent rows it does not name two tables "+
			"of the present schema; if it is meant to replace that schema, remove the schema first")
	})
}

// RemoveSchema leaves a group with no schema.
func (s *Service) RemoveSchema(ctx context.Context, actor Actor, group string) (Undo, error) {
	return s.replaceSchema(ctx, actor, group, Schema{}, nil)
}

// schemaCheck returns an error if the stored schema must not be replaced. A nil check allows any replacement.
type schemaCheck func(old Schema) error

func (s *Service) saveSchema(ctx context.Context, actor Actor, group string, schema Schema, check schemaCheck) (Undo, error) {
	if schema.Empty() {
		return nil, invalidf("schema", "no table or foreign key was found; give CREATE TABLE statements, or child,parent rows")
	}
	// A stored schema that cannot be planned would break the page on which to replace it.
	if _, err := plan.New(nil, &schema.Schema, plan.Options{}); err != nil {
		return nil, invalidf("schema", "%v", err)
	}
	schema.SavedAt = time.Now().UTC()
	return s.replaceSchema(ctx, actor, group, schema, check)
}

func (s *Service) replaceSchema(ctx context.Context, actor Actor, group string, schema Schema, check schemaCheck) (Undo, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	old, err := s.LoadSettings(ctx, group)
	if err == nil && check != nil {
		err = check(old.Schema)
	}
	if err != nil {
		return nil, err
	}
	event := newEvent(actor, SchemaChanged, planSubject(group), schemaValues(old.Schema), schemaValues(schema))
	err = s.commit(ctx, func(tx Tx) ([]Event, error) { return []Event{event}, tx.SaveSchema(group, schema) })
	if err != nil {
		return nil, err
	}
	return s.schemaUndo(group, old.Schema, schema.SavedAt), nil
}

// schemaUndo restores the earlier schema, provided that the group still has the one saved at savedAt.
func (s *Service) schemaUndo(group string, earlier Schema, savedAt time.Time) Undo {
	return func(ctx context.Context, actor Actor) error {
		_, err := s.replaceSchema(ctx, actor, group, earlier, func(present Schema) error {
			if !present.SavedAt.Equal(savedAt) {
				return ErrChangedSince
			}
			return nil
		})
		return err
	}
}

// isRelatedTo reports whether the schema names two of old's tables, or all of them if old has fewer.
func (s *Schema) isRelatedTo(old Schema) bool {
	known := old.tableNames()
	shared := 0
	for name := range s.tableNames() {
		if known[name] {
			shared++
		}
	}
	return shared >= min(2, len(known))
}

// tableNames is the set of the schema's tables, unqualified and in lower case.
func (s *Schema) tableNames() map[string]bool {
	names := slices.Concat(s.Tables, s.Mentioned)
	for _, key := range s.Keys {
		names = append(names, key.Child, key.Parent)
	}
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[strings.ToLower(name.Table)] = true
	}
	return set
}

// schemaValues is a schema as the event log shows it. The schema itself can take many megabytes.
func schemaValues(schema Schema) map[string]int {
	return map[string]int{"tables": len(schema.Tables), "foreign_keys": len(schema.Keys)}
}

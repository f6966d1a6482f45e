package store

import (
	"cmp"
	"context"
	"math"
	"strings"

	"github.com/weighbridge/weighbridge/measure/app"
)

const eventColumns = `at_ns, actor, action, subject_kind, subject_id, subject_name, before_json, after_json`

// Events returns a page of the event log.
func (s *Store) Events(ctx context.Context, query app.EventQuery) ([]app.Event, error) {
	order := `id`
	if query.NewestFirst {
		order = `id DESC`
	}
	fields := func(e *app.Event) []any {
		return []any{
			&e.ID, asNanos{&e.At}, &e.Actor, &e.Action, &e.Subject.Kind, &e.Subject.ID, &e.Subject.Name,
			(*[]byte)(&e.Before), (*[]byte)(&e.After),
		}
	}
	return all(ctx, s.reader, fields, `
		SELECT id, `+eventColumns+` FROM events WHERE id > ?1 AND id < ?2 AND ?3 IN ('', action) ORDER BY `+order+` LIMIT ?4`,
		query.AfterID, cmp.Or(query.BeforeID, math.MaxInt64), query.Action, query.Limit)
}

// LastEventID is 0 while the log is empty.
func (s *Store) LastEventID(ctx context.Context) (int64, error) {
	return first(all(ctx, s.reader, oneColumn[int64], `SELECT coalesce(max(id), 0) FROM events`))
}

// eventsPerInsert shares the cost of a statement among the events of a bulk change.
const eventsPerInsert = 16

func (t transaction) appendEvents(events []app.Event) error {
	const (
		insert = `INSERT INTO events (` + eventColumns + `) VALUES `
		row    = `(?, ?, ?, ?, ?, ?, ?, ?)`
	)
	var args []any
	for len(events) > 0 {
		// With only two sizes, there are only two statements to prepare.
		rows := 1
		if len(events) >= eventsPerInsert {
			rows = eventsPerInsert
		}
		args = args[:0]
		for _, e := range events[:rows] {
			args = append(args, e.At.UnixNano(), string(e.Actor), string(e.Action),
				e.Subject.Kind, e.Subject.ID, e.Subject.Name, textOrNull(e.Before), textOrNull(e.After))
		}
		if err := t.exec(insert+row+strings.Repeat(", "+row, rows-1), args...); err != nil {
			return err
		}
		events = events[rows:]
	}
	return nil
}

func textOrNull(text []byte) any {
	if text == nil {
		return nil
	}
	return string(text)
}

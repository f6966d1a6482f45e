package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
)

var everything = app.Page{Limit: -1}

// querier is a database or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

func oneColumn[T any](value *T) []any { return []any{value} }

func jsonColumn[T any](value *T) []any { return []any{asJSON{value}} }

// all reads every row of a query. The columns function returns the scan targets within a new value.
func all[T any](ctx context.Context, db querier, columns func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }() // rows.Err has any error.
	values := []T{}
	for rows.Next() {
		// Doubling copies a long list of large structs less often than append would.
		n := len(values)
		if n == cap(values) {
			values = slices.Grow(values, max(1, n))
		}
		values = values[:n+1]
		if err := rows.Scan(columns(&values[n])...); err != nil {
			return nil, err
		}
	}
	return values, rows.Err()
}

// count returns the number of rows in "FROM from".
func (s *Store) count(ctx context.Context, from string, args ...any) (int, error) {
	return first(all(ctx, s.reader, oneColumn[int], `SELECT count(*) FROM `+from, args...))
}

// first returns the first of the results of [all], or [app.ErrNotFound] if there are none.
func first[T any](values []T, err error) (value T, _ error) {
	if err != nil {
		return value, err
	}
	if len(values) == 0 {
		return value, app.ErrNotFound
	}
	return values[0], nil
}

// asJSON reads or writes its target as JSON text. Scanning NULL or {} leaves the target as it is.
type asJSON struct{ target any }

func (j asJSON) Value() (driver.Value, error) {
	text, err := json.Marshal(j.target)
	return string(text), err
}

func (j asJSON) Scan(column any) error {
	switch text := column.(type) {
	case nil:
		return nil
	case string:
		if text == "{}" { // Most sources have no settings, and thousands may be read at once.
			return nil
		}
		return json.Unmarshal([]byte(text), j.target)
	default:
		return fmt.Errorf("a JSON column holds %T", column)
	}
}

// asNanos stores a time as nanoseconds since 1970, and the zero time as NULL.
type asNanos struct{ target *time.Time }

func (n asNanos) Value() (driver.Value, error) {
	return sql.NullInt64{Int64: n.target.UnixNano(), Valid: !n.target.IsZero()}.Value()
}

func (n asNanos) Scan(column any) error {
	var nanos sql.NullInt64
	err := nanos.Scan(column)
	if nanos.Valid {
		*n.target = time.Unix(0, nanos.Int64)
	}
	return err
}

package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"sync"
	"time"
)

// Page is a stretch of a list.
type Page struct{ Offset, Limit int }

var everything = Page{Limit: -1}

// querier is a database or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// each runs a statement n times, with the arguments that the function gives for each.
func each(ctx context.Context, tx *sql.Tx, query string, n int, args func(i int) []any) error {
	statement, err := tx.PrepareContext(ctx, query)
	if err != nil {
		return err
	}
	defer func() { _ = statement.Close() }() // The end of the transaction closes it in any case.
	for i := range n {
		if _, err := statement.ExecContext(ctx, args(i)...); err != nil {
			return err
		}
	}
	return nil
}

func oneColumn[T any](value *T) []any { return []any{value} }

// all reads every row of a query. The function gives, for a new value, where its columns go.
func all[T any](ctx context.Context, db querier, columns func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }() // rows.Err has any error.
	values := []T{}
	for rows.Next() {
		var value T
		if err := rows.Scan(columns(&value)...); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, rows.Err()
}

// first takes the results of a query for one row.
func first[T any](values []T, err error) (value T, _ error) {
	if err != nil {
		return value, err
	}
	if len(values) == 0 {
		return value, ErrNotFound
	}
	return values[0], nil
}

// touched takes the results of a statement that must change a row.
func touched(result sql.Result, err error) error {
	if err != nil {
		return err
	}
	changed, err := result.RowsAffected()
	if err == nil && changed == 0 {
		return ErrNotFound
	}
	return err
}

// asJSON stores what it points at as JSON text. NULL leaves it untouched.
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

// memo keeps the answer of a costly query for as long as it is asked for with the same key, since pages
// ask at each tick of progress. The key names all that the answer depends on.
type memo[K comparable, T any] struct {
	mu    sync.Mutex
	key   K
	value *T
}

func (m *memo[K, T]) get(key K, load func() (T, error)) (T, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.value == nil || m.key != key {
		value, err := load()
		if err != nil {
			return value, err
		}
		m.key, m.value = key, &value
	}
	return *m.value, nil
}

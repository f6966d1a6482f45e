package store

import (
	"context"
	"database/sql"
	"errors"
	"sync"
)

// maxPrepared is more statements than the program has, apart from the many filters of the list of sources.
const maxPrepared = 200

// database runs SQL on a pool or on one connection, and keeps the statements that it prepares.
// Preparing them at every call doubles the CPU time of BenchmarkManySources in handlers.
type database struct {
	direct interface {
		querier
		ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
		QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
		PrepareContext(ctx context.Context, query string) (*sql.Stmt, error)
	}

	mu       sync.Mutex
	prepared map[string]*sql.Stmt
}

// statement is nil if there is no room for the query, or if it cannot be prepared. The caller then
// runs the query directly, which reports any error.
func (d *database) statement(ctx context.Context, query string) *sql.Stmt {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.prepared[query] == nil && len(d.prepared) < maxPrepared {
		d.prepared[query], _ = d.direct.PrepareContext(ctx, query) //nolint:sqlclosecheck // See closeStatements.
	}
	return d.prepared[query]
}

func (d *database) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	statement := d.statement(ctx, query) //nolint:sqlclosecheck // See closeStatements.
	if statement == nil {
		return d.direct.ExecContext(ctx, query, args...)
	}
	return statement.ExecContext(ctx, args...)
}

func (d *database) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	statement := d.statement(ctx, query) //nolint:sqlclosecheck // See closeStatements.
	if statement == nil {
		return d.direct.QueryContext(ctx, query, args...)
	}
	return statement.QueryContext(ctx, args...)
}

func (d *database) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	statement := d.statement(ctx, query) //nolint:sqlclosecheck // See closeStatements.
	if statement == nil {
		return d.direct.QueryRowContext(ctx, query, args...)
	}
	return statement.QueryRowContext(ctx, args...)
}

func (d *database) closeStatements() (err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, statement := range d.prepared {
		if statement != nil {
			err = errors.Join(err, statement.Close())
		}
	}
	return err
}

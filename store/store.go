// Package store keeps sources, runs, plans, reports and sign-ins in SQLite. It holds all of the program's SQL.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // The database/sql driver.

	"github.com/weighbridge/weighbridge/measure/runs"
	"github.com/weighbridge/weighbridge/migrations"
)

// ErrNotFound is the error for a row that does not exist.
var ErrNotFound = runs.ErrNotFound

const (
	readConnections = 4
	// In WAL mode, synchronous(NORMAL) survives a crash of the program and never corrupts; only a
	// power cut can undo the last commits. It keeps fsync out of every run.
	pragmas = "_pragma=busy_timeout(5000)&_pragma=foreign_keys(1)&_pragma=journal_mode(WAL)&_pragma=synchronous(NORMAL)"
)

// Store is a database. Its methods may be called from many goroutines.
type Store struct {
	// Writers queue for the one connection here, and so never meet "database is locked".
	writer *sql.DB
	reader *sql.DB

	inventory sync.Mutex

	commits atomic.Uint64
	summary memo[summaryKey, runs.Summary]
	repeats memo[string, repeats]
	compare memo[uint64, runs.Comparisons]
}

// Open opens or creates the database in that file, and brings its schema up to date.
func Open(ctx context.Context, path string) (*Store, error) {
	dsn := "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() + "?" + pragmas
	writer, err := sql.Open("sqlite", dsn+"&_txlock=immediate")
	if err != nil {
		return nil, fmt.Errorf("open database %s: %w", path, err)
	}
	writer.SetMaxOpenConns(1)
	if err := migrate(ctx, writer); err != nil {
		return nil, errors.Join(fmt.Errorf("open database %s: %w", path, err), writer.Close())
	}
	reader, err := sql.Open("sqlite", dsn+"&_pragma=query_only(1)")
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open database %s: %w", path, err), writer.Close())
	}
	reader.SetMaxOpenConns(readConnections)
	reader.SetMaxIdleConns(readConnections)
	return &Store{writer: writer, reader: reader}, nil
}

func migrate(ctx context.Context, db *sql.DB) error {
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, migrations.FS)
	if err != nil {
		return err
	}
	current, target, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if current > target {
		return fmt.Errorf("a newer Weighbridge wrote it (schema %d; this one knows %d); upgrade, or use another data folder", current, target)
	}
	_, err = provider.Up(ctx)
	return err
}

// Close closes the database.
func (s *Store) Close() error { return errors.Join(s.reader.Close(), s.writer.Close()) }

// write runs change in a transaction. Once begun it ignores cancellation, so that an error always
// means that nothing was committed.
func (s *Store) write(ctx context.Context, change func(ctx context.Context, tx *sql.Tx) error) error {
	ctx = context.WithoutCancel(ctx)
	tx, err := s.writer.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // It fails, harmlessly, after a commit.
	if err := change(ctx, tx); err != nil {
		return err
	}
	defer s.commits.Add(1)
	return tx.Commit()
}

// exec runs one statement, which must change a row.
func (s *Store) exec(ctx context.Context, statement string, args ...any) error {
	return s.write(ctx, func(ctx context.Context, tx *sql.Tx) error { return touched(tx.ExecContext(ctx, statement, args...)) })
}

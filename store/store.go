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
	"modernc.org/sqlite"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/migrations"
)

// ErrNotFound is the error for a row that does not exist.
var ErrNotFound = app.ErrNotFound

const (
	readConnections = 4
	pragmas         = "&_pragma=foreign_keys(1)&_pragma=journal_mode(WAL)"
)

// Store is a database. Its methods may be called from many goroutines.
type Store struct {
	// Writers queue for the one connection here, and so never meet "database is locked".
	writer *sql.DB
	reader *sql.DB

	inventory sync.Mutex

	commits atomic.Uint64
	summary memo[summaryKey, app.Summary]
	repeats memo[string, repeats]
	compare memo[struct{}, app.Comparisons]
}

// Open opens or creates the database in that file, and brings its schema up to date. It refuses, and
// leaves as it is, a file that is damaged, another program's, or from a newer version.
func Open(ctx context.Context, path string) (*Store, error) {
	s, err := openChecked(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("open database %s: %w", path, nameCause(err))
	}
	return s, nil
}

func openChecked(ctx context.Context, path string) (*Store, error) {
	if err := checkFile(ctx, path); err != nil {
		return nil, err
	}
	writer, err := connect(path, pragmas+"&_txlock=immediate")
	if err != nil {
		return nil, err
	}
	writer.SetMaxOpenConns(1)
	if err := migrate(ctx, writer); err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	reader, err := connect(path, pragmas+"&_pragma=query_only(1)")
	if err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	reader.SetMaxOpenConns(readConnections)
	reader.SetMaxIdleConns(readConnections)
	return &Store{writer: writer, reader: reader}, nil
}

func connect(path, parameters string) (*sql.DB, error) {
	connector, err := sqlite.NewConnector("file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() + "?_pragma=busy_timeout(5000)" + parameters)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(keepingConnector{connector}), nil
}

func migrator(db *sql.DB) (*goose.Provider, error) {
	return goose.NewProvider(goose.DialectSQLite3, db, migrations.FS)
}

func migrate(ctx context.Context, db *sql.DB) error {
	provider, err := migrator(db)
	if err == nil {
		_, err = provider.Up(ctx)
	}
	return err
}

// Close closes the database.
func (s *Store) Close() error { return errors.Join(s.reader.Close(), s.writer.Close()) }

// write runs change in a transaction, and returns once that is on the disk.
func (s *Store) write(ctx context.Context, change func(ctx context.Context, tx *sql.Tx) error) error {
	return s.transact(ctx, true, change)
}

// transact ignores cancellation, so that an error means that nothing was committed. A commit that is
// not synced outlasts a crash of the program, but a power cut before the next synced one can undo it.
func (s *Store) transact(ctx context.Context, synced bool, change func(ctx context.Context, tx *sql.Tx) error) (err error) {
	defer func() { err = nameCause(err) }()
	ctx = context.WithoutCancel(ctx)
	conn, err := s.writer.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }() // That only hands it back.
	pragma := `PRAGMA synchronous = NORMAL`
	if synced {
		pragma = `PRAGMA synchronous = FULL`
	}
	if _, err := conn.ExecContext(ctx, pragma); err != nil {
		return err
	}
	tx, err := conn.BeginTx(ctx, nil)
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

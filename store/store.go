// Package store implements [app.Store] on SQLite. It holds all of the program's SQL, and none of its rules.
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

	"github.com/weighbridge/weighbridge/migrations"
)

const (
	readConnections = 4
	pragmas         = "&_pragma=foreign_keys(1)&_pragma=journal_mode(WAL)"
)

// Store is a database. Its methods may be called from many goroutines.
type Store struct {
	readPool, writePool *sql.DB
	reader              *database

	// writing is held for each transaction on writer, the one connection that writes. No writer
	// therefore meets "database is locked".
	writing   sync.Mutex
	writer    *database
	writeConn *sql.Conn
	// synced is set while the commits of writeConn wait for the disk.
	synced bool

	// commits is the [Store.Version].
	commits atomic.Uint64
	counts  countCache
}

// Open opens or creates the database in that file, and brings its schema up to date. It refuses, and
// leaves as it is, a file that is damaged, another program's, or from a newer version.
func Open(ctx context.Context, path string) (*Store, error) {
	s, err := openChecked(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("open database %s: %w", path, translateDiskError(err))
	}
	return s, nil
}

func openChecked(ctx context.Context, path string) (*Store, error) {
	if err := checkFile(ctx, path); err != nil {
		return nil, err
	}
	s := &Store{synced: true}
	var err error
	s.writePool, err = connect(path, pragmas+"&_pragma=synchronous(FULL)&_txlock=immediate")
	if err != nil {
		return nil, err
	}
	s.writePool.SetMaxOpenConns(1)
	s.readPool, err = connect(path, pragmas+"&_pragma=query_only(1)")
	if err != nil {
		return nil, errors.Join(err, s.writePool.Close())
	}
	s.readPool.SetMaxOpenConns(readConnections)
	s.readPool.SetMaxIdleConns(readConnections)

	err = migrate(ctx, s.writePool)
	if err == nil {
		s.writeConn, err = s.writePool.Conn(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, s.readPool.Close(), s.writePool.Close())
	}
	s.reader = &database{direct: s.readPool, prepared: map[string]*sql.Stmt{}}
	s.writer = &database{direct: s.writeConn, prepared: map[string]*sql.Stmt{}}
	return s, nil
}

func connect(path, parameters string) (*sql.DB, error) {
	file := url.URL{Path: filepath.ToSlash(path)}
	return sql.Open("sqlite", "file:"+file.EscapedPath()+"?_pragma=busy_timeout(5000)"+parameters)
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
func (s *Store) Close() error {
	s.writing.Lock()
	defer s.writing.Unlock()
	return errors.Join(s.readPool.Close(), s.writer.closeStatements(), s.writeConn.Close(), s.writePool.Close())
}

package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/weighbridge/weighbridge/measure/app"
)

const startAfresh = "restore a backup, or move it away with its -wal and -shm files to start afresh"

var (
	errDamaged = errors.New("it is damaged; " + startAfresh)
	errForeign = errors.New("it is not a Weighbridge database; " + startAfresh)
)

// primaryCode is 0 for an error that is not SQLite's.
func primaryCode(err error) int { return extendedCode(err) & 0xff }

func extendedCode(err error) int {
	if cause, ok := errors.AsType[*sqlite.Error](err); ok {
		return cause.Code()
	}
	return 0
}

// translateDiskError turns SQLite's two codes for a full disk into [app.ErrDiskFull], and marks its other failures
// to write, such as at a quota, with [app.ErrDiskFault].
func translateDiskError(err error) error {
	code := extendedCode(err)
	if code == sqlite3.SQLITE_FULL || code == sqlite3.SQLITE_IOERR_SHMSIZE {
		return app.ErrDiskFull
	}
	if primary := code & 0xff; primary == sqlite3.SQLITE_IOERR || primary == sqlite3.SQLITE_READONLY {
		return fmt.Errorf("%w: %w", app.ErrDiskFault, err)
	}
	return err
}

// readOnly opens a connection that cannot change the file, not even by a checkpoint when it closes.
func readOnly(path string) (*sql.DB, error) { return connect(path, "&mode=ro") }

// checkFile reads the whole of a database, if there is one, and refuses one that is damaged,
// foreign or too new.
func checkFile(ctx context.Context, path string) error {
	info, err := os.Stat(path)
	if err != nil || info.Size() == 0 {
		return nil // Opening the database creates the file, or reports the error.
	}
	db, err := readOnly(path)
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }() // It was only read.
	err = checkContent(ctx, db)
	switch {
	case primaryCode(err) == sqlite3.SQLITE_NOTADB:
		return errForeign
	case primaryCode(err) == sqlite3.SQLITE_CORRUPT:
		return errDamaged
	case extendedCode(err) == sqlite3.SQLITE_READONLY_ROLLBACK:
		return nil // A crash during the very first write, before WAL mode, left a journal to roll back.
	default:
		return err
	}
}

func checkContent(ctx context.Context, db *sql.DB) error {
	tables, err := all(ctx, db, oneColumn[string],
		`SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT IN (?, 'sqlite_sequence')`, goose.DefaultTablename)
	if err != nil || len(tables) == 0 {
		return err
	}
	if err := checkVersion(ctx, db); err != nil {
		return err
	}
	if !slices.Contains(tables, "file_sets") {
		return errForeign
	}
	verdict, err := first(all(ctx, db, oneColumn[string], `PRAGMA quick_check(1)`))
	if err == nil && verdict != "ok" {
		return errDamaged
	}
	return err
}

func checkVersion(ctx context.Context, db *sql.DB) error {
	provider, err := migrator(db)
	if err != nil {
		return err
	}
	sources := provider.ListSources()
	known := sources[len(sources)-1].Version
	found, err := first(all(ctx, db, oneColumn[int64], `SELECT coalesce(max(version_id), 0) FROM `+goose.DefaultTablename))
	switch {
	case primaryCode(err) == sqlite3.SQLITE_ERROR: // There is no such table.
		return errForeign
	case err == nil && found > known:
		return fmt.Errorf("a newer Weighbridge wrote it (schema %d; this one knows %d); upgrade, or use another data folder",
			found, known)
	default:
		return err
	}
}

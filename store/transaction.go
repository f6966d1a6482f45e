package store

import (
	"context"
	"database/sql"
	"errors"

	"github.com/weighbridge/weighbridge/measure/app"
)

var errNoEvent = errors.New("a change must append an event to the log")

// transaction is an [app.Tx]. Its context is never cancelled, so an error means that nothing was committed.
type transaction struct {
	ctx    context.Context
	db     *database
	counts *countCache
}

// Update runs change in a transaction, appends its events to the log, and returns once that is on the disk.
func (s *Store) Update(ctx context.Context, change func(app.Tx) ([]app.Event, error)) error {
	return s.transact(ctx, true, func(t transaction) error {
		events, err := change(t)
		if err != nil {
			return err
		}
		if len(events) == 0 {
			return errNoEvent
		}
		return t.appendEvents(events)
	})
}

// UpdateProgress runs change in a transaction that is not synced. Such a commit outlasts a crash of
// the program, but a power cut before the next synced commit can undo it.
func (s *Store) UpdateProgress(ctx context.Context, change func(app.ProgressWriter) error) error {
	return s.transact(ctx, false, func(t transaction) error { return change(t) })
}

func (s *Store) transact(ctx context.Context, synced bool, change func(transaction) error) (err error) {
	defer func() { err = translateDiskError(err) }()
	t := transaction{context.WithoutCancel(ctx), s.writer, &s.counts}
	s.writing.Lock()
	defer s.writing.Unlock()
	if err := s.setSynced(t.ctx, synced); err != nil {
		return err
	}
	// A sql.Tx would prepare the connection's statements anew in each transaction.
	if err := t.exec(`BEGIN IMMEDIATE`); err != nil {
		return err
	}
	var committed bool
	defer func() {
		if !committed {
			_ = t.exec(`ROLLBACK`) // This fails if SQLite has rolled back already.
		}
	}()
	if err := change(t); err != nil {
		return err
	}
	defer s.commits.Add(1)
	err = t.exec(`COMMIT`)
	committed = err == nil
	return err
}

// snapshot runs queries that must see the database at one moment.
func (s *Store) snapshot(ctx context.Context, read func(querier) error) error {
	tx, err := s.readPool.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // The transaction only reads.
	return read(tx)
}

func (s *Store) setSynced(ctx context.Context, synced bool) error {
	if s.synced == synced {
		return nil
	}
	pragma := `PRAGMA synchronous = NORMAL`
	if synced {
		pragma = `PRAGMA synchronous = FULL`
	}
	// A pragma takes effect as it is prepared, so it cannot be a kept statement.
	if _, err := s.writeConn.ExecContext(ctx, pragma); err != nil {
		return err
	}
	s.synced = synced
	return nil
}

func (t transaction) exec(statement string, args ...any) error {
	_, err := t.db.ExecContext(t.ctx, statement, args...)
	return err
}

// execOne returns [app.ErrNotFound] if the statement changes no row.
func (t transaction) execOne(statement string, args ...any) error {
	result, err := t.db.ExecContext(t.ctx, statement, args...)
	if err != nil {
		return err
	}
	changed, err := result.RowsAffected()
	if err == nil && changed == 0 {
		return app.ErrNotFound
	}
	return err
}

// insert returns the ID of the new row.
func (t transaction) insert(statement string, args ...any) (int64, error) {
	result, err := t.db.ExecContext(t.ctx, statement, args...)
	if err != nil {
		return 0, err
	}
	return result.LastInsertId()
}

package mysql

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/weighbridge/weighbridge/measure/database"
	"github.com/weighbridge/weighbridge/measure/ddl"
)

// cancelTimeout is how long a server has to end a cancelled statement.
const cancelTimeout = 3 * time.Second

type snapshot struct {
	pool *sql.DB
	conn *sql.Conn
	// id is the server's number for conn, and schema is the URL's database as the server spells it.
	id     uint64
	schema string
}

// Snapshot implements [database.Database].
func (db *DB) Snapshot(ctx context.Context) (database.Snapshot, error) {
	pool, conn, err := db.connect(ctx)
	if err != nil {
		return nil, err
	}
	s := &snapshot{pool: pool, conn: conn}
	if err := s.begin(ctx); err != nil {
		s.Close()
		return nil, fmt.Errorf("read %s: %w", db, err)
	}
	return s, nil
}

func (s *snapshot) begin(ctx context.Context) error {
	for _, statement := range []string{
		"SET NAMES utf8mb4",
		fmt.Sprintf("SET SESSION lock_wait_timeout = %.0f", database.LockTimeout.Seconds()),
		"SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ",
		"START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY",
	} {
		if _, err := s.conn.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	return s.conn.QueryRowContext(ctx, "SELECT CONNECTION_ID(), DATABASE()").Scan(&s.id, &s.schema)
}

func (s *snapshot) Tables(ctx context.Context, schemas []string) ([]database.Table, error) {
	// A dump of one database is often loaded under another name, on the server that still has the original.
	if len(schemas) < 2 {
		schemas = nil
	}
	wanted := []any{s.schema}
	for _, schema := range schemas {
		wanted = append(wanted, schema)
	}
	rows, err := s.conn.QueryContext(ctx, `SELECT table_schema, table_name, table_type = 'VIEW' FROM information_schema.tables
		WHERE table_schema IN (?`+strings.Repeat(", ?", len(schemas))+`) ORDER BY CAST(table_schema AS BINARY), CAST(table_name AS BINARY)`, wanted...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var tables []database.Table
	for rows.Next() {
		var t database.Table
		if err := rows.Scan(&t.Schema, &t.Name, &t.View); err != nil {
			return nil, err
		}
		t.Visible = t.Schema == s.schema
		if t.Visible || slices.ContainsFunc(schemas, func(schema string) bool { return strings.EqualFold(schema, t.Schema) }) {
			tables = append(tables, t)
		}
	}
	return tables, rows.Err()
}

func (*snapshot) EmptySchemas(context.Context) ([]string, error) { return nil, nil }

func (s *snapshot) Count(ctx context.Context, t database.Table, _ bool) (records int64, err error) {
	from := ddl.MySQL.Quote(ddl.Name{Text: t.Schema, Quoted: true}, ddl.Name{Text: t.Name, Quoted: true})
	err = s.conn.QueryRowContext(ctx, "SELECT COUNT(*) FROM "+from).Scan(&records)
	if ctx.Err() != nil {
		s.kill(ctx)
	}
	refusal, refused := errors.AsType[*mysql.MySQLError](err)
	if ctx.Err() != nil || !refused {
		return records, cmp.Or(ctx.Err(), err)
	}
	const lockWaitTimeout, definitionChanged = 1205, 1412
	switch refusal.Number {
	case lockWaitTimeout:
		return 0, database.ErrLocked
	case definitionChanged:
		return 0, database.ErrReplaced
	}
	return 0, database.RefusalError(refusal.Message)
}

// kill ends the snapshot's statement from a second connection. The driver only hangs up, and the server would count on.
func (s *snapshot) kill(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cancelTimeout)
	defer cancel()
	_, _ = s.pool.ExecContext(ctx, fmt.Sprintf("KILL QUERY %d", s.id)) // It fails if the statement has ended by itself.
}

// Close has nothing to lose: the server rolls back, and nothing was written.
func (s *snapshot) Close() {
	_ = s.conn.Close()
	_ = s.pool.Close()
}

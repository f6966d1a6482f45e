package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/weighbridge/weighbridge/measure/database"
	"github.com/weighbridge/weighbridge/measure/ddl"
)

// With row_security off, a query that a policy would filter fails instead of giving fewer rows.
const beginSnapshot = `BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY;
	SET LOCAL lock_timeout = %d; SET LOCAL row_security = off; SAVEPOINT unlocked`

const listTables = `
	SELECT c.oid, n.nspname, c.relname, pg_catalog.pg_table_is_visible(c.oid), c.relkind IN ('v', 'm'),
		(SELECT pg_catalog.string_agg(inhparent::text, ' ') FROM pg_catalog.pg_inherits WHERE inhrelid = c.oid AND NOT c.relispartition)
	FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
	WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm') AND n.nspname <> 'information_schema' AND n.nspname !~ '^pg_'
	ORDER BY 2, 3`

const listEmptySchemas = `
	SELECT nspname FROM pg_catalog.pg_namespace n
	WHERE NOT EXISTS (SELECT FROM pg_catalog.pg_class WHERE relnamespace = n.oid AND relkind IN ('r', 'p'))`

// wasReplaced looks at the tables that the last statement locked. To a snapshot that is older than a
// TRUNCATE or a rewrite, a table looks empty, and its row in pg_class still names the file that it had.
const wasReplaced = `
	SELECT FROM pg_catalog.pg_locks l LEFT JOIN pg_catalog.pg_class c ON c.oid = l.relation
	WHERE l.pid = pg_catalog.pg_backend_pid() AND l.locktype = 'relation'
		AND (c.relkind = 'r' AND c.relfilenode NOT IN (0, pg_catalog.pg_relation_filenode(c.oid))
			OR c.oid IS NULL AND pg_catalog.pg_table_is_visible(l.relation) IS NOT NULL)`

type snapshot struct{ conn *pgconn.PgConn }

// Snapshot implements [database.Database].
func (db *DB) Snapshot(ctx context.Context) (database.Snapshot, error) {
	conn, err := db.Connect(ctx)
	if err != nil {
		return nil, err
	}
	s := snapshot{conn}
	if _, err := s.run(ctx, fmt.Sprintf(beginSnapshot, database.LockTimeout.Milliseconds())); err != nil {
		s.Close()
		return nil, fmt.Errorf("read %s: %w", db, err)
	}
	return s, nil
}

func (s snapshot) run(ctx context.Context, statements string) ([]*pgconn.Result, error) {
	results, err := s.conn.Exec(ctx, statements).ReadAll()
	return results, cmp.Or(ctx.Err(), err)
}

func (s snapshot) Tables(ctx context.Context, _ []string) ([]database.Table, error) {
	results, err := s.run(ctx, listTables)
	if err != nil {
		return nil, err
	}
	rows := results[0].Rows
	placeOf := make(map[string]int, len(rows))
	for i, row := range rows {
		placeOf[string(row[0])] = i
	}
	tables := make([]database.Table, len(rows))
	for i, row := range rows {
		tables[i] = database.Table{Schema: string(row[1]), Name: string(row[2]), Visible: string(row[3]) == "t", View: string(row[4]) == "t"}
		for oid := range strings.FieldsSeq(string(row[5])) {
			if parent, ok := placeOf[oid]; ok {
				tables[i].Parents = append(tables[i].Parents, parent)
			}
		}
	}
	return tables, nil
}

func (s snapshot) EmptySchemas(ctx context.Context) (names []string, err error) {
	results, err := s.run(ctx, listEmptySchemas)
	if err != nil {
		return nil, err
	}
	for _, row := range results[0].Rows {
		names = append(names, string(row[0]))
	}
	return names, nil
}

func (s snapshot) Count(ctx context.Context, t database.Table, only bool) (int64, error) {
	from := ddl.Postgres.Quote(ddl.Name{Text: t.Schema, Quoted: true}, ddl.Name{Text: t.Name, Quoted: true})
	if only {
		from = "ONLY " + from
	}
	results, err := s.run(ctx, "SELECT pg_catalog.count(*) FROM "+from+";"+wasReplaced)
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	if err != nil && (!refused || s.conn.IsClosed()) {
		return 0, err
	}
	// This keeps the snapshot and frees the table, so that the check holds up nobody for longer than one count.
	if _, err := s.run(ctx, "ROLLBACK TO unlocked"); err != nil {
		return 0, err
	}
	switch {
	case refused:
		return 0, explain(refusal)
	case len(results[1].Rows) > 0:
		return 0, database.ErrReplaced
	}
	return strconv.ParseInt(string(results[0].Rows[0][0]), 10, 64)
}

func explain(refusal *pgconn.PgError) database.RefusalError {
	const lockNotAvailable = "55P03"
	switch {
	case refusal.Code == lockNotAvailable:
		return database.ErrLocked
	case refusal.Routine == "check_enable_rls":
		return "row-level security may hide some of its rows from this user"
	}
	return database.RefusalError(refusal.Message)
}

func (s snapshot) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), cancelTimeout)
	defer cancel()
	_ = s.conn.Close(ctx) // The server rolls back, and nothing was written.
}

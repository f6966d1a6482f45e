package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"strings"
)

// maxKeptStatements is more than the program has, leaving aside the filters of the list of sources.
const maxKeptStatements = 200

// keepingConnector makes connections that keep their statements. Preparing one takes as long as
// running it, and package sql would do so at every call.
type keepingConnector struct{ driver.Connector }

type sqliteConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ExecerContext
	driver.QueryerContext
	driver.SessionResetter
	driver.Validator
}

type sqliteStatement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

// keepingConn needs the rows of a query to be closed before the same text is run on it again.
type keepingConn struct {
	sqliteConn
	kept map[string]sqliteStatement
}

func (c keepingConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &keepingConn{conn.(sqliteConn), map[string]sqliteStatement{}}, nil
}

// statement is nil for one that is not to be kept. A pragma may take effect as it is prepared.
func (c *keepingConn) statement(query string) (sqliteStatement, error) {
	if kept := c.kept[query]; kept != nil || len(c.kept) == maxKeptStatements || strings.HasPrefix(query, "PRAGMA") {
		return kept, nil
	}
	prepared, err := c.Prepare(query)
	if err != nil {
		return nil, err
	}
	c.kept[query] = prepared.(sqliteStatement)
	return c.kept[query], nil
}

func (c *keepingConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	switch statement, err := c.statement(query); {
	case err != nil:
		return nil, err
	case statement == nil:
		return c.sqliteConn.ExecContext(ctx, query, args)
	default:
		return statement.ExecContext(ctx, args)
	}
}

func (c *keepingConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	switch statement, err := c.statement(query); {
	case err != nil:
		return nil, err
	case statement == nil:
		return c.sqliteConn.QueryContext(ctx, query, args)
	default:
		return statement.QueryContext(ctx, args)
	}
}

func (c *keepingConn) Close() (err error) {
	for _, statement := range c.kept {
		err = errors.Join(err, statement.Close())
	}
	return errors.Join(err, c.sqliteConn.Close())
}

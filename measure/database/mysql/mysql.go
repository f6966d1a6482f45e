// Package mysql connects to MySQL and MariaDB. What the URL leaves out comes from ~/.my.cnf and MYSQL_PWD.
package mysql

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"

	"github.com/go-sql-driver/mysql"

	"github.com/weighbridge/weighbridge/measure/database"
)

// DB is a MySQL or MariaDB database. It holds no connection.
type DB struct {
	name string
	// config keeps the URL out of reach of anything that prints a struct. It reads the password's file
	// afresh at each call, so a server need not be restarted when the password changes.
	config func() (*mysql.Config, error)
}

// Open checks a mysql:// or mariadb:// URL. It does not connect.
func Open(rawURL string) (*DB, error) {
	kind, err := database.KindOf(rawURL)
	if err != nil {
		return nil, err
	}
	if kind != database.MySQL {
		return nil, errors.New("the URL must start with mysql:// or mariadb://")
	}
	db := &DB{config: func() (*mysql.Config, error) { return parse(rawURL) }}
	config, err := db.config()
	if err != nil {
		return nil, err
	}
	name := url.URL{Scheme: "mysql", User: url.User(config.User), Host: config.Addr, Path: "/" + config.DBName}
	if config.Net == "unix" {
		name.Host = ""
		name.RawQuery = "socket=" + config.Addr
	}
	db.name = name.String()
	return db, nil
}

// Kind is [database.MySQL].
func (*DB) Kind() database.Kind { return database.MySQL }

// String is the URL with no password and no settings.
func (db *DB) String() string { return db.name }

// connect returns a pool and its first connection. The caller closes both.
func (db *DB) connect(ctx context.Context) (*sql.DB, *sql.Conn, error) {
	config, err := db.config()
	if err != nil {
		return nil, nil, err
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, nil, err
	}
	pool := sql.OpenDB(connector)
	// The driver's own timeout covers the dialling, and not a server that never greets.
	limited, cancel := context.WithTimeout(ctx, config.Timeout)
	defer cancel()
	conn, err := pool.Conn(limited)
	if err == nil {
		return pool, conn, nil
	}
	_ = pool.Close()
	if ctx.Err() != nil {
		return nil, nil, ctx.Err()
	}
	return nil, nil, fmt.Errorf("connect to %s: %s", db, connectCause(err, config))
}

func connectCause(err error, config *mysql.Config) string {
	const accessDenied = 1045
	refusal, refused := errors.AsType[*mysql.MySQLError](err)
	failure, failed := errors.AsType[*net.OpError](err)
	switch {
	case refused && refusal.Number == accessDenied && config.Passwd == "":
		return refusal.Message + "; put the password in ~/.my.cnf, or set MYSQL_PWD"
	case refused:
		return refusal.Message
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Sprintf("no answer in %s", config.Timeout)
	case failed:
		return strings.TrimPrefix(failure.Err.Error(), "connect: ")
	}
	return err.Error()
}

// Package postgres connects to PostgreSQL as psql does: what the URL leaves out comes from the PG*
// variables, a service file and .pgpass.
package postgres

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"

	"github.com/weighbridge/weighbridge/measure/database"
)

// cancelTimeout is how long a server has to end a cancelled statement before its connection is cut.
const cancelTimeout = 3 * time.Second

// DB is a PostgreSQL database. It holds no connection.
type DB struct {
	name string
	// config keeps the URL out of reach of anything that prints a struct. It reads the password's file
	// afresh at each call, so a server need not be restarted when the password changes.
	config func() (*pgconn.Config, error)
}

// Open checks a postgres:// or postgresql:// URL. It does not connect.
func Open(rawURL string) (*DB, error) {
	kind, err := database.KindOf(rawURL)
	if err != nil {
		return nil, err
	}
	if kind != database.Postgres {
		return nil, errors.New("the URL must start with postgres:// or postgresql://")
	}
	db := &DB{config: func() (*pgconn.Config, error) { return parse(rawURL) }}
	config, err := db.config()
	if err != nil {
		return nil, err
	}
	db.name = safeName(config)
	return db, nil
}

// Kind is [database.Postgres].
func (*DB) Kind() database.Kind { return database.Postgres }

// String is the URL with no password and no settings.
func (db *DB) String() string { return db.name }

func parse(rawURL string) (*pgconn.Config, error) {
	config, err := pgconn.ParseConfig(rawURL)
	if err == nil {
		return config, followLibpq(config)
	}
	mistake, ok := errors.AsType[*pgconn.ParseConfigError](err)
	if !ok {
		return nil, err
	}
	// The driver's message quotes the URL, and that of its URL parser quotes pieces of it.
	mistake.ConnString = ""
	cause := strings.TrimPrefix(mistake.Error(), "cannot parse ``: ")
	if strings.HasPrefix(cause, "failed to parse as URL") {
		return nil, database.ErrSyntax
	}
	return nil, fmt.Errorf("the connection's settings are wrong: %s", cause)
}

func safeName(config *pgconn.Config) string {
	u := url.URL{Scheme: "postgres", User: url.User(config.User), Path: "/" + cmp.Or(config.Database, config.User)}
	if network, _ := pgconn.NetworkAddress(config.Host, config.Port); network == "unix" {
		u.RawQuery = "host=" + config.Host
		if config.Port != 5432 {
			u.RawQuery += fmt.Sprintf("&port=%d", config.Port)
		}
		return u.String()
	}
	hosts := []string{net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port)))}
	for _, other := range config.Fallbacks {
		hosts = append(hosts, net.JoinHostPort(other.Host, strconv.Itoa(int(other.Port))))
	}
	u.Host = strings.Join(slices.Compact(hosts), ",")
	return u.String()
}

// Connect opens a connection whose text is UTF-8. When the context of a statement ends, the server is
// asked to cancel that statement, which then fails with SQLSTATE 57014 and leaves the connection open.
func (db *DB) Connect(ctx context.Context) (*pgconn.PgConn, error) {
	config, err := db.config()
	if err != nil {
		return nil, err
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, database.ConnectTimeout)
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "weighbridge")
	config.RuntimeParams["client_encoding"] = "UTF8"
	config.BuildContextWatcherHandler = func(conn *pgconn.PgConn) ctxwatch.Handler {
		return &pgconn.CancelRequestContextWatcherHandler{Conn: conn, DeadlineDelay: cancelTimeout}
	}
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err == nil {
		return conn, nil
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return nil, fmt.Errorf("connect to %s: %s", db, connectCause(err, config))
}

// connectCause is text and not an error, since the driver's error carries the whole configuration.
func connectCause(err error, config *pgconn.Config) string {
	const invalidPassword = "28P01"
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	failure, failed := errors.AsType[*net.OpError](err)
	certificate, distrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case distrusted:
		return "the server's certificate is not trusted: " + certificate.Err.Error()
	case refused && refusal.Code == invalidPassword && config.Password == "":
		return "the server asks for a password; set PGPASSWORD, or put it in ~/.pgpass"
	case refused:
		return refusal.Message
	case errors.Is(err, context.DeadlineExceeded) || pgconn.Timeout(err):
		return fmt.Sprintf("no answer in %s", config.ConnectTimeout)
	case failed:
		return strings.TrimPrefix(failure.Err.Error(), "connect: ")
	}
	// There is a line for each attempt, with TLS and without.
	return strings.Join(slices.Compact(strings.Split(cmp.Or(errors.Unwrap(err), err).Error(), "\n")), "; ")
}

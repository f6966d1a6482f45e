package trial

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// errOutOfTime ends a step that has used its share of the time. The session is still usable.
var errOutOfTime = errors.New("the time ran out")

// session is a connection. It sets nothing beyond a transaction and prepares no statement, so it suits a pooler.
type session struct {
	conn   *pgconn.PgConn
	server *server
	// deadline is that of the open transaction.
	deadline time.Time
	release  func() bool
}

// connect cuts the connection when ctx ends. That needs no answer from the server, which then rolls back.
func connect(ctx context.Context, db Database, s *server) (*session, error) {
	conn, err := db.Connect(ctx)
	if err != nil {
		return nil, err
	}
	socket := conn.Conn()
	release := context.AfterFunc(ctx, func() {
		// Without the deadline, TLS would wait to say goodbye.
		_ = socket.SetDeadline(time.Now())
		_ = socket.Close()
	})
	return &session{conn: conn, server: s, release: release}, nil
}

func (s *session) close() {
	_ = s.conn.Close(context.Background()) // Nothing is left to lose.
	s.release()
}

// transaction runs work, and always rolls it back.
func (s *session) transaction(deadline time.Time, work func() error) error {
	left := time.Until(deadline).Milliseconds()
	if left <= 0 {
		return errOutOfTime
	}
	s.deadline = deadline
	// The server ends the transaction by itself if this process stops, or its machine vanishes. Only the keepalives,
	// and transaction_timeout from version 17, end a COPY that waits for data.
	const graceMillis = 5000
	abandoned := min(left+graceMillis, 1<<31-1)
	begin := fmt.Sprintf(`BEGIN; SET LOCAL search_path = pg_catalog, pg_temp; SET LOCAL lock_timeout = 2000;
		SET LOCAL statement_timeout = %d; SET LOCAL idle_in_transaction_session_timeout = %d;
		SET LOCAL tcp_keepalives_idle = 10; SET LOCAL tcp_keepalives_interval = 5; SET LOCAL tcp_keepalives_count = 4`,
		abandoned-graceMillis, abandoned)
	if s.server.version >= 170000 {
		begin += fmt.Sprintf("; SET LOCAL transaction_timeout = %d", min(2*abandoned, 1<<31-1))
	}
	err := s.exec(begin)
	if err == nil {
		err = work()
	}
	if s.conn.IsClosed() {
		return err
	}
	if _, failure := s.conn.Exec(context.Background(), "ROLLBACK").ReadAll(); failure != nil {
		return failure
	}
	return err
}

// query returns the rows of the last statement.
func (s *session) query(statements ...string) ([][][]byte, error) {
	if s.isLate() {
		return nil, errOutOfTime
	}
	results, err := s.conn.Exec(context.Background(), strings.Join(statements, ";\n")).ReadAll()
	if err != nil || len(results) == 0 {
		return nil, s.explain(err)
	}
	return results[len(results)-1].Rows, nil
}

func (s *session) exec(statements ...string) error {
	if len(statements) == 0 {
		return nil
	}
	_, err := s.query(statements...)
	return err
}

// define runs DDL without firing the user's event triggers.
func (s *session) define(statements ...string) error {
	if s.server.hasEventTriggers && len(statements) > 0 {
		// The role must not stay, since it also turns off the checks of foreign keys.
		return s.exec(asReplica, strings.Join(statements, ";\n"), "SET LOCAL session_replication_role = origin")
	}
	return s.exec(statements...)
}

const asReplica = "SET LOCAL session_replication_role = replica"

func (s *session) copyIn(statement string, data []byte) error {
	if s.isLate() {
		return errOutOfTime
	}
	_, err := s.conn.CopyFrom(context.Background(), bytes.NewReader(data), statement)
	return s.explain(err)
}

func (s *session) isLate() bool { return !s.deadline.IsZero() && time.Now().After(s.deadline) }

func (s *session) explain(err error) error {
	const queryCanceled = "57014"
	// The timeout is in whole milliseconds, so it may come just before the deadline.
	if sqlState(err) == queryCanceled && time.Until(s.deadline) < 2*time.Millisecond {
		return errOutOfTime
	}
	return err
}

// sqlState is "" for an error that the server did not send.
func sqlState(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Code
	}
	return ""
}

const insufficientPrivilege = "42501"

// isRefusal reports whether the server objects to a definition or to data, and not to the session or its own state.
func isRefusal(err error) bool {
	code := sqlState(err)
	switch code[:min(2, len(code))] {
	case "0A", "22", "23", "42", "54":
		return code != insufficientPrivilege
	}
	return false
}

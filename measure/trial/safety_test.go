package trial_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/weighbridge/weighbridge/measure/dbtest"
	"github.com/weighbridge/weighbridge/measure/trial"
)

// Sequences count what was fired, since no rollback takes a nextval back.
const watchSQL = `
CREATE SEQUENCE fired;
GRANT USAGE ON SEQUENCE fired TO PUBLIC;
CREATE FUNCTION on_row() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM nextval(''public.fired''); RETURN NEW; END';
CREATE FUNCTION on_ddl() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN PERFORM nextval(''public.fired''); END';`

const stateSQL = `SELECT (SELECT count(*) FROM pg_class), (SELECT count(*) FROM pg_type), (SELECT count(*) FROM pg_namespace),
	(SELECT count(*) FROM pg_sequences WHERE last_value IS NOT NULL)`

func TestTheUsersTablesAreNotTouched(t *testing.T) {
	t.Parallel()
	server := dbtest.Postgres(t)
	// A look-alike on the search path must not be called, either.
	server.SQL(t, "postgres", shopSQL+watchSQL+`CREATE TRIGGER audit BEFORE INSERT ON orders FOR EACH ROW EXECUTE FUNCTION on_row();
		CREATE FUNCTION public.current_setting(text) RETURNS text LANGUAGE sql AS 'SELECT nextval(''public.fired'')::text';
		ALTER DATABASE postgres SET search_path = public, pg_catalog`)
	before := server.SQL(t, "postgres", stateSQL)

	// Any lock on the tables, even a reader's, would have to wait for this one.
	holder, err := open(t, server.URL("postgres")).Connect(t.Context())
	must(t, err)
	_, err = holder.Exec(t.Context(), "BEGIN; LOCK customers, orders IN ACCESS EXCLUSIVE MODE").ReadAll()
	must(t, err)
	_, tables := shop(t, 2000)
	result := run(t, server.URL("postgres"), tables, trial.Options{Workers: 2})
	must(t, holder.Close(t.Context()))

	expectTimed(t, result)
	expectText(t, result.Tables[1].Lacks, "trigger audit")
	if len(result.Scaling) != 1 || result.Scaling[0].Connections != 2 || !(result.Scaling[0].Factor > 0) || result.SkippedWAL {
		t.Errorf("got %+v", result)
	}
	if after := server.SQL(t, "postgres", stateSQL); after != before || server.Count(t, "postgres", "orders") != 0 {
		t.Errorf("the database was %s and is %s", before, after)
	}
}

func TestServersThatNeedCare(t *testing.T) {
	t.Parallel()
	server := dbtest.Postgres(t)
	_, tables := shop(t, 200)
	const eventTrigger = "CREATE EVENT TRIGGER watch ON ddl_command_end EXECUTE FUNCTION on_ddl();"
	for i, c := range []struct {
		name, sql, note, failure string
		isOwner                  bool
	}{
		{name: "an event trigger is avoided", sql: eventTrigger, isOwner: true},
		{name: "an event trigger cannot be avoided", sql: eventTrigger, failure: "would fire the event trigger watch"},
		{name: "an event trigger always fires", sql: eventTrigger + "ALTER EVENT TRIGGER watch ENABLE ALWAYS", isOwner: true, failure: "event trigger watch"},
		{name: "an event trigger is for other commands", sql: "CREATE EVENT TRIGGER watch ON ddl_command_end WHEN TAG IN ('CREATE VIEW') EXECUTE FUNCTION on_ddl()"},
		{name: "all tables are published", sql: "CREATE PUBLICATION everything FOR ALL TABLES", isOwner: true, note: "unlogged"},
		{name: "no CREATE", sql: "REVOKE CREATE ON SCHEMA public FROM PUBLIC", note: "temporary tables"},
		{name: "CREATE off the path", sql: `REVOKE CREATE ON SCHEMA public FROM PUBLIC; CREATE SCHEMA "Own ""one" AUTHORIZATION $name`},
		{name: "no rights", sql: "REVOKE CREATE ON SCHEMA public FROM PUBLIC; REVOKE TEMP ON DATABASE $name FROM PUBLIC", failure: "may make no table"},
		{name: "read-only", sql: "ALTER ROLE $name SET default_transaction_read_only = on", failure: "read-only"},
		{name: "few connections", sql: "ALTER ROLE $name CONNECTION LIMIT 1", note: "refused a further connection"},
	} {
		t.Run(c.name, func(t *testing.T) {
			name := fmt.Sprint("case", i)
			server.SQL(t, "postgres", fmt.Sprintf("CREATE DATABASE %s; CREATE USER %[1]s", name))
			server.SQL(t, name, watchSQL+"GRANT CREATE ON SCHEMA public TO PUBLIC;"+strings.ReplaceAll(c.sql, "$name", name))
			before := server.SQL(t, name, stateSQL)
			url := server.URLAs(name, name)
			if c.isOwner {
				url = server.URL(name)
			}
			result, err := trial.Run(t.Context(), open(t, url), tables, trial.Options{Workers: 2})
			if c.failure != "" {
				expectText(t, err, c.failure)
			} else {
				must(t, err)
				expectTimed(t, result)
				expectText(t, result.Notes, c.note)
				if c.note == "" && len(result.Notes) > 0 {
					t.Error(result.Notes)
				}
			}
			if after := server.SQL(t, name, stateSQL); after != before {
				t.Errorf("the database was %s and is %s", before, after)
			}
		})
	}
}

// watched passes connections through a function that sees what the trial sends, and may hold it back.
type watched struct {
	url       string
	onSend    func(data []byte) (isLost bool)
	staysOpen bool
}

type watchedConn struct {
	net.Conn
	watched
}

func (c watchedConn) Write(data []byte) (int, error) {
	if c.onSend(data) {
		return len(data), nil
	}
	return c.Conn.Write(data)
}

func (c watchedConn) Close() error {
	if c.staysOpen {
		return nil
	}
	return c.Conn.Close()
}

func (w watched) Connect(ctx context.Context) (*pgconn.PgConn, error) {
	config, err := pgconn.ParseConfig(w.url)
	if err != nil {
		return nil, err
	}
	config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		return watchedConn{conn, w}, err
	}
	return pgconn.ConnectConfig(ctx, config)
}

func TestTheTimeLimitHoldsWhenTheServerFallsSilent(t *testing.T) {
	t.Parallel()
	server := dbtest.Postgres(t)
	_, tables := shop(t, 200)
	try := func(ctx context.Context, silentAt string, times int32) (string, error) {
		var seen atomic.Int32
		db := watched{url: server.URL("postgres"), onSend: func(data []byte) bool {
			if strings.Contains(string(data), silentAt) {
				seen.Add(1)
			}
			return seen.Load() >= times
		}}
		// Without a limit, this would wait until the test times out.
		result, err := trial.Run(ctx, db, tables, trial.Options{Workers: 1, TimeLimit: 1500 * time.Millisecond})
		return fmt.Sprintf("%+v", result), err
	}
	for _, silentAt := range []string{"postgres", "COPY"} {
		_, err := try(t.Context(), silentAt, 1)
		expectText(t, err, "no table within the time limit of 1.5s")
	}
	// The first table has two COPYs.
	result, err := try(t.Context(), "COPY", 3)
	must(t, err)
	expectText(t, result, "Untimed:the time ran out")
	expectText(t, result, "cut the trial short")

	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(100*time.Millisecond, cancel)
	if _, err := try(ctx, "COPY", 3); !errors.Is(err, context.Canceled) {
		t.Errorf("after an interrupt: %v", err)
	}
}

func TestTheServerEndsTheTransactionOfAClientThatStops(t *testing.T) {
	t.Parallel()
	server := dbtest.Postgres(t)
	_, tables := shop(t, 200)
	const open = "pg_stat_activity WHERE state = 'idle in transaction'"
	var atStop, atLast int64
	var once sync.Once
	// The client stands still, with its connection open, until the server gives up on it.
	db := watched{url: server.URL("postgres"), staysOpen: true, onSend: func(data []byte) bool {
		if strings.Contains(string(data), "COPY") {
			once.Do(func() {
				atStop = server.Count(t, "postgres", open)
				atLast = atStop
				for end := time.Now().Add(time.Minute); atLast > 0 && time.Now().Before(end); time.Sleep(200 * time.Millisecond) {
					atLast = server.Count(t, "postgres", open)
				}
			})
		}
		return false
	}}
	_, err := trial.Run(t.Context(), db, tables, trial.Options{TimeLimit: 2 * time.Second})
	if err == nil || atStop != 1 || atLast != 0 {
		t.Errorf("%d transactions were open, and %d stayed; %v", atStop, atLast, err)
	}
}

func TestAPoolersFewConnectionsAreGivenBack(t *testing.T) {
	t.Parallel()
	_, tables := shop(t, 200)
	pool := make(chan struct{}, 2)
	db := watched{url: dbtest.Postgres(t).URL("postgres"), onSend: func(data []byte) bool {
		if strings.Contains(string(data), "BEGIN;") {
			pool <- struct{}{}
		} else if strings.Contains(string(data), "ROLLBACK") {
			<-pool
		}
		return false
	}}
	result, err := trial.Run(t.Context(), db, tables, trial.Options{Workers: 4, TimeLimit: time.Hour})
	must(t, err)
	expectTimed(t, result)
	expectText(t, result.Notes, "kept it waiting")
	if len(result.Scaling) != 1 {
		t.Errorf("got %+v", result.Scaling)
	}
}

func TestManyTablesNeedFewLocks(t *testing.T) {
	t.Parallel()
	server := dbtest.Postgres(t)
	var sql strings.Builder
	files := map[string]string{}
	for i := range 100 {
		fmt.Fprintf(&sql, "CREATE TABLE t%d (id integer PRIMARY KEY, name text);", i)
		files[fmt.Sprintf("t%d.csv", i)] = "id,name\n1,a\n2,b\n"
	}
	_, tables := sample(t, sql.String(), files)
	var made, most int
	db := watched{url: server.URL("postgres"), onSend: func(data []byte) bool {
		if strings.Contains(string(data), "ROLLBACK") {
			made = 0
		}
		made += strings.Count(string(data), "CREATE TABLE \"")
		most = max(most, made)
		return false
	}}
	result, err := trial.Run(t.Context(), db, tables, trial.Options{Workers: 1})
	must(t, err)
	expectTimed(t, result)
	if most != 2 {
		t.Errorf("one transaction made %d tables", most)
	}
}

package database_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/database"
	"github.com/weighbridge/weighbridge/measure/dbtest"
	"github.com/weighbridge/weighbridge/measure/plan"
)

// reconcile compares files of two records each with a database, and gives a line for each table and note.
func reconcile(t *testing.T, rawURL, schemaSQL string, fileNames ...string) []string {
	t.Helper()
	var schema plan.Schema
	if schemaSQL != "" {
		_, err := schema.Read(strings.NewReader(schemaSQL))
		check(t, err)
	}
	var files []plan.File
	for _, name := range fileNames {
		files = append(files, plan.File{Path: name + ".csv", Size: &plan.Size{Records: 2}})
	}
	p, err := plan.New(files, &schema, plan.Options{})
	check(t, err)
	db, err := open(rawURL)
	check(t, err)
	r, err := p.ReconcileDatabase(t.Context(), db, nil)
	check(t, err)
	if r.Database.URL != db.String() || time.Since(r.Database.At) > time.Minute {
		t.Errorf("checked %+v", r.Database)
	}
	lines := r.Database.Notes
	for _, m := range r.Matched {
		lines = append(lines, m.Table+": ok")
	}
	for _, m := range r.Mismatches {
		lines = append(lines, fmt.Sprint(m.Table, ": has ", m.Loaded))
	}
	for _, m := range r.Missing {
		lines = append(lines, m.Table+": missing")
	}
	for _, u := range r.Unchecked {
		lines = append(lines, u.Table+": "+u.Reason)
	}
	return lines
}

func expectLines(t *testing.T, got []string, want ...string) {
	t.Helper()
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

// filled makes tables of n rows each.
func filled(n int, names ...string) (sql string) {
	for _, name := range names {
		sql += fmt.Sprintf("CREATE TABLE %[1]s (id int); INSERT INTO %[1]s VALUES %[2]s;\n", name, strings.Repeat(",(1)", n)[1:])
	}
	return sql
}

func snapshotOf(t *testing.T, rawURL string) database.Snapshot {
	t.Helper()
	db, err := open(rawURL)
	check(t, err)
	snapshot, err := db.Snapshot(t.Context())
	check(t, err)
	t.Cleanup(snapshot.Close)
	_, err = snapshot.Tables(t.Context(), nil)
	check(t, err)
	return snapshot
}

func await(t *testing.T, what string, reached func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !reached(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// live is a server, with what its tests need to say in its own SQL.
type live struct {
	*dbtest.Server
	db, schema string
	// lock holds the table busy for 4 seconds, and sleep is a query that takes a minute or more.
	lock, sleep string
	// running is a FROM clause for the statements whose text has the pattern %s.
	running string
}

func (s live) isRunning(t *testing.T, pattern string) bool {
	return s.Count(t, s.db, fmt.Sprintf(s.running, pattern)) > 0
}

func (s live) testSnapshot(t *testing.T) {
	s.SQL(t, s.db, filled(2, "grows", "emptied", "busy")+"CREATE VIEW slow AS "+s.sleep)
	table := func(name string) database.Table { return database.Table{Schema: s.schema, Name: name} }
	snapshot := snapshotOf(t, s.URL(s.db))
	s.SQL(t, s.db, "INSERT INTO grows VALUES (3); TRUNCATE emptied; INSERT INTO emptied VALUES (1), (2)")
	if n, err := snapshot.Count(t.Context(), table("emptied"), false); !errors.Is(err, database.ErrReplaced) {
		t.Errorf("a table that was loaded anew gave %d, %v", n, err)
	}

	unlocked := make(chan struct{})
	go func() {
		defer close(unlocked)
		s.SQL(t, s.db, s.lock)
	}()
	await(t, "the table is locked", func() bool { return s.isRunning(t, "SELECT %sleep(4)%") })
	if n, err := snapshot.Count(t.Context(), table("busy"), false); !errors.Is(err, database.ErrLocked) {
		t.Errorf("a locked table gave %d, %v", n, err)
	}
	if n, err := snapshot.Count(t.Context(), table("grows"), false); n != 2 || err != nil {
		t.Errorf("a table that has grown since the snapshot gave %d, %v", n, err)
	}

	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() {
		_, err := snapshot.Count(ctx, table("slow"), false)
		ended <- err
	}()
	await(t, "the count runs", func() bool { return s.isRunning(t, "%slow%") })
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled count gave %v", err)
	}
	await(t, "the server stops counting", func() bool { return !s.isRunning(t, "%slow%") })
	<-unlocked
}

func TestReconcileWithPostgres(t *testing.T) {
	t.Parallel()
	s := dbtest.Postgres(t)
	s.AddUser(t, "ann", "Zebra")
	s.SQL(t, "postgres", "CREATE SCHEMA a; CREATE SCHEMA b; CREATE SCHEMA unloaded;"+
		filled(2, "plain", `"OrderItems"`, `"x""; DROP TABLE plain; --"`, `"v1.two"`, "a.aside", "a.twice", "b.twice", `"Twin"`, "twin", "guarded", "closed", "parent")+
		filled(3, "a.plain", "short")+`
		CREATE TABLE child () INHERITS (parent); INSERT INTO child VALUES (1), (2);
		CREATE TABLE parted (id int) PARTITION BY LIST (id); CREATE TABLE one PARTITION OF parted FOR VALUES IN (1);
		CREATE TABLE rest PARTITION OF parted DEFAULT; INSERT INTO parted VALUES (1), (2);
		CREATE VIEW seen AS TABLE plain;
		ALTER TABLE guarded ENABLE ROW LEVEL SECURITY; INSERT INTO guarded VALUES (9); CREATE POLICY ones ON guarded USING (id = 1);
		GRANT SELECT ON guarded, plain TO ann`)
	url := s.URL("postgres")

	expectLines(t, reconcile(t, url, "", "PLAIN", "order_items", `x"; DROP TABLE plain; --`, "v1.two", "twice", "Twin", "short", "absent", "parted", "seen"),
		"PLAIN: ok", "order_items: ok", "order_items was compared with public.OrderItems", `x"; DROP TABLE plain; --: ok`, "v1.two: ok",
		"twice: it could be a.twice or b.twice", "Twin: it could be public.Twin or public.twin",
		"short: has 3", "absent: missing", "parted: ok", "seen: public.seen is a view")
	expectLines(t, reconcile(t, url, "", "aside"), "aside: ok", "aside was compared with a.aside")
	expectLines(t, reconcile(t, url, "", "aside", "plain"),
		"plain: ok", "aside: only a.aside has that name, apart from the other tables; if it is the one, put its schema on the search_path")
	expectLines(t, reconcile(t, url, "CREATE TABLE unloaded.plain (id int)", "plain"), "plain: missing")
	expectLines(t, reconcile(t, url, "CREATE TABLE dbo.plain (id int)", "plain"), "plain: ok", "plain was compared with public.plain")
	expectLines(t, reconcile(t, url+"&search_path=a,public", "", "plain", "twice", "b.twice"), "plain: has 3", "twice: ok", "b.twice: ok")
	expectLines(t, reconcile(t, url, "", "plain", "public.plain"),
		"plain: public.plain could hold plain or public.plain", "public.plain: public.plain could hold plain or public.plain")
	expectLines(t, reconcile(t, url, "CREATE TABLE a.twice (id int); CREATE TABLE b.plain (id int)", "twice", "plain"), "twice: ok", "plain: missing")
	expectLines(t, reconcile(t, url, "", "parent", "child"), "parent: ok", "child: ok")
	expectLines(t, reconcile(t, url, "", "parent"), "parent: has 4")
	expectLines(t, reconcile(t, s.URLAs("ann:Zebra", "postgres"), "", "guarded", "closed", "a.aside", "plain"),
		"guarded: row-level security may hide some of its rows from this user", "closed: permission denied for table closed",
		"a.aside: permission denied for schema a", "plain: ok")

	live{
		Server: s, db: "postgres", schema: "public", lock: "BEGIN; LOCK busy; SELECT pg_sleep(4); END", sleep: "SELECT pg_sleep(60)::text",
		running: "pg_stat_activity WHERE state = 'active' AND pid <> pg_backend_pid() AND query LIKE '%s'",
	}.testSnapshot(t)
}

func TestReconcileWithMariaDB(t *testing.T) {
	t.Parallel()
	s := dbtest.MariaDB(t)
	s.AddUser(t, "ann", "Zebra")
	s.SQL(t, "test", "CREATE DATABASE shop; CREATE DATABASE crm;"+
		filled(2, "Plain", "`x``; größe`", "TWIN", "Twin", "shop.short", "shop.elsewhere", "shop.closed", "shop.hidden", "crm.people")+filled(3, "short")+`
		CREATE TABLE parted (id int) PARTITION BY HASH (id) PARTITIONS 2; INSERT INTO parted VALUES (1), (2);
		CREATE VIEW seen AS SELECT * FROM Plain;
		GRANT SELECT ON shop.short TO ann@localhost; GRANT INSERT ON shop.closed TO ann@localhost`)
	url := s.URL("test")

	expectLines(t, reconcile(t, url, "", "plain", "x`; größe", "twin", "short", "elsewhere", "parted", "seen"),
		"plain: ok", "x`; größe: ok", "twin: it could be test.TWIN or test.Twin", "short: has 3", "elsewhere: missing", "parted: ok", "seen: test.seen is a view")
	// The dump's own database has the right count, but the URL names the one that it was loaded into.
	expectLines(t, reconcile(t, url, "USE shop; CREATE TABLE short (id int)", "short"), "short: has 3", "short was compared with test.short")
	expectLines(t, reconcile(t, url, "CREATE TABLE shop.short (id int); CREATE TABLE crm.people (id int)", "short", "people"), "short: ok", "people: ok")
	expectLines(t, reconcile(t, s.URLAs("ann:Zebra", "shop"), "", "short", "closed", "hidden"),
		"short: ok", "hidden: missing", "closed: SELECT command denied to user 'ann'@'localhost' for table `shop`.`closed`")

	live{
		Server: s, db: "test", schema: "test", lock: "LOCK TABLES busy WRITE; SELECT sleep(4)",
		sleep:   "SELECT * FROM seq_1_to_100000000000 WHERE md5(seq) = ''",
		running: "information_schema.processlist WHERE id <> connection_id() AND info LIKE '%s'",
	}.testSnapshot(t)
}

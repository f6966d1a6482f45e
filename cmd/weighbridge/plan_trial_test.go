//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/dbtest"
	"github.com/weighbridge/weighbridge/measure/plan"
)

const trialSchema = "CREATE TABLE orders (id serial PRIMARY KEY, total numeric(8,2), earlier integer REFERENCES orders);"

// trialArgs are those of a trial, up to its URL. The schema's last statement must never run.
func trialArgs(t *testing.T, records int, lastRecord string) []string {
	t.Helper()
	dir := t.TempDir()
	var text strings.Builder
	text.WriteString("id,total,earlier\n")
	for i := 1; i < records; i++ {
		fmt.Fprintf(&text, "%d,9.50,%[1]d\n", i)
	}
	mustBe(t, writeBelow(filepath.Join(dir, "orders.csv"), text.String()+lastRecord+"\n"))
	mustBe(t, writeBelow(filepath.Join(dir, "schema.sql"), trialSchema+"SELECT nextval('public.orders_id_seq');"))
	return []string{"plan", dir, "--schema", filepath.Join(dir, "schema.sql"), "--trial"}
}

func TestTrial(t *testing.T) {
	server := dbtest.Postgres(t)
	server.AddUser(t, "ann", "Zebra")
	server.SQL(t, "postgres", "CREATE SCHEMA AUTHORIZATION ann")
	url := server.URLAs("ann:Zebra", "postgres")
	good := trialArgs(t, 500, "500,1.00,")
	with := func(args []string, more ...string) []string { return append(args[:len(args):len(args)], more...) }

	expectRun(t, with(good, url), exitDone, "In PostgreSQL", "On one worker", "Load: ", "4 connections together", "rejected none of 500")
	var out strings.Builder
	var p plan.Plan
	run(t.Context(), with(good, url, "--json"), nil, &out, &out)
	mustBe(t, json.Unmarshal([]byte(out.String()), &p))
	load := p.Forecast.Load
	if !(load.LowSeconds > 0) || load.HighSeconds > 2*load.LowSeconds || p.Total.Loaded.Bytes == 0 || strings.Contains(out.String(), "Zebra") {
		t.Error(out.String())
	}
	expectRun(t, with(trialArgs(t, 500, "500,1000000,"), url), exitCheckFailed,
		"Rejected in orders, total: roughly 0.2% of the rows", "orders.csv:501: numeric field overflow", "Load: ", "the load would fail")

	for _, command := range []string{"plan", "report"} {
		// The password is tried before any file is.
		expectRun(t, []string{command, "absent.csv", "--trial", server.URLAs("ann:Zebra2", "postgres")}, exitFailed, "password authentication failed")
	}
	t.Setenv("PGPASSWORD", "Zebra")
	expectRun(t, with(good, server.URLAs("ann", "postgres"), "--workers", "1"), exitDone, "Load: ")
	for _, wrong := range [][]string{{""}, {"mysql://ann:Zebra@db/shop"}, {url, "--rate", "5"}, {url, "--target", "mysql"}, {url, "--trial-time", "0s"}} {
		expectRun(t, with(good, wrong...), exitUsage, "--trial")
	}
}

func TestATableThatWasNotTriedIsNoAllClear(t *testing.T) {
	result := &plan.Trial{Tables: []plan.TrialTable{{Name: "orders", CheckedRecords: 5}, {Name: "empty"}, {Name: "lines", Untimed: "the time ran out"}}}
	if text := describeRejections(result); !strings.Contains(text, "Not tried: lines (the time ran out)") || strings.Count(text, "Not tried") != 1 {
		t.Error(text)
	}
	if err := trialError(result); !strings.Contains(fmt.Sprint(err), "no time for 1 table") {
		t.Errorf("got %v", err)
	}
}

func TestAKilledTrialLeavesNothing(t *testing.T) {
	server := dbtest.Postgres(t)
	server.SQL(t, "postgres", trialSchema)
	const state = "SELECT (SELECT count(*) FROM pg_class), (SELECT count(*) FROM pg_type), (SELECT count(*) FROM pg_ls_dir('base/' || oid) WHERE " +
		"pg_ls_dir ~ '^[0-9]{5,}$' AND (pg_stat_file('base/' || oid || '/' || pg_ls_dir, true)).size > 1e5) FROM pg_database WHERE datname = 'postgres'"
	before := server.SQL(t, "postgres", state)
	p := startProcess(t, "weighbridge", append(trialArgs(t, 300_000, "0,1,"), server.URL("postgres"))...)

	// Meanwhile, the user writes to the table of the same name, and must never wait.
	const sessions = "pg_stat_activity WHERE application_name = 'weighbridge'"
	writes := 0
	for end := time.Now().Add(time.Minute); ; {
		server.SQL(t, "postgres", "SET lock_timeout = 1; BEGIN; LOCK orders; INSERT INTO orders (total) VALUES (1); COMMIT")
		writes++
		if server.Count(t, "postgres", "pg_stat_progress_copy WHERE tuples_processed > 10000") > 0 {
			break
		}
		if time.Now().After(end) {
			t.Fatal("the trial never loaded")
		}
	}
	p.kill()
	for server.Count(t, "postgres", sessions) > 0 {
		time.Sleep(20 * time.Millisecond)
	}
	if after := server.SQL(t, "postgres", state); after != before {
		t.Errorf("the database was %s and is %s", before, after)
	}
	got := server.SQL(t, "postgres", "SELECT count(*), (SELECT last_value FROM orders_id_seq) FROM orders")
	if got != fmt.Sprintf("%d|%[1]d", writes) {
		t.Errorf("after %d writes, the rows and the sequence are %s", writes, got)
	}
}

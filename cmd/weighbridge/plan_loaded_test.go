package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/dbtest"
)

// expectRun runs the program, whose output must hold the texts and never the password Zebra.
func expectRun(t *testing.T, args []string, code int, texts ...string) {
	t.Helper()
	var out strings.Builder
	got := run(t.Context(), args, nil, &out, &out)
	for _, text := range texts {
		if got != code || !strings.Contains(out.String(), text) || strings.Contains(out.String(), "Zebra") {
			t.Errorf("%q: want exit code %d and %q, got %d and %s", args, code, text, got, &out)
		}
	}
}

func TestLoadedChecksALiveDatabase(t *testing.T) {
	dir := t.TempDir()
	mustBe(t, writeBelow(filepath.Join(dir, "orders.csv"), csvOf(2)))
	for name, server := range map[string]*dbtest.Server{"postgres": dbtest.Postgres(t), "test": dbtest.MariaDB(t)} {
		server.AddUser(t, "ann", "Zebra")
		args := []string{"plan", dir, "--loaded", server.URLAs("ann:Zebra", name)}
		expectRun(t, args, exitCheckFailed, "missing: this user sees no such table", "Checked "+server.URLAs("ann", name)+" at ")
		server.SQL(t, name, "CREATE TABLE orders (id int); INSERT INTO orders VALUES (1)")
		if name == "postgres" {
			server.SQL(t, name, "GRANT SELECT ON orders TO ann")
		}
		expectRun(t, args, exitCheckFailed, "-1", "mismatch")
		server.SQL(t, name, "INSERT INTO orders VALUES (2)")
		expectRun(t, args, exitDone, "The counts match in 1 table.")
		expectRun(t, append(args, "--json"), exitDone, `"ok":true`, `"database":{"url":"`+server.URLAs("ann", name)+`","at":"20`)
		expectRun(t, []string{"plan", dir, "--loaded", server.URLAs("ann:Zebra2", name)}, exitFailed, "connect to "+server.URLAs("ann", name))
	}
}

func TestAMisplacedLoginIsNeverRepeated(t *testing.T) {
	dir := t.TempDir()
	const url = "postgres://ann:Zebra@db.invalid/shop"
	for _, mistyped := range []string{"postgress://ann:Zebra@db/shop", "host=db password=Zebra", "ann:Zebra@tcp(db)/shop", "postgres://ann:Zebra/1@db/shop"} {
		expectRun(t, []string{"plan", dir, "--loaded", mistyped}, exitUsage, "--loaded is no file, and no database")
		expectRun(t, []string{"serve", dir, "--database", "shop=" + mistyped}, exitUsage, "--database shop: ")
		expectRun(t, []string{"serve", dir, "--database", mistyped}, exitUsage, "--database")
	}
	for _, args := range [][]string{{"plan", dir, url}, {"report", url}, {"serve", dir, "shop=" + url}} {
		expectRun(t, args, exitUsage, "a database goes after --loaded")
	}
	for _, args := range [][]string{{url}, {"plan", dir, "--schema", url}, {"plan", dir, "--workers=" + url}, {"plan", dir, "--target", url}} {
		expectRun(t, args, exitUsage, "[a database's login]")
	}
}

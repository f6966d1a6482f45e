package emit_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/ddl"
	"github.com/weighbridge/weighbridge/measure/internal/scantest"
)

// A rental shop: a store has a manager, who works in a store and has a boss. Only one key is deferrable.
var rentals = load{
	schema: `
CREATE TABLE cities (id int PRIMARY KEY);
CREATE TABLE stores (id int PRIMARY KEY, city int REFERENCES cities, manager int NOT NULL);
CREATE TABLE "Staff" (id int PRIMARY KEY, store int NOT NULL REFERENCES stores, boss int REFERENCES "Staff" DEFERRABLE);
ALTER TABLE stores ADD FOREIGN KEY (manager) REFERENCES "Staff";
CREATE TABLE shelves (id int PRIMARY KEY, store int REFERENCES stores);
CREATE TABLE rentals (id int PRIMARY KEY, staff int REFERENCES "Staff", shelf int REFERENCES shelves) PARTITION BY RANGE (id);
CREATE TABLE rentals_all PARTITION OF rentals DEFAULT;
CREATE TABLE topics (id int PRIMARY KEY, parent int REFERENCES topics);`,
	files: map[string]string{
		"cities.csv":   numbered("id\n", "%d\n", 30_000),
		"stores.csv":   "id,city,manager\r\n1,30000,2\r\n2,1,1",
		"Staff.csv":    numbered("id,store,boss\n", "%d,2,20000\n", 20_000),
		"rentals.csv":  numbered("id,staff\n", "%d,20000\n", 40_000),
		"topics_1.csv": "id,parent\n1,3",
		"topics_2.csv": "id,parent\n2,3\n",
		"topics_3.csv": "parent,id\n1,3\n",
	},
}

const keys = "SELECT string_agg(conname || ' ' || pg_get_constraintdef(oid), ',' ORDER BY conname, conrelid) FROM pg_constraint WHERE contype = 'f'"

func aSchemaWithACycleLoads(t *testing.T, db database) {
	for workers, shell := range map[int]string{1: "bash", 4: "sh"} {
		l := rentals
		l.workers = workers
		db.reset(t, l.schema)
		before, script := db.sql(t, keys), l.script(t)
		mustContain(t, db.run(t, shell, script, 0), "Loaded 90,005 records into 5 tables, and the counts match.")
		if got := db.sql(t, `SELECT count(*) FROM rentals JOIN "Staff" s ON s.id = staff JOIN stores ON stores.id = s.store`); got != "40000" {
			t.Errorf("got %s rentals", got)
		}
		if after := db.sql(t, keys); after != before {
			t.Errorf("the keys were %s and are %s", before, after)
		}
		mustContain(t, db.run(t, shell, script, 1), "rentals has rows already", "Nothing was loaded.")
	}
}

func aFailureStopsTheLoadAndSaysWhatIsLoaded(t *testing.T, db database) {
	l := rentals
	l.files = map[string]string{"cities.csv": "id\n1\n", "stores.csv": "id,city,manager\n1,1,7\n", "Staff.csv": "id,store\n1,1\n", "rentals.csv": "id\n1\n"}
	db.reset(t, l.schema)
	before := db.sql(t, keys)
	mustContain(t, db.run(t, "sh", l.script(t), 1), "stores_manager_fkey", "loaded:     cities", "not loaded: cycle(Staff, stores)", "not loaded: rentals")
	if got := db.sql(t, `SELECT (SELECT count(*) FROM cities), (SELECT count(*) FROM "Staff"), (SELECT count(*) FROM rentals)`); got != "1|0|0" {
		t.Errorf("got %s rows", got)
	}
	if after := db.sql(t, keys); after != before {
		t.Errorf("the keys were %s and are %s", before, after)
	}
}

// endless is a table whose load would outlast the test.
const endless = `CREATE TABLE slow (id int CHECK (pg_sleep(3600) IS NOT NULL)); CREATE TABLE bad (id int CHECK (id < 0));`

func aFailureOrASignalEndsTheOtherWorkers(t *testing.T, db database) {
	db.reset(t, endless)
	cmd := db.command(t, "sh", load{schema: endless, files: map[string]string{"slow.csv": "id\n1\n"}}.script(t))
	var out strings.Builder
	cmd.Stderr = &out
	must(t, cmd.Start())
	for db.sql(t, "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'") == "0" {
		time.Sleep(20 * time.Millisecond)
	}
	must(t, cmd.Process.Signal(syscall.SIGTERM))
	if err := cmd.Wait(); err == nil {
		t.Error("a load that was stopped succeeded")
	}
	mustContain(t, out.String(), "not loaded: slow")

	both := load{schema: endless, files: map[string]string{"slow.csv": "id\n1\n", "bad.csv": "id\n1\n"}, workers: 2}
	mustContain(t, db.run(t, "sh", both.script(t), 1), "bad_id_check", "not loaded: slow", "not loaded: bad")
}

func aFileThatIsNotAsPlannedLoadsNothing(t *testing.T, db database) {
	db.reset(t, notes)
	text := numbered("id,note\n", "%d,a\n", 9)
	packed := gzipped(text)
	for _, c := range []struct {
		file, planned, found, want string
		isAfterChecks              bool
	}{
		{"t.csv", text, text + "10,a\n", "no longer has", false},
		{"t.csv", text, strings.Replace(text, "id,note", "note,id", 1), "has changed", false},
		{"t.csv", text, strings.Replace(text, "a\n2,", "abcd", 1), "COPY took 8 rows", true},
		// Only the checksum is wrong, so every row arrives.
		{"t.csv.gz", packed, packed[:len(packed)-8] + "\x00\x00\x00\x00" + packed[len(packed)-4:], "could not be read as planned", true},
	} {
		dir := t.TempDir()
		script, err := load{schema: notes, files: map[string]string{c.file: c.planned}}.emit(t, dir)
		must(t, err)
		must(t, os.WriteFile(filepath.Join(dir, c.file), []byte(c.found), 0o644))
		if c.isAfterChecks {
			script = strings.Replace(script, "\tcheck_files\n", "", 1)
		}
		mustContain(t, db.run(t, "sh", script, 1), c.want)
		if n := db.Count(t, db.name, "t"); n != 0 {
			t.Errorf("%s: %d rows were loaded", c.want, n)
		}
	}
}

func countsAreComparedAtTheEnd(t *testing.T, db database) {
	db.reset(t, notes+`CREATE FUNCTION thin() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN DELETE FROM t WHERE id = 1; RETURN NULL; END';
		CREATE TRIGGER thin AFTER INSERT ON t EXECUTE FUNCTION thin();`)
	script := load{schema: notes, files: map[string]string{"t.csv": "id,note\n1,a\n2,b\n"}}.script(t)
	mustContain(t, db.run(t, "sh", script, 3), "t has 1 rows, and its files 2 records")
}

func sequencesGoOnFromTheLoadedKeys(t *testing.T, db database) {
	l := load{schema: `CREATE SEQUENCE shared; CREATE SEQUENCE ahead START 100;
		CREATE TABLE "A'" ("Id" serial, made int GENERATED ALWAYS AS IDENTITY, down int GENERATED BY DEFAULT AS IDENTITY (INCREMENT -1),
			own serial, code text DEFAULT 'n' || nextval('ahead'), late int DEFAULT nextval('ahead'), s int DEFAULT nextval('shared'));
		CREATE TABLE b (s int DEFAULT nextval('shared'));`}
	l.files = map[string]string{"A'.csv": "id,made,down,code,late,s\n7,1,-5,x,3,40\n", "b.csv": "s\n30\n"}
	db.reset(t, l.schema)
	script := l.script(t)
	db.run(t, "sh", script, 0)
	if got := db.sql(t, `INSERT INTO "A'" DEFAULT VALUES RETURNING *`); got != "8|2|-6|2|n100|101|41" {
		t.Errorf("got %s", got)
	}
	db.reset(t, l.schema+"ALTER SEQUENCE shared MAXVALUE 5;")
	mustContain(t, db.run(t, "sh", script, 3), "out of bounds", "the sequences are not all advanced")
}

func ignoringKeysNeedsTablesThatHaveNone(t *testing.T, db database) {
	l := load{schema: "CREATE TABLE a (id int PRIMARY KEY); CREATE TABLE b (id int REFERENCES a);", ignoreKeys: true}
	l.files = map[string]string{"a.csv": "id\n1\n", "b.csv": "id\n1\n"}
	db.reset(t, l.schema)
	script := l.script(t)
	mustContain(t, db.run(t, "sh", script, 1), "b has a foreign key")
	db.sql(t, "ALTER TABLE b DROP CONSTRAINT b_id_fkey")
	mustContain(t, db.run(t, "sh", script, 0), "Loaded 2 records")
}

func namesStayText(t *testing.T, db database) {
	const awkward = "-a'b\"c\n\\! x $(touch x) `x` :x :'x' %s $keys$ \\"
	quoted := func(name string) string { return ddl.Postgres.Quote(ddl.Name{Text: name + awkward, Quoted: true}) }
	header := `id,"` + strings.ReplaceAll(awkward, `"`, `""`) + "\"\n"
	l := load{
		schema: fmt.Sprintf(`CREATE TABLE %[1]s (id int PRIMARY KEY, %[3]s int); CREATE TABLE %[2]s (id int PRIMARY KEY, %[3]s int REFERENCES %[1]s);
			ALTER TABLE %[1]s ADD CONSTRAINT %[3]s FOREIGN KEY (%[3]s) REFERENCES %[2]s;`, quoted("one"), quoted("two"), quoted("")),
		files: map[string]string{awkward + "/one" + awkward + ".csv": header + "1,2\n", awkward + "/two" + awkward + ".csv": header + "2,1\n"},
	}
	script := l.script(t)
	for _, shell := range []string{"sh", "bash"} {
		db.reset(t, l.schema)
		db.run(t, shell, script, 0)
		if got := db.sql(t, "SELECT "+quoted("")+" FROM "+quoted("one")); got != "2" {
			t.Errorf("%s: got %q", shell, got)
		}
	}
}

func TestShellCheckFindsNothing(t *testing.T) {
	if _, err := exec.LookPath("shellcheck"); err != nil {
		scantest.Lack(t, "shellcheck")
	}
	cmd := exec.Command("shellcheck", "-")
	cmd.Stdin = strings.NewReader(rentals.script(t))
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

package plan

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/ddl"
)

const shop = `CREATE TABLE a (id int); CREATE TABLE b (id int, price numeric(9, 2), a_id numeric(9, 0) NOT NULL REFERENCES a (id));
CREATE TABLE c (x int, y int, CONSTRAINT to_a FOREIGN KEY (x) REFERENCES a, FOREIGN KEY (x, y) REFERENCES b);`

var migrationCases = map[string]string{
	"DROP TABLE c": "a b>a",
	"drop table if exists nowhere, public.B cascade": "a c>a",
	"DROP TABLE b": "a c>a",
	"DROP TABLE a CASCADE; CREATE TABLE a ()":                                              "a b c>b",
	"DROP TABLE IF EXISTS `b`; CREATE TABLE `b` (x int)":                                   "a b c>a>b",
	"CREATE TABLE new_b (i int REFERENCES a); DROP TABLE b; ALTER TABLE new_b RENAME TO b": "a b>a c>a>b",
	"CREATE TABLE d (x int)\nDROP TABLE [dbo].[c]\nGO":                                     "a b>a d",
	"DROP TABLE IF EXISTS audit.b; CREATE TABLE audit.b ()":                                "a audit.b b>a c>a>b",
	"ALTER PUBLICATION p DROP TABLE c; DROP VIEW b; DROP TABLE IF EXISTS z":                "a b>a c>a>b",
	"CREATE FUNCTION f() AS $$ DROP TABLE a $$; DO $$ BEGIN DROP TABLE c; END $$":          "a b>a",
	"CREATE TABLE p1 PARTITION OF c DEFAULT; DROP TABLE c":                                 "a b>a",
	"CREATE TABLE p1 PARTITION OF c DEFAULT; ALTER TABLE c DETACH PARTITION p1":            "a b>a c>a>b p1",

	"ALTER TABLE ONLY c DROP CONSTRAINT TO_A":                                                                                            "a b>a c>b",
	"ALTER TABLE c DROP CONSTRAINT IF EXISTS c_x_y_fkey CASCADE, DROP CONSTRAINT to_a":                                                   "a b>a c",
	"ALTER TABLE c DROP CONSTRAINT to_a, ADD CONSTRAINT to_a FOREIGN KEY (x) REFERENCES d":                                               "a b>a c>b>d d",
	"ALTER TABLE c DROP CONSTRAINT to_a, c_x_y_fkey":                                                                                     "a b>a c",
	"ALTER TABLE b DROP CONSTRAINT b_a_id_fkey":                                                                                          "a b c>a>b",
	"ALTER TABLE b DROP CONSTRAINT b_pkey, DROP INDEX a_id, ALTER a_id DROP NOT NULL":                                                    "a b>a c>a>b",
	"ALTER TABLE c ADD FOREIGN KEY i (z) REFERENCES d; ALTER TABLE c DROP FOREIGN KEY c_ibfk_1; ALTER TABLE c DROP FOREIGN KEY c_ibfk_2": "a b>a c>a",
	"ALTER TABLE b DROP COLUMN price, DROP a_id":                                                                                         "a b c>a>b",
	"ALTER TABLE a ADD COLUMN IF NOT EXISTS up int REFERENCES c; ALTER TABLE a DROP COLUMN up":                                           "a b>a c>a>b",
	"ALTER TABLE c RENAME y TO z; ALTER TABLE c CHANGE z w int; ALTER TABLE c DROP w":                                                    "a b>a c>a",
	"ALTER TABLE c RENAME CONSTRAINT to_a TO k; ALTER TABLE c DROP CONSTRAINT k":                                                         "a b>a c>b",

	"ALTER TABLE b RENAME TO d":                                                                   "a c>a>d d>a",
	"ALTER TABLE b RENAME d, ADD FOREIGN KEY (x) REFERENCES e":                                    "a c>a>d d>a>e e",
	"ALTER TABLE b RENAME TO d; ALTER TABLE d DROP CONSTRAINT b_a_id_fkey":                        "a c>a>d d",
	"ALTER TABLE b RENAME TO old; CREATE TABLE b (); DROP TABLE old CASCADE":                      "a b c>a",
	"RENAME TABLE a TO t, c TO a, t TO c; DROP TABLE a":                                           "b>c c",
	"EXEC sp_rename N'[dbo].[b]', N'd'; EXEC sp_rename 'c.x', 'a', 'COLUMN'":                      "a c>a>d d>a",
	"ALTER TABLE a SET SCHEMA old; CREATE TABLE a ()":                                             "a b>old.a c>b>old.a old.a",
	"ALTER TABLE c SET SCHEMA old; DROP TABLE old.c":                                              "a b>a",
	"ALTER TABLE b ADD rename text; ALTER TABLE b RENAME INDEX i TO j; ALTER INDEX a RENAME TO z": "a b>a c>a>b",

	"-- +goose Up\nCREATE TABLE d ();\n-- +goose Down\nDROP TABLE d;\n-- migrate:up\nDROP TABLE c;\n-- migrate:down\nCREATE TABLE c ();": "a b>a d",
}

func TestMigrationsAreFollowed(t *testing.T) {
	for text, want := range migrationCases {
		apart := schemaOf(t, shop)
		if notes, err := apart.ReadMigration(strings.NewReader(text)); err != nil || len(notes) > 0 {
			t.Errorf("%s: got %q, %v", text, notes, err)
		}
		for _, schema := range []*Schema{apart, schemaOf(t, shop+"\n"+text)} {
			if got := outline(planOf(t, nil, schema, Options{})); got != want {
				t.Errorf("%s: got %q, want %q", text, got, want)
			}
		}
	}
}

func TestADumpDropsOnlyWhatItIsAboutToMake(t *testing.T) {
	table := func(name, body string) string {
		return "DROP TABLE IF EXISTS `" + name + "`; CREATE TABLE `" + name + "` (" + body + ");"
	}
	dump := table("b", "i int REFERENCES `z`") + table("z", "i int")
	if got := outline(planOf(t, nil, schemaOf(t, "USE x;"+dump+"USE y;"+dump), Options{})); got != "x.b>x.z x.z y.b>y.z y.z" {
		t.Errorf("got %q", got)
	}
}

func TestADumpOfManyDatabasesIsWithinTheLimit(t *testing.T) {
	var dump strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&dump, "USE d%d; DROP TABLE IF EXISTS t; CREATE TABLE t ();", i)
	}
	if s := schemaOf(t, dump.String()); len(s.Tables) != 10_000 {
		t.Errorf("got %d tables", len(s.Tables))
	}
}

func TestAChangeThatCannotBeFollowedIsNoted(t *testing.T) {
	for _, text := range []string{"ALTER TABLE b DROP CONSTRAINT FK__b__a_id__3B75D760", "DROP TABLE other.b", "ALTER TABLE other.b RENAME TO d"} {
		if notes, err := schemaOf(t, shop).ReadMigration(strings.NewReader(text)); err != nil || len(notes) != 1 || !strings.Contains(notes[0], "is not followed") {
			t.Errorf("%s: got %q, %v", text, notes, err)
		}
	}
}

func TestARefusedMigrationChangesNothing(t *testing.T) {
	s := schemaOf(t, shop)
	_, err := s.Read(strings.NewReader("ALTER TABLE c RENAME x TO z; DROP TABLE a CASCADE; /* cut"))
	if err == nil || !reflect.DeepEqual(s, schemaOf(t, shop)) {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestPostgresShortensTheLongerPartOfAName(t *testing.T) {
	long := strings.Repeat("t", 60)
	for _, c := range [][3]string{{long, "id", long[:55] + "_id_fkey"}, {"a", long, "a_" + long[:56] + "_fkey"}, {long, long, long[:29] + "_" + long[:28] + "_fkey"}} {
		if got := postgresName(Name{Table: c[0]}, []ddl.Name{{Text: c[1]}}).Text; got != c[2] {
			t.Errorf("got %s, want %s", got, c[2])
		}
	}
}

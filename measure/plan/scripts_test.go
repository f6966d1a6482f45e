package plan

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/fstest"
)

const (
	firstTable = "CREATE TABLE a (id int);\n"
	// lastTable has apostrophes that close any string which was opened by mistake.
	lastTable = "CREATE TABLE b (id int REFERENCES a, n char(1) DEFAULT 'x');\n"
)

// betweenTables are scripts that create no table, and must not hide the tables around them.
var betweenTables = map[string]string{
	"SQLite trigger": "CREATE INDEX [i] ON [a] ([id]);\nCREATE TRIGGER t AFTER INSERT ON [a] WHEN new.id IS NULL BEGIN " +
		"UPDATE a SET id = CASE WHEN new.end THEN 1 END; SELECT 1; END;",
	"SQLite commands":       ".mode csv\n.print it's done",
	"SQLite with backticks": "CREATE INDEX `i` ON `a` (`id`) WHERE p <> '\\';",
	"MySQL with no marks":   "INSERT INTO a VALUES ('say \\'hi\\', \\' ');",
	"SQL*Plus":              "SET ECHO OFF\nREM a's keys\nPROMPT create table no1, the \"first\nrem\nSPOOL create.log\nREMARK it's\nREM that's all",
	"columns called prompt": "UPDATE a SET\nprompt = 'one\ntwo',\nremark = 'x';\nSELECT\nrem FROM a;",
	"privileges": "GRANT CREATE PROCEDURE, CREATE TABLE, CREATE ANY TABLE TO me;\nGRANT CREATE TABLE TO me\nGO\nGRANT CREATE FUNCTION TO me\n" +
		"GRANT REFERENCES (id), SELECT ON a TO me WITH GRANT OPTION\nREVOKE REFERENCES ON a FROM me\nDENY ALTER TO me",
	"a role and a privilege": "GRANT dba, CREATE PROCEDURE, CREATE TABLE TO me;",
	"PL/SQL": "CREATE OR REPLACE EDITIONABLE PACKAGE BODY p AS\n v int;\n PROCEDURE q IS BEGIN EXECUTE IMMEDIATE 'CREATE TABLE no1 (x int)'; END;\n" +
		" PROCEDURE r IS BEGIN EXECUTE IMMEDIATE 'DROP TABLE a'; END;\nEND;\n/\nINSERT INTO a VALUES (q'[it's]');",
	"ended by a slash":        "CREATE TRIGGER t BEFORE INSERT ON a BEGIN NULL; END;\n/\nCREATE VIEW v AS SELECT 1 FROM a\n/\nPROMPT it's",
	"MySQL with no DELIMITER": "CREATE DEFINER=me PROCEDURE p() BEGIN IF 1 THEN DROP TABLE a; END IF; CASE WHEN 1 THEN SELECT 1; END CASE; CREATE TABLE no1 (x int); END;",
	"a view with a definer":   "CREATE DEFINER = 'me'@'here' SQL SECURITY INVOKER VIEW v AS SELECT 1;",
	"other comments":          "/* from db/*.sql */\n// it's not CREATE TABLE no1 (x int)",
	"auditing":                "AUDIT CREATE TABLE BY me;\nDROP SCHEMA public;\nSELECT 1 FROM audit",
	"a rule":                  "CREATE RULE r AS ON DELETE TO a DO ALSO (SELECT 'CREATE TABLE no1 (x int)'; SELECT 2);",
	"messages":                "DECLARE @m char(30) = 'Create table b'\nEXEC note 'Create table b'\nPRINT 'Create table b (step 2)'\nEXEC('SELECT 1 /*')",
	"BEGIN ATOMIC":            "CREATE FUNCTION f(begin int) RETURNS TABLE (x int) BEGIN ATOMIC SELECT 1; END;",
	"transition tables":       "CREATE TRIGGER t AFTER INSERT ON a REFERENCING NEW TABLE AS n EXECUTE FUNCTION f('x');",
	"T-SQL with no GO":        "CREATE PROCEDURE [p] AS BEGIN BEGIN TRAN; IF 1=1 BEGIN SELECT 1 END\nIF 1=1 CREATE TABLE no1 (x int); END;",
	"T-SQL batches":           "GO\nCREATE OR ALTER PROC p AS SET NOCOUNT ON; DROP TABLE a; CREATE TABLE no1 (x int REFERENCES a)\nGO\nALTER PROC p AS CREATE TABLE no2 (x int)\nGO",
	"Firebird":                "SET TERM ^ ;\nCREATE PROCEDURE p AS DECLARE VARIABLE x int; BEGIN x = 1; END^\nSET TERM ; ^",
	"other kinds of TABLE":    "CREATE TYPE t AS TABLE (x int); CREATE PUBLICATION p FOR TABLE a; SHOW CREATE TABLE no1;",
	"temporary tables":        "CREATE GLOBAL TEMPORARY TABLE no1 (x int REFERENCES a); CREATE TABLE #no2 (x int REFERENCES a);",
	"strings":                 "COMMENT ON TABLE a IS 'CREATE TABLE no1 (\nx int REFERENCES a)'; INSERT INTO a VALUES (N'\nCREATE TABLE no2 (x int)', $$CREATE TABLE no3 ()$$);",
	"Play":                    "# --- !Downs\nDROP TABLE a; -- it's gone\n# --- !Ups",
	"Play with dashes":        "-- !Downs\nDROP TABLE a;\n-- !Ups",
	"plain sections":          "-- Down\nSELECT 1;\n-- Up Migration\n-- Down Migration\nDROP TABLE a;\n-- Up",
	"MyBatis":                 "-- //@UNDO\nDROP TABLE a;\n-- +goose Up",
	"a dropped schema":        "CREATE TABLE old.c (x int REFERENCES a); ALTER SCHEMA old RENAME TO older; DROP SCHEMA IF EXISTS x, older CASCADE;",
}

func TestNothingBetweenTwoTablesHidesOne(t *testing.T) {
	for name, between := range betweenTables {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			var s Schema
			_, err := s.Read(strings.NewReader(strings.ReplaceAll(firstTable+between+"\n"+lastTable, "\n", lineEnd)))
			if got := outline(planOf(t, nil, &s, Options{})); err != nil || got != "a b>a" || len(s.Unread) > 0 {
				t.Errorf("%s: got %q, %v, %v", name, got, s.Unread, err)
			}
		}
	}
}

func TestEverySpellingOfAKeyIsRead(t *testing.T) {
	const add = "ALTER TABLE b ADD CONSTRAINT k FOREIGN KEY (id) REFERENCES a (id)"
	for _, text := range []string{
		"DO LANGUAGE plpgsql $x$ BEGIN " + add + "; END $x$;",
		"DO 'BEGIN RAISE NOTICE ''x''; " + add + "; END' LANGUAGE plpgsql;",
		"DO $$ BEGIN EXECUTE '" + add + "'; END $$;",
		"BEGIN EXECUTE IMMEDIATE '" + add + "'; END;\n/",
		"IF 1 = 1 EXEC dbo.sp_executesql @statement = N'" + add + "'",
		"ALTER TABLE b ADD x int\nEXEC('" + add + "')",
		"REM Add the child's keys\n" + add + ";\nREM That's all",
		"ALTER TABLE ${schema}.b ADD deny int REFERENCES &owner..a;",
		`ALTER TABLE :"schema".b ADD FOREIGN KEY (id) REFERENCES {{ schema }}.a;`,
		"ALTER IGNORE TABLE b ADD FOREIGN KEY (id) REFERENCES $(db).dbo.a;",
	} {
		s := schemaOf(t, firstTable+"CREATE CACHED TABLE b (id int);\n"+text)
		if got := outline(planOf(t, nil, s, Options{})); got != "a b>a" || len(s.Unread) > 0 {
			t.Errorf("%s: got %q, %v", text, got, s.Unread)
		}
	}
}

func TestWhatIsLostIsReportedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"CREATE NOVEL TABLE b (\nid int REFERENCES a);":                                      "[2 3]",
		"CREATE TABLE ${prefix}b (id int);\nCREATE TABLE app_${env} (id int);":               "[2 3]",
		"ALTER TABLE a ADD id int REFERENCES ${parent};":                                     "[2]",
		"CREATE TABLE b (id int);\nid int REFERENCES a;":                                     "[3]",
		"NOTE the child's table\n" + "CREATE TABLE b (id int);\nNOTE that's all":             "[3]",
		"CREATE TRIGGER t BEFORE INSERT ON a BEGIN SELECT 1;\n" + lastTable:                  "[3 3]",
		"DO $$ BEGIN\nEXECUTE format('CREATE TABLE %I (id int)', n); END $$;":                "[3]",
		"EXEC('CREATE TABLE ' + @name + ' (id int)')\nEXEC('CREATE TABLE b_' + @year)":       "[2 3]",
		"SET @s = IF(1, 'ALTER TABLE b ADD FOREIGN KEY (i) REFERENCES a (id)', 'SELECT 1');": "[2]",
		"\\i keys.sql\n@@more\nsource other.sql;":                                            "[2 3 4]",
	} {
		var lines []int
		p := planOf(t, []File{csvFile("a.csv", 1)}, schemaOf(t, firstTable+text), Options{})
		for _, unread := range p.Unread {
			lines = append(lines, unread.Line)
		}
		if fmt.Sprint(lines) != want || p.Reconcile([]TableCount{{"a", 1}}).OK() {
			t.Errorf("%s: got %v, want the lines %s", text, p.Unread, want)
		}
	}
}

// Given no used offsets, findMissedDDL must find every table and key by itself.
func TestTheCheckForLossesNeedsNoReader(t *testing.T) {
	for name, between := range betweenTables {
		if name == "a dropped schema" || name == "SQLite with backticks" || name == "MySQL with no marks" {
			continue // The first has a third table, and the others need the second reading.
		}
		text := firstTable + between + "\n" + lastTable
		want := []int{0, len(text) - len(lastTable), strings.LastIndex(text, "REFERENCES")}
		if got := findMissedDDL(text, byDialect, nil); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestIncludedFilesAreReadOnce(t *testing.T) {
	files := fstest.MapFS{"db/a.sql": {Data: []byte(firstTable + "\\ir main.sql\n")}, "db/b.sql": {Data: []byte(lastTable)}}
	s := Schema{Open: func(path string) (io.ReadCloser, error) { return files.Open(strings.ReplaceAll(path, `\`, "/")) }}
	_, err := s.Read(NamedReader{strings.NewReader("\\i db/a.sql\n@@b\n.read 'b.sql'\n"), "db/main.sql"})
	if p := planOf(t, nil, &s, Options{}); err != nil || outline(p) != "a b>a" || p.ForeignKeys != 1 || len(p.Unread) > 0 {
		t.Errorf("got %+v, %v", s, err)
	}

	uploaded := schemaOf(t, firstTable+`:r .\keys\b.sql`)
	if _, err := uploaded.Read(NamedReader{strings.NewReader(lastTable), "b.sql"}); err != nil || len(uploaded.stillUnread()) > 0 {
		t.Errorf("got %+v, %v", uploaded, err)
	}
}

func TestMigrationsAreListedAsTheyRun(t *testing.T) {
	const sqitch = "%project=shop\n\nusers 2026-01-01T00:00:00Z A <a> # first\nlists/items [users] 2026\n@v1 2026\n@v2 2026\nusers [users@v2] 2026\naudit 2026\n"
	for want, others := range map[string]string{
		"V1__a.sql hotfix/V1.1__b.sql core/V2__c.sql V10__d.sql R__view.sql":           "U2__c.sql notes.txt",
		"2025/V9__a.sql 1999/V10__b.sql":                                               "",
		"v1/V1__a.sql v1/V2__b.sql v2/V1__c.sql":                                       "",
		"z/001_a.sql a/002_b.sql z/003_c.sql":                                          "",
		"1_tables/020_a.sql 2_keys/010_b.sql":                                          "",
		"1_a/up.sql 2_b/up.sql":                                                        "1_a/down.sql 2_b/down.sql",
		"1-a-up.sql 2.do.b.sql 3_c.sql 4_scale_down.sql 5_drop_c.sql":                  "1-a-down.sql 2.undo.b.sql 3_c_rollback.sql 3_c.rollback.sql",
		"up/1.sql up/2.sql":                                                            "down/1.sql rollback/2.sql",
		"CreateKeys.sql tables.DDL":                                                    "DropKeys.sql",
		"deploy/users@v2.sql deploy/lists/items.sql deploy/users.sql deploy/audit.sql": "sqitch.plan revert/users.sql verify/users.sql",
	} {
		folder := fstest.MapFS{}
		for name := range strings.FieldsSeq(want + " " + others) {
			folder[name] = &fstest.MapFile{Data: []byte(sqitch)}
		}
		migrations, err := ListMigrations(folder)
		var got []string
		for _, m := range migrations {
			got = append(got, m.Path)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %q, %v; want %s", got, err, want)
		}
	}
}

func TestRowsOfADumpHideNoTableAndAddNone(t *testing.T) {
	for _, rows := range []string{
		"(1, 'plain', NULL), (-2.5, 'it''s )', N'x');",
		"(1, 'CREATE TABLE no (id int REFERENCES a)'),\n(2, ');');",
		"(1, 'two\nlines'), (2, now()), (3, q'[it's]');",
		"(1, -- it's )\n2), (3, /* ') */ 4);",
		`(1, E'it\'s)');`,
		"(1, 2)",
	} {
		var s Schema
		_, err := s.Read(strings.NewReader("CREATE TABLE a (id int);\nINSERT INTO a VALUES " + rows + "\nCREATE TABLE b (id int REFERENCES a);\n"))
		if err != nil || len(s.Tables) != 2 || len(s.Keys) != 1 || len(s.Unread) > 0 {
			t.Errorf("%q: got %+v, %v", rows, s, err)
		}
	}
}

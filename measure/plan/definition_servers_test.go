package plan

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/dbtest"
	"github.com/weighbridge/weighbridge/measure/ddl"
	"github.com/weighbridge/weighbridge/measure/weight"
)

func testdata(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// planOfDump plans a dump by its own schema.
func planOfDump(t *testing.T, dump []byte) *Plan {
	t.Helper()
	path := filepath.Join(t.TempDir(), "dump")
	if err := os.WriteFile(path, dump, 0o644); err != nil {
		t.Fatal(err)
	}
	counts, err := measure.Count(t.Context(), []string{path}, measure.Options{DDL: true})
	if err != nil {
		t.Fatal(err)
	}
	return planOf(t, Files(weight.Results{Counted: counts.Files}), nil, Options{})
}

func compareLines(t *testing.T, source string, got []string, catalog string) {
	t.Helper()
	want := strings.Split(catalog, "\n")
	for _, line := range want {
		if !slices.Contains(got, line) {
			t.Errorf("%s lacks %s", source, line)
		}
	}
	for _, line := range got {
		if !slices.Contains(want, line) {
			t.Errorf("%s has   %s", source, line)
		}
	}
}

// postgresCatalog has a line for each table, column, index and key, as postgresLines writes them.
const postgresCatalog = `
CREATE TEMP VIEW tables AS SELECT oid, relname, relpersistence, reloptions FROM pg_class
  WHERE relkind IN ('r', 'p') AND NOT relispartition AND relnamespace::regnamespace::text IN ('public', 'audit');
SELECT format('table %s unlogged=%s %s', relname, (relpersistence = 'u')::text, coalesce(reloptions[1], 'fillfactor=0')) FROM tables;
SELECT format('column %s %s %s %s not_null=%s fill=%s', relname, rank() OVER (PARTITION BY attrelid ORDER BY attnum), attname,
    CASE WHEN e.typtype = 'e' THEN (SELECT string_agg(enumlabel, '/' ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = e.oid) || repeat('[]', attndims)
      WHEN y.typtype = 'd' THEN format_type(y.typbasetype, y.typtypmod) ELSE format_type(atttypid, atttypmod) END,
    (attnotnull OR y.typnotnull)::text,
    CASE WHEN attgenerated = 's' THEN 'stored' WHEN attidentity <> '' OR value LIKE 'nextval%' THEN 'sequence'
      WHEN value LIKE '%()%' OR value LIKE 'CURRENT%' THEN 'expression' WHEN value NOT LIKE 'NULL%' THEN 'literal' END)
  FROM tables t JOIN pg_attribute a ON attrelid = t.oid JOIN pg_type y ON y.oid = atttypid JOIN pg_type e ON e.oid = coalesce(nullif(y.typelem, 0), y.oid),
    LATERAL (SELECT (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid = attrelid AND adnum = attnum) AS value) d
  WHERE attnum > 0 AND NOT attisdropped;
SELECT format('index %s %s primary=%s unique=%s %s (%s) partial=%s %s', t.relname, c.relname, indisprimary::text, indisunique::text, amname,
    (SELECT string_agg(coalesce(attname, '?') || CASE WHEN indoption[n - 1] & 1 = 1 THEN ' desc' WHEN n > indnkeyatts THEN ' included' ELSE '' END, ', ' ORDER BY n)
      FROM unnest(indkey) WITH ORDINALITY k(number, n) LEFT JOIN pg_attribute ON attrelid = indrelid AND attnum = number),
    (indpred IS NOT NULL)::text, coalesce(c.reloptions[1], 'fillfactor=0'))
  FROM tables t JOIN pg_index ON indrelid = t.oid JOIN pg_class c ON c.oid = indexrelid JOIN pg_am m ON m.oid = relam;
SELECT format('key %s %s (%s) %s (%s) deferrable=%s', t.relname, conname,
    (SELECT string_agg(quote_ident(attname), ', ' ORDER BY array_position(conkey, attnum)) FROM pg_attribute WHERE attrelid = conrelid AND attnum = ANY (conkey)), p.relname,
    (SELECT string_agg(quote_ident(attname), ', ' ORDER BY array_position(confkey, attnum)) FROM pg_attribute WHERE attrelid = confrelid AND attnum = ANY (confkey)),
    condeferrable::text)
  FROM tables t JOIN pg_constraint ON conrelid = t.oid JOIN tables p ON p.oid = confrelid;`

var postgresSpelling = strings.NewReplacer(
	"varchar", "character varying", "char", "character", "timestamptz(3)", "timestamp(3) with time zone", "timestamptz", "timestamp with time zone",
	"timestamp", "timestamp without time zone", "timetz", "time with time zone", "time", "time without time zone")

func postgresLines(p *Plan) (lines []string) {
	byName := map[string]Table{}
	for _, table := range p.Tables {
		byName[table.Name] = table
	}
	columns := func(d *ddl.Table, places []int) string {
		return strings.ReplaceAll(ddl.Postgres.Columns(d, places), `"`, "")
	}
	for _, table := range p.Tables {
		name, d := table.SQLName.table().Folded(), table.Definition
		if d == nil {
			lines = append(lines, name+" has no definition: "+table.UnknownColumns)
			continue
		}
		lines = append(lines, fmt.Sprintf("table %s unlogged=%t fillfactor=%d", name, d.Unlogged, d.FillFactor))
		for i, c := range d.Columns {
			spelled := postgresSpelling.Replace(ddl.Postgres.Type(c.Type))
			switch c.Type.Kind {
			case ddl.Enum:
				spelled = strings.Join(c.Type.Labels, "/") + strings.TrimPrefix(spelled, "text")
			case ddl.Other:
				spelled = c.Type.Written
			}
			lines = append(lines, fmt.Sprintf("column %s %d %s %s not_null=%t fill=%s", name, i+1, c.Name.Folded(), spelled, c.NotNull, c.Fill))
		}
		for _, index := range d.Indexes {
			var keys []string
			for _, key := range index.Keys {
				part := "?"
				if key.Column >= 0 && key.Function == "" {
					part = d.Columns[key.Column].Name.Folded()
				}
				keys = append(keys, part+map[bool]string{true: " desc"}[key.Descending])
			}
			for _, column := range index.Include {
				keys = append(keys, d.Columns[column].Name.Folded()+" included")
			}
			lines = append(lines, fmt.Sprintf("index %s %s primary=%t unique=%t %s (%s) partial=%t fillfactor=%d", name, index.Name,
				index.Primary, index.Unique, cmp.Or(index.Method, "btree"), strings.Join(keys, ", "), index.Where != "", index.FillFactor))
		}
		for _, key := range d.ForeignKeys {
			parent := byName[key.Parent]
			lines = append(lines, fmt.Sprintf("key %s %s (%s) %s (%s) deferrable=%t", name, key.Name.Folded(), columns(d, key.Columns),
				parent.SQLName.table().Folded(), columns(parent.Definition, key.ParentColumns), key.Deferrable))
		}
	}
	return lines
}

func TestDefinitionsMatchPostgres(t *testing.T) {
	server := dbtest.Postgres(t)
	var texts []string
	for _, name := range []string{"postgres.sql", "postgres_migration.sql"} {
		texts = append(texts, testdata(t, name))
		server.SQL(t, "postgres", testdata(t, name))
		catalog := server.SQL(t, "postgres", postgresCatalog)
		for source, p := range map[string]*Plan{
			"the SQL":        planOf(t, nil, schemaOf(t, texts...), Options{}),
			"the stored SQL": planOf(t, nil, throughJSON(t, schemaOf(t, strings.Join(texts, "\n"))), Options{}),
			"pg_dump":        planOf(t, nil, schemaOf(t, string(server.Run(t, "pg_dump", "--schema-only", "--clean", "--if-exists"))), Options{}),
			"a plain dump":   planOfDump(t, server.Run(t, "pg_dump")),
			"an archive":     planOfDump(t, server.Run(t, "pg_dump", "--format", "custom")),
		} {
			compareLines(t, name+": "+source, postgresLines(p), catalog)
		}
	}
}

const mysqlCatalog = `
SELECT concat_ws(' ', 'column', table_name, ordinal_position, column_name,
    CASE WHEN data_type LIKE '%text' THEN 'longtext' WHEN data_type LIKE '%blob' THEN 'longblob' WHEN data_type = 'timestamp' THEN 'datetime'
      WHEN data_type LIKE '%int' THEN regexp_replace(replace(column_type, 'int(', 'int ('), ' \\(\\d+\\)', '') ELSE column_type END,
    is_nullable, CASE WHEN extra LIKE 'auto%' THEN 'sequence' WHEN extra LIKE '%GENERATED' THEN lower(substring_index(extra, ' ', 1))
      WHEN column_default LIKE '%()' THEN 'expression' WHEN column_default <> 'NULL' THEN trim('''' FROM column_default) ELSE '-' END)
  FROM information_schema.columns WHERE table_schema = 'test';
SELECT concat_ws(' ', 'index', table_name, index_name = 'PRIMARY', NOT non_unique, lower(index_type),
    group_concat(column_name, ':', coalesce(sub_part, 0) ORDER BY seq_in_index))
  FROM information_schema.statistics WHERE table_schema = 'test' GROUP BY table_name, index_name;`

func mysqlLines(p *Plan) (lines []string) {
	digit := map[bool]int{true: 1}
	for _, table := range p.Tables {
		d := table.Definition
		for i, c := range d.Columns {
			spelled := strings.NewReplacer("integer", "int", ", ", ",", "json", "longtext").Replace(ddl.MySQL.Type(c.Type))
			lines = append(lines, fmt.Sprintf("column %s %d %s %s %s %s", table.Name, i+1, c.Name.Text, spelled,
				map[bool]string{true: "NO", false: "YES"}[c.NotNull], cmp.Or(c.Default, string(c.Fill), "-")))
		}
		for _, index := range d.Indexes {
			var keys []string
			for _, key := range index.Keys {
				keys = append(keys, fmt.Sprintf("%s:%d", d.Columns[key.Column].Name.Text, key.Prefix))
			}
			lines = append(lines, fmt.Sprintf("index %s %d %d %s %s", table.Name, digit[index.Primary], digit[index.Unique],
				cmp.Or(index.Method, "btree"), strings.Join(keys, ",")))
		}
	}
	return lines
}

func TestDefinitionsMatchMariaDB(t *testing.T) {
	server := dbtest.MariaDB(t)
	text := testdata(t, "mysql.sql")
	server.SQL(t, "test", text)
	catalog := server.SQL(t, "test", mysqlCatalog)
	dump := server.Run(t, "mariadb-dump", "test")
	compareLines(t, "the SQL", mysqlLines(planOf(t, nil, schemaOf(t, text), Options{})), catalog)
	compareLines(t, "the dump as a schema", mysqlLines(planOf(t, nil, schemaOf(t, string(dump)), Options{})), catalog)
	compareLines(t, "the dump", mysqlLines(planOfDump(t, dump)), catalog)
}

func TestTheStatementsForACycleWork(t *testing.T) {
	server := dbtest.Postgres(t)
	const tables = `CREATE TABLE "A" (id int PRIMARY KEY, B_Id int NOT NULL, up int REFERENCES "A" INITIALLY DEFERRED);
		CREATE TABLE B (id int PRIMARY KEY, a int NOT NULL CONSTRAINT To_A REFERENCES "A"); ALTER TABLE "A" ADD FOREIGN KEY (b_id) REFERENCES b;`
	const keys = "SELECT conname, condeferrable, condeferred FROM pg_constraint WHERE contype = 'f' ORDER BY 1;"
	server.SQL(t, "postgres", tables)
	before := server.SQL(t, "postgres", keys)
	for _, schema := range []string{tables, "'\"A\"',b\nb,'\"A\"'\n"} {
		d := planOf(t, nil, schemaOf(t, schema), Options{}).Cycles[0].Postgres
		loads := []string{`INSERT INTO "A" VALUES (1, 2, 1);`, "INSERT INTO b VALUES (2, 1);"}
		after := server.SQL(t, "postgres", strings.Join(slices.Concat([]string{`TRUNCATE "A", b;`}, d.Before, loads, d.After, []string{keys}), "\n"))
		if after != before || server.Count(t, "postgres", "b") != 1 {
			t.Errorf("after\n%s\nthe keys are %s, and were %s", d.SQL(), after, before)
		}
	}
}

package ddl_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/dbtest"
	"github.com/weighbridge/weighbridge/measure/ddl"
)

const awkward = "a\"b`c'd\\; DROP --"

func everyKind() *ddl.Table {
	table := &ddl.Table{FillFactor: 80}
	for _, kind := range []ddl.Kind{
		ddl.Boolean, ddl.TinyInt, ddl.SmallInt, ddl.MediumInt, ddl.Integer, ddl.BigInt, ddl.Decimal, ddl.Real, ddl.Double,
		ddl.Money, ddl.Date, ddl.Time, ddl.TimeTZ, ddl.Timestamp, ddl.TimestampTZ, ddl.Interval, ddl.UUID, ddl.Inet, ddl.Char,
		ddl.VarChar, ddl.Text, ddl.Binary, ddl.JSON, ddl.JSONB, ddl.Enum, ddl.Other, "no; such",
	} {
		for _, length := range []int{0, 9, 1 << 30} {
			table.Columns = append(table.Columns, ddl.Column{
				Name: ddl.Name{Text: string(kind) + strconv.Itoa(length)},
				Type: ddl.Type{Kind: kind, Length: length, Labels: []string{"new", awkward}, Written: "never run"},
			})
		}
	}
	last := len(table.Columns)
	table.Columns = append(table.Columns, ddl.Column{
		Name: ddl.Name{Text: awkward, Quoted: true}, Type: ddl.Type{Kind: ddl.Text}, NotNull: true, Fill: ddl.FillLiteral, Default: awkward,
	})
	table.Indexes = []ddl.Index{
		{Primary: true, Unique: true, Keys: []ddl.Key{{Column: last}}},
		{Keys: []ddl.Key{{Column: last, Prefix: 5}, {Column: 3, Descending: true}}, Include: []int{0}, FillFactor: 70},
	}
	return table
}

func TestServersTakeTheStatements(t *testing.T) {
	for dialect, start := range map[ddl.Dialect]func(testing.TB) *dbtest.Server{ddl.Postgres: dbtest.Postgres, ddl.MySQL: dbtest.MariaDB} {
		t.Run(string(dialect), func(t *testing.T) {
			server := start(t)
			table, name := everyKind(), ddl.Name{Text: awkward, Quoted: true}
			statements := dialect.CreateTable(table, name)
			for _, index := range table.Indexes {
				statement, err := dialect.CreateIndex(table, index, name)
				if err != nil {
					t.Fatal(err)
				}
				statements = append(statements, statement)
			}
			quoted := dialect.Quote(name)
			statements = append(statements, "INSERT INTO "+quoted+" (integer0) VALUES (1)",
				"SELECT length("+quoted+") FROM "+quoted+" WHERE "+quoted+" = "+dialect.Literal(awkward))
			database := map[ddl.Dialect]string{ddl.Postgres: "postgres", ddl.MySQL: "test"}[dialect]
			got := server.SQL(t, database, strings.Join(statements, ";\n")+";")
			if got != strconv.Itoa(len(awkward)) {
				t.Errorf("the default has %q characters, want %d", got, len(awkward))
			}
		})
	}
}

func TestPostgresFoldsOnlyBareNames(t *testing.T) {
	got := ddl.Postgres.Quote(ddl.Name{Text: "ÄSales"}, ddl.Name{Text: "Orders", Quoted: true})
	if want := `"Äsales"."Orders"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestIndexesThatNeedTheSchemasSQLAreRefused(t *testing.T) {
	for _, index := range []ddl.Index{
		{Keys: []ddl.Key{{Column: 0}}, Where: "f()"},
		{Keys: []ddl.Key{{Column: -1}}},
		{Keys: []ddl.Key{{Column: 0}}, Method: "x; y"},
	} {
		if statement, err := ddl.Postgres.CreateIndex(everyKind(), index, ddl.Name{Text: "t"}); err == nil {
			t.Errorf("%+v gave %s", index, statement)
		}
	}
}

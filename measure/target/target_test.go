package target_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/target"
	"github.com/weighbridge/weighbridge/measure/weight"
)

var smallBudget = target.Budget{TableBytes: 128 << 10, TotalBytes: 1 << 20}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func planFiles(t *testing.T, sql string, files map[string]string) *plan.Plan {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var schema plan.Schema
	must(schema.ReadMigration(strings.NewReader(sql)))
	counts := must(measure.Count(t.Context(), []string{dir}, measure.Options{}))
	return must(plan.New(plan.Files(weight.Results{Counted: counts.Files}), &schema, plan.Options{}))
}

func sample(t *testing.T, p *plan.Plan, seed uint64) []*target.Table {
	t.Helper()
	return must(target.Sample(t.Context(), p, func(ctx context.Context, wanted []measure.RowsWanted) ([]format.RowSample, error) {
		return measure.SampleRows(ctx, wanted, measure.Options{Seed: seed})
	}, smallBudget))
}

func rowsAsText(table *target.Table) string {
	var rows []string
	for _, row := range table.Rows {
		var values []string
		for _, v := range row.Values {
			if v.Null {
				v.Text = "NULL"
			}
			values = append(values, v.Text)
		}
		rows = append(rows, strings.Join(values, "|"))
	}
	return strings.Join(rows, " ")
}

func TestRowsFollowTheTableWhateverTheOrderOfTheFields(t *testing.T) {
	p := planFiles(t, "CREATE TABLE items (id serial, unit_price numeric, name text, state text DEFAULT 'new', note text);", map[string]string{
		"items_1.csv": "name,Unit Price\nbolt,1.50\nnut,2.25\n",
		"items_2.csv": "UNIT_PRICE;NAME;NOTE\n1.234,50;press;heavy\n0,75;pin;\n",
	})
	want := "1|1.50|bolt|new|NULL 2|2.25|nut|new|NULL 3|1234.50|press|new|heavy 4|0.75|pin|new|NULL"
	if got := rowsAsText(sample(t, p, 1)[0]); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestAFieldThatTheHeaderLacksBelongsToNoColumn(t *testing.T) {
	p := planFiles(t, "CREATE TABLE items (id integer, name text);", map[string]string{
		"items.csv": "id,name\n1,bolt,\n2,nut,\n3,pin,\n4,peg,\n5,cog,\n",
	})
	if got := rowsAsText(sample(t, p, 1)[0]); got != "1|bolt 2|nut 3|pin 4|peg 5|cog" {
		t.Error(got)
	}
}

func TestWithNoSchemaALaterFileMayAddAColumn(t *testing.T) {
	p := planFiles(t, "", map[string]string{
		"items-part-1.csv": "id,name\n1,bolt\n2,nut\n",
		"items-part-2.csv": "name,id,stock\npin,3,70\npeg,4,80\n",
	})
	want := "1|bolt|NULL 2|nut|NULL 3|pin|70 4|peg|80"
	if got := rowsAsText(sample(t, p, 1)[0]); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

// The figure is not in proportion to a row's length, as a compressed value is not.
func TestTheMarginOfATotalHoldsOnUnequalRowsInManyFiles(t *testing.T) {
	figure := func(text string) float64 { return math.Sqrt(float64(len(text))) }
	for _, parts := range []int{1, 60} {
		random := rand.New(rand.NewPCG(1, 2))
		files := map[string]string{}
		var truth float64
		for part := range parts {
			var file strings.Builder
			file.WriteString("id,body\n")
			for id := range 24_000 / parts {
				body := strings.Repeat("x", 1+min(50_000, int(math.Exp(3.5+float64(part)/60+1.2*random.NormFloat64()))))
				fmt.Fprintf(&file, "%d,%s\n", id, body)
				truth += figure(body)
			}
			files[fmt.Sprintf("notes-part-%03d.csv", part)] = file.String()
		}
		p := planFiles(t, "", files)
		const runs = 40
		var held int
		for seed := range uint64(runs) {
			table := sample(t, p, 1+seed)[0]
			total := table.Total(func(row int) float64 { return figure(table.Rows[row].Values[1].Text) })
			if table.Whole || total.Margin > 0.1*truth {
				t.Fatalf("%d files: whole %v, %+v of %.0f", parts, table.Whole, total, truth)
			}
			if math.Abs(total.Sum-truth) <= total.Margin {
				held++
			}
		}
		if held < 35 {
			t.Errorf("%d files: the margin held in %d of %d runs", parts, held, runs)
		}
	}
}

func TestATotalSaysWhichTablesItLeavesOut(t *testing.T) {
	p := planFiles(t, "CREATE TABLE a (id int); CREATE TABLE b (id int, name text); CREATE TABLE c (id int); CREATE TABLE d (id int);",
		map[string]string{"a.csv": "id\n1\n2\n", "b.csv": "id,colour\n1,red\n", "c.csv": "id\n1\n"})
	perRecord := target.Model{
		Assumptions: func(target.Options) []string { return nil },
		Size: func(_ context.Context, table *target.Table, _ target.Options) (plan.Loaded, error) {
			if table.Name == "c" {
				return plan.Loaded{}, errors.New("its rows are too wide")
			}
			return plan.Loaded{Bytes: 10 * table.Records}, nil
		},
	}
	if err := target.Size(t.Context(), p, sample(t, p, 1), perRecord, target.Options{}); err != nil {
		t.Fatal(err)
	}
	if total := p.Total.Loaded; total.Bytes != 20 || !total.Incomplete || !strings.Contains(p.Target.Assumptions[0], "leaves out 2 tables") {
		t.Errorf("%+v, %q", total, p.Target.Assumptions)
	}
	for _, table := range p.Tables {
		cause := map[string]string{"b": `"colour"`, "c": "too wide"}[table.Name]
		if !strings.Contains(table.Unsized, cause) || cause != "" && table.Loaded != nil {
			t.Errorf("%s: %q", table.Name, table.Unsized)
		}
	}
}

package trial_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/database/postgres"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/target"
	"github.com/weighbridge/weighbridge/measure/trial"
	"github.com/weighbridge/weighbridge/measure/weight"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// csv has record i on line i+1.
func csv(header string, records int, record func(i int) string) string {
	var text strings.Builder
	text.WriteString(header + "\n")
	for i := 1; i <= records; i++ {
		text.WriteString(record(i) + "\n")
	}
	return text.String()
}

// sample plans and samples some files, which are given by their names.
func sample(t *testing.T, sql string, files map[string]string) (*plan.Plan, []*target.Table) {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	var schema plan.Schema
	if sql != "" {
		_, err := schema.Read(strings.NewReader(sql))
		must(t, err)
	}
	counts, err := measure.Count(t.Context(), []string{dir}, measure.Options{})
	must(t, err)
	p, err := plan.New(plan.Files(weight.Results{Counted: counts.Files}), &schema, plan.Options{Workers: 2})
	must(t, err)
	tables, err := target.Sample(t.Context(), p, func(ctx context.Context, wanted []measure.RowsWanted) ([]format.RowSample, error) {
		return measure.SampleRows(ctx, wanted, measure.Options{Seed: 1})
	}, trial.Budget)
	must(t, err)
	if len(tables) != len(files) {
		t.Fatalf("not every file was sampled: %+v", p.Tables)
	}
	return p, tables
}

const shopSQL = `
CREATE TYPE size AS ENUM ('small', 'large');
CREATE TABLE customers (id serial PRIMARY KEY, name text NOT NULL);
CREATE TABLE orders (id serial PRIMARY KEY, customer integer NOT NULL REFERENCES customers, size size);`

func shop(t *testing.T, orders int) (*plan.Plan, []*target.Table) {
	t.Helper()
	return sample(t, shopSQL, map[string]string{
		"customers.csv": csv("id,name", 100, func(i int) string { return fmt.Sprintf("%d,name %d", i, i) }),
		"orders.csv":    csv("customer,size", orders, func(i int) string { return fmt.Sprintf("%d,small", 1+i*37%100) }),
	})
}

func open(t *testing.T, url string) *postgres.DB {
	t.Helper()
	db, err := postgres.Open(url)
	must(t, err)
	return db
}

func run(t *testing.T, url string, tables []*target.Table, opts trial.Options) *plan.Trial {
	t.Helper()
	result, err := trial.Run(t.Context(), open(t, url), tables, opts)
	must(t, err)
	return result
}

// expectTimed also expects that no row was rejected.
func expectTimed(t *testing.T, result *plan.Trial) {
	t.Helper()
	for _, table := range result.Tables {
		if table.Untimed != "" || !(table.CopySeconds > 0) || len(table.ForeignKeys) > 0 && !(table.KeySeconds > 0) {
			t.Errorf("not timed: %+v", table)
		}
	}
	if len(result.Tables) == 0 || len(result.Rejections) > 0 {
		t.Errorf("got %+v", result)
	}
}

func expectText(t *testing.T, got any, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(got), want) {
		t.Errorf("want %q in %v", want, got)
	}
}

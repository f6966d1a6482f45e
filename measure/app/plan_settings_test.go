package app_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
)

func (f *fixture) saveSchema(group, sql string) {
	f.t.Helper()
	var schema app.Schema
	f.check(schema.Add("schema.sql", strings.NewReader(sql)))
	f.check(f.SaveSchema(f.ctx, user, group, schema))
}

func TestAGroupInheritsTheRatesButNotTheSchemaOfAllSources(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.add(app.Source{Path: "a.csv", Group: "Own"})
		f.add(app.Source{Path: "b.csv", Group: "Other"})
		f.check(f.SaveRates(f.ctx, user, "", app.RateSettings{Workers: 7}))
		f.check(f.SaveRates(f.ctx, user, "own", app.RateSettings{Workers: 2}))
		f.saveSchema("", "CREATE TABLE a (id int);")
		for group, want := range map[string]struct{ workers, tables int }{"": {7, 1}, "Own": {2, 0}, "Other": {7, 0}} {
			got := must(f.LoadSettings(f.ctx, group))
			if got.Rates.Workers != want.workers || len(got.Schema.Tables) != want.tables {
				t.Errorf("%q has %+v", group, got)
			}
		}
		if err := f.SaveRates(f.ctx, user, "Nobody", app.RateSettings{Workers: 1}); !errors.Is(err, app.UnknownGroupError("Nobody")) {
			t.Errorf("an unknown group gave %v", err)
		}
	})
}

func TestAPlanComparesFilesThatMayBeCopies(t *testing.T) {
	const plain = "id,kg\n1,5\n2,6\n"
	for packed, want := range map[string]int{plain: 2, "id,kg\n3,5\n4,6\n": 4} {
		inBubble(t, func(t *testing.T, f *fixture) {
			f.write("in/a.csv", plain)
			f.write("in/a.csv.gz", gzipped(packed))
			must(f.ApplyProposal(f.ctx, user, must(f.ProposeFolder(f.ctx, app.Source{Path: "in"})), true))
			elapse(time.Minute)
			made := must(f.PlanGroup(f.ctx, "", must(f.LoadSettings(f.ctx, ""))))
			result := must(made.Reconcile(strings.NewReader(fmt.Sprint("a,", want))))
			if !strings.Contains(string(must(json.Marshal(result))), `"ok":true`) {
				t.Errorf("%d records gave %+v", want, result)
			}
		})
	}
}

package app_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/app"
)

// addGroup adds two sources to a group, and gives it a rate and a schema that is named after it.
func (f *fixture) addGroup(group string) []int64 {
	ids := []int64{f.add(app.Source{Path: group + "1", Group: group}), f.add(app.Source{Path: group + "2", Group: group})}
	var schema app.Schema
	f.check(schema.Add("schema.sql", strings.NewReader("CREATE TABLE "+group+" (id int);")))
	f.check(f.SaveSchema(f.ctx, user, group, schema))
	f.check(f.SaveRates(f.ctx, user, group, app.RateSettings{Workers: 3, Rate: "5000 records/s"}))
	return ids
}

// expectSettings checks that a group has what addGroup gave to origin, or nothing if origin is "".
func (f *fixture) expectSettings(group, origin string) {
	f.t.Helper()
	settings := must(f.LoadSettings(f.ctx, group))
	var table string
	if len(settings.Schema.Tables) > 0 {
		table = settings.Schema.Tables[0].Table
	}
	if table != origin || (settings.Rates.Rate != "") != (origin != "") {
		f.t.Errorf("%s has the table %q and the rate %q, and should have those of %q", group, table, settings.Rates.Rate, origin)
	}
}

func TestARenamedGroupKeepsItsSchemaAndRates(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		ids := f.addGroup("old")
		move := must(f.SetGroup(f.ctx, user, ids, "new"))
		f.expectSettings("new", "old")
		f.check(move.Undo(f.ctx, user))
		f.expectSettings("old", "old")

		must(f.SetGroup(f.ctx, user, ids, "OLD"))
		f.expectSettings("OLD", "old")
		must(f.SetGroup(f.ctx, user, ids[:1], "new"))
		f.expectSettings("new", "")
		f.edit(ids[1], func(s *app.Source) { s.Group = "edited" })
		f.expectSettings("edited", "old")
		must(f.ApplyProposal(f.ctx, user, must(f.ProposeImport(f.ctx, []byte("sources: [{path: old2, group: imported}]"))), false))
		f.expectSettings("imported", "old")
	})
}

func TestAMoveIntoAnotherGroupKeepsTheSettingsOfBoth(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		ids := f.addGroup("a")
		f.addGroup("b")
		move := must(f.SetGroup(f.ctx, user, ids, "b"))
		f.expectSettings("b", "b")
		f.check(move.Undo(f.ctx, user))
		f.expectSettings("a", "a")
		f.expectSettings("b", "b")
	})
}

func TestARenameIsNotUndoneOverALaterGroupOfTheOldName(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		move := must(f.SetGroup(f.ctx, user, f.addGroup("old"), "new"))
		f.add(app.Source{Path: "later", Group: "old"})
		f.expectSettings("old", "")
		if err := move.Undo(f.ctx, user); !errors.Is(err, app.ErrChangedSince) {
			t.Errorf("the undo gave %v", err)
		}
		f.expectSettings("new", "old")
	})
}

package app_test

import (
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/feed"
)

func TestEditingALateSource(t *testing.T) {
	for name, c := range map[string]struct {
		edit func(*app.Source)
		want string
	}{
		"another name":                {func(s *app.Source) { s.Name = "Sales" }, "late open"},
		"another path, with no files": {func(s *app.Source) { s.Path = "typo.csv" }, "late open"},
		"the path that has the files": {func(s *app.Source) { s.Path = "right.csv" }, "late resolved"},
		"a time that has passed too":  {func(s *app.Source) { s.Expect.Due = "5 6 * * *" }, "late open"},
		"a time that is yet to come":  {func(s *app.Source) { s.Expect.Due = "0 9 * * *" }, "late resolved"},
		"the day skipped":             {func(s *app.Source) { s.Expect.Skip = []string{"2000-01-01"} }, "late resolved"},
		"nothing expected":            {func(s *app.Source) { s.Expect = feed.Expect{} }, "late resolved"},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(_ *testing.T, f *fixture) {
				id := f.add(app.Source{Name: "Orders", Path: "a.csv", Expect: bySix})
				until("01-01 06:10:00")
				f.write("right.csv", smallCSV)
				f.expectIncidents("late open")
				f.edit(id, c.edit)
				elapse(5 * time.Minute)
				f.expectIncidents(c.want)
			})
		})
	}
}

func TestADueTimeThatPassedBeforeItWasSetWasNotMissed(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		id := f.addPath("a.csv")
		until("01-03 12:00:00")
		f.edit(id, func(s *app.Source) { s.Expect = bySix })
		until("01-04 05:59:00")
		f.expectIncidents()
		until("01-04 06:01:00")
		f.expectIncidents("late open")
	})
}

func TestLooserExpectationsResolveWhatTheyAllow(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		id := f.add(app.Source{Name: "Orders", Path: "a.csv", Expect: atLeast100})
		f.deliverNextDay(id, "a.csv", table("id,name", 40))
		f.deliverNextDay(id, "a.csv", table("id,name", 60))
		f.edit(id, func(s *app.Source) { s.Expect.MinRecords = new(int64(50)) })
		f.expectIncidents("smaller open", "smaller resolved")
		if got := f.status(id).Warnings; len(got) != 0 {
			t.Errorf("got %+v", got)
		}
	})
}

func TestDeletingASourceResolvesItsIncidents(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		id := f.add(app.Source{Name: "Orders", Path: "a.csv", Expect: bySix})
		until("01-01 06:01:00")
		if f.expectIncidents("late open").Detail == "" {
			t.Error("the incident does not say what was found")
		}
		f.check(f.DeleteSource(f.ctx, user, id))
		elapse(time.Hour)
		kept := must(f.Incident(f.ctx, f.expectIncidents("late resolved").ID))
		if kept.SourceName != "Orders" || !kept.SourceDeleted || kept.Detail != "" || kept.Resolution != "The source was deleted." {
			t.Errorf("got %+v", kept)
		}
	})
}

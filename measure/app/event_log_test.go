package app_test

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/dialect"
)

func (f *fixture) eventsAfter(cursor int64) (lines []string) {
	for _, e := range must(f.Events(f.ctx, app.EventQuery{AfterID: cursor, Limit: 1000})) {
		lines = append(lines, fmt.Sprintf("%s %s %s %d %q %s %s", e.Actor, e.Action, e.Subject.Kind, e.Subject.ID, e.Subject.Name,
			cmp.Or(string(e.Before), "-"), cmp.Or(string(e.After), "-")))
	}
	return lines
}

// expectEvents fails unless a change appends just those events, and wakes the log's readers if there are any.
func (f *fixture) expectEvents(change func(), want ...string) {
	f.t.Helper()
	service := f.Service
	appended := f.EventAppended()
	cursor := must(f.LastEventID(f.ctx))
	change()
	got := f.eventsAfter(cursor)
	if !slices.Equal(got, want) {
		f.t.Errorf("the events are\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
	var woken bool
	select {
	case <-appended:
		woken = true
	default:
	}
	if service == f.Service && woken != (len(want) > 0) {
		f.t.Errorf("after %d events, a reader was woken: %t", len(got), woken)
	}
}

func TestChangesOfSourcesAreLogged(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		const (
			plain   = `{"name":"a.csv","path":"a.csv"}`
			edited  = `{"name":"A","path":"a.csv","format":{"header":"no"},"landing":{"max_age":"1h"}}`
			grouped = `{"name":"A","path":"a.csv","group":"g","format":{"header":"no"},"landing":{"max_age":"1h"}}`
		)
		f.expectEvents(func() { f.addPath("a.csv") }, `token source.added source 1 "a.csv" - `+plain)
		f.expectEvents(func() {
			source := app.Source{ID: 1, Name: "A", Path: "a.csv", Format: dialect.Settings{Header: "no"}}
			source.Landing.MaxAge = time.Hour
			f.check(f.EditSource(f.ctx, app.ActorBrowser, source))
		}, `browser source.edited source 1 "A" `+plain+" "+edited)
		f.expectEvents(func() { must(f.SetGroup(f.ctx, user, []int64{1, 9}, " g ")) },
			`token source.edited source 1 "A" `+edited+" "+grouped)
		f.expectEvents(func() {
			proposal := must(f.ProposeImport(f.ctx, []byte("sources: [{name: A, path: a.csv}, b.csv]")))
			must(f.ApplyProposal(f.ctx, user, proposal, false))
		}, `token source.added source 2 "b.csv" - {"name":"b.csv","path":"b.csv"}`)
		f.expectEvents(func() { must(f.DeleteSources(f.ctx, app.ActorBrowser, []int64{1, 9})) },
			`browser source.deleted source 1 "A" `+grouped+" -")
	})
}

func TestARefusedChangeIsNotLogged(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.addPath("a.csv")
		f.expectEvents(func() {
			proposal := must(f.ProposeImport(f.ctx, []byte("sources: [b.csv, c.csv]")))
			proposal.Steps[1].Source.Name = "A.CSV"
			_, importErr := f.ApplyProposal(f.ctx, user, proposal, false)
			editErr := f.EditSource(f.ctx, user, app.Source{ID: 9, Path: "b.csv"})
			if !errors.Is(importErr, app.ErrNameTaken) || !errors.Is(editErr, app.ErrNotFound) || f.summary().Sources != 1 {
				t.Errorf("got %v and %v, and %d sources", importErr, editErr, f.summary().Sources)
			}
		})
	})
}

func TestARunAddsTwoEventsAndAnIdleWatchNone(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		f.write("a.csv", table("id,name", 100))
		id := f.add(app.Source{Path: "a.csv", Watch: true})
		f.expectEvents(func() { f.idle() },
			`watch run.queued source 1 "a.csv" - {"run_id":1,"mode":"both"}`,
			`server run.ended source 1 "a.csv" - {"run_id":1,"state":"done","records":100}`)
		f.expectEvents(func() { f.idle() })
		f.write("a.csv", table("id,name", 101))
		f.expectEvents(func() { f.idle() },
			`watch run.queued source 1 "a.csv" - {"run_id":2,"mode":"both"}`,
			`server run.ended source 1 "a.csv" - {"run_id":2,"state":"done","records":101}`)

		f.edit(id, func(s *app.Source) { s.Watch, s.Landing.Marker = false, "_SUCCESS" })
		f.expectEvents(func() { f.check(f.CancelRun(f.ctx, app.ActorBrowser, f.queue(id, app.ExactOnly))) },
			`token run.queued source 1 "a.csv" - {"run_id":3,"mode":"exact"}`,
			`browser run.ended source 1 "a.csv" - {"run_id":3,"state":"cancelled"}`)
		f.queue(id, app.Both)
		f.expectEvents(func() { f.check(f.DeleteSource(f.ctx, user, id)) },
			`token run.ended source 1 "a.csv" - {"run_id":4,"state":"cancelled"}`,
			`token source.deleted source 1 "a.csv" {"name":"a.csv","path":"a.csv","landing":{"marker":"_SUCCESS"}} -`)
	})
}

func TestSkippingTheLandingCheckIsLoggedAndAFilesContentIsNot(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.write("a.json", `{"error":"bad key SECRET"}`)
		source := app.Source{Path: "a.json"}
		source.Landing.Marker = "_SUCCESS"
		id := f.add(source)
		runID := f.queue(id, app.Both)
		skip := app.RunRequest{Mode: app.Both, SkipLanding: true}
		f.expectEvents(func() { f.await(must(f.StartRun(f.ctx, app.ActorBrowser, id, skip))) },
			`browser run.landing_skipped source 1 "a.json" - {"run_id":1}`,
			`server run.ended source 1 "a.json" - {"run_id":1,"state":"failed"}`)
		if !strings.Contains(f.run(runID).Error, "SECRET") {
			t.Errorf("the run does not quote the file: %s", f.run(runID).Error)
		}
		f.expectEvents(func() { f.await(must(f.StartRun(f.ctx, user, id, skip))) },
			`token run.queued source 1 "a.json" - {"run_id":2,"mode":"both","skip_landing":true}`,
			`server run.ended source 1 "a.json" - {"run_id":2,"state":"failed"}`)
	})
}

func TestReportsPlansAndSignInsAreLoggedWithNoSecret(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		f.add(app.Source{Path: "a.csv", Group: "g"})
		f.expectEvents(func() {
			id := must(f.CreateReport(f.ctx, user, app.ReportRequest{Caption: app.Caption{Title: "Old"}}))
			f.check(f.EditReport(f.ctx, user, id, app.Caption{Title: "New", Notes: "n"}))
			for range 2 {
				f.check(f.ShareReport(f.ctx, user, id))
			}
			for range 2 {
				f.check(f.UnshareReport(f.ctx, user, id))
			}
			f.check(f.DeleteReport(f.ctx, user, id))
		},
			`token report.created report 1 "Old" - {"scope":"All sources","title":"Old"}`,
			`token report.edited report 1 "New" {"title":"Old","notes":""} {"title":"New","notes":"n"}`,
			`token report.shared report 1 "New" - -`,
			`token report.unshared report 1 "New" - -`,
			`token report.deleted report 1 "New" {"scope":"All sources","title":"New"} -`)

		f.expectEvents(func() {
			f.check(f.SaveRates(f.ctx, user, "g", app.RateSettings{Workers: 2, Rate: "5 MB/s"}))
			f.saveSchema("g", "CREATE TABLE a (id int); CREATE TABLE b (a int REFERENCES a);")
			must(f.RemoveSchema(f.ctx, user, "g"))
		},
			`token plan.rates_changed plan 0 "g" {"workers":4,"rate":"","transfer":"","loads":null} `+
				`{"workers":2,"rate":"5 MB/s","transfer":"","loads":null}`,
			`token plan.schema_changed plan 0 "g" {"foreign_keys":0,"tables":0} {"foreign_keys":1,"tables":2}`,
			`token plan.schema_changed plan 0 "g" {"foreign_keys":1,"tables":2} {"foreign_keys":0,"tables":0}`)

		f.expectEvents(func() {
			must(f.SignInWithToken(f.ctx, token))
			f.check(f.SignOut(f.ctx, app.ActorBrowser, must(f.SignInWithCode(f.ctx, f.NewSignInCode()))))
		},
			`browser browser.signed_in browser 0 "" - {"by":"token"}`,
			`browser browser.signed_in browser 0 "" - {"by":"link"}`,
			`browser browser.signed_out browser 0 "" - -`)
	})
}

func TestTheLogIsReadInPagesFromACursor(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		// The bulk add has enough events to fill several of the store's statements.
		const added = 150
		list := []byte("sources:\n")
		for i := range added {
			list = fmt.Appendf(list, "- t%d\n", i+1)
		}
		addedAt := time.Now()
		must(f.ApplyProposal(f.ctx, user, must(f.ProposeImport(f.ctx, list)), false))
		f.restart()
		must(f.DeleteSources(f.ctx, user, []int64{1, 2}))

		var cursor int64
		for cursor < added {
			for _, e := range must(f.Events(f.ctx, app.EventQuery{AfterID: cursor, Limit: 50})) {
				cursor++
				want := app.Subject{Kind: "source", ID: cursor, Name: fmt.Sprint("t", cursor)}
				if e.ID != cursor || e.Subject != want || !e.At.Equal(addedAt) {
					t.Fatalf("event %d is %+v", cursor, e)
				}
			}
		}
		for query, want := range map[app.EventQuery][]int64{
			{AfterID: added, Limit: 9}:                             {151, 152},
			{NewestFirst: true, Limit: 3}:                          {152, 151, 150},
			{NewestFirst: true, BeforeID: 150, Limit: 2}:           {149, 148},
			{NewestFirst: true, Action: app.SourceAdded, Limit: 1}: {150},
			{AfterID: 152, Limit: 9}:                               nil,
		} {
			var got []int64
			for _, e := range must(f.Events(f.ctx, query)) {
				got = append(got, e.ID)
			}
			if !slices.Equal(got, want) {
				t.Errorf("%+v gave %v, want %v", query, got, want)
			}
		}
	})
}

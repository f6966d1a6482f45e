package app_test

import (
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/landing"
)

func TestAnImportChangesOnlyTheKeysThatItGives(t *testing.T) {
	for keys, c := range map[string]struct {
		reason string
		change func(*app.Source)
	}{
		"delimiter: tab": {`sets delimiter to "tab"`, func(s *app.Source) { s.Format.Delimiter = "tab" }},
		"header: yes, marker: done": {`changes header from "no" to "yes"; sets marker to "done"`, func(s *app.Source) {
			s.Format.Header = "yes"
			s.Landing.Marker = "done"
		}},
		"watch: false":                          {"switches watch off", func(s *app.Source) { s.Watch = false }},
		"expect-files: 0":                       {`clears expect-files, which was "2"`, func(s *app.Source) { s.Landing.ExpectFiles = 0 }},
		"<<: {watch: false}, watch: true":       {},
		"header: , newest: false":               {},
		"newer-than: 2026-03-01T07:00:00+01:00": {},
	} {
		inBubble(t, func(t *testing.T, f *fixture) {
			want := app.Source{
				Name: "a.csv", Path: "a.csv", Group: "g", Watch: true, Format: dialect.Settings{Header: "no"},
				Landing: landing.Policy{ExpectFiles: 2, NewerThan: time.Date(2026, 3, 1, 6, 0, 0, 0, time.UTC)},
			}
			id := must(f.AddSource(f.ctx, user, want))
			proposal := must(f.ProposeImport(f.ctx, []byte("sources: [{path: a.csv, "+keys+"}]")))
			must(f.ApplyProposal(f.ctx, user, proposal, false))
			if c.change != nil {
				c.change(&want)
			}
			got := must(f.Source(f.ctx, id))
			if got.Format != want.Format || got.Landing != want.Landing || got.Watch != want.Watch || got.Group != "g" {
				t.Errorf("%s gave %+v", keys, got)
			}
			step := proposal.Steps[0]
			if step.Reason != c.reason || (step.Action == app.StepKeep) != (c.change == nil) {
				t.Errorf("%s is previewed as %s: %s", keys, step.Action, step.Reason)
			}
		})
	}
}

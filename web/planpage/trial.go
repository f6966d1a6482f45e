package planpage

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// maxRejectionsShown limits the causes of rejected rows on the page. The plan's JSON lists them all.
const maxRejectionsShown = 50

// forecastIsFromTrial is false with no trial, and with one that timed none of the tables as they are now.
func (p View) forecastIsFromTrial() bool { return p.Forecast != nil && p.Forecast.OneWorker != nil }

// chosenDatabase is the one that the form offers first.
func (p View) chosenDatabase() string {
	last := p.TrialStatus.Database
	if p.Settings.Trial != nil {
		last = cmp.Or(last, p.Settings.Trial.Database)
	}
	return p.Value("database", last)
}

func elapsed(status app.TrialStatus) string {
	return fmt.Sprintf("%.0f s", time.Since(status.StartedAt).Seconds())
}

func rejectedTables(trial *plan.Trial) string { return wording.Plural(trial.RejectedTables(), "table") }

// trialOmissions are the tables of which the stored trial says nothing, or nothing that is current.
func (p View) trialOmissions() []omission {
	saved := p.Settings.Trial
	var untried []string
	for _, t := range slices.Concat(saved.LeftOut, saved.Trial.Untried()) {
		untried = append(untried, t.Table+": "+t.Reason)
	}
	changed := saved.ChangedTables(p.GroupPlan)
	return []omission{
		{wording.Plural(len(changed), "table") + " changed since the trial", "Their files or definitions are not those that were tried. Run it again.", changed},
		{wording.Plural(len(untried), "table") + " not tried", "The trial says nothing of their rows.", untried},
	}
}

// slowestTables is the page of tables that the pager chooses, by their time on one worker.
func (p View) slowestTables() (page []plan.TableForecast, longest float64) {
	tables := slices.Clone(p.Forecast.Tables)
	slices.SortStableFunc(tables, func(a, b plan.TableForecast) int { return cmp.Compare(b.Load.HighSeconds, a.Load.HighSeconds) })
	return tables[p.Pager.Offset():min(len(tables), p.Pager.Offset()+p.Pager.Size)], tables[0].Load.HighSeconds
}

func rejectedPart(r plan.Rejection) string {
	if r.Column == "" {
		return "whole rows"
	}
	return "column " + r.Column
}

func rejectedLine(row plan.RejectedRow) string {
	if row.Line == 0 {
		return wording.Absent
	}
	return wording.Number(row.Line)
}

// trialTone is that of a trial with no rejected rows, which is good news only if it covers the plan as it is now.
func trialTone(p View) string {
	if len(withItems(p.trialOmissions())) > 0 {
		return "idle"
	}
	return "good"
}

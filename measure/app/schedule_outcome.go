package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/weighbridge/weighbridge/measure/report"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// maxNamedGaps is the most sources that an outcome names. The report has them all.
const maxNamedGaps = 10

func (r scheduledReport) outcome(schedule Schedule) ScheduleOutcome {
	outcome := ScheduleOutcome{State: ScheduleDone, StartedAt: schedule.StartedAt.UTC(), FinishedAt: time.Now().UTC()}
	if r.err != nil {
		outcome.State, outcome.Error = ScheduleFailed, publicCause(r.err)
		return outcome
	}
	shared := r.report.Redacted()
	outcome.Summary, outcome.Total, outcome.Tally = shared.Summary, shared.Total, shared.Tally
	if r.unfinished > 0 {
		outcome.Gaps = []string{fmt.Sprintf("After a wait of %s, %s had yet to land or be weighed.",
			schedule.Wait, wording.Plural(r.unfinished, "source"))}
	}
	outcome.Gaps = append(outcome.Gaps, gapsIn(shared)...)
	if len(outcome.Gaps) > 0 {
		outcome.State = ScheduleIncomplete
	}
	return outcome
}

// gapsIn names the sources of a redacted report whose figures are missing or out of date, those with no weight first.
func gapsIn(shared report.Report) []string {
	var missing, outdated []string
	for _, row := range shared.Sources {
		switch {
		case row.Weight == nil:
			missing = append(missing, fmt.Sprintf("%s has no weight: %s.", row.Name, row.Cause))
		case row.Partial():
			missing = append(missing, fmt.Sprintf("%s leaves out %s that could not be weighed.", row.Name, wording.Plural(row.FailedFiles, "file")))
		case row.Stale != "":
			outdated = append(outdated, fmt.Sprintf("%s is stale: %s.", row.Name, row.Stale.Reason()))
		case slices.ContainsFunc(row.Notices, func(n report.Notice) bool { return n.Code == report.Awaited }):
			outdated = append(outdated, row.Name+" has the figures of an earlier delivery: the next has yet to land.")
		}
	}
	gaps := slices.Concat(missing, outdated)
	if len(gaps) > maxNamedGaps {
		gaps = append(gaps[:maxNamedGaps], fmt.Sprintf("The report names %s more.", wording.Number(len(gaps)-maxNamedGaps)))
	}
	return gaps
}

// publicCause says why there is no report, in words that cannot hold a path.
func publicCause(err error) string {
	if unknown, ok := errors.AsType[UnknownGroupError](err); ok {
		return unknown.Error()
	}
	for _, known := range []error{ErrNoSources, ErrQueueFull, ErrDiskFull} {
		if errors.Is(err, known) {
			return known.Error()
		}
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return "the report was not ready after " + periodText(buildTimeout) + "; check that the storage answers"
	}
	return "something went wrong in the server; its log has the details"
}

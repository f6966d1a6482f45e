package sourcepage

import (
	"strings"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// RunsNotice says how many of the chosen sources a button started to weigh, and how many were too busy.
func RunsNotice(request app.RunRequest, started, busy, chosen int) string {
	leftOut := "Left out " + wording.Plural(busy, "source") + " with another kind of run under way."
	switch {
	case busy == 0:
		return startedNotice(request, started, chosen)
	case started == 0:
		return leftOut
	default:
		return startedNotice(request, started, chosen) + " " + leftOut
	}
}

func startedNotice(request app.RunRequest, started, chosen int) string {
	verb := "Weighing "
	if request.Mode == app.EstimateOnly {
		verb = "Estimating "
	}
	switch {
	case request.Changed && started == 0:
		return "Nothing has changed since the last count."
	case started < chosen:
		return verb + wording.Number(started) + " of " + wording.Plural(chosen, "source") + "."
	default:
		return verb + wording.Plural(started, "source") + "."
	}
}

// MoveNotice says how many sources moved to a group, or out of their groups if group is "", and what
// became of the settings of the groups that they left.
func MoveNotice(move app.Move, group string) string {
	text := movedNotice(move.Sources, group)
	if len(move.SettingsMoved) > 0 {
		text += " The schema, rates and schedules of " + strings.Join(move.SettingsMoved, ", ") + " went with them."
	}
	if len(move.SettingsLeft) == 1 {
		text += " The schema, rates and schedules of " + move.SettingsLeft[0] + " stay under that name."
	} else if len(move.SettingsLeft) > 1 {
		text += " The schemas, rates and schedules of " + wording.Plural(len(move.SettingsLeft), "group") + " stay under their names."
	}
	return text
}

func movedNotice(moved int, group string) string {
	switch {
	case moved == 0:
		return "No source had to move."
	case group == "":
		return "Ungrouped " + wording.Plural(moved, "source") + "."
	default:
		return "Moved " + wording.Plural(moved, "source") + " to " + group + "."
	}
}

// DeleteNotice says how many sources were deleted.
func DeleteNotice(deleted int) string { return "Deleted " + wording.Plural(deleted, "source") + "." }

// ProposalNotice says what a bulk add or an import did.
func ProposalNotice(p app.Proposal) string {
	return "Sources: " + wording.Breakdown(
		wording.Category{N: p.Count(app.StepAdd), Label: "added"},
		wording.Category{N: p.Count(app.StepUpdate), Label: "updated"},
		wording.Category{N: p.Count(app.StepKeep), Label: "already there"},
		wording.Category{N: p.Count(app.StepSkip), Label: "skipped"},
	) + "."
}

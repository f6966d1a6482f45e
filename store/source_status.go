package store

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
)

// maxSearchWords keeps a pasted paragraph within SQLite's limit on the depth of an expression.
const maxSearchWords = 20

const lastState = `coalesce((SELECT state FROM runs WHERE id = s.last_run_id), '')`

// isWarned takes the time now as its argument. It holds if [app.DeliveryHealth.WarningsAt] has a warning
// that no acknowledged incident covers, in the sense of [app.Warning.IsCoveredBy].
const isWarned = `(s.warnings_json IS NOT NULL AND EXISTS (
		SELECT 1 FROM json_each(s.warnings_json) w
		WHERE NOT EXISTS (` + acknowledged + ` AND kind = w.value ->> 'code' AND message = w.value ->> 'message'))
	OR s.due_ns < ? AND NOT EXISTS (` + acknowledged + ` AND delivery_id = 0))`

const (
	acknowledged    = `SELECT 1 FROM incidents INDEXED BY incidents_by_source WHERE source_id = s.id AND state = 'acknowledged'`
	hasOpenIncident = `s.id IN (SELECT source_id FROM incidents WHERE state = 'open')`
)

// hasStatus writes [app.StatusOf] as a condition, by asking it about every state.
func hasStatus(status app.Status) string {
	states := func(hasCount bool) string {
		var quoted []string
		for _, state := range app.States {
			if app.StatusOf(state, hasCount) == status {
				quoted = append(quoted, `'`+string(state)+`'`)
			}
		}
		return lastState + ` IN (` + strings.Join(quoted, ", ") + `)`
	}
	return `iif(s.count_run_id IS NULL, ` + states(false) + `, ` + states(true) + `)`
}

// currentFigure is a column of the weight that [weight.Decide] chooses.
func currentFigure(column string) string {
	return `iif(s.count_run_id IS NOT NULL,
		(SELECT ` + column + ` FROM counts WHERE run_id = s.count_run_id),
		(SELECT ` + column + ` FROM estimates WHERE run_id = s.estimate_run_id))`
}

// isStale is the condition under which [weight.Decide], given no listing, calls a weight stale.
func isStale() string {
	failedFiles := currentFigure(`total_json ->> 'failed'`)
	return currentFigure("records") + ` IS NOT NULL
		AND (s.files_changed OR ` + lastState + ` = 'failed' AND ` + failedFiles + ` = 0)`
}

func isInDoubt() string { return currentFigure(`total_json ->> 'in_doubt'`) + ` > 0` }

var sortKeys = map[string]string{
	"name":    `s.name`,
	"group":   `nullif(s.group_name, '') COLLATE NOCASE`,
	"weighed": `s.last_run_id`,
	"size":    currentFigure("bytes"),
	"records": currentFigure("records"),
}

func whereClause(f app.Filter) (clause string, args []any) {
	clause = `WHERE TRUE`
	and := func(condition string, conditionArgs ...any) {
		clause += ` AND ` + condition
		args = append(args, conditionArgs...)
	}
	words := strings.Fields(strings.ToLower(f.Search))
	for _, word := range words[:min(len(words), maxSearchWords)] {
		and(`instr(s.search_text, ?)`, word)
	}
	if f.IDs != nil {
		and(`s.id IN (SELECT value FROM json_each(?))`, asJSON{f.IDs})
	}
	if f.Group != "" {
		and(`s.group_name = ?`, f.Group)
	}
	switch f.Status {
	case "":
	case "warned":
		and(isWarned, time.Now().UnixNano())
	case "incident":
		and(hasOpenIncident)
	case "stale":
		and(isStale())
	case "in_doubt":
		and(isInDoubt())
	case "watched":
		and(`s.watch`)
	default:
		and(hasStatus(app.Status(f.Status)))
	}
	return clause, args
}

func orderBy(sort string) string {
	name, descending := strings.CutPrefix(sort, "-")
	key, known := sortKeys[name]
	if !known {
		key = sortKeys["name"]
	}
	if descending {
		key += ` DESC`
	}
	return ` ORDER BY ` + key + ` NULLS LAST, s.name`
}

// SourceIDs returns the IDs of all the sources that match.
func (s *Store) SourceIDs(ctx context.Context, filter app.Filter) ([]int64, error) {
	where, args := whereClause(filter)
	return all(ctx, s.reader, oneColumn[int64], `SELECT s.id FROM sources s `+where, args...)
}

// Groups lists the groups by name. The sources with none are under "".
func (s *Store) Groups(ctx context.Context) ([]app.Group, error) {
	return all(ctx, s.reader, func(g *app.Group) []any { return []any{&g.Name, &g.Sources} },
		`SELECT group_name, count(*) FROM sources GROUP BY group_name ORDER BY group_name`)
}

// SourceStatus returns one source with its last run and its weights.
func (s *Store) SourceStatus(ctx context.Context, id int64) (app.SourceStatus, error) {
	return first(sourceStatuses(ctx, s.reader, `WHERE s.id = ?`, id))
}

// SourceStatuses returns a page of the sources that match, with their last runs and weights. The sort is one of
// [app.SortKeys], after "-" to descend; sources that lack the figure come last.
func (s *Store) SourceStatuses(ctx context.Context, filter app.Filter, sort string, page app.Page) ([]app.SourceStatus, error) {
	where, args := whereClause(filter)
	order := orderBy(sort)
	return sourceStatuses(ctx, s.reader, `WHERE s.id IN (SELECT s.id FROM sources s `+where+order+` LIMIT ? OFFSET ?)`+order,
		append(args, page.Limit, page.Offset)...)
}

func sourceStatuses(ctx context.Context, db querier, filter string, args ...any) ([]app.SourceStatus, error) {
	found, err := all(ctx, db, func(s *app.SourceStatus) []any {
		s.LastRun = &app.Run{}
		return slices.Concat(sourceFields(&s.Source), runFields(s.LastRun), weightsFields(&s.Weights),
			[]any{asJSON{&s.Warnings}, asNanos{&s.DueAt}})
	}, `
		SELECT `+sourceColumns+`, `+runColumns+`, `+weightsColumns+`, s.warnings_json, s.due_ns
		FROM sources s
		LEFT JOIN runs r ON r.id = s.last_run_id
		LEFT JOIN estimates e ON e.run_id = s.estimate_run_id
		LEFT JOIN counts c ON c.run_id = s.count_run_id `+filter, args...)
	for i := range found {
		if found[i].LastRunID == 0 {
			found[i].LastRun = nil
		}
		dropAbsent(&found[i].Weights)
	}
	return found, err
}

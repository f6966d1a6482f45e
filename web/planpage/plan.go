// Package planpage renders the tabs of the Plan page: order, schema, size, forecast, trial, blocks and reconcile.
package planpage

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/database"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/wording"
	"github.com/weighbridge/weighbridge/web"
)

// maxNamesShown limits each list of unmatched files or tables on the page. The plan's JSON lists them all.
const maxNamesShown = 200

// View is the data of the Plan page, the same for all its tabs.
type View struct {
	// Group is "" for all sources.
	Group    string
	Groups   []app.Group
	Settings app.LoadSettings
	app.GroupPlan
	IgnoreKeys bool
	// SizesPending is set while the files are being sampled for their loaded sizes.
	SizesPending bool
	Databases    []app.Database
	TrialStatus  app.TrialStatus
	// Pager paginates the plan's tables.
	Pager web.Pager
	web.Form
	Reconciliation *plan.Reconciliation
}

func (p View) tabs() []web.Link {
	return []web.Link{
		{URL: p.groupURL("/plan"), Label: "Order"},
		{URL: p.groupURL("/plan/schema"), Label: "Schema"},
		{URL: p.groupURL("/plan/size"), Label: "Size"},
		{URL: p.groupURL("/plan/forecast"), Label: "Forecast"},
		{URL: p.groupURL("/plan/trial"), Label: "Trial"},
		{URL: p.groupURL("/plan/blocks"), Label: "Blocks"},
		{URL: p.groupURL("/plan/reconcile"), Label: "Reconcile"},
	}
}

// groupURL adds the planned group, and any other query parameters, to a path.
func (p View) groupURL(path string, pairs ...string) string {
	return web.WithQuery(url.URL{Path: path}, append(pairs, "group", p.Group)...)
}

func (p View) schedule() plan.Schedule {
	if p.IgnoreKeys {
		return p.WithoutKeys
	}
	return p.Schedule
}

// offsets makes a download ask for real blocks, which files that have changed since their count cannot give.
func (p View) offsets() string {
	if len(app.OutdatedSources(p.Sources)) > 0 {
		return ""
	}
	return "true"
}

// ifIgnoringKeys returns value if the page shows the schedule without foreign keys, and "" otherwise.
func (p View) ifIgnoringKeys(value string) string {
	if p.IgnoreKeys {
		return value
	}
	return ""
}

func (p View) loadTime() string {
	if p.Forecast == nil || p.Forecast.Load == nil {
		return wording.Absent
	}
	if p.IgnoreKeys {
		return cmp.Or(p.Forecast.WithoutKeys, p.Forecast.Load).String()
	}
	return p.Forecast.Load.String()
}

// formatRecords rounds an estimate and marks it with ≈, so that it cannot be taken for a count.
// rough says that it may have no interval.
func formatRecords(n int64, estimated, rough bool) string {
	switch {
	case !estimated:
		return wording.Number(n)
	case rough:
		return wording.Roughly(n)
	default:
		return "≈ " + wording.ThreeDigits(n)
	}
}

func recordsText(size *plan.Size) string {
	rough := size.Rough()
	if rough != nil {
		return wording.Approximately(rough)
	}
	return formatRecords(size.Records, size.Estimated, size.Unbounded)
}

func (p View) movementText(t plan.Table) string {
	text := formatRecords(t.MovementWeight, t.MovementEstimated, p.HasRoughMovement(t))
	switch {
	case t.MovementWeight == 0 && (t.Incomplete || t.Size == nil):
		return wording.Absent
	case t.Incomplete && p.HasRoughMovement(t):
		return text + ", incomplete"
	case t.Incomplete:
		return "≥ " + text
	default:
		return text
	}
}

func (p View) maxMovement() (most int64) {
	for _, t := range p.Tables {
		most = max(most, t.MovementWeight)
	}
	return most
}

func (p View) criticalTables() map[string]bool {
	names := map[string]bool{}
	if p.ForeignKeys == 0 {
		return names
	}
	for _, name := range p.CriticalPath {
		names[name] = true
	}
	for _, t := range p.Tables {
		names[t.Name] = names[t.Name] || names[t.Cycle]
	}
	return names
}

func describeTable(t plan.Table) string {
	var parts []string
	switch {
	case t.Failed:
		parts = append(parts, "a file has no weight")
	case len(t.Files) == 0:
		parts = append(parts, "no file")
	case len(t.Files) > 1:
		parts = append(parts, wording.Plural(len(t.Files), "file"))
	}
	if t.Doubt != "" {
		parts = append(parts, "in doubt")
	}
	if t.SelfReference {
		parts = append(parts, "refers to itself")
	}
	if len(t.Parents) > 0 {
		parts = append(parts, "after "+joinFirst(t.Parents, 5))
	}
	return strings.Join(parts, " · ")
}

func joinFirst(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return strings.Join(names[:most], ", ") + " and " + wording.Number(len(names)-most) + " more"
}

func (p View) describeSchedule(s plan.Schedule) string {
	bound := "No schedule can be shorter."
	if s.Length > s.LowerBound {
		bound = "That is " + wording.Percent(wording.Ratio(s.Length-s.LowerBound, s.LowerBound)) + " above the lower bound."
	}
	length := s.Unit.Format(float64(s.Length))
	if s.Estimated() && s.Unit == plan.Records {
		length = formatRecords(s.Length, true, p.IsRough(s.Unit)) + " records"
	} else if p.IsRough(s.Unit) {
		length = "roughly " + length
	}
	if s.Measured {
		length += " of mean cost"
	}
	return fmt.Sprintf("%s on %s take as long as %s on one. %s",
		wording.Plural(len(s.Tasks), "task"), wording.Plural(s.Workers, "worker"), length, bound)
}

// omission is a warning about files, tables or statements that the plan leaves out, with the remedy.
type omission struct {
	title, remedy string
	items         []string
}

func (p View) omissions() []omission {
	var failed, unmatched, ambiguous, unread []string
	for _, file := range p.Failed {
		if !strings.Contains(file.Error, file.Path) {
			file.Error = file.Path + ": " + file.Error
		}
		failed = append(failed, file.Error)
	}
	for _, file := range p.UnmatchedFiles {
		unmatched = append(unmatched, file.Path)
	}
	for _, a := range p.Ambiguous {
		ambiguous = append(ambiguous, a.Path+": "+joinFirst(a.Tables, 5))
	}
	for _, u := range p.Unread {
		unread = append(unread, u.String())
	}
	return []omission{
		{
			wording.Plural(len(unread), "statement") + " of the schema not read",
			"The order may be wrong. Give a dump of the schema as it is now.", unread,
		},
		{
			wording.Plural(len(failed), "file") + " with no weight",
			"Left out of every figure. Weigh their sources.", failed,
		},
		{
			wording.Plural(len(unmatched), "file") + " with no table",
			"Left out of every figure. Name the file, its folder or its source after its table.", unmatched,
		},
		{
			wording.Plural(len(ambiguous), "file") + " with several tables",
			"Left out of every figure. Name the source after one, as schema.table.", ambiguous,
		},
		{
			wording.Plural(len(p.UnmatchedTables), "table") + " with no file",
			"They keep their place in the order.", p.UnmatchedTables,
		},
	}
}

func withItems(omissions []omission) []omission {
	return slices.DeleteFunc(omissions, func(o omission) bool { return len(o.items) == 0 })
}

// databaseOptions lists the server's databases of some kinds.
func (p View) databaseOptions(kinds ...database.Kind) (options []web.SelectOption) {
	for _, db := range p.Databases {
		if slices.Contains(kinds, db.Kind()) {
			options = append(options, web.SelectOption{Value: db.Name, Label: db.Name + " (" + db.String() + ")"})
		}
	}
	return options
}

func (p View) filesLeftOut() int { return len(p.Failed) + len(p.UnmatchedFiles) + len(p.Ambiguous) }

// loadsText writes measured loads as CSV for the forecast form, with only the columns that every load has.
func loadsText(loads []plan.Load) string {
	if len(loads) == 0 {
		return ""
	}
	rows := make([]string, len(loads)+1)
	column := func(name string, figure func(plan.Load) float64) {
		if slices.ContainsFunc(loads, func(l plan.Load) bool { return figure(l) == 0 }) {
			return
		}
		rows[0] += name + ","
		for i, load := range loads {
			rows[i+1] += strconv.FormatFloat(figure(load), 'f', -1, 64) + ","
		}
	}
	column("records", func(l plan.Load) float64 { return float64(l.Records) })
	column("bytes", func(l plan.Load) float64 { return float64(l.UnpackedBytes) })
	column("seconds", func(l plan.Load) float64 { return l.Seconds })
	return strings.ReplaceAll(strings.Join(rows, "\n")+"\n", ",\n", "\n")
}

package planpage

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/blocks"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/wording"
	"github.com/weighbridge/weighbridge/web"
)

const (
	// namesShown keeps a list of thousands from burying the plan; the JSON has them all.
	namesShown = 200
	// filesOffered for cutting are the heaviest.
	filesOffered = 300
)

// View is what every tab of the Plan page knows.
type View struct {
	// Group is "" for all sources.
	Group    string
	Groups   []app.Group
	Sources  []app.SourceFiles
	Settings app.LoadSettings
	app.LoadPlan
	IgnoreKeys bool
	// Pager is that of the tables.
	Pager web.Pager
	web.Form
	Reconciliation *plan.Reconciliation
}

func planTabs() []web.Option {
	return []web.Option{
		{Value: "/plan", Label: "Order"}, {Value: "/plan/schema", Label: "Schema"}, {Value: "/plan/forecast", Label: "Forecast"}, {Value: "/plan/blocks", Label: "Blocks"}, {Value: "/plan/reconcile", Label: "Reconcile"},
	}
}

func (p View) link(path string, pairs ...string) string {
	return web.WithQuery(url.URL{Path: path}, append(pairs, "group", p.Group)...)
}

func (p View) schedule() plan.Schedule {
	if p.IgnoreKeys {
		return p.WithoutKeys
	}
	return p.Schedule
}

// ifIgnoring gives the value that carries the choice of schedule into an address.
func (p View) ifIgnoring(value string) string {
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

// roughly keeps an estimate from looking like a count.
func roughly(n int64, estimated bool) string {
	if !estimated {
		return wording.Number(n)
	}
	return "≈ " + wording.ThreeDigits(n)
}

func (p View) movement(t plan.Table) string {
	switch text := roughly(t.MovementWeight, p.Total != nil && p.Total.Estimated); {
	case t.MovementWeight == 0 && (t.Incomplete || t.Size == nil):
		return wording.Absent
	case t.Incomplete:
		return "≥ " + text
	default:
		return text
	}
}

func (p View) heaviestMovement() (most int64) {
	for _, t := range p.Tables {
		most = max(most, t.MovementWeight)
	}
	return most
}

func (p View) critical() map[string]bool {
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
		parts = append(parts, "after "+someOf(t.Parents, 5))
	}
	return strings.Join(parts, " · ")
}

func someOf(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return strings.Join(names[:most], ", ") + " and " + wording.Number(len(names)-most) + " more"
}

func describeSchedule(s plan.Schedule) string {
	bound := "No schedule can be shorter."
	if s.Length > s.LowerBound {
		bound = "That is " + wording.Percent(wording.Ratio(s.Length-s.LowerBound, s.LowerBound)) + " above the lower bound."
	}
	return fmt.Sprintf("%s on %s take as long as %s on one. %s",
		wording.Plural(len(s.Tasks), "task"), wording.Plural(s.Workers, "worker"), s.Unit.Format(float64(s.Length)), bound)
}

// omission is a kind of thing that the plan leaves out, or cannot match.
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
		ambiguous = append(ambiguous, a.Path+": "+someOf(a.Tables, 5))
	}
	for _, u := range p.Unread {
		unread = append(unread, u.String())
	}
	return slices.DeleteFunc([]omission{
		{wording.Plural(len(unread), "statement") + " of the schema not read", "The order may be wrong. Give a dump of the schema as it is now.", unread},
		{wording.Plural(len(failed), "file") + " with no weight", "Left out of every figure. Weigh their sources.", failed},
		{wording.Plural(len(unmatched), "file") + " with no table", "Left out of every figure. Name the file, its folder or its source after its table.", unmatched},
		{wording.Plural(len(ambiguous), "file") + " with several tables", "Left out of every figure. Name the source after one, as schema.table.", ambiguous},
		{wording.Plural(len(p.UnmatchedTables), "table") + " with no file", "They keep their place in the order.", p.UnmatchedTables},
	}, func(o omission) bool { return len(o.items) == 0 })
}

func (p View) filesLeftOut() int { return len(p.Failed) + len(p.UnmatchedFiles) + len(p.Ambiguous) }

// loadsText has the columns that every load has.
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

func (p View) cuttableFiles() (files []web.Option) {
	all := slices.DeleteFunc(app.LoadFiles(p.Sources), func(f app.LoadFile) bool { return !f.CanCut })
	slices.SortStableFunc(all, func(a, b app.LoadFile) int { return cmp.Compare(b.UnpackedBytes, a.UnpackedBytes) })
	for _, file := range all[:min(len(all), filesOffered)] {
		files = append(files, web.Option{Value: fmt.Sprintf("%d:%s", file.SourceID, file.Path), Label: lastParts(file.Path) + " (" + wording.Size(file.UnpackedBytes) + ")"})
	}
	return files
}

// lastParts is a file's name and its folder's.
func lastParts(path string) string {
	parts := strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '\\' })
	return strings.Join(parts[max(0, len(parts)-2):], "/")
}

// BlockAdvice is the sizes of block for one file.
type BlockAdvice struct {
	blocks.Advice
	SourceID int64
	File     string
}

func (a BlockAdvice) offsets(c blocks.Choice, format string) string {
	return web.WithQuery(url.URL{Path: "/api/v1" + web.SourceURL(a.SourceID) + "/blocks"},
		"file", a.File, "records", strconv.FormatInt(c.Records, 10), "format", format)
}

func (a BlockAdvice) mostMemory() int64 {
	return max(a.Budget.MemoryBytes, a.Choices[len(a.Choices)-1].MemoryBytes)
}

func (a BlockAdvice) verdict(c blocks.Choice) web.Badge {
	switch {
	case a.Recommended != nil && c == *a.Recommended:
		return web.Badge{Label: "Recommended", Tone: "good"}
	case c.Fits:
		return web.Badge{Label: "Fits", Tone: "idle"}
	default:
		return web.Badge{Label: "Over budget", Tone: "warn"}
	}
}

func arrows(names []string) string { return strings.Join(names, " → ") }

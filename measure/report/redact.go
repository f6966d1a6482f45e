package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// Redacted is the report for a share link: with no paths, and with nothing that was read from a
// file. It copies what is known to be safe, so a new field stays out until it is added here.
func (r Report) Redacted() Report {
	out := Report{
		Version: r.Version, Title: r.Title, Notes: r.Notes, Time: r.Time, IsRedacted: true,
		Total: r.Total, Tally: r.Tally, Cost: r.Cost, Growth: r.Growth, Sources: make([]Row, len(r.Sources)),
	}
	names := publicNames{given: map[[2]string]string{}, uses: map[string]int{}}
	for i, row := range r.Sources {
		out.Sources[i] = Row{
			Name: names.of(row.Name, row.Path), Group: row.Group, Weight: row.Weight, WeighedAt: row.WeighedAt,
			Files: row.Files, FailedFiles: row.FailedFiles, Estimate: row.Estimate, Stale: row.Stale, Cause: row.Cause,
		}
		for _, n := range row.Notices {
			out.Sources[i].Notices = append(out.Sources[i].Notices, Notice{Level: n.Level, Code: n.Code, Text: n.Text})
		}
	}
	out.Loaded, out.Forecast = r.Loaded.redacted(names), redactForecast(r.Forecast)
	c := r.Change
	if c != nil {
		// The earlier report was not shared, so its title is left out.
		out.Change = &Change{Time: c.Time, Compared: c.Compared, Before: c.Before, After: c.After, RepeatsSharedFiles: c.RepeatsSharedFiles}
		out.Change.Sources = make([]SourceChange, len(c.Sources))
		for i, s := range c.Sources {
			out.Change.Sources[i] = SourceChange{
				Name: names.of(s.Name, s.Path), Kind: s.Kind, Before: s.Before, After: s.After, RecordsUnknown: s.RecordsUnknown,
			}
		}
	}
	out.Summary = out.summarize()
	return out
}

// redactForecast leaves out what a trial quotes of the schema.
func redactForecast(f *plan.Forecast) *plan.Forecast {
	if f == nil {
		return nil
	}
	// One quote may start with another, and the first that matches is the one that is removed.
	quotes := slices.SortedFunc(slices.Values(f.Quotes), func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, quote := range quotes {
		pairs = append(pairs, " "+quote, "")
	}
	remover := strings.NewReplacer(pairs...)
	out := *f
	out.Quotes, out.Assumptions = nil, slices.Clone(f.Assumptions)
	for i, sentence := range out.Assumptions {
		out.Assumptions[i] = remover.Replace(sentence)
	}
	return &out
}

// publicNames gives sources the names for a redacted report. A path is cut to its last part, a bucket's
// name is hidden, and names that then collide get a number.
type publicNames struct {
	given map[[2]string]string
	uses  map[string]int
}

func (p publicNames) of(name, path string) string {
	trimmed := strings.TrimRight(name, `/\`)
	last := trimmed[strings.LastIndexAny(trimmed, `/\`)+1:]
	short := "…/" + last
	host := cmp.Or(storage.DescribeHost(path, last), storage.DescribeHost(trimmed, last))
	if host != "" {
		short = host
	} else if !isPath(name, path) {
		return name
	}
	key := [2]string{name, path}
	if p.given[key] == "" {
		p.uses[short]++
		if p.uses[short] > 1 {
			short = fmt.Sprintf("%s (%d)", short, p.uses[short])
		}
		p.given[key] = short
	}
	return p.given[key]
}

// pathLike matches a name that looks like a path, even if the source's path has changed since. It does
// not match "Orders 2026/27", "EU/orders" or "Sales / EMEA".
var pathLike = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([~.]*|\w+:)[/\\]|\s[/\\]\S|[/\\].*([/\\*]|\.\w+$)`)
})

func isPath(name, path string) bool {
	return strings.ContainsAny(name, `/\`) && (strings.Contains(path, name) || pathLike().MatchString(name))
}

package planpage

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/target"
	"github.com/weighbridge/weighbridge/measure/wording"
	"github.com/weighbridge/weighbridge/web"
)

// WaitParam makes the server hold the request for a tab until it has news.
const WaitParam = "wait"

// waitURL is the address from which the page's script gets what is pending on a tab.
func (p View) waitURL(path string) string {
	return p.groupURL(path, "keys", p.ifIgnoringKeys("ignore"), p.Pager.Param, strconv.Itoa(p.Pager.Number), WaitParam, "1")
}

func (p View) sizeURL() string { return p.groupURL("/plan/size", "keys", p.ifIgnoringKeys("ignore")) }

func targetOptions() (options []web.SelectOption) {
	for _, model := range target.Models() {
		options = append(options, web.SelectOption{Value: model.Name, Label: model.Title})
	}
	return options
}

func (p View) targetTitle() string {
	model, _ := p.Settings.Rates.Model()
	return cmp.Or(model.Title, p.Settings.Rates.TargetName())
}

// loaded is the total, or nil if no table is sized.
func (p View) loaded() *plan.Loaded {
	if p.Total == nil {
		return nil
	}
	return p.Total.Loaded
}

func (p View) hasKeys() bool {
	return p.ForeignKeys > 0 || slices.ContainsFunc(p.Tables, func(t plan.Table) bool { return t.Definition != nil && len(t.Definition.Indexes) > 0 })
}

// SizedTables are those with a loaded size, the largest first.
func (p View) SizedTables() []plan.Table {
	tables := slices.DeleteFunc(slices.Clone(p.Tables), func(t plan.Table) bool { return t.Size == nil || t.Loaded == nil })
	slices.SortStableFunc(tables, func(a, b plan.Table) int { return cmp.Compare(b.Loaded.Bytes, a.Loaded.Bytes) })
	return tables
}

// fileBytes is what the files of some tables take, unpacked.
func fileBytes(tables []plan.Table) (sum int64) {
	for _, t := range tables {
		sum += t.UnpackedBytes
	}
	return sum
}

// axisTop is the end of the bars' axis.
func axisTop(tables []plan.Table) (top int64) {
	for _, t := range tables {
		top = max(top, t.UnpackedBytes, t.Loaded.HighBytes)
	}
	return top
}

func share(bytes, top int64) string { return web.SVGPercent(wording.Ratio(bytes, max(1, top))) }

// barWidth leaves even a tiny table a mark.
func barWidth(bytes, top int64) string { return share(max(bytes, top/250), top) }

func approximately(bytes int64) string { return "≈ " + wording.Size(bytes) }

func indexesText(l *plan.Loaded) string {
	if l.IndexBytes == 0 {
		return wording.Absent
	}
	return wording.Size(l.IndexBytes)
}

func describeIndexes(l *plan.Loaded) string {
	if l.SampledTypes {
		return "types sampled"
	}
	indexes := make([]string, len(l.Indexes))
	for i, index := range l.Indexes {
		indexes[i] = index.Name + " " + strings.ReplaceAll(wording.Size(index.Bytes), " ", "\u00a0")
	}
	return joinFirst(indexes, 4)
}

// sizeOmissions are the tables and the parts of tables that the sizes leave out.
func (p View) sizeOmissions() []omission {
	var unsized, uncovered []string
	for _, t := range p.Tables {
		if t.Unsized != "" {
			unsized = append(unsized, fmt.Sprintf("%s: %s", t.Name, t.Unsized))
		}
		if t.Size != nil && t.Loaded != nil {
			for _, text := range t.Loaded.Uncovered {
				uncovered = append(uncovered, fmt.Sprintf("%s: %s", t.Name, text))
			}
		}
	}
	return []omission{
		{wording.Plural(len(unsized), "table") + " not sized", "Left out of the total.", unsized},
		{wording.Plural(len(uncovered), "part") + " not covered", "The model has no rule for these.", uncovered},
	}
}

// schemaLacksColumns reports whether the saved schema is from a version that kept only names and keys.
func (p View) schemaLacksColumns() bool {
	return len(p.Settings.Schema.Tables) > 0 && len(p.Settings.Schema.Definitions) == 0
}

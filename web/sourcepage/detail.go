package sourcepage

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
	"github.com/weighbridge/weighbridge/web"
)

// Detail is the data that a source's page and a run's page share: the status, the figures and the files.
type Detail struct {
	Status
	Source app.Source
	// Files is one page of the count's files or, if there is no count, of the estimate's.
	Files     []File
	FilePager web.Pager
	// Selected indexes the file in Files whose findings and density are shown. It is -1 if there is none.
	Selected int
}

// File is one file of a count or of an estimate.
type File struct {
	weight.Outcome
	// Figures is nil for a file that failed.
	Figures *weight.Figures
	Counted bool
	Density []weight.Segment
	// Unopened is [weight.FileEstimate.Unopened].
	Unopened bool
}

// History is one page of a source's runs, with its deliveries.
type History struct {
	Feed                            app.FeedOverview
	OpenIncidents, EarlierIncidents app.List[app.Incident]
	Runs                            []app.Run
	Pager                           web.Pager
	Snapshot                        app.Snapshot
	Deliveries                      Deliveries
}

// Select shows the file at index in Files. If that file is missing or failed, it shows the first that was weighed.
func (d *Detail) Select(index int) {
	d.Selected = index
	if index >= len(d.Files) || !d.Files[index].weighed() {
		d.Selected = slices.IndexFunc(d.Files, File.weighed)
	}
}

func (f File) weighed() bool { return f.Status == storage.StatusOK }

// label is a file's path, or only its own name if it is a sheet or an archive member.
func (f File) label() string { return cmp.Or(f.Member, f.Path) }

func (f File) describe() string {
	var parts []string
	switch {
	case f.Member != "" && f.Format.Kind == dialect.Workbook:
		parts = append(parts, "sheet of "+filepath.Base(f.File()))
	case f.Member != "" && f.Format.Table != "":
		parts = append(parts, "table of "+filepath.Base(f.File()))
	case f.Member != "":
		parts = append(parts, "member of "+filepath.Base(f.File()))
	}
	if f.Format.Kind != "" {
		parts = slices.Insert(parts, 0, web.DescribeFormat(f.Format))
	}
	return strings.Join(parts, " · ")
}

func (d Detail) noun() string {
	return wording.ResultNoun(len(d.Files), func(i int) weight.Outcome { return d.Files[i].Outcome })
}

func (d Detail) fileURL(index int) string {
	return web.WithQuery(d.FilePager.Base, "file", strconv.Itoa(index)) + "#file"
}

func (d Detail) exactRecords() string {
	if !d.Current.Counted {
		return wording.Absent
	}
	return wording.Number(d.Current.Records)
}

func (d Detail) estimatedRecords() string {
	if d.estimate() == nil {
		return wording.Absent
	}
	return wording.Approximately(d.estimate())
}

func (d Detail) relativeError() string {
	if d.comparison() == nil {
		return wording.Absent
	}
	return wording.SignedPercent(d.comparison().RelativeError())
}

func (d Detail) size() string {
	if bytes, known := d.bytes(); known {
		return wording.Size(bytes)
	}
	return wording.Absent
}

// downloadCost warns how much an exact count of a remote source will download.
func (d Detail) downloadCost() string {
	if bytes, known := d.bytes(); known {
		return "An exact count downloads all " + wording.Size(bytes) + "."
	}
	return "An exact count downloads everything. Estimate first to see how much that is."
}

// lineClass is one kind of line that is not a record, such as blank lines, with how many there are.
type lineClass struct {
	label, meaning string
	lines          int64
}

// nonRecordLines lists the kinds of line that explain the difference between lines and records.
func nonRecordLines(count weight.LineCount) []lineClass {
	other := count.OtherLines
	var found []lineClass
	for _, class := range []lineClass{
		{"Header", "names the columns", other.Header},
		{"Preamble", "above the table", other.Preamble},
		{"Footer", "below the table", other.Footer},
		{"Comment", "set aside by its mark", other.Comment},
		{"Blank", "no bytes", other.Blank},
		{"Empty", "only delimiters and spaces", other.Empty},
		{"Continuation", "after a line break in a value", other.Continuation},
	} {
		if class.lines > 0 {
			found = append(found, class)
		}
	}
	return found
}

func runKind(run app.Run) string {
	switch {
	case run.Watched:
		return "Started by the watch"
	case run.ReusedFiles > 0:
		return "Changed files only"
	case run.Mode == app.EstimateOnly:
		return "Estimate only"
	case run.Mode == app.ExactOnly:
		return "Count only"
	default:
		return "Estimate and count"
	}
}

// reusedBytes is the size of the unchanged files whose earlier figures the count reused without reading them.
func (s Status) reusedBytes() int64 {
	if s.Run == nil || s.Count == nil || s.Count.RunID != s.Run.ID {
		return 0
	}
	return s.Run.ReusedBytes
}

// describeSettings is "" when everything is detected.
func describeSettings(settings dialect.Settings) string {
	var parts []string
	for _, setting := range dialect.AllSettings {
		value := *setting.Value(&settings)
		if value != "" {
			parts = append(parts, setting.Label+": "+value)
		}
	}
	return strings.Join(parts, " · ")
}

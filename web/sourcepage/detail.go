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

// Detail is all that is known of a Status.
type Detail struct {
	Status
	Source app.Source
	// Files is a page of the files that were counted, or else of those that were estimated.
	Files     []File
	FilePager web.Pager
	// Selected is the index, in Files, of the one whose findings and density are shown, or -1.
	Selected int
}

// File is one file of a count or of an estimate.
type File struct {
	weight.Outcome
	// Figures is nil for a file that failed.
	Figures *weight.Figures
	Counted bool
	Density []weight.Stretch
	// Unopened is [weight.FileEstimate.Unopened].
	Unopened bool
}

// History is a page of a source's runs.
type History struct {
	Runs       []app.Run
	Pager      web.Pager
	Snapshot   app.Snapshot
	Deliveries Deliveries
}

// Select picks the file at that index or, if that has no weight, the first that has.
func (d *Detail) Select(index int) {
	if d.Selected = index; index >= len(d.Files) || !d.Files[index].weighed() {
		d.Selected = slices.IndexFunc(d.Files, File.weighed)
	}
}

func (f File) weighed() bool { return f.Status == storage.StatusOK }

// label leaves the archive or workbook to whatItIs.
func (f File) label() string { return cmp.Or(f.Member, f.Path) }

func (f File) whatItIs() string {
	var parts []string
	switch {
	case f.Member != "" && f.Format.Kind == dialect.Workbook:
		parts = append(parts, "sheet of "+filepath.Base(f.File()))
	case f.Member != "":
		parts = append(parts, "member of "+filepath.Base(f.File()))
	}
	if f.Format.Kind != "" {
		parts = slices.Insert(parts, 0, web.DescribeFormat(f.Format))
	}
	return strings.Join(parts, " · ")
}

func (d Detail) fileLink(index int) string {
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

// downloadCost is for a source in object storage.
func (d Detail) downloadCost() string {
	if bytes, known := d.bytes(); known {
		return "An exact count downloads all " + wording.Size(bytes) + "."
	}
	return "An exact count downloads everything. Estimate first to see how much that is."
}

// deduction is a class of lines that are not records.
type deduction struct {
	label, meaning string
	lines          int64
}

// deductions leaves out the classes that have no lines.
func deductions(count weight.LineCount) []deduction {
	other := count.OtherLines
	var found []deduction
	for _, class := range []deduction{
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

func modeName(run app.Run) string {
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

// reusedBytes is what the count did not have to read.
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
		if value := *setting.Value(&settings); value != "" {
			parts = append(parts, setting.Label+": "+value)
		}
	}
	return strings.Join(parts, " · ")
}

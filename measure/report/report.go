// Package report is the one model behind every report format. A [Report] holds its own figures and
// sentences, so it reads the same whatever becomes of its sources. The package does no I/O.
package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// Version is the version of a report's JSON. Within a version, fields are only added.
const Version = 1

// DefaultTitle is the title of a report that was given none.
const DefaultTitle = "Load report"

// Report is a frozen view of some sources. Its times are in UTC.
type Report struct {
	Version int       `json:"version"`
	Title   string    `json:"title"`
	Notes   string    `json:"notes,omitempty"`
	Time    time.Time `json:"time"`
	// IsRedacted is set on the result of [Report.Redacted].
	IsRedacted bool `json:"redacted,omitempty"`
	// Summary is the plain sentences that the report opens with.
	Summary []string `json:"summary"`
	// Total is nil when no source has a weight.
	Total *weight.Figures `json:"total,omitempty"`
	Tally Tally           `json:"tally"`
	// Sources are largest first; those with no weight come last.
	Sources  []Row          `json:"sources"`
	Change   *Change        `json:"change,omitempty"`
	Forecast *plan.Forecast `json:"forecast,omitempty"`
	// Loaded, Cost and Growth are each nil unless its inputs were there.
	Loaded *Loaded `json:"loaded,omitempty"`
	Cost   *Cost   `json:"cost,omitempty"`
	Growth *Growth `json:"growth,omitempty"`
}

// Tally counts the sources. Each is Exact, Estimated or NotWeighed.
type Tally struct {
	Sources    int `json:"sources"`
	Exact      int `json:"exact"`
	Estimated  int `json:"estimated"`
	NotWeighed int `json:"not_weighed"`
	// Stale sources have a weight that may be out of date, and Partial ones a weight that leaves
	// out some files.
	Stale   int `json:"stale"`
	Partial int `json:"partial"`
	// SharedFiles belong to several sources, and are in the total once.
	SharedFiles int `json:"shared_files,omitempty"`
}

// Row is one source in a report.
type Row struct {
	Name  string `json:"name"`
	Group string `json:"group,omitempty"`
	Path  string `json:"path,omitempty"`
	// Weight is nil for a source that was not weighed.
	Weight    *weight.Figures `json:"weight,omitempty"`
	WeighedAt time.Time       `json:"weighed_at,omitzero"`
	// Files includes the FailedFiles.
	Files       int `json:"files,omitempty"`
	FailedFiles int `json:"failed_files,omitempty"`
	// Estimate is the sampled estimate of the same files as an exact Weight, if there is one.
	Estimate *weight.Figures  `json:"estimate,omitempty"`
	Stale    weight.Staleness `json:"stale,omitempty"`
	// Cause says in a few words why there is no Weight.
	Cause   string   `json:"cause,omitempty"`
	Notices []Notice `json:"notices,omitempty"`
}

// Partial reports whether the row has a weight that leaves out some files.
func (r Row) Partial() bool { return r.Weight != nil && r.FailedFiles > 0 }

func (r Row) isWhole() bool { return r.Weight != nil && r.FailedFiles == 0 }

// mayHaveChanged is false for an overdue source, whose files are still those that were weighed.
func (r Row) mayHaveChanged() bool { return r.Stale != "" && r.Stale != weight.Overdue }

// Status says in a few words what kind of figures the row has.
func (r Row) Status() string {
	if r.Weight == nil {
		return "not weighed"
	}
	status := wording.Kind(r.Weight)
	if r.Partial() {
		status += ", incomplete"
	}
	if r.Stale != "" {
		status += ", stale"
	}
	return status
}

// Parse reads the JSON of a report.
func Parse(data []byte) (Report, error) {
	var r Report
	err := json.Unmarshal(data, &r)
	switch {
	case r.Version > Version:
		return Report{}, fmt.Errorf("is a report of version %d, and this program reads up to version %d", r.Version, Version)
	case err != nil || r.Version < 1 || r.Sources == nil:
		return Report{}, errors.New("is not a report in JSON; save one with 'weighbridge report -o FILE.json'")
	}
	return r, nil
}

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

// Version is that of a report's JSON. Within a version, fields are only added.
const Version = 1

// DefaultTitle is that of a report that was given none.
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
	Total *Weight `json:"total,omitempty"`
	Tally Tally   `json:"tally"`
	// Sources are heaviest first, and then those with no weight.
	Sources  []Row          `json:"sources"`
	Change   *Change        `json:"change,omitempty"`
	Forecast *plan.Forecast `json:"forecast,omitempty"`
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
	Weight    *Weight   `json:"weight,omitempty"`
	WeighedAt time.Time `json:"weighed_at,omitzero"`
	// Files includes the FailedFiles.
	Files       int `json:"files,omitempty"`
	FailedFiles int `json:"failed_files,omitempty"`
	// Estimate is the sampled estimate that an exact Weight put to the test.
	Estimate *Weight   `json:"estimate,omitempty"`
	Stale    Staleness `json:"stale,omitempty"`
	// Cause says in a few words why there is no Weight.
	Cause   string   `json:"cause,omitempty"`
	Notices []Notice `json:"notices,omitempty"`
}

// Partial reports whether the row has a weight that leaves out some files.
func (r Row) Partial() bool { return r.Weight != nil && r.FailedFiles > 0 }

// Status says in a few words what kind of figures the row has.
func (r Row) Status() string {
	if r.Weight == nil {
		return "not weighed"
	}
	status := r.Weight.Kind()
	if r.Partial() {
		status += ", incomplete"
	}
	if r.Stale != "" {
		status += ", stale"
	}
	return status
}

// Weight is a count if Exact, and else an estimate. Bytes is always exact.
type Weight struct {
	Exact bool  `json:"exact"`
	Bytes int64 `json:"bytes"`
	// ExpandedBytes is the size when unpacked, or 0 if nothing is packed or it is not known.
	ExpandedBytes int64 `json:"expanded_bytes,omitempty"`
	Records       int64 `json:"records"`
	// Interval is nil for a count, and for an estimate that has none.
	Interval *Interval `json:"interval,omitempty"`
}

// Interval is a 95% interval for a number of records.
type Interval struct {
	Low  int64 `json:"low"`
	High int64 `json:"high"`
}

func weightOf(a *weight.Approximation) *Weight {
	if a == nil {
		return nil
	}
	w := &Weight{Exact: a.Exact, Bytes: a.Bytes, ExpandedBytes: a.ExpandedBytes, Records: a.Records}
	if !a.Exact && a.Interval != nil {
		w.Interval = &Interval{a.Low, a.High}
	}
	return w
}

// Approximation is the weight in the form that the engine rounds and words.
func (w Weight) Approximation() weight.Approximation {
	a := weight.Approximation{Exact: w.Exact, Bytes: w.Bytes, ExpandedBytes: w.ExpandedBytes, Records: w.Records}
	if w.Interval != nil {
		a.Interval = &weight.Interval{Low: w.Interval.Low, High: w.Interval.High}
	}
	return a
}

// Kind is "exact" or "estimated".
func (w Weight) Kind() string {
	if w.Exact {
		return "exact"
	}
	return "estimated"
}

// Range is the interval for people to read, or "" if there is none.
func (w Weight) Range() string {
	if w.Interval == nil {
		return ""
	}
	rounded := w.Approximation().Rounded()
	return wording.Number(rounded.Low) + " to " + wording.Number(rounded.High)
}

// Holds reports whether the interval contains a number of records.
func (w Weight) Holds(records int64) bool {
	return w.Interval != nil && w.Interval.Low <= records && records <= w.Interval.High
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

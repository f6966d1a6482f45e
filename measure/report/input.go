package report

import (
	"time"

	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Input is what [Build] makes a report of.
type Input struct {
	// Title defaults to [DefaultTitle]. It and Notes are their author's, and are never redacted.
	Title, Notes string
	Time         time.Time
	Sources      []Source
	// Total, if set, stands in place of the sum of the sources. It takes each of the SharedFiles
	// once, though several sources have them.
	Total       *weight.Approximation
	SharedFiles int
	// Earlier, if set, is a report to compare with.
	Earlier *Report
	// Forecast, if set, is that of loading these sources.
	Forecast *plan.Forecast
}

// Source is what is known of one source. Its weight is its Count, and failing that its Estimate.
type Source struct {
	Name, Group, Path string

	Count       weight.CountTotal
	CountedAt   time.Time
	Estimate    weight.EstimateTotal
	EstimatedAt time.Time
	// SameFiles is set if Count and Estimate read the same versions of the same files, so that one
	// tests the other.
	SameFiles bool

	// Stale is empty while the weight is current.
	Stale Staleness
	// Failures are why the source, or some of its files, have no weight. The first few are enough.
	Failures []Failure
	// Findings are those of the source's files, and the warnings about its last delivery.
	Findings []Finding
}

// AddFiles takes the failures and the findings of some files.
func (s *Source) AddFiles(files ...weight.Outcome) {
	for _, file := range files {
		if file.Status != storage.StatusOK {
			s.Failures = append(s.Failures, Failure{Path: file.Path, Status: file.Status, Message: file.Error})
		}
		for _, finding := range file.Findings {
			s.Findings = append(s.Findings, Finding{Path: file.Path, Finding: finding})
		}
	}
}

// Staleness is why a weight may be out of date.
type Staleness string

// The kinds of staleness, as they appear in JSON.
const (
	FilesChanged  Staleness = "files_changed"
	Overdue       Staleness = "overdue"
	LastRunFailed Staleness = "last_run_failed"
)

// Failure is a cause for having no weight. Path and Message may be empty.
type Failure struct {
	Path    string
	Status  storage.Status
	Message string
}

// The statuses of a [Failure] that is a run's and not a file's.
const (
	StatusNotLanded   storage.Status = "not_landed"
	StatusUnfinished  storage.Status = "unfinished"
	StatusCancelled   storage.Status = "cancelled"
	StatusInterrupted storage.Status = "interrupted"
)

// Finding is a finding in the file at Path, which may be empty.
type Finding struct {
	Path string
	weight.Finding
}

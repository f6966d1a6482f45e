package report

import (
	"time"

	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Input is what [Build] makes a report of.
type Input struct {
	// Title defaults to [DefaultTitle]. Title and Notes are the author's words, and are never redacted.
	Title, Notes string
	Time         time.Time
	Sources      []Source
	// JointEstimate is set if one sample covered all the sources. Their errors are then not independent,
	// so the total takes its records and its interval from here.
	JointEstimate *weight.Figures
	// Earlier, if set, is a report to compare with.
	Earlier *Report
	// Forecast, if set, is the time that loading these sources will take.
	Forecast *plan.Forecast
}

// Source is what a report needs to know of one source.
type Source struct {
	Name, Group, Path string
	Current           weight.Current
	// Files are the results behind Current. They give the findings, and show which files sources share.
	Files weight.Results
	// RunID is [weight.SourceTables.RunID].
	RunID int64
	// Warnings are about the source as a whole, such as a delivery that is smaller than usual.
	Warnings []weight.Finding
}

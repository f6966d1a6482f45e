package report

import (
	"time"

	"github.com/weighbridge/weighbridge/measure/growth"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Awaited is the code of a warning about a source whose next delivery has yet to land.
const Awaited = "awaited"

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
	// Plan, if set, is that of loading all these sources. It gives the forecast and the loaded sizes.
	Plan   *plan.Plan
	Prices Prices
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
	// Deliveries, in any order, give the source's growth.
	Deliveries []growth.Delivery
}

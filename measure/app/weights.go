package app

import (
	"fmt"
	"path/filepath"
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Provenance says which run took a weight, of which files, and when.
type Provenance struct {
	RunID int64
	// Fingerprint is equal for weights of the same version of the same files, read with the same
	// settings.
	Fingerprint string
	TakenAt     time.Time
	Elapsed     time.Duration
}

// Estimate is the estimate that a run made before it counted.
type Estimate struct {
	Provenance
	Total weight.EstimateTotal
	// NoInterval says why Total has no interval, if it has none.
	NoInterval string
}

// Count is the exact count of a run.
type Count struct {
	Provenance
	Total weight.CountTotal
	// ListingDigest identifies the versions of all the files, also of those that failed. It may be "".
	ListingDigest string
}

// failedOn reports whether the count, which may be nil, read that listing and found a file that failed.
func (c *Count) failedOn(listingDigest string) bool {
	return c != nil && c.Total.Failed > 0 && listingDigest != "" && c.ListingDigest == listingDigest
}

// Weights is an estimate and a count, either of which may be missing.
type Weights struct {
	Estimate *Estimate
	Count    *Count
}

// Approximation is the estimated weight, or nil if no file was estimated.
func (w Weights) Approximation() *weight.Approximation {
	if w.Estimate == nil {
		return nil
	}
	return w.Estimate.Total.Approximation
}

// Weight is the exact weight, or nil if no file was counted.
func (w Weights) Weight() *weight.Weight {
	if w.Count == nil {
		return nil
	}
	return w.Count.Total.Weight
}

func (w Weights) sameFiles() bool {
	return w.Estimate != nil && w.Count != nil && w.Estimate.Fingerprint == w.Count.Fingerprint
}

// Comparison is nil unless the estimate and the count are of the same files, and both have a weight.
func (w Weights) Comparison() *Comparison {
	estimated, counted := w.Approximation(), w.Weight()
	if estimated == nil || counted == nil || !w.sameFiles() {
		return nil
	}
	return &Comparison{
		Estimate: *estimated, Records: counted.Records,
		EstimateElapsed: w.Estimate.Elapsed, CountElapsed: w.Count.Elapsed,
	}
}

// Comparison sets an estimate beside the exact number of Records.
type Comparison struct {
	Estimate                      weight.Approximation
	Records                       int64
	EstimateElapsed, CountElapsed time.Duration
}

// Deviation is how far a number of records lies from the exact count, as a fraction of that count. A
// count of 0 is taken as 1.
func (c Comparison) Deviation(records int64) float64 {
	return float64(records-c.Records) / float64(max(c.Records, 1))
}

// RelativeError is the Deviation of the estimate: positive when it was too high.
func (c Comparison) RelativeError() float64 { return c.Deviation(c.Estimate.Records) }

// Tested reports whether the estimate had an interval that could have missed.
func (c Comparison) Tested() bool { return !c.Estimate.Exact && c.Estimate.Interval != nil }

// Held reports whether the count lies in the estimate's interval.
func (c Comparison) Held() bool {
	return c.Estimate.Interval != nil && c.Estimate.Low <= c.Records && c.Records <= c.Estimate.High
}

// fingerprint is a digest of the settings and of the versions of the files that have a weight.
func fingerprint(settings dialect.Settings, files []weight.Outcome) string {
	d := newDigest()
	for _, setting := range dialect.AllSettings {
		// Leaving out what is unset keeps stored fingerprints valid when a setting is added.
		if value := *setting.Value(&settings); value != "" {
			d.text(setting.Name, "=").quoted(value).endLine()
		}
	}
	for _, file := range weight.WeighedFiles(files) {
		id := file.Identity
		d.quoted(file.Path).text(" ").number(id.SizeBytes).text(" ").number(id.ModifiedNS)
		d.text(" ").quoted(id.Node).text(" ").quoted(id.Version).endLine()
	}
	return d.String()
}

// whyNoInterval says why an estimated total has no interval. It is "" if the total has one, or has no figures.
func whyNoInterval(estimates measure.Estimates) string {
	total := estimates.Total.Approximation
	if total == nil || total.Exact || total.Interval != nil {
		return ""
	}
	for _, file := range estimates.Files {
		for _, finding := range file.Findings {
			switch {
			case finding.Code != "from_prefix" && finding.Code != "sample_contradicts":
			case len(estimates.Files) == 1:
				return finding.Message
			default:
				return filepath.Base(file.Path) + ": " + finding.Message
			}
		}
	}
	return "The sample was too small to give an interval. Count it to be sure."
}

// failure is why a run of these files failed, or "" if each has a weight.
func failure(files []weight.Outcome) string {
	var failed []weight.Outcome
	for _, file := range files {
		if file.Status != storage.StatusOK {
			failed = append(failed, file)
		}
	}
	switch {
	case len(failed) == 0:
		return ""
	case len(files) == 1:
		return failed[0].Path + ": " + failed[0].Error
	default:
		return fmt.Sprintf("%d of %d files could not be weighed; %s: %s",
			len(failed), len(files), failed[0].Path, failed[0].Error)
	}
}

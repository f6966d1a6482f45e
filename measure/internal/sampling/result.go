package sampling

import (
	"cmp"
	"slices"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/strata"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// minIntervalWindows is the fewest windows from which one file's own interval is given.
const minIntervalWindows = 24

// Result is a finished estimate.
type Result struct {
	Files    []weight.FileEstimate
	Total    weight.EstimateTotal
	Profiles Profiles
}

// rawEstimate is an estimate before it is rounded.
type rawEstimate struct {
	format.Figures
	spread strata.Spread
	// seen is how many records are known to exist.
	seen int64
	// hasNoInterval is set when the sample is too small, or contradicts the format.
	hasNoInterval bool
}

func (r *rawEstimate) add(other *rawEstimate) {
	r.Add(other.Figures, 1)
	r.spread.Add(other.spread)
	r.seen += other.seen
	r.hasNoInterval = r.hasNoInterval || other.hasNoInterval
}

func (r *rawEstimate) rounded(bytes, bytesRead int64) *weight.Approximation {
	a := &weight.Approximation{Bytes: bytes, BytesRead: bytesRead, Records: max(format.Round(r.Records), r.seen)}
	a.Lines = max(format.Round(r.Lines), a.Records)
	if r.hasNoInterval {
		a.AtLeast = r.seen
	} else {
		a.Interval = interval(a.Records, r.seen, r.spread.HalfWidth(), r.Figures)
	}
	return a
}

// interval widens the half-width that comes of chance by the doubt in the figures.
func interval(records, seen int64, halfWidth float64, doubt format.Figures) *weight.Interval {
	margin := weight.Margin{ChanceBelow: halfWidth, ChanceAbove: halfWidth, DoubtBelow: doubt.DoubtBelow, DoubtAbove: doubt.DoubtAbove}
	return margin.Around(records, seen)
}

func (e *estimator) result() Result {
	r := Result{Files: make([]weight.FileEstimate, 0, len(e.files)), Profiles: make(Profiles, len(e.files))}
	var total rawEstimate
	byFile := map[*file]*rawEstimate{}
	for _, fr := range e.frames {
		fr.failUnopened()
		if fr.isSampled() {
			total.add(fr.estimate(byFile, r.Profiles))
		}
	}

	if e.MayRepeatTables {
		e.dropRepeatedTables()
	}

	var bytesRead int64
	allHaveLines := true
	for _, f := range e.files {
		r.Files = f.appendEstimates(r.Files, byFile[f])
		bytesRead += f.bytesRead.Load()
		if f.sum == nil {
			allHaveLines = allHaveLines && (f.hasFailed() || !f.facts().HasNoLines)
			continue
		}
		isExact := !format.AnyExtrapolated(f.results)
		counted := rawEstimate{Figures: f.counted(), seen: format.SeenRecords(f.results), hasNoInterval: !isExact}
		total.add(&counted)
		allHaveLines = allHaveLines && f.sum.LineCount != nil
		r.Profiles[f.Path] = &profile{
			identity: f.Identity, isCounted: isExact, hasNoInterval: !isExact, seen: counted.seen,
			remaining: []expected{{Figures: counted.Figures}},
		}
	}
	r.Total = total.totalOf(r.Files, bytesRead)
	if r.Total.Approximation != nil && !allHaveLines {
		r.Total.Lines = 0
	}
	return r
}

func (e *estimator) dropRepeatedTables() {
	results := make([][]format.Result, len(e.files))
	for i, f := range e.files {
		results[i] = f.results
	}
	format.DropRepeatedTables(results)
	for i, f := range e.files {
		f.setResults(results[i]...)
	}
}

// totalOf takes the records from the estimate of the whole, which is better than the sum of the files' own.
func (r *rawEstimate) totalOf(files []weight.FileEstimate, bytesRead int64) weight.EstimateTotal {
	total := weight.EstimateTotal{Files: len(files)}
	var bytes, expandedBytes int64
	allExact, anyPacked := true, false
	for _, file := range files {
		if file.Approximation == nil {
			total.Failed++
			continue
		}
		bytes += file.Bytes
		expandedBytes += cmp.Or(file.ExpandedBytes, file.Bytes)
		allExact = allExact && file.Exact
		anyPacked = anyPacked || file.ExpandedBytes != 0
		if file.InDoubt() {
			total.InDoubt++
		}
		if file.Unopened {
			total.Unopened++
		}
	}
	if total.Failed == total.Files {
		return total
	}
	total.Approximation = r.rounded(bytes, bytesRead)
	total.Exact = allExact
	if anyPacked && total.Unopened == 0 {
		total.ExpandedBytes = expandedBytes
	}
	return total
}

// failUnopened keeps a frame of many files from weighing nothing because every file that was opened in it failed.
func (fr *frame) failUnopened() {
	if slices.ContainsFunc(fr.windows, func(w *window) bool { return !w.file.hasFailed() }) {
		return
	}
	first := fr.windows[0].file.results[0]
	for _, f := range fr.files {
		if f.isSampled() {
			f.fail(storage.Errorf(first.Status, "was not opened, and every file sampled in its place failed; %s: %s", first.Path, first.Error))
		}
	}
}

// estimate returns the estimate of the frame's files that were not counted, and fills in each one's own and its profile.
func (fr *frame) estimate(byFile map[*file]*rawEstimate, profiles Profiles) *rawEstimate {
	sum := fr.sum()
	total := &rawEstimate{Figures: sum.Figures, spread: sum.spread}

	// A file has the density of its own windows, or else of those nearest to it.
	var sumOfFiles format.Figures
	curve := fr.newCurve(&sum)
	for i, f := range fr.files {
		if !f.isSampled() {
			continue
		}
		own := &rawEstimate{Figures: curve.between(fr.bounds(i)).Figures, hasNoInterval: true}
		if f.sample != nil {
			own.seen = f.sample.SeenRecords()
		}
		if len(fr.files) > 1 && f.windows > 0 {
			own.Figures = f.meanOfWindows()
		}
		byFile[f] = own
		sumOfFiles.Add(own.Figures, 1)
		total.seen += own.seen
		total.hasNoInterval = total.hasNoInterval || f.facts().IsContradicted
	}
	counted := fr.counted()
	total.Records = max(total.Records-counted.Records, 0)
	total.Lines = max(total.Lines-counted.Lines, 0)

	// Only the frame's total is free of bias, so the files' figures are scaled to it.
	for i, f := range fr.files {
		if !f.isSampled() {
			continue
		}
		own, shareOfBytes := byFile[f], float64(f.size())/fr.bytes()
		own.Records = rescale(own.Records, sumOfFiles.Records, total.Records, shareOfBytes)
		own.Lines = rescale(own.Lines, sumOfFiles.Lines, total.Lines, shareOfBytes)
		from, to := fr.bounds(i)
		profiles[f.Path] = curve.newProfile(f, from, to, own.Records)
		profiles[f.Path].seen = own.seen
		if len(fr.files) == 1 {
			own.spread = total.spread
			own.hasNoInterval = total.hasNoInterval || len(fr.windows) < minIntervalWindows
		}
	}
	return total
}

// rescale gives the same share of newSum as x is of oldSum, or defaultShare of it if oldSum is 0.
func rescale(x, oldSum, newSum, defaultShare float64) float64 {
	if oldSum == 0 {
		return newSum * defaultShare
	}
	return newSum * x / oldSum
}

func (f *file) meanOfWindows() (mean format.Figures) {
	for _, density := range f.sample.Densities() {
		mean.Add(density, float64(f.size())/float64(f.windows))
	}
	return mean
}

// appendEstimates adds one estimate for each of the file's tables. own is nil unless the file is sampled.
func (f *file) appendEstimates(files []weight.FileEstimate, own *rawEstimate) []weight.FileEstimate {
	bytesRead := f.bytesRead.Load()
	if f.isSampled() {
		outcome := weight.Outcome{Identity: f.Identity}
		if f.sample != nil {
			outcome.Format, outcome.Findings = f.sample.Describe(own.Figures)
		}
		figures := own.rounded(f.size(), bytesRead)
		if f.facts().HasNoLines {
			figures.Lines = 0
		}
		return append(files, weight.FileEstimate{Outcome: f.Label(outcome), Approximation: figures, Unopened: f.sample == nil})
	}
	for _, r := range f.results {
		file := weight.FileEstimate{Outcome: r.Outcome}
		if r.Weight != nil {
			file.Approximation = &weight.Approximation{
				Exact: r.Exact, Bytes: r.Bytes, ExpandedBytes: r.ExpandedBytes, Lines: linesOf(r.Weight), Records: r.Records,
				BytesRead: format.Round(float64(bytesRead) * float64(r.Bytes) / float64(max(f.sum.Bytes, 1))),
			}
		}
		if r.Exact {
			file.Interval = &weight.Interval{Low: r.Records, High: r.Records}
		} else if r.Weight != nil {
			file.AtLeast = r.PrefixRecords
		}
		files = append(files, file)
	}
	return files
}

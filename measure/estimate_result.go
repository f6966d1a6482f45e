package measure

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/weighbridge/weighbridge/measure/internal/strata"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// minIntervalWindows is the fewest windows from which one file's own interval is given.
const minIntervalWindows = 24

// reckoning is an estimate before it is rounded.
type reckoning struct {
	figures
	spread strata.Spread
	// seen is how many records are known to exist.
	seen int64
	// unbounded is set when the sample is too small, or contradicts the format.
	unbounded bool
}

func (r *reckoning) add(other *reckoning) {
	r.figures.add(other.figures, 1)
	r.spread.Add(other.spread)
	r.seen += other.seen
	r.unbounded = r.unbounded || other.unbounded
}

func (r *reckoning) approximation(bytes, read int64) *weight.Approximation {
	a := &weight.Approximation{Bytes: bytes, BytesRead: read, Records: max(nearest(r.records), r.seen)}
	a.Lines = max(nearest(r.lines), a.Records)
	if !r.unbounded {
		chance := r.spread.HalfWidth()
		a.Interval = weight.Margin{ChanceBelow: chance, ChanceAbove: chance, DoubtBelow: r.doubtBelow, DoubtAbove: r.doubtAbove}.Around(a.Records, r.seen)
	}
	return a
}

func (s *survey) result() Estimates {
	e := Estimates{Files: make([]weight.FileEstimate, 0, len(s.files)), forecasts: make(map[string]*forecast, len(s.files))}
	var total reckoning
	own := map[*sampledFile]*reckoning{}
	for _, p := range s.parts {
		p.failUnopened()
		if p.sampled() {
			total.add(p.reckon(own, e.forecasts))
		}
	}

	var sum weight.Weight
	var read int64
	exact, allHaveLines, anyPacked := true, true, false
	for _, f := range s.files {
		e.Files = f.appendEstimates(e.Files, own[f])
		read += f.read.Load()
		if f.sampled() || f.failed() {
			continue
		}
		counted := reckoning{figures: figuresOf(f.final), unbounded: f.final.Extrapolated}
		if !counted.unbounded {
			counted.seen = f.final.Records
		}
		total.add(&counted)
		allHaveLines = allHaveLines && f.final.LineCount != nil
		e.forecasts[f.Path] = &forecast{
			identity: f.Identity, counted: !counted.unbounded, unbounded: counted.unbounded, steps: []outlook{{figures: counted.figures}},
		}
	}
	for _, file := range e.Files {
		if file.Approximation == nil {
			e.Total.Failed++
			continue
		}
		sum.Bytes += file.Bytes
		sum.ExpandedBytes += cmp.Or(file.ExpandedBytes, file.Bytes)
		exact, anyPacked = exact && file.Exact, anyPacked || file.ExpandedBytes != 0
		if file.InDoubt() {
			e.Total.InDoubt++
		}
		if file.Unopened {
			e.Total.Unopened++
		}
	}
	if e.Total.Files = len(e.Files); e.Total.Failed < e.Total.Files {
		e.Total.Approximation = total.approximation(sum.Bytes, read)
		if e.Total.Exact = exact; !allHaveLines {
			e.Total.Lines = 0
		}
		if anyPacked && e.Total.Unopened == 0 {
			e.Total.ExpandedBytes = sum.ExpandedBytes
		}
	}
	return e
}

// failUnopened keeps a crowd from weighing nothing because every file opened in it failed.
func (p *part) failUnopened() {
	if slices.ContainsFunc(p.windows, func(w *window) bool { return !w.file.failed() }) {
		return
	}
	first := p.windows[0].file.final
	for _, f := range p.files {
		if f.sampled() {
			f.fail(storage.Errorf(first.Status, "was not opened, and every file sampled in its place failed; %s: %s", first.Path, first.Error))
		}
	}
}

// reckon returns the estimate of the part's files that were not counted, and notes each one's own.
func (p *part) reckon(own map[*sampledFile]*reckoning, forecasts map[string]*forecast) *reckoning {
	sum := p.sum()
	total := &reckoning{figures: sum.figures, spread: sum.spread}

	// A file has the density of its own windows, or else of those nearest to it.
	var local figures
	curve := p.curve(&sum)
	for i, f := range p.files {
		if !f.sampled() {
			continue
		}
		from, to := float64(p.ends[i]-f.size())/p.bytes(), float64(p.ends[i])/p.bytes()
		own[f] = &reckoning{figures: curve.between(from, to).figures, seen: f.seenRecords(), unbounded: true}
		if len(p.files) > 1 && len(f.windows) > 0 {
			own[f].figures = f.meanOfWindows()
		}
		local.add(own[f].figures, 1)
		total.seen += own[f].seen
		total.unbounded = total.unbounded || f.contradicted()
	}
	counted := p.counted()
	total.records, total.lines = max(total.records-counted.records, 0), max(total.lines-counted.lines, 0)

	// Only the part's total is free of bias, so the files' figures are scaled to it.
	for i, f := range p.files {
		if !f.sampled() {
			continue
		}
		r, evenly := own[f], float64(f.size())/p.bytes()
		r.records, r.lines = scaled(r.records, local.records, total.records, evenly), scaled(r.lines, local.lines, total.lines, evenly)
		forecasts[f.Path] = curve.forecast(f, float64(p.ends[i]-f.size())/p.bytes(), float64(p.ends[i])/p.bytes(), r.records)
		forecasts[f.Path].unbounded = f.contradicted()
		if len(p.files) == 1 {
			r.spread, r.unbounded = total.spread, total.unbounded || len(p.windows) < minIntervalWindows
		}
	}
	return total
}

// scaled is the same share of total as x is of sum.
func scaled(x, sum, total, otherwise float64) float64 {
	if sum == 0 {
		return total * otherwise
	}
	return total * x / sum
}

func (f *sampledFile) meanOfWindows() (mean figures) {
	answers := f.answers()
	for _, w := range f.windows {
		mean.add(w.perByte(&answers), float64(f.size())/float64(len(f.windows)))
	}
	return mean
}

func (f *sampledFile) seenRecords() int64 {
	var seen int64
	cells := make(map[int64]bool, len(f.windows))
	for _, w := range f.windows {
		if !cells[w.from] && (w.standing == settled || w.standing == presumed && f.evidence.lookalike == 0) {
			cells[w.from] = true
			seen += w.outside.ended
		}
	}
	return max(seen, f.seen)
}

func (f *sampledFile) contradicted() bool {
	e := f.evidence
	return e.swallows || e.earlyEnd || e.runaway != 0 && e.lookalike == 0
}

// appendEstimates takes nil for a file that does not rest on the sample.
func (f *sampledFile) appendEstimates(files []weight.FileEstimate, r *reckoning) []weight.FileEstimate {
	if f.sampled() {
		return append(files, weight.FileEstimate{
			Outcome:       f.outcome(weight.Outcome{Identity: f.Identity, Format: f.reading.Format, Findings: f.findings(r)}, nil),
			Approximation: r.approximation(f.size(), f.read.Load()),
			Unopened:      f.body == nil,
		})
	}
	for _, c := range f.results {
		file := weight.FileEstimate{Outcome: c.Outcome}
		if c.Weight != nil {
			file.Approximation = &weight.Approximation{
				Exact: c.Exact, Bytes: c.Bytes, ExpandedBytes: c.ExpandedBytes, Lines: linesOf(&c), Records: c.Records,
				BytesRead: nearest(float64(f.read.Load()) * float64(c.Bytes) / float64(max(f.final.Bytes, 1))),
			}
		}
		if c.Exact {
			file.Interval = &weight.Interval{Low: c.Records, High: c.Records}
		}
		files = append(files, file)
	}
	return files
}

// notableDoubt is the fraction of an estimate from which doubt gets a finding.
const notableDoubt = 0.001

func (f *sampledFile) findings(r *reckoning) []weight.Finding {
	findings := slices.Clone(f.reading.Findings)
	for _, doubt := range f.tail.Doubts {
		doubt.Lines = nil // only a count can number the last lines
		findings = append(findings, doubt.RelativeFinding())
	}
	note := func(code, message string) {
		findings = append(findings, weight.Finding{Code: code, Message: message, Total: 1})
	}
	switch doubt := max(r.doubtBelow, r.doubtAbove); {
	case f.evidence.earlyEnd:
		note("sample_contradicts", `The line \. ends the data well before the file does, so there is no interval. Count it to be sure.`)
	case f.contradicted():
		note("sample_contradicts", "A quote takes in lines that look like rows and was not seen to close properly, so there is "+
			"no interval. Count the file, or set quote to none if its quotes are just text.")
	case doubt >= max(1, notableDoubt*r.records):
		note("sample_unsure", fmt.Sprintf("About %d lines may or may not be records, depending on quotes or comments "+
			"that the sample cannot settle, so the interval is wider. Count the file to be sure.", weight.Roughly(doubt)))
	}
	return findings
}

func nearest(x float64) int64 { return int64(math.Round(x)) }

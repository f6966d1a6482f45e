package plan

import (
	"errors"
	"fmt"
	"math"

	"github.com/dustin/go-humanize/english"
)

// ErrNoRate explains why a plan has no forecast of its load.
var ErrNoRate = errors.New("a forecast needs your load rate or the times of real loads; " +
	"how fast the files were weighed says nothing about your database")

// Forecast is how long a plan takes. A span is nil when its rate was not given.
type Forecast struct {
	Load        *Span `json:"load,omitempty"`
	WithoutKeys *Span `json:"load_without_keys,omitempty"`
	Transfer    *Span `json:"transfer,omitempty"`
	// OneWorker, AddKeys and Tables come only from a trial. OneWorker is Load with no other worker, and AddKeys is
	// the time to add indexes and keys after WithoutKeys.
	OneWorker *Span           `json:"load_on_one_worker,omitempty"`
	AddKeys   *Span           `json:"add_keys,omitempty"`
	Tables    []TableForecast `json:"tables,omitempty"`
	// Assumptions are sentences, to be shown with the spans.
	Assumptions []string `json:"assumptions"`
	// Quotes are the parts of Assumptions that come from the schema or the server, and may hold columns and values.
	Quotes []string `json:"quotes,omitempty"`
}

// Span is a range of times.
type Span struct {
	LowSeconds  float64 `json:"low_seconds"`
	HighSeconds float64 `json:"high_seconds"`
	// Rough is set if the times rest on an estimate with no interval, so that they bound nothing.
	Rough bool `json:"rough,omitempty"`
}

func (s Span) String() string {
	low := FormatSeconds(s.LowSeconds)
	high := FormatSeconds(s.HighSeconds)
	switch {
	case s.Rough && low == high:
		return "roughly " + low
	case s.Rough:
		return "roughly " + low + " to " + high
	case low == high:
		return "about " + low
	default:
		return low + " to " + high
	}
}

// IsRough reports whether the plan's work, in a unit, includes an estimate with no interval.
func (p *Plan) IsRough(unit Unit) bool {
	return p.Total != nil && p.Total.Unbounded && (unit == Records || p.Total.UnpackedEstimated)
}

// HasRoughMovement reports whether a table's movement weight may include an estimate with no interval.
func (p *Plan) HasRoughMovement(t Table) bool {
	if t.Size != nil && t.MovementWeight == t.Records {
		return t.Unbounded
	}
	return t.MovementEstimated && p.IsRough(Records)
}

// FormatSeconds writes a time with no more digits than a forecast has.
func FormatSeconds(seconds float64) string {
	minutes := math.Round(seconds / 60)
	switch {
	case seconds < 9.95:
		return fmt.Sprintf("%.1f s", seconds)
	case seconds < 119.5:
		return fmt.Sprintf("%.0f s", seconds)
	case minutes < 60:
		return fmt.Sprintf("%.0f min", minutes)
	case minutes < 48*60:
		return fmt.Sprintf("%.0f h %02.0f min", math.Floor(minutes/60), math.Mod(minutes, 60))
	default:
		return fmt.Sprintf("%.1f days", seconds/86400)
	}
}

// forecast is nil if there is no rate, or no file to load.
func (p *Plan) forecast(rates Rates, costs *trialCosts) *Forecast {
	if rates.IsZero() || p.Total == nil {
		return nil
	}
	f := &Forecast{}
	if costs == nil && rates.Trial != nil {
		f.assume("The trial timed none of the tables as they are now, so it gives no forecast.")
	}
	if costs != nil {
		p.forecastFromTrial(f, costs)
	} else if rates.Load != nil {
		p.forecastLoad(f, *rates.Load)
	}
	if rates.Transfer != nil {
		p.forecastTransfer(f, *rates.Transfer)
	}
	leftOut := p.LeftOutFiles()
	if leftOut > 0 {
		f.assume("It leaves out %s that failed or had no single table, so the whole takes longer.",
			english.Plural(leftOut, "file", ""))
	}
	return f
}

func (p *Plan) forecastTransfer(f *Forecast, rate Rate) {
	slowest, caveat := rate.Low, ""
	if rate.Low == rate.High {
		slowest = rate.Low * (1 - rateTolerance)
		caveat = " at best, and at three quarters of that at worst"
	}
	stored := float64(p.Total.Bytes)
	f.Transfer = &Span{LowSeconds: stored / rate.High, HighSeconds: stored / slowest}
	f.assume("The transfer moves %s, as stored, at %s%s. It is not part of the load's time.", Bytes.Format(stored), rate, caveat)
}

// LeftOutFiles counts the files that failed or had no single table.
func (p *Plan) LeftOutFiles() int {
	paths := map[string]bool{}
	for _, file := range p.Failed {
		paths[file.Path] = true
	}
	for _, ambiguity := range p.Ambiguous {
		paths[ambiguity.Path] = true
	}
	return len(paths) + len(p.UnmatchedFiles)
}

// quote lists some names or clauses for an assumption, in parentheses, and adds the list to Quotes.
func (f *Forecast) quote(parts []string, separator string) string {
	list := "(" + someOf(parts, separator) + ")"
	f.Quotes = append(f.Quotes, list)
	return list
}

func (f *Forecast) assume(format string, args ...any) {
	f.Assumptions = append(f.Assumptions, fmt.Sprintf(format, args...))
}

func (p *Plan) forecastLoad(f *Forecast, rate LoadRate) {
	f.assume("%s", rate.Basis)
	margin := 0.0
	if rate.Unit == Records && p.Total.MarginRecords > 0 && !p.IsRough(Records) {
		margin = float64(p.Total.MarginRecords) / float64(max(1, p.Total.Records))
		f.assume("The records are estimated, so the range is %.1f%% wider on each side.", 100*margin)
	}
	if p.IsRough(rate.Unit) {
		f.assume("Some files have an estimate with no interval, and the range does not cover its error; count them to be sure.")
	}
	span := func(s Schedule) *Span {
		return &Span{
			LowSeconds:  float64(s.Length) / rate.PerSecond * rate.LowFactor * max(0, 1-margin),
			HighSeconds: float64(s.lengthOnOneWorker()) / rate.PerSecond * rate.HighFactor * (1 + margin),
			Rough:       p.IsRough(rate.Unit),
		}
	}
	f.Load = span(p.Schedule)
	if p.Schedule.Workers > 1 {
		f.assume("At the low end each of the %d workers keeps that speed. "+
			"At the high end the target is the limit, and together they are no faster than one.", p.Schedule.Workers)
	}
	f.assume("Every table loads at the same number of %s a second.", rate.Unit)
	if rate.LargestLoad > 0 && p.Schedule.Work > 10*rate.LargestLoad {
		f.assume("The speed holds for a load %s times the largest recorded, although indexes slow as they grow.",
			number(p.Schedule.Work/rate.LargestLoad))
	}
	if p.ForeignKeys > 0 {
		f.WithoutKeys = span(p.WithoutKeys)
		f.assume("The time without keys does not include adding them afterwards.")
	}
}

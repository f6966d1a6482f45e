package plan

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/weighbridge/weighbridge/measure/internal/student"
)

// Load is a real load by one worker, and how long it took. It needs Records or UnpackedBytes.
type Load struct {
	Records       int64   `json:"records,omitempty"`
	UnpackedBytes int64   `json:"bytes,omitempty"`
	Seconds       float64 `json:"seconds"`
}

// LoadRate is how fast one worker loads, from [Rate.LoadRate] or [Fit].
type LoadRate struct {
	Unit      Unit    `json:"unit"`
	PerSecond float64 `json:"per_second"`
	// StartSeconds is spent on each task, whatever its size.
	StartSeconds float64 `json:"start_seconds,omitempty"`
	// A load takes from LowFactor to HighFactor times as long as PerSecond and StartSeconds predict.
	LowFactor  float64 `json:"low_factor"`
	HighFactor float64 `json:"high_factor"`
	// LargestLoad is the size of the largest recorded load that the rate was fitted to.
	LargestLoad int64 `json:"largest_load,omitempty"`
	// Basis is a sentence that says where the rate comes from.
	Basis string `json:"basis"`
}

// rateTolerance is the assumed variation of a rate when no range or recorded loads show the real one.
const rateTolerance = 0.25

// LoadRate takes an entered rate as the rate of one worker.
func (r Rate) LoadRate() LoadRate {
	if r.Low == r.High {
		return LoadRate{
			Unit: r.Unit, PerSecond: r.Low, LowFactor: 1 / (1 + rateTolerance), HighFactor: 1 / (1 - rateTolerance),
			Basis: fmt.Sprintf("One worker loads %s, as entered, give or take a quarter.", r),
		}
	}
	return LoadRate{
		Unit: r.Unit, PerSecond: r.High, LowFactor: 1, HighFactor: r.High / r.Low,
		Basis: fmt.Sprintf("One worker loads %s, as entered.", r),
	}
}

// Fit finds the rate of recorded loads, by records or by bytes, whichever explains their times better.
func Fit(loads []Load) (LoadRate, error) {
	var fits []LoadRate
	for _, unit := range []Unit{Records, Bytes} {
		var sizes, seconds []float64
		for _, load := range loads {
			size := (&Size{Records: load.Records, UnpackedBytes: load.UnpackedBytes}).in(unit)
			if size > 0 && load.Seconds >= 1e-6 && load.Seconds < 1e12 {
				sizes = append(sizes, float64(size))
				seconds = append(seconds, load.Seconds)
			}
		}
		if len(loads) > 0 && len(sizes) == len(loads) {
			fits = append(fits, fit(unit, sizes, seconds))
		}
	}
	switch {
	case len(fits) == 0:
		return LoadRate{}, errors.New("a fit needs at least one load, each with its time, and all with records or all with bytes above zero")
	case len(fits) == 2 && fits[1].HighFactor/fits[1].LowFactor < 0.99*fits[0].HighFactor/fits[0].LowFactor:
		return fits[1], nil
	default:
		return fits[0], nil
	}
}

func fit(unit Unit, sizes, seconds []float64) LoadRate {
	n := float64(len(sizes))
	start, perUnit := fitLine(sizes, seconds)
	freedom := len(sizes) - 1
	if start > 0 {
		freedom--
	}
	// A load's error is proportional to its time, so errors are taken as logarithms.
	errs := make([]float64, len(sizes))
	var mean, squares float64
	for i := range sizes {
		errs[i] = math.Log(seconds[i] / (start + perUnit*sizes[i]))
		mean += errs[i] / n
	}
	for _, e := range errs {
		squares += (e - mean) * (e - mean)
	}
	s := LoadRate{
		Unit:         unit,
		PerSecond:    1 / (perUnit * math.Exp(mean)),
		StartSeconds: start * math.Exp(mean),
		LargestLoad:  int64(slices.Max(sizes)),
	}
	s.Basis = fmt.Sprintf("One worker loads %s/s", unit.Format(s.PerSecond))
	if start > 0 {
		s.Basis += fmt.Sprintf(" after %s to start each task", FormatSeconds(s.StartSeconds))
	}
	if freedom < 2 {
		s.LowFactor = math.Exp(slices.Min(errs)-mean) / (1 + rateTolerance)
		s.HighFactor = math.Exp(slices.Max(errs)-mean) / (1 - rateTolerance)
		s.Basis += ", as recorded. Fewer than three loads cannot show the spread, so their rates are taken give or take a quarter."
		return s
	}
	s.HighFactor = math.Exp(student.Point95(freedom) * math.Sqrt(squares/float64(freedom)*(1+(n-float64(freedom))/n)))
	s.LowFactor = 1 / s.HighFactor
	s.Basis += fmt.Sprintf(", fitted to %d recorded loads; 95%% of loads like them take %.2f to %.2f times as long as that gives.",
		len(sizes), s.LowFactor, s.HighFactor)
	return s
}

// fitLine fits seconds = start + perUnit × size by least relative squares. The start is 0 unless
// there are enough loads, of sizes far enough apart, to tell it from the rate.
func fitLine(sizes, seconds []float64) (start, perUnit float64) {
	var aa, ab, bb, a, b float64
	for i, size := range sizes {
		x := 1 / seconds[i]
		y := size / seconds[i]
		aa += x * x
		ab += x * y
		bb += y * y
		a += x
		b += y
	}
	determinant := aa*bb - ab*ab
	if len(sizes) >= 4 && slices.Max(sizes) >= 4*slices.Min(sizes) && determinant > 0 {
		start = (a*bb - b*ab) / determinant
		perUnit = (b*aa - a*ab) / determinant
		if start > 0.01*slices.Min(seconds) && perUnit*slices.Max(sizes) > start {
			return start, perUnit
		}
	}
	return 0, b / bb
}

// ParseLoads reads a list of recorded loads, whose header names seconds, and records or bytes or both.
// Without a header the columns are records,seconds.
func ParseLoads(r io.Reader) ([]Load, error) {
	text, err := readText(r, MaxListBytes)
	if err != nil {
		return nil, err
	}
	rows, err := readRows(text)
	if err != nil {
		return nil, err
	}
	records, size, duration := 0, -1, 1 // The columns of a list with no header.
	columns := 2
	secondsEach := 1.0
	for i, header := range rows[:min(len(rows), headerSearchRows)] {
		column := header.column("seconds secs sec duration elapsed time minutes hours ms")
		if column >= 0 {
			records = header.column("records rows count")
			size = header.column("bytes size")
			duration = column
			columns = len(header.cells)
			if each, ok := map[string]float64{"minutes": 60, "hours": 3600, "ms": 0.001}[normalizeName(header.cells[column])]; ok {
				secondsEach = each
			}
			rows = rows[i+1:]
			break
		}
	}
	marks := findNumberMarks(rows, records, size, duration)
	loads := make([]Load, len(rows))
	for i, r := range rows {
		if r.cell(columns) != "" {
			return nil, lineError(r.line, "there are more than %d cells; name each column in a header, "+
				"and quote a number that has commas", columns)
		}
		load := &loads[i]
		load.Records, _ = parseCount(r.cell(records))
		load.UnpackedBytes, _ = parseCount(r.cell(size))
		if load.UnpackedBytes == 0 {
			text, err := marks.withDecimalPoint(r, size)
			if err != nil {
				return nil, err
			}
			bytes, _ := humanize.ParseBytes(text) // the check below covers it
			load.UnpackedBytes = int64(bytes)
		}
		text, err := marks.withDecimalPoint(r, duration)
		if err != nil {
			return nil, err
		}
		load.Seconds = parseSeconds(text, secondsEach)
		if load.Seconds <= 0 || load.Records <= 0 && load.UnpackedBytes <= 0 {
			return nil, lineError(r.line, "a load needs a size and a time above zero, under a header such as records,seconds")
		}
	}
	return loads, nil
}

// parseSeconds reads 90, 1m30s and 0:01:30, and gives 0 for anything else.
func parseSeconds(text string, secondsEach float64) float64 {
	if value, err := parseDecimal(text); err == nil {
		return value * secondsEach
	}
	clock := strings.Split(text, ":")
	if len(clock) == 3 {
		text = clock[0] + "h" + clock[1] + "m" + clock[2] + "s"
	}
	duration, _ := time.ParseDuration(strings.NewReplacer(" ", "", "min", "m", "sec", "s").Replace(strings.ToLower(text)))
	return duration.Seconds()
}

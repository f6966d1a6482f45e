package weight

import "math"

// Rounded keeps only the digits that the interval supports, for people to read. The bounds move
// outward. An estimate with no interval keeps two digits, with AtLeast rounded down, and
// exact figures stay as they are.
func (f Figures) Rounded() Figures {
	if f.Exact {
		return f
	}
	// The step is 3% to 30% of the half-width, so rounding adds little to the error.
	maxStep := float64(f.Records) / 10
	if f.Bounds != nil {
		maxStep = min(maxStep, 0.3*float64(f.Bounds.High-f.Bounds.Low)/2)
	}
	if f.Records > 0 {
		f.Lines = roundTo(f.Lines, powerOfTen(maxStep*float64(f.Lines)/float64(f.Records)))
	}
	step := powerOfTen(maxStep)
	f.AtLeast -= f.AtLeast % powerOfTen(float64(f.AtLeast)/10)
	f.Records = max(roundTo(f.Records, step), f.AtLeast)
	if f.Lines > 0 {
		f.Lines = max(f.Lines, f.Records)
	}
	if f.Bounds != nil {
		bounds := *f.Bounds
		bounds.Low = bounds.Low / step * step
		bounds.High = (bounds.High + step - 1) / step * step
		f.Bounds = &bounds
	}
	return f
}

// Roughly rounds a number to two significant digits.
func Roughly(x float64) int64 { return roundTo(nearest(x), powerOfTen(x/10)) }

// powerOfTen returns the greatest power of ten that is at most limit, or 1.
func powerOfTen(limit float64) int64 {
	power := int64(1)
	for float64(power)*10 <= limit {
		power *= 10
	}
	return power
}

func roundTo(n, step int64) int64 { return (n + step/2) / step * step }

func nearest(x float64) int64 { return int64(math.Round(x)) }

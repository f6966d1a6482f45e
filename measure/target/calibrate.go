package target

import "math"

// calibrate adjusts the weights so that the sample has the table's records and bytes, which are known. That
// removes most of the error of a sample whose rows are very unequal in length.
func (t *Table) calibrate() {
	if t.Whole {
		return
	}
	t.scaleWeights()
	mean := t.meanBytes(0, 0, 1)
	var spread, variance, run float64
	for _, row := range t.Rows {
		if row.Record.StartsRun {
			variance, run = variance+run*run, 0
		}
		distance := float64(row.Record.Bytes) - mean
		run += row.Weight * distance
		spread += row.Weight * distance * distance
	}
	records := float64(t.Records)
	gap := float64(t.TextBytes) - mean*records
	// Chance does not explain a larger gap: the files hold something that the sample did not show.
	const standardErrors = 5
	if math.Abs(gap) >= standardErrors*math.Sqrt(variance+run*run) {
		t.unexplained = gap / (mean * records)
		return
	}
	deviation := math.Sqrt(spread / records)
	low, high := -1.0, 1.0
	for range 24 {
		tilt := (low + high) / 2
		if t.meanBytes(tilt, mean, deviation)*records < float64(t.TextBytes) {
			low = tilt
		} else {
			high = tilt
		}
	}
	for i := range t.Rows {
		t.Rows[i].Weight = t.Rows[i].tilted(low, mean, deviation)
	}
	t.scaleWeights()
}

// tilted is the row's weight, raised for a long row and lowered for a short one if tilt is above 0.
func (r *Row) tilted(tilt, mean, deviation float64) float64 {
	return r.Weight * max(0.1, 1+tilt*(float64(r.Record.Bytes)-mean)/deviation)
}

func (t *Table) meanBytes(tilt, mean, deviation float64) float64 {
	var weights, bytes float64
	for i := range t.Rows {
		weight := t.Rows[i].tilted(tilt, mean, deviation)
		weights += weight
		bytes += weight * float64(t.Rows[i].Record.Bytes)
	}
	return bytes / weights
}

func (t *Table) scaleWeights() {
	var sum float64
	for _, row := range t.Rows {
		sum += row.Weight
	}
	for i := range t.Rows {
		t.Rows[i].Weight *= float64(t.Records) / sum
	}
}

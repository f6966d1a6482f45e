package measure

// Approximation is an estimated weight. Bytes is always exact.
type Approximation struct {
	// Exact is set when everything was small enough to count; the bounds are then equal.
	Exact     bool  `json:"exact"`
	Bytes     int64 `json:"bytes"`
	Lines     int64 `json:"lines,omitempty"`
	Records   int64 `json:"records"`
	BytesRead int64 `json:"bytes_read"`
	// Interval is nil when no honest bound can be given.
	*Interval
}

// Interval is a 95% interval for a number of records.
type Interval struct {
	Low  int64 `json:"records_low"`
	High int64 `json:"records_high"`
}

// FileEstimate is the estimate of one file. Approximation is nil unless Status is ok.
type FileEstimate struct {
	Outcome
	*Approximation
}

// EstimateTotal covers the files that were estimated, and leaves out the Failed ones. Files
// includes both. Approximation is nil when no file was estimated.
type EstimateTotal struct {
	Files  int `json:"files"`
	Failed int `json:"failed"`
	*Approximation
}

// Estimates is the result of [Estimate].
type Estimates struct {
	Files []FileEstimate `json:"files"`
	Total EstimateTotal  `json:"total"`
}

// Package feed has the rules for files that arrive again and again: the dates in their names, when they are
// due, and whether a delivery is as expected. It does no I/O and reads no clock.
package feed

import "time"

// Delivery is what the rules need to know of the files that arrived together.
type Delivery struct {
	// Date is "" unless the source's path has a date in it.
	Date Date
	// ModifiedAt is the time of its newest file, and SeenAt that of its first count.
	ModifiedAt, SeenAt time.Time
	Files              int
	Bytes, Records     int64
	// AlreadyThere is set if it came before the source named it, so that SeenAt is not when it came.
	AlreadyThere bool
	// Layouts are loaded only where they are compared.
	Layouts []Layout
	// Digest stands for the content, whatever the files' names: see [Hashes]. It is "" if unknown.
	Digest string
	// Faults are those that were found when it was judged.
	Faults []Fault
}

// Kind is a way in which a feed can go wrong.
type Kind string

// The kinds, as they are stored.
const (
	Late           Kind = "late"
	Smaller        Kind = "smaller"
	Larger         Kind = "larger"
	ColumnsChanged Kind = "columns_changed"
	FormatChanged  Kind = "format_changed"
	Duplicate      Kind = "duplicate"
	Failed         Kind = "failed"
)

// Kinds lists them all.
var Kinds = []Kind{Late, Smaller, Larger, ColumnsChanged, FormatChanged, Duplicate, Failed}

// Fault is one broken expectation.
type Fault struct {
	Kind Kind `json:"code"`
	// Message says what is wrong and gives the figures. It holds no path and nothing from a file, so an alert can carry it.
	Message string `json:"message"`
	// Detail names the files and columns.
	Detail string `json:"detail,omitempty"`
}

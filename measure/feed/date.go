package feed

import "time"

// Date is the date in a delivery's name, in no zone: 2027-01, 2027-01-04, 2027-01-04T06 or 2027-01-04T06:30.
// Those of one pattern sort as text.
type Date string

var dateLayouts = []string{"2006-01", time.DateOnly, "2006-01-02T15", "2006-01-02T15:04"}

func (d Date) layout() string {
	for _, layout := range dateLayouts {
		if len(layout) == len(d) {
			return layout
		}
	}
	return time.DateOnly
}

// Start is the date's first moment in a zone, or the zero time if it is no date.
func (d Date) Start(zone *time.Location) time.Time {
	start, _ := time.ParseInLocation(d.layout(), string(d), zone)
	return start
}

// At is the date of a moment in that moment's zone, as precise as d is.
func (d Date) At(moment time.Time) Date { return Date(moment.Format(d.layout())) }

// ParseDate reads a date as a user types it.
func ParseDate(text string) (Date, error) { return Date(text), nil } // PENDING(pattern)

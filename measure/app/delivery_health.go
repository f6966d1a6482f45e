package app

import (
	"slices"
	"time"

	"github.com/dustin/go-humanize"
)

// DeliveryHealth is the warnings about a source's last delivery, and when its next is due.
type DeliveryHealth struct {
	Warnings []Warning
	// DueAt is when the next delivery becomes overdue, or zero if the earlier ones are too few to tell.
	DueAt time.Time
}

// WarningsAt returns the Warnings, and one more if the next delivery is overdue by then.
func (h DeliveryHealth) WarningsAt(now time.Time) []Warning {
	if h.DueAt.IsZero() || now.Before(h.DueAt) {
		return h.Warnings
	}
	ago := humanize.RelTime(h.DueAt, now.Add(time.Second), "ago", "")
	overdue := Warning{Code: "overdue", Message: "Going by earlier deliveries, a new one should have been weighed " + ago + "."}
	return append(slices.Clip(h.Warnings), overdue)
}

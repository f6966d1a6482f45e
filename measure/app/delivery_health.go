package app

import (
	"slices"
	"time"

	"github.com/dustin/go-humanize"
)

const overdueCode = "overdue"

// DeliveryHealth is the warnings about a source's last delivery, and when its next is due.
type DeliveryHealth struct {
	Warnings []Warning
	// DueAt is when the next delivery becomes overdue, or zero if that is neither set nor learnt.
	DueAt time.Time
}

// WarningsAt returns the Warnings, and one more if the next delivery is overdue by then.
func (h DeliveryHealth) WarningsAt(now time.Time) []Warning {
	if h.DueAt.IsZero() || now.Before(h.DueAt) {
		return h.Warnings
	}
	ago := humanize.RelTime(h.DueAt, now.Add(time.Second), "ago", "")
	overdue := Warning{Code: overdueCode, Message: "A new delivery should have been weighed " + ago + "."}
	return append(slices.Clip(h.Warnings), overdue)
}

// IsCoveredBy reports whether an unresolved incident of the warning's source is about the same fault.
func (w Warning) IsCoveredBy(i Incident) bool {
	if w.Code == overdueCode {
		return i.DeliveryID == 0
	}
	return string(i.Kind) == w.Code && i.Message == w.Message
}

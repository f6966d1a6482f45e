package feed

import "time"

// Due is a time by which a delivery must have landed.
type Due struct {
	At time.Time
	// Date is the date that the delivery should have, or "" if the source has no dates.
	Date Date
	// Learnt is set if it comes from the earlier deliveries, and not from [Expect.Due].
	Learnt bool
}

// NextDue is the first due time that the deliveries, given oldest first, have not met; it may be in the past.
// A time before since, when the source or its schedule was set, does not count. At is zero if nothing is known to be due.
func (e Expect) NextDue(history []Delivery, dated bool, since time.Time) Due { return Due{} } // PENDING(expect)

// Missing returns the dates that are due between the first and last of the given ones, which are sorted, and are not among them.
func (e Expect) Missing(dates []Date) []Date { return nil } // PENDING(expect)

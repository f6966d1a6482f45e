package feed

import (
	"cmp"
	"slices"
	"time"
)

const (
	// recentArrivals is how many deliveries show a feed's present habit.
	recentArrivals = 15
	// togetherWithin is the most time between deliveries that came together.
	togetherWithin = 4 * time.Minute
	// maxTogether is the most deliveries that a feed sends at once, as on the day after a long weekend. More were copied in.
	maxTogether = 4
)

// arrival is when a delivery came.
type arrival struct {
	date Date
	at   time.Time
	// modifiedAt may be long before at, or after it.
	modifiedAt time.Time
	// isCopied is set if it was copied in with many others, so that at says nothing of the feed's habits.
	isCopied bool
}

// arrivalsOf takes a delivery to have come when it was first counted, since a copy can keep an old modification
// time. Those that were found waiting go by their modification times.
func arrivalsOf(history []Delivery, dated bool) []arrival {
	arrivals := make([]arrival, 0, len(history))
	for i, d := range history {
		if dated && precisionOf(d.Date) == 0 {
			continue // It is from before the path had a date.
		}
		// With no dates the last one's time is what meets a due time, however old its files look.
		isTimed := !dated && i+1 == len(history)
		wasWaiting := d.AlreadyThere || !isTimed && i > 0 && d.SeenAt.Sub(history[i-1].SeenAt) < togetherWithin
		if i+1 < len(history) {
			next := history[i+1]
			wasWaiting = wasWaiting || next.SeenAt.Sub(d.SeenAt) < togetherWithin ||
				next.ModifiedAt.After(d.ModifiedAt) && next.ModifiedAt.Before(d.SeenAt)
		}
		a := arrival{date: d.Date, at: d.SeenAt, modifiedAt: d.ModifiedAt}
		if wasWaiting && d.ModifiedAt.Before(d.SeenAt) {
			a.at = d.ModifiedAt
		}
		arrivals = append(arrivals, a)
	}
	if !dated {
		slices.SortStableFunc(arrivals, func(a, b arrival) int { return a.at.Compare(b.at) })
	} else if len(arrivals) > 0 {
		precision := precisionOf(arrivals[len(arrivals)-1].date)
		slices.SortStableFunc(arrivals, func(a, b arrival) int { return cmp.Compare(a.date, b.date) })
		arrivals = slices.DeleteFunc(arrivals, func(a arrival) bool { return precisionOf(a.date) != precision })
	}
	for _, group := range groupsOf(arrivals) {
		for i := range group {
			group[i].isCopied = len(group) > maxTogether || len(group) == len(arrivals)
		}
	}
	return arrivals
}

// groupsOf cuts arrivals into those that came together.
func groupsOf(arrivals []arrival) (groups [][]arrival) {
	start := 0
	for i := range arrivals {
		if i+1 == len(arrivals) || arrivals[i+1].at.Sub(arrivals[i].at).Abs() >= togetherWithin {
			groups = append(groups, arrivals[start:i+1])
			start = i + 1
		}
	}
	return groups
}

// month is the precision of a date such as 2027-01.
const month = 31 * day

// precisionOf is the longest time that a date can stand for, or 0 if it is no date.
func precisionOf(d Date) time.Duration {
	if d.Start(time.UTC).IsZero() {
		return 0
	}
	switch len(d) {
	case len("2006-01"):
		return month
	case len("2006-01-02"):
		return day
	case len("2006-01-02T15"):
		return time.Hour
	default:
		return time.Minute
	}
}

// wall is the start of the arrival's date, as a wall time.
func (a arrival) wall() time.Time { return a.date.Start(time.UTC) }

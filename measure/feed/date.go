package feed

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
)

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

// Swapped has the day in place of the month, and the month in place of the day. It may be no date.
func (d Date) Swapped() Date {
	if len(d) < len(time.DateOnly) {
		return d
	}
	return d[:5] + d[8:10] + "-" + d[5:7] + d[10:]
}

// ParseDate reads a date as a user types it, in any spelling that {date} stands for. It refuses one that
// can be read in two ways.
func ParseDate(text string) (Date, error) {
	text = strings.Join(strings.Fields(text), " ")
	var best []scanned
	scanUsual(text, numbers{}, func(s scanned) {
		if s.length == len(text) && s.rank < yearRank {
			best = keepBest(best, s, func(s scanned) int { return s.rank })
		}
	})
	var dates []string
	for _, s := range best {
		if date := string(s.numbers.date()); date != "" && !slices.Contains(dates, date) {
			dates = append(dates, date)
		}
	}
	switch {
	case len(dates) == 1:
		return Date(dates[0]), nil
	case len(dates) > 1:
		return "", fmt.Errorf("%q could be %s; write the one that you mean", text, english.WordSeries(dates, "or"))
	case len(best) > 0:
		return "", fmt.Errorf("%q is not in the calendar", text)
	default:
		return "", fmt.Errorf("%q is not a date; write it as 2027-01-04, 2027-01-04T06:30 or 2027-01, with no zone", text)
	}
}

// keepBest adds to a list that has only the items of the lowest rank.
func keepBest[T any](best []T, next T, rank func(T) int) []T {
	switch {
	case len(best) == 0 || rank(next) == rank(best[0]):
		return append(best, next)
	case rank(next) < rank(best[0]):
		return append(best[:0], next)
	default:
		return best
	}
}

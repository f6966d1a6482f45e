package app

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
)

const (
	// recentDeliveries is how many earlier deliveries show what is usual: two weeks of nightly ones.
	recentDeliveries = 14
	// warningFactor is how many times smaller or larger than usual a delivery must be to get a warning.
	warningFactor = 2
	// Predicting the next delivery takes minGaps intervals of at least shortestGap between earlier ones.
	// Shorter intervals come from someone editing the files.
	minGaps     = 3
	shortestGap = 5 * time.Minute
)

// Delivery is one version of a source's files, counted whole.
type Delivery struct {
	ID int64 `json:"id"`
	// Date is "" unless the source's path has one.
	Date feed.Date `json:"date,omitempty"`
	// Version is equal for files with the same paths, sizes and modification times.
	Version string `json:"-"`
	// RunID is the last run that counted it.
	RunID int64 `json:"run_id"`
	// ModifiedAt is the time of its newest file, and SeenAt that of its first count.
	ModifiedAt time.Time `json:"modified_at"`
	SeenAt     time.Time `json:"seen_at"`
	Files      int       `json:"files"`
	Bytes      int64     `json:"bytes"`
	Records    int64     `json:"records"`
	// Change is nil for the first delivery.
	Change     *Change     `json:"change,omitempty"`
	Warnings   []Warning   `json:"warnings,omitempty"`
	ColumnSets []ColumnSet `json:"-"`
}

// Change is the difference between a delivery and the one before it.
type Change struct {
	Bytes   int64 `json:"bytes"`
	Records int64 `json:"records"`
}

// Warning is something unusual about a delivery.
type Warning struct {
	// Code is smaller, larger, columns_changed or overdue.
	Code    string `json:"code"`
	Message string `json:"message"`
}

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
	overdue := Warning{"overdue", "Going by earlier deliveries, a new one should have been weighed " + ago + "."}
	return append(slices.Clip(h.Warnings), overdue)
}

// newDelivery describes a count in which no file failed.
func newDelivery(count Count, files []weight.FileCount) Delivery {
	d := Delivery{RunID: count.RunID, SeenAt: count.TakenAt, Files: len(files), ColumnSets: columnSetsOf(files)}
	if count.Total.Weight != nil {
		d.Bytes, d.Records = count.Total.Bytes, count.Total.Records
	}
	// Unlike a fingerprint, a delivery's version stays the same after a change of setting, owner or mount.
	version := newDigest()
	var newest int64
	for i, file := range files {
		if i == 0 || file.File() != files[i-1].File() {
			id := file.Identity
			version.quoted(file.File()).text(" ").number(id.SizeBytes).text(" ").number(id.ModifiedNS).endLine()
			newest = max(newest, id.ModifiedNS)
		}
	}
	d.Version = version.String()
	d.ModifiedAt = time.Unix(0, newest)
	return d
}

// Assess compares a delivery with the earlier ones, given oldest first. Only the last needs its ColumnSets.
func (d Delivery) Assess(earlier []Delivery) (health DeliveryHealth) {
	if len(earlier) == 0 {
		return health
	}
	warning := d.unusual(earlier, func(d Delivery) int64 { return d.Records },
		func(n int64) string { return wording.Plural(n, "record") })
	if warning == nil {
		warning = d.unusual(earlier, func(d Delivery) int64 { return d.Bytes },
			func(n int64) string { return humanize.Bytes(uint64(n)) })
	}
	if warning != nil {
		health.Warnings = append(health.Warnings, *warning)
	}
	change := describeColumnChange(earlier[len(earlier)-1].ColumnSets, d.ColumnSets)
	if change != "" {
		health.Warnings = append(health.Warnings, Warning{"columns_changed", change})
	}
	health.DueAt = d.nextDue(earlier)
	return health
}

// unusual warns if one figure of a delivery is far from its median, and otherwise returns nil.
func (d Delivery) unusual(earlier []Delivery, figure func(Delivery) int64, show func(int64) string) *Warning {
	figures := make([]int64, len(earlier))
	for i, delivery := range earlier {
		figures[i] = figure(delivery)
	}
	this := figure(d)
	last := figures[len(figures)-1]
	usual := median(figures)
	warn := func(code string) *Warning {
		return &Warning{code, fmt.Sprintf("Far %s than usual: %s, against %s.", code, show(this), show(usual))}
	}
	switch {
	case this*warningFactor < usual:
		return warn("smaller")
	// A folder that keeps its earlier deliveries grows past twice its median without any sudden jump.
	case this > usual*warningFactor && this > last*warningFactor:
		return warn("larger")
	default:
		return nil
	}
}

// nextDue is when the next delivery is late: after the longest recent gap, such as a weekend, plus half
// the usual gap.
func (d Delivery) nextDue(earlier []Delivery) time.Time {
	var gaps []time.Duration
	later := d
	for _, delivery := range slices.Backward(earlier) {
		gap := later.ModifiedAt.Sub(delivery.ModifiedAt)
		if gap >= shortestGap && gap < math.MaxInt64/4 {
			gaps = append(gaps, gap)
		}
		later = delivery
	}
	if len(gaps) < minGaps {
		return time.Time{}
	}
	// The gap starts at SeenAt, since a copied file can arrive long after its modification time.
	return d.SeenAt.Add(slices.Max(gaps) + median(gaps)/2)
}

func median[N ~int64](values []N) N {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

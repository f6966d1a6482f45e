package app

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/weighbridge/weighbridge/measure/weight"
)

const (
	// recentDeliveries is how many earlier deliveries show what is usual: two weeks of nightly ones.
	recentDeliveries = 14
	// farFactor is how many times smaller or larger than usual a delivery must be to get a warning.
	farFactor = 2
	// A rhythm takes so many gaps between deliveries, and gaps this long; quicker ones are someone's edits.
	minGaps     = 3
	shortestGap = 5 * time.Minute
)

// Delivery is one version of a source's files, counted whole.
type Delivery struct {
	ID int64 `json:"id"`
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

// Change is the difference from the delivery before.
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

// DeliveryHealth is what a source's deliveries say of it now.
type DeliveryHealth struct {
	// Warnings are about the last delivery.
	Warnings []Warning
	// DueAt is when the next will be overdue, or zero if they have no rhythm.
	DueAt time.Time
}

// WarningsAt adds to Warnings one for an overdue delivery.
func (o DeliveryHealth) WarningsAt(now time.Time) []Warning {
	if o.DueAt.IsZero() || now.Before(o.DueAt) {
		return o.Warnings
	}
	return append(slices.Clip(o.Warnings), Warning{"overdue",
		"Going by earlier deliveries, a new one should have been weighed " + humanize.RelTime(o.DueAt, now.Add(time.Second), "ago", "") + "."})
}

// newDelivery describes a count in which no file failed.
func newDelivery(count Count, files []weight.FileCount) Delivery {
	d := Delivery{RunID: count.RunID, SeenAt: count.TakenAt, Files: len(files), ColumnSets: columnSetsOf(files)}
	if weight := count.Total.Weight; weight != nil {
		d.Bytes, d.Records = weight.Bytes, weight.Records
	}
	// Unlike a fingerprint, this outlasts a change of setting, of owner or of mount.
	version := newDigest()
	var newest int64
	for i, file := range files {
		if i == 0 || file.File() != files[i-1].File() {
			version.quoted(file.File()).text(" ").number(file.Identity.SizeBytes).text(" ").number(file.Identity.ModifiedNS).endLine()
			newest = max(newest, file.Identity.ModifiedNS)
		}
	}
	d.Version, d.ModifiedAt = version.String(), time.Unix(0, newest)
	return d
}

// Assess sets a delivery against those before it, oldest first. Only the last of them needs its Layouts.
func (d Delivery) Assess(earlier []Delivery) (outlook DeliveryHealth) {
	if len(earlier) == 0 {
		return outlook
	}
	warning := d.unusual(earlier, func(d Delivery) int64 { return d.Records },
		func(n int64) string { return humanize.Comma(n) + " records" })
	if warning == nil {
		warning = d.unusual(earlier, func(d Delivery) int64 { return d.Bytes },
			func(n int64) string { return humanize.Bytes(uint64(n)) })
	}
	if warning != nil {
		outlook.Warnings = append(outlook.Warnings, *warning)
	}
	if change := describeColumnChange(earlier[len(earlier)-1].ColumnSets, d.ColumnSets); change != "" {
		outlook.Warnings = append(outlook.Warnings, Warning{"columns_changed", change})
	}
	outlook.DueAt = d.nextDue(earlier)
	return outlook
}

func (d Delivery) unusual(earlier []Delivery, figure func(Delivery) int64, show func(int64) string) *Warning {
	figures := make([]int64, len(earlier))
	for i, delivery := range earlier {
		figures[i] = figure(delivery)
	}
	this, last, usual := figure(d), figures[len(figures)-1], median(figures)
	warn := func(code string) *Warning {
		return &Warning{code, fmt.Sprintf("Far %s than usual: %s, against %s.", code, show(this), show(usual))}
	}
	switch {
	case this*farFactor < usual:
		return warn("smaller")
	// A folder that keeps its earlier deliveries outgrows its median by small steps.
	case this > usual*farFactor && this > last*farFactor:
		return warn("larger")
	default:
		return nil
	}
}

// nextDue allows the longest recent gap, such as a weekend, and half the usual gap on top.
func (d Delivery) nextDue(earlier []Delivery) time.Time {
	var gaps []time.Duration
	later := d
	for _, delivery := range slices.Backward(earlier) {
		if gap := later.ModifiedAt.Sub(delivery.ModifiedAt); gap >= shortestGap && gap < math.MaxInt64/4 {
			gaps = append(gaps, gap)
		}
		later = delivery
	}
	if len(gaps) < minGaps {
		return time.Time{}
	}
	// From when it was seen, since a copy can arrive long after the time that it bears.
	return d.SeenAt.Add(slices.Max(gaps) + median(gaps)/2)
}

func median[N ~int64](values []N) N {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

package app

import (
	"path/filepath"
	"strings"
	"time"

	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Delivery is the files that arrived together: for a dated path, those of one date.
type Delivery struct {
	// ID stays the same when a date is sent again.
	ID int64
	// Date is "" unless the source's path has one.
	Date feed.Date
	// RunID is the last run that counted it, or 0 if that run has been pruned.
	RunID int64
	// ModifiedAt is the time of its newest file. SeenAt is that of its first count, and CountedAt that of
	// the first count of its present content.
	ModifiedAt, SeenAt, CountedAt time.Time
	// Files counts each sheet or member, and Parts only the files that hold them. Parts is 0 if it is not known.
	Files, Parts int
	// Bytes and Records mean nothing if there is a Failure.
	Bytes, Records int64
	// Failure says why the files could not be weighed, or have not landed. Cause says it with no path.
	Failure string
	Cause   storage.Status
	// InDoubt is set if another plausible reading of a file would give another count.
	InDoubt bool
	// AlreadyThere is set if the files were there before the source named them. Only the latest of those is judged.
	AlreadyThere bool
	// EarlierPath is set if the source has since been pointed at other files. Such a delivery is only listed.
	EarlierPath bool
	// Cumulative is set if the figures are those of a whole folder, which may hold many deliveries.
	Cumulative bool
	// TotalFiles and TotalRecords are the source's weight with this delivery in it.
	TotalFiles   int
	TotalRecords int64
	Warnings     []Warning
	Layouts      []feed.Layout

	// Version is the [deliveryVersion] of a date's files. Content stays the same when they are only touched.
	Version, Content string
	// Digest is [feed.Delivery.Digest].
	Digest string
	// LandingDigest is set with a Failure. The files are tried again when it changes.
	LandingDigest string

	// Change is set by [Service.Deliveries], if this delivery and the one before it have figures.
	Change *Change
	// Replaces has the IDs of the undated deliveries whose files this one overwrote. It is not stored.
	Replaces []int64
	// counted has the results of its files, from their count until it is stored.
	counted []weight.FileCount
}

// Change is the difference between a delivery and the one before it.
type Change struct {
	Bytes   int64 `json:"bytes"`
	Records int64 `json:"records"`
}

// Warning is a [feed.Fault] as it is stored and shown, or says that a delivery is overdue.
type Warning struct {
	// Code is a [feed.Kind], or overdue.
	Code    string `json:"code"`
	Message string `json:"message"`
	Detail  string `json:"detail,omitempty"`
}

// Text is the message followed by the detail.
func (w Warning) Text() string { return strings.TrimSpace(w.Message + " " + w.Detail) }

// Feed is what the rules of package feed need to know of a delivery.
func (d Delivery) Feed() feed.Delivery {
	var faults []feed.Fault
	for _, w := range d.Warnings {
		faults = append(faults, feed.Fault{Kind: feed.Kind(w.Code), Message: w.Message, Detail: w.Detail})
	}
	return feed.Delivery{
		Date: d.Date, ModifiedAt: d.ModifiedAt, SeenAt: d.SeenAt, Files: d.Files, Bytes: d.Bytes, Records: d.Records,
		Layouts: d.Layouts, Digest: d.Digest, Faults: faults, AlreadyThere: d.AlreadyThere,
	}
}

// newDelivery describes counted files, none of which failed.
func newDelivery(runID int64, files []weight.FileCount) Delivery {
	now, total := time.Now(), weight.SumCounts(files)
	d := Delivery{
		RunID: runID, SeenAt: now, CountedAt: now, Files: len(files), InDoubt: total.InDoubt > 0, Layouts: feed.LayoutsOf(files),
		counted: files,
	}
	if total.Weight != nil {
		d.Bytes, d.Records = total.Bytes, total.Records
	}
	d.TotalFiles, d.TotalRecords = d.Files, d.Records
	var newest int64
	for _, file := range files {
		newest = max(newest, file.Identity.ModifiedNS)
	}
	d.ModifiedAt = time.Unix(0, newest)
	return d
}

// deliveryVersion changes when a date must be counted again: with the names, sizes or times of its files, or with
// a format setting. Unlike a fingerprint, it stays the same after a change of folder, owner or mount.
func deliveryVersion(source Source, entries []storage.Entry) string {
	version := newDigest()
	version.text(fingerprint(source.Format, nil)).endLine()
	for _, e := range entries {
		version.quoted(filepath.Base(e.Path)).text(" ").number(e.Identity.SizeBytes).text(" ").number(e.Identity.ModifiedNS)
		if e.Err != nil {
			version.text(" ", e.Err.Error())
		}
		version.endLine()
	}
	return version.String()
}

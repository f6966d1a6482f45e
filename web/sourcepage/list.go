// Package sourcepage renders the list of sources, and the pages of one source and of one run.
package sourcepage

import (
	"net/url"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/wording"
	"github.com/weighbridge/weighbridge/web"
)

// List is the data of the home page: the totals and one page of the sources.
type List struct {
	// Summary and Sources cover only the sources that match the page's filter. Groups covers all.
	Summary app.Summary
	Groups  []app.Group
	Sources []app.SourceStatus
	// Feeds describes the Sources, by their IDs. Incidents are the newest open ones of all that match.
	Feeds     map[int64]app.FeedOverview
	Incidents app.List[app.Incident]
	Channels  []app.Channel
	Pager     web.Pager
	Snapshot  app.Snapshot
	// SampleBytes is the disk space that the sample data would take.
	SampleBytes    int64
	MaxUploadBytes int64
}

func (d List) totalRecords() string {
	if d.Summary.Total == nil {
		return wording.Absent
	}
	return wording.Approximately(d.Summary.Total)
}

func (d List) totalSize() string {
	if d.Summary.Total == nil {
		return wording.Absent
	}
	return wording.Size(d.Summary.Total.Bytes)
}

func (d List) unweighed() int {
	return d.Summary.Sources - d.Summary.Counted - d.Summary.Estimated
}

// omissionsNote says which sources the totals leave out, and is "" if they are complete.
func (d List) omissionsNote() string {
	var parts []string
	if d.unweighed() > 0 {
		parts = append(parts, wording.Plural(d.unweighed(), "source"))
	}
	if d.Summary.Partial > 0 {
		parts = append(parts, "part of "+wording.Plural(d.Summary.Partial, "source"))
	}
	if len(parts) == 0 {
		return ""
	}
	return "Leaves out " + strings.Join(parts, " and ")
}

// caveatsNote says how many of the sources in the totals are stale or in doubt, and is "" if none is.
func (d List) caveatsNote() string {
	a := d.Summary.Attention
	var parts []string
	if a.Stale > 0 {
		parts = append(parts, wording.Plural(a.Stale, "stale source"))
	}
	if a.InDoubt > 0 {
		parts = append(parts, wording.Plural(a.InDoubt, "source")+" in doubt")
	}
	if len(parts) == 0 {
		return ""
	}
	return "Includes " + strings.Join(parts, " and ")
}

func (d List) breakdown() string {
	sum := d.Summary
	return wording.Breakdown(
		wording.Category{N: sum.Counted - sum.PartlyCounted, Label: "counted"},
		wording.Category{N: sum.Estimated - (sum.Partial - sum.PartlyCounted), Label: "estimated"},
		wording.Category{N: sum.Partial, Label: "partly failed"},
		wording.Category{N: sum.Failed, Label: "failed"},
		wording.Category{N: d.unweighed() - sum.Failed, Label: "not weighed"},
	)
}

func (d List) attentionCount() string {
	switch {
	case d.Summary.Attention.Sources > 0:
		return wording.Plural(d.Summary.Attention.Sources, "source")
	case d.unweighed() == d.Summary.Sources:
		return wording.Absent
	case d.unweighed() > 0:
		return "None so far"
	default:
		return "Nothing"
	}
}

// allClear says what it is that needs no attention, and what has not been looked at.
func (d List) allClear() string {
	switch unweighed := d.unweighed(); unweighed {
	case d.Summary.Sources:
		return "Nothing has been checked yet"
	case 0:
		return "No failures, waits or warnings"
	default:
		return "No failures, waits or warnings, with " + wording.Plural(unweighed, "source") + " not checked yet"
	}
}

func (d List) hasStrips() bool {
	return slices.ContainsFunc(d.Sources, func(s app.SourceStatus) bool { return len(d.Feeds[s.ID].Strip) > 0 })
}

// attentionLink is a count such as "3 failed", which links to the list filtered to those sources.
type attentionLink struct {
	web.Badge
	href string
}

func (d List) attentionLinks() (found []attentionLink) {
	add := func(n int, words, tone, status string) {
		if n > 0 {
			href := web.WithQuery(url.URL{Path: "/"}, "q", d.Pager.Query("q"), "group", d.Pager.Query("group"), "status", status)
			found = append(found, attentionLink{web.Badge{Label: wording.Number(n) + " " + words, Tone: tone}, href})
		}
	}
	a := d.Summary.Attention
	add(a.Incidents, "with incidents", "bad", "incident")
	add(a.Failed, "failed", "bad", "failed")
	add(a.Stale, "stale", "warn", "stale")
	add(a.InDoubt, "in doubt", "warn", "in_doubt")
	if a.Incidents < a.Sources { // Otherwise each of them has an incident, which says the same.
		add(a.Warned, "with warnings", "warn", "warned")
	}
	add(a.Waiting, "waiting", "warn", "waiting")
	add(a.Stopped, "stopped", "idle", "stopped")
	return found
}

package web

import (
	"net/url"
	"strings"

	"github.com/weighbridge/weighbridge/measure/app"
)

// Dashboard is the first page.
type Dashboard struct {
	// Summary and Sources follow the filter in the address of Pager; Groups do not.
	Summary app.Summary
	Groups  []app.Group
	Sources []app.SourceStatus
	Pager   Pager
	Now     app.Snapshot
	// SampleBytes is the disk space that the sample data would take.
	SampleBytes    int64
	MaxUploadBytes int64
}

func (d Dashboard) totalRecords() string {
	if d.Summary.Total == nil {
		return absent
	}
	return approximately(*d.Summary.Total)
}

func (d Dashboard) totalSize() string {
	if d.Summary.Total == nil {
		return absent
	}
	return size(d.Summary.Total.Bytes)
}

func (d Dashboard) unweighed() int {
	return d.Summary.Sources - d.Summary.Counted - d.Summary.Estimated
}

// omissions says what the totals leave out, or is "".
func (d Dashboard) omissions() string {
	var parts []string
	if n := d.unweighed(); n > 0 {
		parts = append(parts, plural(n, "source"))
	}
	if n := d.Summary.Partial; n > 0 {
		parts = append(parts, "part of "+plural(n, "source"))
	}
	if len(parts) == 0 {
		return ""
	}
	return "Leaves out " + strings.Join(parts, " and ")
}

func (d Dashboard) breakdown() string {
	sum := d.Summary
	return tallied(tally{sum.Counted, "counted"}, tally{sum.Estimated, "estimated"}, tally{sum.Failed, "failed"}, tally{d.unweighed() - sum.Failed, "not weighed"})
}

func (d Dashboard) attentionCount() string {
	if d.Summary.Attention.Sources == 0 {
		return "Nothing"
	}
	return plural(d.Summary.Attention.Sources, "source")
}

// concern leads to the sources that need one kind of attention.
type concern struct {
	badge
	href string
}

func (d Dashboard) concerns() (found []concern) {
	add := func(n int, words, tone, status string) {
		if n > 0 {
			href := withQuery(url.URL{Path: "/"}, "q", d.Pager.param("q"), "group", d.Pager.param("group"), "status", status)
			found = append(found, concern{badge{number(n) + " " + words, tone}, href})
		}
	}
	a := d.Summary.Attention
	add(a.Failed, "failed", "bad", "failed")
	add(a.Warned, "with warnings", "warn", "warned")
	add(a.Waiting, "waiting", "warn", "waiting")
	add(a.Stopped, "stopped", "idle", "stopped")
	return found
}

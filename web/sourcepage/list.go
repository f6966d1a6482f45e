package sourcepage

import (
	"net/url"
	"strings"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/wording"
	"github.com/weighbridge/weighbridge/web"
)

// List is the first page.
type List struct {
	// Summary and Sources follow the filter in the address of Pager; Groups do not.
	Summary  app.Summary
	Groups   []app.Group
	Sources  []app.SourceStatus
	Pager    web.Pager
	Snapshot app.Snapshot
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

// omissions says what the totals leave out, or is "".
func (d List) omissions() string {
	var parts []string
	if n := d.unweighed(); n > 0 {
		parts = append(parts, wording.Plural(n, "source"))
	}
	if n := d.Summary.Partial; n > 0 {
		parts = append(parts, "part of "+wording.Plural(n, "source"))
	}
	if len(parts) == 0 {
		return ""
	}
	return "Leaves out " + strings.Join(parts, " and ")
}

func (d List) breakdown() string {
	sum := d.Summary
	return wording.Breakdown(wording.Category{N: sum.Counted, Label: "counted"}, wording.Category{N: sum.Estimated, Label: "estimated"}, wording.Category{N: sum.Failed, Label: "failed"}, wording.Category{N: d.unweighed() - sum.Failed, Label: "not weighed"})
}

func (d List) attentionCount() string {
	if d.Summary.Attention.Sources == 0 {
		return "Nothing"
	}
	return wording.Plural(d.Summary.Attention.Sources, "source")
}

// concern leads to the sources that need one kind of attention.
type concern struct {
	web.Badge
	href string
}

func (d List) concerns() (found []concern) {
	add := func(n int, words, tone, status string) {
		if n > 0 {
			href := web.WithQuery(url.URL{Path: "/"}, "q", d.Pager.Query("q"), "group", d.Pager.Query("group"), "status", status)
			found = append(found, concern{web.Badge{Label: wording.Number(n) + " " + words, Tone: tone}, href})
		}
	}
	a := d.Summary.Attention
	add(a.Failed, "failed", "bad", "failed")
	add(a.Warned, "with warnings", "warn", "warned")
	add(a.Waiting, "waiting", "warn", "waiting")
	add(a.Stopped, "stopped", "idle", "stopped")
	return found
}

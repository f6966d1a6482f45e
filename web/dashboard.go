package web

import (
	"strings"

	"github.com/weighbridge/weighbridge/measure/runs"
)

// Dashboard is the first page.
type Dashboard struct {
	// Summary and Sources follow the filter in the address of Pager; Groups do not.
	Summary runs.Summary
	Groups  []runs.Group
	Sources []runs.Standing
	Pager   Pager
	Now     runs.Snapshot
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
	var parts []string
	add := func(n int, word string) {
		if n > 0 {
			parts = append(parts, unbroken(number(n)+" "+word))
		}
	}
	add(d.Summary.Counted, "counted")
	add(d.Summary.Estimated, "estimated")
	add(d.Summary.Failed, "failed")
	add(d.unweighed()-d.Summary.Failed, "not weighed")
	return strings.Join(parts, " · ")
}

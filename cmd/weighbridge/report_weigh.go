package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/report"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// weighedFiles are some files' estimates and counts. With no counts, the estimates are their weights.
type weighedFiles struct {
	estimates []weight.FileEstimate
	counts    []weight.FileCount
	// sampled is the total of the estimates, if they were taken together.
	sampled *weight.EstimateTotal
}

// weighForReport fills in the sources and their total.
func (f *reportFlags) weighForReport(cmd *cobra.Command, paths []string, opts measure.Options, in *report.Input) (weighedFiles, error) {
	// The names in a list may be missing or repeated, so files are traced to a source by its place.
	for i := range opts.Sources {
		opts.Sources[i].Name = strconv.Itoa(i)
	}
	all, err := f.weighBoth(cmd, paths, opts)
	if err != nil {
		return all, err
	}
	if f.estimate {
		in.Total = all.sampled.Approximation
	} else if w := weight.SumCounts(all.counts).Weight; w != nil {
		in.Total = &weight.Approximation{Exact: true, Bytes: w.Bytes, ExpandedBytes: w.ExpandedBytes, Records: w.Records}
	}
	rows := all.byRow()
	var loose []string
	for _, file := range all.outcomes() {
		if file.Source == "" {
			loose = append(loose, file.Path)
		}
	}
	slices.Sort(loose)
	loose = slices.Compact(loose)
	// Names without it stay the same when each delivery comes in a folder of its own.
	folder := storage.CommonFolder(loose)
	for _, path := range loose {
		name := strings.TrimPrefix(path, folder)
		if path == measure.StdinPath {
			name = "standard input"
		}
		in.Sources = append(in.Sources, rows[rowKey{path: path}].source(name, "", path))
	}
	shared := map[storage.Identity]bool{}
	for i, listed := range f.listed {
		alone := opts
		alone.Sources = opts.Sources[i : i+1]
		own := rows[rowKey{source: opts.Sources[i].Name}]
		// A file is weighed once, for the first source that has it. The others' rows need it too.
		taken, err := own.lacks(cmd.Context(), alone)
		if err == nil && len(taken) > 0 {
			own, err = f.weighBoth(cmd, nil, alone)
		}
		if err != nil {
			return all, err
		}
		for _, entry := range taken {
			if entry.Err == nil {
				shared[entry.Identity] = true
			}
		}
		in.Sources = append(in.Sources, own.source(cmp.Or(listed.Name, filepath.Base(listed.Path)), listed.Group, listed.Path))
	}
	in.SharedFiles = len(shared)
	return all, nil
}

// weighBoth estimates and then counts, so that the report can set one against the other.
func (f *reportFlags) weighBoth(cmd *cobra.Command, paths []string, opts measure.Options) (w weighedFiles, err error) {
	if f.estimate || !slices.Contains(paths, measure.StdinPath) {
		estimates, err := weigh(cmd.Context(), paths, opts, measure.Estimate)
		if w.estimates, w.sampled = estimates.Files, &estimates.Total; err != nil || f.estimate {
			return w, err
		}
	}
	counts, err := countWithProgress(cmd, paths, opts)
	w.counts = counts.Files
	return w, err
}

// rowKey has the name given to a listed source, or else the path of a file.
type rowKey struct{ source, path string }

func keyOf(file weight.Outcome) rowKey {
	if file.Source != "" {
		return rowKey{source: file.Source}
	}
	return rowKey{path: file.Path}
}

func (w weighedFiles) byRow() map[rowKey]weighedFiles {
	rows := map[rowKey]weighedFiles{}
	for _, file := range w.estimates {
		row := rows[keyOf(file.Outcome)]
		row.estimates = append(row.estimates, file)
		rows[keyOf(file.Outcome)] = row
	}
	for _, file := range w.counts {
		row := rows[keyOf(file.Outcome)]
		row.counts = append(row.counts, file)
		rows[keyOf(file.Outcome)] = row
	}
	if len(rows) == 1 {
		for key := range rows {
			rows[key] = w
		}
	}
	return rows
}

// lacks lists the files of a source that are not among these.
func (w weighedFiles) lacks(ctx context.Context, source measure.Options) ([]storage.Entry, error) {
	has := map[string]bool{}
	for _, file := range w.outcomes() {
		has[file.File()] = true
	}
	entries, err := measure.List(ctx, nil, source)
	return slices.DeleteFunc(entries, func(entry storage.Entry) bool { return has[entry.Path] }), err
}

func (w weighedFiles) outcomes() []weight.Outcome {
	if len(w.counts) > 0 {
		return countWeighing(measure.Counts{Files: w.counts}).outcomes
	}
	return estimateWeighing(measure.Estimates{Files: w.estimates}).outcomes
}

func (w weighedFiles) planFiles() []plan.File {
	if len(w.counts) > 0 {
		return plan.Counted(w.counts)
	}
	return plan.Estimated(w.estimates)
}

func (w weighedFiles) source(name, group, path string) report.Source {
	now := time.Now()
	s := report.Source{Name: name, Group: group, Path: path, Count: weight.SumCounts(w.counts), CountedAt: now, EstimatedAt: now}
	s.AddFiles(w.outcomes()...)
	// An estimate must not stand in for a count that found the file broken.
	if len(w.counts) > 0 && s.Count.Failed > 0 {
		return s
	}
	totals := make([]weight.EstimateTotal, len(w.estimates))
	for i, file := range w.estimates {
		if totals[i] = (weight.EstimateTotal{Files: 1, Approximation: file.Approximation}); file.Approximation == nil {
			totals[i].Failed = 1
		} else if file.Unopened {
			totals[i].Unopened = 1
		}
	}
	if s.Estimate = weight.SumEstimates(totals...); w.sampled != nil {
		s.Estimate = *w.sampled
	} else if len(totals) == 1 {
		s.Estimate = totals[0]
	}
	s.SameFiles = s.Estimate.Failed == 0 && slices.EqualFunc(w.estimates, w.counts, func(e weight.FileEstimate, c weight.FileCount) bool {
		return e.Path == c.Path && e.Identity == c.Identity
	})
	return s
}

// verdict names the files that failed. Their findings are in the report.
func (w weighedFiles) verdict(stderr io.Writer) error {
	outcomes := w.outcomes()
	files := len(outcomes)
	failed := slices.DeleteFunc(outcomes, func(o weight.Outcome) bool { return o.Status == storage.StatusOK })
	if len(failed) == 0 {
		return nil
	}
	writeNotes(stderr, failed)
	return fmt.Errorf("the report leaves out %s of %s, which could not be weighed", number(int64(len(failed))), plural(int64(files), "file"))
}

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
	"github.com/weighbridge/weighbridge/measure/format/mysqlfolder"
	"github.com/weighbridge/weighbridge/measure/report"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// weighedFiles are the estimates and the counts of the same paths. Either list may be empty.
type weighedFiles struct {
	estimates []weight.FileEstimate
	counts    []weight.FileCount
	// estimateTotal is set if the estimates are all those of one sample.
	estimateTotal *weight.EstimateTotal
}

// weighForReport weighs the paths and the listed sources, and adds a source for each row to the input.
func (f *reportFlags) weighForReport(cmd *cobra.Command, paths []string, opts measure.Options, in *report.Input) (weighedFiles, error) {
	// The names in a list may be missing or repeated, so each source is named by its index.
	for i := range opts.Sources {
		opts.Sources[i].Name = strconv.Itoa(i)
	}
	all, err := f.estimateAndCount(cmd, paths, opts)
	if err != nil {
		return all, err
	}
	if f.estimate {
		in.JointEstimate = all.estimateTotal.Figures()
	}
	rows := all.byRow()
	in.Sources = pathSources(all, rows)
	for i, listed := range f.listed {
		alone := opts
		alone.Sources = opts.Sources[i : i+1]
		own := rows[rowKey{source: opts.Sources[i].Name}]
		// A shared file was weighed only for the first source that has it, but each row must show it.
		isComplete, err := own.covers(cmd.Context(), alone)
		if err == nil && !isComplete {
			own, err = f.estimateAndCount(cmd, nil, alone)
		}
		if err != nil {
			return all, err
		}
		name := cmp.Or(listed.Name, filepath.Base(listed.Path))
		in.Sources = append(in.Sources, own.source(name, listed.Group, listed.Path))
	}
	return all, nil
}

// pathSources makes a source of each file that was given by a path, and not by a list of sources.
func pathSources(all weighedFiles, rows map[rowKey]weighedFiles) []report.Source {
	var paths []string
	for file := range all.results().All() {
		if file.Source == "" {
			paths = append(paths, rowPath(*file))
		}
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)
	// Without their common folder, names stay the same when each delivery comes in a folder of its own.
	folder := storage.CommonFolder(paths)
	sources := make([]report.Source, len(paths))
	for i, path := range paths {
		name := strings.TrimPrefix(path, folder)
		if path == measure.StdinPath {
			name = "standard input"
		}
		sources[i] = rows[rowKey{path: path}].source(name, "", path)
	}
	return sources
}

// estimateAndCount takes both weights, so that the report can compare them. With --estimate it does
// not count, and a pipe, which can be read only once, is only counted.
func (f *reportFlags) estimateAndCount(cmd *cobra.Command, paths []string, opts measure.Options) (weighedFiles, error) {
	var w weighedFiles
	if f.estimate || !slices.Contains(paths, measure.StdinPath) {
		estimates, err := weigh(cmd.Context(), paths, opts, measure.Estimate)
		w = weighedFiles{estimates: estimates.Files, estimateTotal: &estimates.Total}
		if err != nil || f.estimate {
			return w, err
		}
	}
	counts, err := countWithProgress(cmd, paths, opts)
	w.counts = counts.Files
	return w, err
}

// rowKey identifies a row of the report: by the index of a listed source, or else by a file's path.
type rowKey struct{ source, path string }

func rowOf(file weight.Outcome) rowKey {
	if file.Source != "" {
		return rowKey{source: file.Source}
	}
	return rowKey{path: rowPath(file)}
}

// rowPath is the same for all chunks of a table: out/shop.orders for out/shop.orders.00001.sql/shop.orders.
func rowPath(file weight.Outcome) string {
	table := file.Format.Schema + "." + file.Format.Table
	if file.Format.Dump != mysqlfolder.MydumperFormat.Name {
		if file.Status == storage.StatusOK || file.Member == "" {
			return file.Path
		}
		table = filepath.Base(file.Member) // A failure has no format, so only its names can show that it is a chunk.
	}
	folder, chunk := filepath.Split(strings.TrimSuffix(file.Path, "/"+table))
	database, _, hasDatabase := strings.Cut(table, ".")
	isChunk := hasDatabase && strings.HasPrefix(chunk, database+".") && len(mysqlfolder.MydumperFormat.Clues(chunk)) > 0
	if !isChunk {
		return file.Path
	}
	return folder + table
}

func (w weighedFiles) byRow() map[rowKey]weighedFiles {
	rows := map[rowKey]weighedFiles{}
	for _, file := range w.estimates {
		row := rows[rowOf(file.Outcome)]
		row.estimates = append(row.estimates, file)
		rows[rowOf(file.Outcome)] = row
	}
	for _, file := range w.counts {
		row := rows[rowOf(file.Outcome)]
		row.counts = append(row.counts, file)
		rows[rowOf(file.Outcome)] = row
	}
	// An only row has the whole sample, and so can keep the sample's own total.
	if len(rows) == 1 {
		for key := range rows {
			rows[key] = w
		}
	}
	return rows
}

// covers reports whether every file that the options lead to is among these results.
func (w weighedFiles) covers(ctx context.Context, opts measure.Options) (bool, error) {
	weighed := map[string]bool{}
	for file := range w.results().All() {
		weighed[file.File()] = true
	}
	entries, err := measure.List(ctx, nil, opts)
	return !slices.ContainsFunc(entries, func(entry storage.Entry) bool { return !weighed[entry.Path] }), err
}

// results are the counts or, if there are none, the estimates.
func (w weighedFiles) results() weight.Results {
	if len(w.counts) > 0 {
		return weight.Results{Counted: w.counts}
	}
	return weight.Results{Estimated: w.estimates}
}

func (w weighedFiles) source(name, group, path string) report.Source {
	now := time.Now()
	facts := weight.Facts{
		Estimate: w.estimateTotal, EstimatedAt: now, CountedAt: now,
		Outcomes: w.results().Outcomes(),
	}
	if facts.Estimate == nil {
		facts.Estimate = new(weight.SumEstimates(w.estimates))
	}
	if len(w.counts) > 0 {
		estimated := weight.Results{Estimated: w.estimates}.Outcomes()
		facts.Count = new(weight.SumCounts(w.counts))
		facts.SameFiles = slices.Equal(weight.WeighedFiles(estimated), weight.WeighedFiles(facts.Outcomes))
	}
	return report.Source{Name: name, Group: group, Path: path, Current: weight.Decide(facts), Files: w.results()}
}

// reportFailures names the files that failed on stderr, and returns an error if there are any.
func reportFailures(stderr io.Writer, outcomes []weight.Outcome) error {
	failed := slices.DeleteFunc(slices.Clone(outcomes), func(o weight.Outcome) bool { return o.Status == storage.StatusOK })
	if len(failed) == 0 {
		return nil
	}
	writeNotes(stderr, failed)
	return fmt.Errorf("the report leaves out %s of %s, which could not be weighed",
		wording.Number(len(failed)), wording.Plural(len(outcomes), "file"))
}

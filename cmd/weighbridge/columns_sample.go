package main

import (
	"context"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/columns"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/target"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// foundColumns is what the columns command prints.
type foundColumns struct {
	Tables []namedColumns `json:"tables"`
	// outcomes have the findings and the failures.
	outcomes []weight.Outcome
}

// namedColumns is a table, or a file that failed.
type namedColumns struct {
	// Name is the one in a CREATE TABLE.
	Name string `json:"name,omitempty"`
	// Files is how many files, sheets or members the sample stands for.
	Files int `json:"files"`
	columns.Table
}

// findColumns groups files into tables as a plan does.
func findColumns(ctx context.Context, paths []string, opts measure.Options) (found foundColumns, err error) {
	files := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path == measure.StdinPath })
	if len(files) > 0 || len(opts.Sources) > 0 {
		err = found.sampleFiles(ctx, files, opts)
	}
	if err == nil && len(files) < len(paths) {
		err = found.sampleStdin(ctx, opts)
	}
	var described []*namedColumns
	var names []string
	for i := range found.Tables {
		t := &found.Tables[i]
		if t.Error == "" {
			described, names = append(described, t), append(names, t.Name)
		}
	}
	for i, name := range columns.TableNames(names) {
		described[i].Name = name
	}
	return found, err
}

// sampleStdin has no estimate before it, since a pipe can be read only once.
func (f *foundColumns) sampleStdin(ctx context.Context, opts measure.Options) error {
	wanted := measure.RowsWanted{Table: weight.Outcome{Path: measure.StdinPath}, SampleBytes: target.SizeBudget.TableBytes}
	samples, err := columns.Sample(ctx, []measure.RowsWanted{wanted}, opts)
	if err != nil {
		return err
	}
	if samples[0].Error == "" {
		f.outcomes = append(f.outcomes, samples[0].Outcome)
	}
	f.addTable("stdin", 1, []target.Pick{{Files: 1}}, samples)
	return nil
}

func (f *foundColumns) sampleFiles(ctx context.Context, paths []string, opts measure.Options) error {
	files, err := estimateTables(ctx, paths, opts)
	if err != nil {
		return err
	}
	var weighed weight.Results
	for _, file := range files {
		if file.Approximation == nil {
			f.addFailure(file.Outcome)
		} else {
			f.outcomes = append(f.outcomes, file.Outcome)
			weighed.Estimated = append(weighed.Estimated, file)
		}
	}
	p, err := plan.New(plan.Files(weighed), nil, plan.Options{KeepCopies: true})
	if err != nil {
		return err
	}
	sortAsListed(p.Tables, files)
	picks, _ := target.PickFiles(p, target.SizeBudget)
	var wanted []measure.RowsWanted
	for i, t := range p.Tables {
		// A table with no records still has its header.
		if len(picks[i]) == 0 {
			picks[i] = []target.Pick{{RowsWanted: target.Wanted(t.Weighed[0], target.SizeBudget.TableBytes), Files: 1}}
		}
		for _, pick := range picks[i] {
			wanted = append(wanted, pick.RowsWanted)
		}
	}
	samples, err := columns.Sample(ctx, wanted, opts)
	if err != nil {
		return err
	}
	for i, t := range p.Tables {
		f.addTable(t.Name, len(t.Weighed), picks[i], samples[:len(picks[i])])
		samples = samples[len(picks[i]):]
	}
	return nil
}

// estimateTables counts only the dumps and archives whose tables an estimate does not tell apart.
func estimateTables(ctx context.Context, paths []string, opts measure.Options) (files []weight.FileEstimate, err error) {
	// The records only size the sample's runs, so a rough figure will do. A seed keeps it the same.
	opts.Within, opts.Seed = 0.05, 1
	estimates, err := measure.Estimate(ctx, paths, opts)
	if err != nil {
		return nil, err
	}
	for _, file := range estimates.Files {
		holdsTables := file.Format.Dump != "" || strings.Contains(file.Format.Packing, "tar")
		if file.Member != "" || file.Approximation == nil || !holdsTables {
			files = append(files, file)
			continue
		}
		source := measure.Source{Name: file.Source, Location: file.Path, Format: opts.Format}
		place := slices.IndexFunc(opts.Sources, func(s measure.Source) bool { return s.Name == file.Source })
		if place >= 0 {
			source.Format = opts.Sources[place].Format
		}
		one := opts
		one.Sources = []measure.Source{source}
		counts, err := measure.Count(ctx, nil, one)
		if err != nil {
			return nil, err
		}
		for _, count := range counts.Files {
			files = append(files, weight.FileEstimate{Outcome: count.Outcome, Approximation: count.Figures().Approximation()})
		}
	}
	return files, nil
}

// sortAsListed undoes a plan's order, which is by weight.
func sortAsListed(tables []plan.Table, files []weight.FileEstimate) {
	places := make(map[string]int, len(files))
	for i := range files {
		places[files[i].Path] = i
	}
	slices.SortStableFunc(tables, func(a, b plan.Table) int { return places[a.Files[0]] - places[b.Files[0]] })
}

func (f *foundColumns) addFailure(outcome weight.Outcome) {
	f.outcomes = append(f.outcomes, outcome)
	f.Tables = append(f.Tables, namedColumns{Files: 1, Table: columns.Failed(outcome)})
}

// addTable adds one table for each layout among the samples of a table that has that many files.
func (f *foundColumns) addTable(name string, files int, picks []target.Pick, samples []format.RowSample) {
	var layouts [][]format.RowSample
	isComplete := true
	for i, sample := range samples {
		if sample.Error != "" {
			failed := sample.Outcome
			failed.Findings = nil
			f.addFailure(failed)
			isComplete = false
			continue
		}
		sample.Whole = sample.Whole && picks[i].Files == 1
		for r := range sample.Records {
			sample.Records[r].Weight *= picks[i].Files
		}
		place := slices.IndexFunc(layouts, func(l []format.RowSample) bool { return columns.SameLayout(&l[0], &sample) })
		if place < 0 {
			place, layouts = len(layouts), append(layouts, nil)
		}
		layouts[place] = append(layouts[place], sample)
	}
	for _, layout := range layouts {
		t := namedColumns{Name: name, Files: files, Table: columns.NewTable(layout...)}
		// The files that were not sampled could have any of the layouts.
		if len(layouts) > 1 || !isComplete {
			t.Files = len(layout)
		}
		f.Tables = append(f.Tables, t)
	}
}

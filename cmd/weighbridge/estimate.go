package main

import (
	"cmp"
	"fmt"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
)

func newEstimateCommand(global *globalFlags) *cobra.Command {
	flags := weighFlags{sourceFlags: sourceFlags{global: global}}
	within := fraction(0.01)
	var seed wholeNumber
	cmd := &cobra.Command{
		Use:   "estimate PATH...",
		Short: "Estimate records from a sample, with a 95% interval",
		Long: "Estimate the records of each file from a sample of its bytes, with a 95% interval.\n" +
			"A file that is small enough is counted.\n\n" + pathsHelp,
		Example: `  weighbridge estimate orders.csv
  weighbridge estimate --within 0.2% --seed 7 dump/`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			opts, err := flags.options(cmd, paths)
			if err != nil {
				return err
			}
			if cmd.Flags().Changed("seed") && seed == 0 {
				return usageErrorf("--seed must be 1 or more")
			}
			opts.Within = float64(within)
			opts.Seed = uint64(seed)
			estimates, err := weigh(cmd.Context(), paths, opts, measure.Estimate)
			if err != nil {
				return err
			}
			result := estimateOutput(estimates)
			err = flags.print(cmd, result)
			total := estimates.Total
			if total.Unopened > 0 {
				fmt.Fprintf(cmd.ErrOrStderr(), "note: %s of the %s files %s not opened, and %s taken to be like the others; "+
					"only a count finds one that is broken\n",
					number(int64(total.Unopened)), number(int64(total.Files)),
					english.PluralWord(total.Unopened, "was", "were"), english.PluralWord(total.Unopened, "is", "are"))
			}
			return cmp.Or(err, flags.strict.check(result.outcomes...))
		},
	}
	cmd.Flags().Var(&within, "within", "sample until the interval is within this `PERCENT` of the estimate")
	cmd.Flags().Var(&seed, "seed", "draw the same sample for the same `N`, however long it takes")
	flags.addTo(cmd)
	return cmd
}

func estimateOutput(estimates measure.Estimates) weighOutput {
	w := weighOutput{result: estimates, failed: estimates.Total.Failed, table: func() *table { return estimateTable(estimates) }}
	w.outcomes = weight.Results{Estimated: estimates.Files}.Outcomes()
	if estimates.Total.Approximation != nil {
		w.records = estimates.Total.Records
	}
	return w
}

func estimateTable(estimates measure.Estimates) *table {
	t := newTable(4, "Records", "95% interval", "Bytes", "Read", "Format", "File")
	addRow := func(a *weight.Approximation, format, name string) {
		records, interval := describeRecords(a.Figures())
		t.add(records, interval, number(a.Bytes), describeShare(a.BytesRead, a.Bytes), format, name)
	}
	for _, file := range estimates.Files {
		if file.Approximation == nil {
			t.add(noFigure, noFigure, noFigure, noFigure, noFigure, failedName(file.Outcome))
		} else {
			addRow(file.Approximation, formatName(file.Format), weighedName(file.Outcome))
		}
	}
	total := estimates.Total
	if total.Files > 1 && total.Approximation != nil {
		noun := wording.ResultNoun(len(estimates.Files), func(i int) weight.Outcome { return estimates.Files[i].Outcome })
		addRow(total.Approximation, "", totalLabel(noun, total.Files, total.Failed, total.InDoubt))
	}
	return t
}

// describeRecords rounds an estimate and marks it with "about", so that it cannot be taken for a count.
func describeRecords(f *weight.Figures) (records, interval string) {
	if f.Exact {
		return number(f.Records), "exact"
	}
	if wording.IsRough(f) {
		return wording.AtLeast(f), "none; " + wording.RoughFigure(f)
	}
	return "about " + number(f.Rounded().Records), cmp.Or(wording.Bounds(f), "none")
}

func describeShare(part, whole int64) string {
	switch {
	case part >= whole:
		return "all"
	case part < whole/1000:
		return "<0.1%"
	default:
		return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(whole))
	}
}

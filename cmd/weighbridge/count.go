package main

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
)

func newCountCommand(global *globalFlags) *cobra.Command {
	flags := weighFlags{sourceFlags: sourceFlags{global: global}}
	var expect wholeNumber
	cmd := &cobra.Command{
		Use:   "count PATH...",
		Short: "Count bytes, lines and records exactly",
		Long:  "Count the bytes, lines and records of each file exactly.\n\n" + pathsHelp,
		Example: `  weighbridge count orders.csv
  weighbridge count --expect 48210377 'drop/**/*.csv'
  unzip -p orders.zip | weighbridge count -q -`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			counts, err := count(cmd, &flags, paths)
			if err != nil {
				return err
			}
			result := countOutput(counts)
			if err := flags.print(cmd, result); err != nil {
				return err
			}
			if cmd.Flags().Changed("expect") {
				err = checkRecords(result.records, int64(expect))
			}
			return cmp.Or(err, flags.strict.check(result.outcomes...))
		},
	}
	cmd.Flags().Var(&expect, "expect", "exit with 3 unless the total is exactly `N` records")
	cmd.Flags().StringVar(&flags.temporal, "temporal", "", temporalUsage)
	flags.addTo(cmd)
	return cmd
}

func count(cmd *cobra.Command, flags *weighFlags, paths []string) (measure.Counts, error) {
	opts, err := flags.options(cmd, paths)
	if err != nil {
		return measure.Counts{}, err
	}
	if flags.temporal != "" {
		c, err := connect(flags.temporal, cmd.ErrOrStderr())
		if err != nil {
			return measure.Counts{}, err
		}
		defer c.Close()
		farm := c.NewExecutor(rand.Text())
		defer farm.Wait()
		opts.Executor = farm
	}
	return countWithProgress(cmd, paths, opts)
}

func countWithProgress(cmd *cobra.Command, paths []string, opts measure.Options) (measure.Counts, error) {
	// A progress bar would draw over data that is being typed or pasted.
	if !slices.Contains(paths, measure.StdinPath) || asTerminal(opts.Stdin) == nil {
		opts.Progress = &measure.Progress{}
		stop := showProgress(cmd.ErrOrStderr(), opts.Progress)
		defer stop()
	}
	return weigh(cmd.Context(), paths, opts, measure.Count)
}

func checkRecords(counted, expected int64) error {
	if counted == expected {
		return nil
	}
	difference := number(counted-expected) + " more"
	if counted < expected {
		difference = number(expected-counted) + " fewer"
	}
	return checkError{fmt.Errorf("counted %s, %s than the %s expected", plural(counted, "record"), difference, number(expected))}
}

func countOutput(counts measure.Counts) weighOutput {
	w := weighOutput{result: counts, failed: counts.Total.Failed, table: func() *table { return countTable(counts) }}
	w.outcomes = weight.Results{Counted: counts.Files}.Outcomes()
	if counts.Total.Weight != nil {
		w.records = counts.Total.Records
	}
	return w
}

func countTable(counts measure.Counts) *table {
	t := newTable(4, "Records", "Lines", "Bytes", "Unpacked", "Format", "File", "Other lines")
	addRow := func(weight *weight.Weight, format, name string) {
		lines, other := noFigure, ""
		if weight.LineCount != nil {
			lines = number(weight.Lines)
			other = describeOtherLines(weight.OtherLines)
		}
		t.add(number(weight.Records), lines, number(weight.Bytes), unpacked(weight.ExpandedBytes), format, name, other)
	}
	for _, file := range counts.Files {
		if file.Weight == nil {
			t.add(noFigure, noFigure, noFigure, "", noFigure, failedName(file.Outcome))
		} else {
			addRow(file.Weight, formatName(file.Format), weighedName(file.Outcome))
		}
	}
	total := counts.Total
	if total.Files > 1 && total.Weight != nil {
		noun := wording.ResultNoun(len(counts.Files), func(i int) weight.Outcome { return counts.Files[i].Outcome })
		addRow(total.Weight, "", totalLabel(noun, total.Files, total.Failed, total.InDoubt))
	}
	return t
}

func unpacked(bytes int64) string {
	if bytes == 0 {
		return ""
	}
	return number(bytes)
}

// describeOtherLines explains the difference between lines and records.
func describeOtherLines(other weight.OtherLines) string {
	var classes []string
	add := func(lines int64, class string) {
		if lines > 0 {
			classes = append(classes, number(lines)+" "+class)
		}
	}
	add(other.Header, "header")
	add(other.Preamble, "preamble")
	add(other.Footer, "footer")
	add(other.Comment, "comment")
	add(other.Blank, "blank")
	add(other.Empty, "empty")
	add(other.Continuation, "continuation")
	return strings.Join(classes, ", ")
}

package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

const pathsHelp = `A PATH is a file, a folder (with its subfolders), a quoted glob such as 'drop/**/*.csv',
s3://bucket/key (or a prefix or glob there), or - for standard input.
With {date} in it, as in 'orders_{date}.csv' or '{date:DD.MM.YYYY}/*.csv', it is the latest date.
The format of each file is detected; the flags override it.`

// weighFlags are the flags that count and estimate share.
type weighFlags struct {
	sourceFlags
	json, quiet bool
	temporal    string
}

func (f *weighFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "print only the total of records, and nothing if a file failed")
	flags.BoolVar(&f.json, "json", false, "print the result as JSON")
	f.sourceFlags.addTo(cmd)
}

func (f *weighFlags) options(cmd *cobra.Command, paths []string) (measure.Options, error) {
	if f.json && f.quiet {
		return measure.Options{}, usageErrorf("choose either --json or -q")
	}
	return f.sourceFlags.options(cmd, paths)
}

// maxInterruptLag is how much later Ctrl-C may reach this process than another one in the same pipeline.
const maxInterruptLag = 25 * time.Millisecond

// weigh runs Count or Estimate, and fails after Ctrl-C.
func weigh[T any](ctx context.Context, paths []string, opts measure.Options,
	engine func(context.Context, []string, measure.Options) (T, error),
) (T, error) {
	start := time.Now()
	result, err := engine(ctx, paths, opts)
	// Ctrl-C also ends the program that feeds a pipe, which looks like the end of the data. Give the
	// signal time to arrive, so that a partial count is not printed as complete. Quick jobs wait less.
	if slices.Contains(paths, measure.StdinPath) && storage.RedirectedFile(opts.Stdin) == nil {
		select {
		case <-ctx.Done():
		case <-time.After(min(time.Since(start)/4, maxInterruptLag)):
		}
	}
	return result, cmp.Or(ctx.Err(), err)
}

// weighOutput is a count or an estimate in the form that count and estimate print.
type weighOutput struct {
	// result is what --json prints.
	result   any
	outcomes []weight.Outcome
	failed   int
	records  int64
	table    func() *table
}

// print writes the result to stdout and its findings and failures to stderr.
func (f *weighFlags) print(cmd *cobra.Command, w weighOutput) error {
	var text string
	var err error
	switch {
	case f.json:
		text, err = jsonLine(w.result)
	case !f.quiet:
		text = w.table().String()
	case w.failed == 0:
		text = fmt.Sprintln(w.records)
	}
	if err == nil {
		err = writeResult(cmd.OutOrStdout(), text)
	}
	writeNotes(cmd.ErrOrStderr(), w.outcomes)
	return cmp.Or(err, w.failure())
}

func (w weighOutput) failure() error {
	if w.failed == 0 {
		return nil
	}
	return fmt.Errorf("%s of %s could not be weighed", number(int64(w.failed)), plural(int64(len(w.outcomes)), "file"))
}

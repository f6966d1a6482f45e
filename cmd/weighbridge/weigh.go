package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/dialect"
)

const pathsHelp = `A PATH is a file, a folder (with its subfolders), a quoted glob such as 'drop/**/*.csv',
or - for standard input. The format of each file is detected; the flags override it.`

// weighFlags are what count and estimate share.
type weighFlags struct {
	global      *globalFlags
	json, quiet bool
	format      dialect.Settings
}

func (f *weighFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "print only the total of records, and nothing if a file failed")
	flags.BoolVar(&f.json, "json", false, "print the result as JSON")
	for _, setting := range dialect.AllSettings {
		flags.StringVar(setting.Value(&f.format), setting.Name, "", settingUsage(setting))
		// This fails only for a flag that does not exist.
		_ = cmd.RegisterFlagCompletionFunc(setting.Name, cobra.FixedCompletions(setting.Choices, cobra.ShellCompDirectiveNoFileComp))
	}
}

func settingUsage(setting dialect.Setting) string {
	if len(setting.Choices) == 0 {
		return setting.Help
	}
	usage := setting.Help + ": " + strings.Join(setting.Choices, ", ")
	if setting.Open {
		usage += ", or your own"
	}
	return usage
}

// options checks the command line and turns it into the engine's options.
func (f *weighFlags) options(cmd *cobra.Command, paths []string) (measure.Options, error) {
	stdinAt := slices.Index(paths, measure.StdinPath)
	switch {
	case len(paths) == 0:
		return measure.Options{}, usageErrorf("name a file, a folder or a glob, or - for standard input")
	case stdinAt >= 0 && slices.Contains(paths[stdinAt+1:], measure.StdinPath):
		return measure.Options{}, usageErrorf("standard input (-) can be read only once")
	case f.json && f.quiet:
		return measure.Options{}, usageErrorf("choose either --json or -q")
	}
	if err := f.format.Validate(); err != nil {
		return measure.Options{}, usageError{err}
	}
	return measure.Options{Format: f.format, Stdin: cmd.InOrStdin(), Pool: f.global.pool()}, nil
}

// maxInterruptLag is how long Ctrl-C may take to reach us after it has reached another process.
const maxInterruptLag = 25 * time.Millisecond

// weigh runs Count or Estimate, and fails after Ctrl-C.
func weigh[T any](ctx context.Context, paths []string, opts measure.Options,
	engine func(context.Context, []string, measure.Options) (T, error),
) (T, error) {
	start := time.Now()
	result, err := engine(ctx, paths, opts)
	// Ctrl-C also ends the program that feeds a pipe, which looks like the end of the data. Give the
	// signal time to arrive, so that a part is not reported as the whole. Quick jobs wait less.
	if slices.Contains(paths, measure.StdinPath) {
		select {
		case <-ctx.Done():
		case <-time.After(min(time.Since(start)/4, maxInterruptLag)):
		}
	}
	return result, cmp.Or(ctx.Err(), err)
}

// weighing is a count or an estimate, ready to print.
type weighing struct {
	// result is what --json prints.
	result   any
	outcomes []measure.Outcome
	failed   int
	records  int64
	table    func() *table
}

// print writes the result to stdout and its findings and failures to stderr.
func (f *weighFlags) print(cmd *cobra.Command, w weighing) error {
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
	if err == nil && w.failed > 0 {
		err = fmt.Errorf("%s of %s could not be weighed", number(int64(w.failed)), plural(int64(len(w.outcomes)), "file"))
	}
	return err
}

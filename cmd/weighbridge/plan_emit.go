package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/emit"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/weight"
)

func (f *planFlags) checkEmit(cmd *cobra.Command) error {
	if !cmd.Flags().Changed("emit") {
		return nil
	}
	for _, other := range []string{"json", "csv", "loaded", "target"} {
		if cmd.Flags().Changed(other) {
			return usageErrorf("--emit prints only the script; leave out --%s", other)
		}
	}
	switch {
	case f.emit != "psql":
		return usageErrorf("--emit takes psql")
	case f.estimate:
		return usageErrorf("--emit needs exact counts; leave out --estimate")
	case len(f.schemas) == 0:
		return usageErrorf("--emit needs --schema, for the tables' names and their order")
	}
	return nil
}

// optionsOf gives the options with which one of the files was weighed, to read it alone.
func optionsOf(file weight.Outcome, opts measure.Options) measure.Options {
	i := slices.IndexFunc(opts.Sources, func(s measure.Source) bool { return s.Name == file.Source })
	if i >= 0 {
		opts.Format = opts.Sources[i].Format
	}
	opts.Sources, opts.Progress = nil, nil
	return opts
}

func (f *planFlags) emitScript(cmd *cobra.Command, p *plan.Plan, outcomes []weight.Outcome, opts measure.Options) error {
	stderr := cmd.ErrOrStderr()
	writeNotes(stderr, outcomes)
	fmt.Fprint(stderr, describeRejections(p.Trial), describeNotes(p))
	if err := f.strict.check(outcomes...); err != nil {
		return err
	}
	script, err := emit.Psql(cmd.Context(), p, emit.Options{
		IgnoreKeys: f.ignoreKeys,
		Reading:    func(file weight.Outcome) measure.Options { return optionsOf(file, opts) },
	})
	if refusal, ok := errors.AsType[*emit.RefusedError](err); ok {
		for _, problem := range refusal.Problems {
			fmt.Fprintln(stderr, printable(problem))
		}
		return errors.New("no script was written, since it would not load all the files as they were counted")
	}
	if len(p.UnmatchedTables) > 0 {
		fmt.Fprint(stderr, sentence("Tables with no file: %s", someOf(p.UnmatchedTables)))
	}
	return cmp.Or(err, writeResult(cmd.OutOrStdout(), script))
}
